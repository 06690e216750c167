/** Works out which workspace and which pane a command means. */
import {resolve} from 'node:path';
import {Failure} from '../../base/failure.js';
import {didYouMean} from '../../base/nearest.js';
import {projectAmong} from '../../git/project.js';
import {abbreviateHome, canonical, expandHome} from '../../platform/paths.js';
import {namesFolder, spelledLike} from '../../platform/typed-path.js';
import {readText} from '../../settings/json-file.js';
import type {Address, TabRecord, WorkspaceRecord} from '../../workspace/records.js';
import {pathHere, readFromClient} from '../caller-files.js';
import type {Pane} from '../pane/pane.js';
import {settingsFor} from '../view/client-settings.js';
import type {Viewer} from '../view/viewer.js';
import type {Workspace} from '../workspace.js';
import {type Call, checkedName} from './call.js';

export type Targeted = Call & {flags: {target?: string}};

export const isPaneId = (target: string | undefined): target is `%${string}` => /^%\d+$/.test(target ?? '');

/** The folder that the command acts from. On the screen, that is the project's. */
export function folderOf({client, flags}: Call): string {
  const base = client.viewer?.workspace.record.project ?? client.caller.cwd;
  return canonical(resolve(base, expandHome(flags.directory ?? '.')));
}

/** The command's folder as the user typed it, or a path from there. A new pane's `$PWD` is spelled like it. */
export function typedPathOf({client, flags}: Call, given = '.'): string {
  const {caller, viewer} = client;
  const base = viewer?.workspace.record.project ?? caller.cwd;
  const typed = viewer
    ? [viewer.focusedPane.record, ...viewer.workspace.record.panes]
        .map(({pwd}) => spelledLike(base, pwd))
        .find(path => path !== base)
    : [caller.env['PWD']].find(path => namesFolder(path, base));
  return resolve(typed ?? base, expandHome(flags.directory ?? '.'), expandHome(given));
}

export const pathOf = (call: Call, given = ''): string => resolve(folderOf(call), expandHome(given));

/** Reads the text file that an operand names, wherever that is. */
export async function fileOf(call: Call, given: string): Promise<{path: string; text: string}> {
  const here = pathHere(call.client, given);
  if (here === undefined) return {path: given, text: await readFromClient(call.client)};
  const path = pathOf(call, here);
  const text = readText(path);
  if (text === undefined) throw new Failure(`there is no file ${path}`);
  return {path, text};
}

/** The workspace that -C and -w name, with the folder's `main` as the default. */
export function namedAddress(call: Call): Address {
  const project = projectAmong(folderOf(call), call.mux.store.state.workspaces);
  return {project, name: checkedName(call, call.flags.workspace ?? 'main')};
}

const namesWorkspace = ({flags}: Call): boolean =>
  flags.directory !== undefined || flags.workspace !== undefined;

/** The client in whose popup a command is typed. */
const popupViewer = ({mux, client}: Pick<Call, 'mux' | 'client'>): Viewer | undefined =>
  mux.viewers.find(({popup}) => popup && popup.id === client.caller.pane);

/** The screen that a command comes from: its own, or one that shows the workspace that it is typed in. */
export function callingViewer({mux, client}: Call): Viewer | undefined {
  const pane = mux.pane(client.caller.pane);
  const viewer = pane && mux.workspaceWith(pane).views.viewerFor(client);
  return client.viewer ?? popupViewer({mux, client}) ?? mux.viewers.find(each => each === viewer);
}

/** Without -C or -w, a command is about the workspace that it comes from. */
export function addressOf(call: Call): Address {
  const {mux, client} = call;
  const own = (client.viewer ?? popupViewer(call) ?? mux.pane(client.caller.pane))?.workspace;
  return own && !namesWorkspace(call) ? own.record : namedAddress(call);
}

export function recordOf(call: Call): WorkspaceRecord {
  const {project, name} = addressOf(call);
  const record = call.mux.store.find(project, name);
  if (!record)
    throw new Failure(
      `${abbreviateHome(project)} has no workspace "${name}"; "reprise workspaces" lists those there are`,
    );
  return record;
}

function running({mux}: Call, record: WorkspaceRecord): Workspace {
  const workspace = mux.workspaceAt(record);
  if (!workspace)
    throw new Failure(
      `workspace "${record.name}" of ${abbreviateHome(record.project)} is stopped; "reprise revive" there starts it`,
    );
  return workspace;
}

export const workspaceOf = (call: Call): Workspace => running(call, recordOf(call));

/** The workspace, running or not, that has a pane. */
export function holderOf({mux}: Call, id: string): WorkspaceRecord {
  const record = mux.store.state.workspaces.find(({panes}) => panes.some(pane => pane.id === id));
  if (!record) throw new Failure(`there is no pane ${id}; "reprise list" shows the panes`);
  return record;
}

export function tabNamed({mux, client}: Call, {tabs}: WorkspaceRecord, target: string): TabRecord {
  const matches = tabs.filter(({name}) => name === target);
  if (matches.length > 1)
    throw new Failure(
      `${matches.length} tabs are named "${target}"; give a pane's id: ${matches.map(({focus}) => focus).join(', ')}`,
    );
  const isNumber = /^\d+$/.test(target);
  const tab =
    matches[0] ?? (isNumber ? tabs[Number(target) - settingsFor(mux.config, client).baseIndex] : undefined);
  if (tab) return tab;
  const names = tabs.map(({name}) => name);
  throw new Failure(`there is no tab ${isNumber ? target : `"${target}"${didYouMean(target, names)}`}`);
}

/** With no target, it is the pane that the command runs in, or else the focused one. */
export function paneOf(call: Targeted, target = call.flags.target): Pane {
  if (isPaneId(target)) return running(call, holderOf(call, target)).pane(target);
  const {preview} = call.client.viewer ?? {};
  if (target === undefined && preview?.isPopup) return preview.pane;
  if (target === undefined && call.client.viewer?.popupRoom)
    throw new Failure('the pane in the popup has closed, or is on another machine');
  // From a popup, a command means the pane beneath. The report of an agent that runs there must not.
  const isFromScreen = call.client.viewer ?? (call.name !== 'report' && popupViewer(call));
  const calling = isFromScreen ? undefined : call.client.caller.pane;
  // The focused pane is no stand-in for one that a script took for its own.
  if (target === undefined && calling !== undefined && !call.mux.pane(calling) && !namesWorkspace(call))
    throw new Failure(`pane ${calling}, which this was started in, has closed; name another with -t`);
  const workspace = workspaceOf(call);
  if (target !== undefined) return workspace.pane(tabNamed(call, workspace.record, target).focus);
  return workspace.panes.get(calling ?? '') ?? workspace.focusFor(call.client);
}

export function tabOf(call: Targeted): {pane: Pane; workspace: Workspace; tab: TabRecord} {
  const pane = paneOf(call);
  const workspace = call.mux.workspaceWith(pane);
  return {pane, workspace, tab: workspace.tabOf(pane.id)};
}
