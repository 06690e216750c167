/** Opens a workspace: joins it if it runs, revives it if it is stored, and otherwise creates it. */
import {existsSync} from 'node:fs';
import type {Environment} from '../base/environment.js';
import {Failure, messageOf} from '../base/failure.js';
import {declinesCheckpoints} from '../features/checkpoints/folder.js';
import {offerToSettle} from '../features/checkpoints/undoing.js';
import {folderIdentity} from '../platform/paths.js';
import type {Caller} from '../protocol/messages.js';
import type {Connection} from '../server/connection.js';
import type {Server} from '../server/server.js';
import {PROJECT_LAYOUT, projectLayoutFile} from '../settings/layout-sources.js';
import type {WorkspaceRecord} from '../workspace/records.js';
import {loadKey} from './key.js';
import {layoutTabs, type LoadedLayout, loadLayout} from './layouts.js';
import {offerFormerWorkspace, tellOfFalseProject} from './moved-projects.js';
import {addTabs, lonePane} from './new-panes.js';
import type {Pane} from './pane/pane.js';
import {PURGE_HINT} from './purge.js';
import {paneArea} from './view/viewer.js';
import {Workspace} from './workspace.js';

export interface Address {
  project: string;
  name: string;
}

export interface Opening extends Address {
  /** Where a first shell starts, and where a layout's path is counted from. */
  cwd: string;
  /** That folder as it was typed, if not as the caller's `$PWD` has it. */
  pwd?: string;
  layout?: string;
  trust?: boolean;
  /** Gives a new workspace its first tab, in place of a shell or the project's layout. */
  populate?: (workspace: Workspace) => Promise<void>;
}

const DEFAULT_TERMINAL = {cols: 80, rows: 24};
const FIRST_SCREEN_MS = 150;

/** A new pane's `$PWD` is spelled like the one in its environment. */
export const withPwd = (env: Environment, PWD: string | undefined): Environment =>
  PWD ? {...env, PWD} : env;

async function chooseLayout(
  server: Server,
  client: Connection,
  opening: Opening,
): Promise<LoadedLayout | undefined> {
  const {project, name, cwd, layout, trust = false, populate} = opening;
  if (layout !== undefined) return loadLayout(server, client, {layout, project, cwd, trust});
  if (populate || server.store.find(project, name) || !existsSync(projectLayoutFile(project)))
    return undefined;
  return loadLayout(server, client, {layout: PROJECT_LAYOUT, project, cwd, trust}).catch((error: unknown) => {
    // Nobody asked for this file, so its mistake must not cost them a terminal.
    client.notice(messageOf(error));
    return undefined;
  });
}

/** Nothing runs in its panes yet. */
export function bringUp(
  server: Server,
  {env, size, cell, palette, screen}: Pick<Caller, 'env' | 'size' | 'cell' | 'palette' | 'screen'>,
  record: WorkspaceRecord,
): Workspace {
  const workspace = new Workspace(server, record);
  if (screen && size) record.size = paneArea(size);
  record.folderIdentity = folderIdentity(record.project) ?? record.folderIdentity;
  workspace.follow({cell, palette, env});
  workspace.declinesCheckpoints = declinesCheckpoints(env);
  for (const pane of record.panes)
    workspace.bringToLife(pane, {env, words: server.store.openStrings(pane), from: 'stored'});
  return workspace;
}

/**
 * Returns the launches to wait for. For a screen, shells out of sight are not among them: they
 * start once it has been drawn, one to each turn of the event loop. Agents have their own queue.
 */
function revivePanes(workspace: Workspace, {screen}: Pick<Caller, 'screen'>): Promise<void>[] {
  const later = new Map<Pane, () => void>();
  const launches: Promise<void>[] = [];
  for (const pane of workspace.panes.values()) {
    if (!screen || pane.record.kind === 'agent' || workspace.shows(pane))
      launches.push(pane.launcher.revive());
    else void pane.launcher.revive(new Promise(resolve => later.set(pane, resolve)));
  }
  const next = (): void => {
    const pane = [...later.keys()].find(({attention}) => attention.inView) ?? later.keys().next().value;
    if (!pane) return;
    later.get(pane)?.();
    later.delete(pane);
    setImmediate(next);
  };
  void Promise.allSettled(launches).then(() => setTimeout(next, FIRST_SCREEN_MS));
  return launches;
}

function tellProblems(server: Server, client: Connection, {isJoining}: {isJoining: boolean}): void {
  const {config, store, untold} = server;
  const leftover = !config.settings['scrollback.persist'] && !isJoining && store.hasScrollback;
  for (const problem of [...untold.splice(0), ...config.problems, ...(leftover ? [PURGE_HINT] : [])])
    client.notice(problem);
}

export async function openWorkspace(
  {server, client, env: given}: {server: Server; client: Connection; env: Environment},
  opening: Opening,
): Promise<Workspace> {
  const {project, name, cwd, populate} = opening;
  const {store} = server;
  const {size = DEFAULT_TERMINAL} = client.caller;
  const env = withPwd(given, opening.pwd);
  const isJoining = server.workspaceOf(store.find(project, name)) !== undefined;
  // The watch on the settings lags, and output that an outdated one replays cannot be taken back.
  if (!isJoining && server.workspaces.size > 0) server.config.reload();
  tellProblems(server, client, {isJoining});
  await offerFormerWorkspace(server, client, project);
  tellOfFalseProject(server, client, project);
  const layout = await chooseLayout(server, client, opening);
  if (!server.workspaceOf(store.find(project, name))) await loadKey(server, client);
  const stopping = (): Promise<void> | undefined =>
    [...server.workspaces].find(({record}) => record === store.find(project, name))?.stopped;
  while (stopping()) await stopping();
  if (server.stopping) throw new Failure('the server is stopping; try again');
  if (client.gone.aborted) throw new Failure('the client has gone');

  // Nothing waits until the workspace is whole, so two clients that open it at once get the same one.
  const stored = store.find(project, name);
  const record = stored ?? {project, name, size: paneArea(size), activeTab: 0, tabs: [], panes: []};
  const running = server.workspaceOf(record);
  const workspace = running ?? bringUp(server, {...client.caller, env: given}, record);
  const launches = running ? [] : revivePanes(workspace, client.caller);
  if (!stored) store.state.workspaces.push(record);
  if (
    layout &&
    (!stored || (layout.trusted && opening.layout !== undefined && layout.name !== record.layout))
  ) {
    if (layout.trusted) record.layout = layout.name;
    launches.push(addTabs(workspace, layoutTabs(server, layout, {project, env}), {env, focus: true}));
  } else if (!stored) {
    launches.push(
      populate?.(workspace) ??
        addTabs(workspace, [lonePane(workspace, {kind: 'shell', cwd, words: []})], {env, focus: true}),
    );
  }
  await Promise.all(launches);
  await offerToSettle(workspace, client);
  for (const problem of server.untold.splice(0)) client.notice(problem);
  return workspace;
}
