/** Opens a workspace: joins it if it runs, revives it if it is stored, and otherwise creates it. */
import {existsSync} from 'node:fs';
import type {Environment} from '../base/environment.js';
import {Failure, messageOf} from '../base/failure.js';
import {folderIdentity} from '../platform/paths.js';
import type {Caller} from '../protocol/messages.js';
import {PROJECT_LAYOUT, projectLayoutFile} from '../settings/layout-sources.js';
import type {Address, WorkspaceRecord} from '../workspace/records.js';
import {loadKey} from './key.js';
import {layoutTabs, type LoadedLayout, loadLayout} from './layouts.js';
import {offerFormerWorkspace, tellOfMistakenProject} from './moved-projects.js';
import type {Mux} from './mux.js';
import {addTabs, lonePane} from './new-panes.js';
import type {Pane} from './pane/pane.js';
import {PURGE_HINT} from './purge.js';
import {paneArea} from './view/areas.js';
import type {Client} from './view/viewer.js';
import {Workspace} from './workspace.js';

export interface Opening extends Address {
  /** Where a first shell starts, and where a layout's path is counted from. */
  cwd: string;
  /** How the user spelled `cwd`, where that differs from the caller's `$PWD`. */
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

async function chooseLayout(mux: Mux, client: Client, opening: Opening): Promise<LoadedLayout | undefined> {
  const {project, name, cwd, layout, trust = false, populate} = opening;
  if (layout !== undefined) return loadLayout(mux, client, {layout, project, cwd, trust});
  if (populate || mux.store.find(project, name) || !existsSync(projectLayoutFile(project))) return undefined;
  return loadLayout(mux, client, {layout: PROJECT_LAYOUT, project, cwd, trust}).catch((error: unknown) => {
    // Nobody asked for this file, so its mistake must not cost them a terminal.
    client.notice(messageOf(error));
    return undefined;
  });
}

/** Makes a record into a running workspace, and launches nothing in its panes. */
export function startWorkspace(
  mux: Mux,
  {env, size, cell, palette, screen}: Pick<Caller, 'env' | 'size' | 'cell' | 'palette' | 'screen'>,
  record: WorkspaceRecord,
): Workspace {
  const workspace = new Workspace(mux, record);
  mux.store.update(record, {
    folderIdentity: folderIdentity(record.project) ?? record.folderIdentity,
    stoppedOnPurpose: undefined,
  });
  // A state that was loaded from the previous save has no file of its own, and a revival may change no record.
  void mux.store.flush();
  workspace.follow({size: screen && size ? paneArea(size, mux.store.state) : undefined, cell, palette, env});
  void mux.emitWorkspace({type: 'started', workspace, env});
  for (const pane of record.panes)
    workspace.openPane(pane, {env, argv: mux.store.openStrings(pane.id, pane.words), isRevived: true});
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

function tellProblems(mux: Mux, client: Client, {isJoining}: {isJoining: boolean}): void {
  const {config, store, problems} = mux;
  const leftover = !config.settings['scrollback.persist'] && !isJoining && store.hasScrollback;
  problems.tellPending(client);
  for (const problem of [...config.problems, ...(leftover ? [PURGE_HINT] : [])]) client.notice(problem);
}

export async function openWorkspace(
  {mux, client, env: given}: {mux: Mux; client: Client; env: Environment},
  opening: Opening,
): Promise<Workspace> {
  const {project, name, cwd, populate} = opening;
  const {store} = mux;
  const {size = DEFAULT_TERMINAL} = client.caller;
  const env = withPwd(given, opening.pwd);
  const isJoining = mux.workspaceAt(opening) !== undefined;
  // The watch on the settings lags, and output that an outdated one replays cannot be taken back.
  if (!isJoining && mux.workspaces.size > 0) mux.config.reload();
  tellProblems(mux, client, {isJoining});
  await offerFormerWorkspace(mux, client, project);
  tellOfMistakenProject(mux, client, project);
  const layout = await chooseLayout(mux, client, opening);
  if (!mux.workspaceAt(opening)) await loadKey(mux, client);
  const stopping = (): Promise<void> | undefined =>
    [...mux.workspaces].find(({record}) => record === store.find(project, name))?.stopped;
  while (stopping()) await stopping();
  if (mux.jobs.isStopped) throw new Failure('the server is stopping; try again');
  if (client.gone.aborted) throw new Failure('the client has gone');

  // Nothing waits until the workspace is whole, so two clients that open it at once get the same one.
  const stored = store.find(project, name);
  const record: WorkspaceRecord = stored ?? {
    project,
    name,
    size: paneArea(size, client.caller.screen ? store.state : {}),
    activeTab: 0,
    tabs: [],
    panes: [],
  };
  const running = mux.workspaceAt(record);
  const workspace = running ?? startWorkspace(mux, {...client.caller, env: given}, record);
  const launches = running ? [] : revivePanes(workspace, client.caller);
  if (!stored) store.update(store.state, {workspaces: [...store.state.workspaces, record]});
  if (
    layout &&
    (!stored || (layout.trusted && opening.layout !== undefined && layout.name !== record.layout))
  ) {
    if (layout.trusted) store.update(record, {layout: layout.name});
    launches.push(addTabs(workspace, layoutTabs(mux, layout, project), {env, focus: true}));
  } else if (!stored) {
    launches.push(
      populate?.(workspace) ??
        addTabs(workspace, [lonePane(workspace, {kind: 'shell', cwd, argv: []})], {env, focus: true}),
    );
  }
  await Promise.all(launches);
  await mux.emitWorkspace({type: 'opened', workspace, client});
  mux.problems.tellPending(client);
  return workspace;
}
