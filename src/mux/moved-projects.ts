/** Finds the workspaces of a project whose folder was renamed or moved, and moves them after it. */
import {basename} from 'node:path';
import {quote} from 'shlex';
import {underFalseProject} from '../git/project.js';
import {abbreviateHome, folderIdentity, isFolder} from '../platform/paths.js';
import type {Connection} from '../server/connection.js';
import type {Server} from '../server/server.js';
import {log} from '../storage/log.js';
import {ConversationBinding} from './pane/binding.js';

/** A folder keeps its identity within a file system. Across two, only its name is left to go by. */
function formerPlace({store}: Server, project: string): string | undefined {
  const identity = folderIdentity(project);
  const others = store.state.workspaces.filter(record => record.project !== project);
  const same = others.find(
    record => record.folderIdentity === identity && folderIdentity(record.project) !== identity,
  );
  return (
    same ?? others.find(record => basename(record.project) === basename(project) && !isFolder(record.project))
  )?.project;
}

export function adopt(server: Server, former: string, project: string): void {
  const {store} = server;
  const moved = (path: string): string =>
    path === former || path.startsWith(`${former}/`) ? project + path.slice(former.length) : path;
  for (const record of store.state.workspaces.filter(record => record.project === former)) {
    while (store.find(project, record.name)) record.name += '-moved';
    Object.assign(record, {project, folderIdentity: folderIdentity(project)});
    for (const pane of record.panes) {
      pane.cwd = moved(pane.cwd);
      if (pane.setup?.startedIn !== undefined) pane.setup.startedIn = moved(pane.setup.startedIn);
      new ConversationBinding(pane).moveFolder(moved);
    }
  }
  store.state.moves = [...(store.state.moves ?? []), {from: former, to: project, at: Date.now()}];
  server.checkpoints.follow(former, project, moved).catch(log);
  server.changed();
}

export async function offerFormerWorkspace(
  server: Server,
  client: Connection,
  project: string,
): Promise<void> {
  const {workspaces} = server.store.state;
  const former = workspaces.some(record => record.project === project)
    ? undefined
    : formerPlace(server, project);
  if (former === undefined) return;
  const question = `This project seems to have moved here from ${abbreviateHome(former)}. Bring its workspace along?`;
  const details = workspaces
    .filter(record => record.project === former)
    .map(({name, tabs}) => `${name}: ${tabs.map(tab => tab.name).join(', ')}`);
  if (client.caller.interactive && (await client.request('confirm', {question, details})))
    adopt(server, former, project);
  else
    client.notice(
      `This project may have moved here; to bring its old workspace along: reprise adopt ${quote(former)}`,
    );
}

/** For a project that is about to get its first workspace, where 0.1.0 would have opened another's. */
export function tellOfFalseProject({store}: Server, client: Connection, project: string): void {
  const {workspaces} = store.state;
  const [former] = underFalseProject(project, workspaces);
  if (!former || workspaces.some(record => record.project === project)) return;
  client.notice(
    `The .git in ${abbreviateHome(former.project)} is no repository, so this folder is a project of its own; that one's workspace opens with: reprise -C ${quote(former.project)}`,
  );
}
