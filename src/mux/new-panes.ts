/** Adds panes to a running workspace, in a new tab or beside another pane. */
import {basename} from 'node:path';
import {readOptions} from '../agents/options.js';
import type {Setup} from '../agents/setup.js';
import type {Environment} from '../base/environment.js';
import {Failure} from '../base/failure.js';
import {printable} from '../base/printable.js';
import {MAX_PANES} from '../workspace/layout-file.js';
import type {PaneRecord} from '../workspace/records.js';
import {split, type Splitting, type Tree} from '../workspace/split-tree.js';
import {allRects, newTab, splitArea} from '../workspace/tab.js';
import type {Pane} from './pane/pane.js';
import type {Asker} from './view/tab-views.js';
import type {Workspace} from './workspace.js';

export interface PaneSpec extends Pick<PaneRecord, 'kind' | 'cwd' | 'agent' | 'handle'> {
  /** A command's argv, a script's text, or an agent's arguments. */
  argv: string[];
  /** Shell text that runs in the pane before its own program does. */
  setupCommand?: string;
  /** Why the pane is not what was asked for. */
  note?: string;
  /** This is called once the pane exists, before its launch. */
  prepare?: (pane: Pane) => void;
  /** An agent that goes on from another takes over that one's setup, and its environment if it still runs. */
  inherits?: {setup: Setup; env: Environment | undefined};
}

export interface TabSpec {
  name?: string;
  icon?: string;
  tree: Tree;
  /** Each pane of the tree, by its id. */
  panes: Map<string, PaneSpec>;
}

type Placing = Omit<Splitting, 'pane' | 'added'>;

interface Adding {
  env: Environment;
  focus: boolean;
  /** Whose focus it is. By default it is that of the client used last. */
  client?: Asker;
}

/** An agent cannot be used in a smaller pane than this. */
const USABLE = {cols: 30, rows: 8};

function defaultName({kind, agent, argv: [first = '']}: PaneSpec): string {
  return agent ?? (kind === 'shell' ? 'shell' : basename(first.trim().split(/\s/)[0] ?? '') || 'shell');
}

function checkRoom({panes, stopped}: Workspace, more: number): void {
  if (stopped) throw new Failure('the workspace has stopped');
  if (panes.size + more > MAX_PANES) throw new Failure(`a workspace holds at most ${MAX_PANES} panes`);
}

/** Records a pane that is already in a tab's tree, and returns what launches it. */
function addRecord(
  workspace: Workspace,
  id: string,
  {argv, setupCommand, note, prepare, inherits, ...spec}: PaneSpec,
  env: Environment,
): (queued: boolean) => Promise<void> {
  const {store, config} = workspace.mux;
  const agent = config.agents.get(spec.agent ?? '');
  const lasting = agent ? readOptions(agent, argv).lasting : argv;
  const record: PaneRecord = {id, ...spec, words: store.sealStrings(id, lasting)};
  store.update(workspace.record, {panes: [...workspace.record.panes, record]});
  const pane = workspace.openPane(record, {env, argv: lasting});
  if (inherits) {
    pane.setup.set({...inherits.setup, cwd: spec.cwd});
    pane.setup.env = inherits.env;
  }
  if (setupCommand !== undefined) pane.launcher.setupCommand.set(setupCommand);
  if (note) pane.note(note);
  prepare?.(pane);
  return queued =>
    pane.launcher.start({firstArgs: agent && !spec.handle && !inherits ? argv : undefined, queued});
}

export function lonePane(workspace: Workspace, spec: PaneSpec, name?: string): TabSpec & {tree: string} {
  const id = workspace.mux.store.newPaneId();
  return {name, tree: id, panes: new Map([[id, spec]])};
}

/** The workspace is whole again before this first waits. */
export async function addTabs(
  workspace: Workspace,
  specs: readonly TabSpec[],
  {env, focus, client}: Adding,
): Promise<void> {
  checkRoom(workspace, specs.flatMap(({panes}) => [...panes]).length);
  const tabs = specs.map(({name, icon, tree, panes: [first]}) =>
    newTab(
      printable(name ?? '').trim() || (first ? printable(defaultName(first[1])) : ''),
      tree,
      icon && printable(icon),
    ),
  );
  workspace.addTabs(tabs);
  const launches = specs.flatMap(({panes}) =>
    [...panes].map(([id, spec]) => addRecord(workspace, id, spec, env)),
  );
  if (focus && tabs[0]) workspace.views.activate(tabs[0], client);

  await Promise.all(launches.map(launch => launch(launches.length > 1)));
}

/** The target's tree with room made for another pane. */
export function splitBeside(workspace: Workspace, {id}: Pane, added: string, placing: Placing): Tree {
  const tab = workspace.tabOf(id);
  const result = split(tab.tree, splitArea(tab.tree, workspace.views.sizeOf(tab)), {
    pane: id,
    added,
    ...placing,
  });
  if (result === undefined)
    throw new Failure(`pane ${id} is too small to split; enlarge it, or use a new tab`);
  return result;
}

export async function addSplit(
  workspace: Workspace,
  target: Pane,
  spec: PaneSpec,
  {env, focus, client, ...placing}: Adding & Placing,
): Promise<string> {
  const {store} = workspace.mux;
  checkRoom(workspace, 1);
  const id = store.newPaneId();
  store.update(workspace.tabOf(target.id), {
    tree: splitBeside(workspace, target, id, placing),
    zoomed: false,
  });
  const launch = addRecord(workspace, id, spec, env);
  if (focus) workspace.select(workspace.pane(id), client);

  await launch(false);
  return id;
}

/** Adds a pane on the target's right if there is room, else below it, else in a tab of its own. */
export async function addBeside(
  workspace: Workspace,
  target: Pane,
  spec: PaneSpec,
  env: Environment,
  client?: Asker,
): Promise<Pane> {
  const own = workspace.tabOf(target.id);
  const rects = allRects({...own, zoomed: false}, workspace.views.sizeOf(own));
  const {cols = 0, rows = 0} = rects.get(target.id) ?? {};
  const direction = cols > 2 * USABLE.cols ? 'row' : rows > 2 * USABLE.rows ? 'column' : undefined;
  if (direction)
    return workspace.pane(await addSplit(workspace, target, spec, {env, focus: true, client, direction}));
  const tab = lonePane(workspace, spec);
  await addTabs(workspace, [tab], {env, focus: true, client});
  return workspace.pane(tab.tree);
}
