/** Finds the workspaces of a project whose folder was renamed or moved, and moves them after it. */
import {basename} from 'node:path';
import {quote} from 'shlex';
import {workspacesOfMistakenProject} from '../git/project.js';
import {abbreviateHome, folderIdentity, isFolder} from '../platform/paths.js';
import type {Mux} from './mux.js';
import {ConversationBinding} from './pane/binding.js';
import {moveSetup} from './pane/setup.js';
import type {Client} from './view/viewer.js';

/** A folder keeps its identity within a file system. Across two, only its name is left to go by. */
function formerFolder({store}: Mux, project: string): string | undefined {
  const identity = folderIdentity(project);
  const others = store.state.workspaces.filter(record => record.project !== project);
  const same = others.find(
    record => record.folderIdentity === identity && folderIdentity(record.project) !== identity,
  );
  return (
    same ?? others.find(record => basename(record.project) === basename(project) && !isFolder(record.project))
  )?.project;
}

export function adopt(mux: Mux, former: string, project: string): void {
  const {store} = mux;
  const moved = (path: string): string =>
    path === former || path.startsWith(`${former}/`) ? project + path.slice(former.length) : path;
  for (const record of store.state.workspaces.filter(record => record.project === former)) {
    let {name} = record;
    while (store.find(project, name)) name += '-moved';
    store.update(record, {project, name, folderIdentity: folderIdentity(project)});
    for (const pane of record.panes) {
      moveSetup(store, pane, moved);
      new ConversationBinding(store, pane).moveFolder(moved);
    }
  }
  store.update(store.state, {
    moves: [...(store.state.moves ?? []), {from: former, to: project, at: Date.now()}],
  });
  for (const extension of mux.extensions) extension.onProjectMoved?.({from: former, to: project, moved});
}

export async function offerFormerWorkspace(mux: Mux, client: Client, project: string): Promise<void> {
  const {workspaces} = mux.store.state;
  const former = workspaces.some(record => record.project === project)
    ? undefined
    : formerFolder(mux, project);
  if (former === undefined) return;
  const question = `This project seems to have moved here from ${abbreviateHome(former)}. Bring its workspace along?`;
  const details = workspaces
    .filter(record => record.project === former)
    .map(({name, tabs}) => `${name}: ${tabs.map(tab => tab.name).join(', ')}`);
  if (client.caller.interactive && (await client.request('confirm', {question, details})))
    adopt(mux, former, project);
  else
    client.notice(
      `This project may have moved here; to bring its old workspace along: reprise adopt ${quote(former)}`,
    );
}

/** Release 0.1.0 took any `.git` for a repository, so the user may expect another project's workspace here. */
export function tellOfMistakenProject({store}: Mux, client: Client, project: string): void {
  const {workspaces} = store.state;
  const [former] = workspacesOfMistakenProject(project, workspaces);
  if (!former || workspaces.some(record => record.project === project)) return;
  client.notice(
    `The .git in ${abbreviateHome(former.project)} is no repository, so this folder is a project of its own; that one's workspace opens with: reprise -C ${quote(former.project)}`,
  );
}
