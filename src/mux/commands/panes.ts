import {Failure} from '../../base/failure.js';
import type {Side} from '../../base/geometry.js';
import {usageError} from '../../protocol/parse-command.js';
import {columns} from '../../protocol/results/format.js';
import {swap} from '../../workspace/split-tree.js';
import {neighbour, newTab, paneAfter} from '../../workspace/tab.js';
import {checkStarted} from '../launch/unstarted.js';
import {splitBeside} from '../new-panes.js';
import {describePane, lostWith, paneName} from '../pane/description.js';
import type {Pane} from '../pane/pane.js';
import {resizeBy, resizeTo} from '../resizing.js';
import {type Call, checkedName, choose, consent, type Handlers, wholeNumber} from './call.js';
import {paneOf, tabOf, type Targeted} from './targets.js';

const sideOf = (flags: Partial<Record<Side, true>>): Side | undefined =>
  (['left', 'right', 'up', 'down'] as const).find(side => flags[side]);

function zoom(call: Targeted): void {
  const {pane, workspace, tab} = tabOf(call);
  const zoomed = typeof tab.tree !== 'string' && !(tab.zoomed && tab.focus === pane.id);
  workspace.select(pane, call.client);
  call.mux.store.update(tab, {zoomed});
}

async function reopen(pane: Pane): Promise<void> {
  await pane.checkOpen().launcher.relaunch(() => {
    const {aside} = pane.record;
    if (!aside) return;
    pane.setup.returnToAgent(aside.agent);
    pane.binding.reopenAside();
  });
  checkStarted([pane]);
}

const reopenQuestion = (pane: Pane): string =>
  `End ${paneName(pane)} in pane ${pane.id}, and go back to the conversation that was set aside?`;

function inSameWorkspace(one: Pane, other: Pane): Pane {
  if (one.workspace !== other.workspace)
    throw new Failure(`panes ${one.id} and ${other.id} are in different workspaces`);
  return other;
}

async function paneToJoin(call: Call<'join-pane'>, target: Pane): Promise<Pane> {
  if (call.flags.source !== undefined) return inSameWorkspace(target, paneOf(call, call.flags.source));
  if (!call.client.viewer) throw usageError('join-pane', 'join-pane needs -s PANE');
  const workspace = call.mux.workspaceWith(target);
  const others = workspace.record.tabs
    .filter(tab => tab !== workspace.tabOf(target.id))
    .flatMap(tab => workspace.panesIn(tab));
  if (others.length === 0) throw new Failure('there is no other tab to take a pane from');
  const choices = others.map(pane => ({
    value: pane.id,
    label: `${workspace.tabOf(pane.id).name} › ${paneName(pane)}`,
    detail: pane.id,
    preview: pane.output.capture().split('\n'),
  }));
  return workspace.pane(await choose(call, 'Bring a pane here', choices, {previewsScreen: true}));
}

export const PANES: Handlers<
  | 'info'
  | 'reopen'
  | 'select-pane'
  | 'resize-pane'
  | 'zoom'
  | 'swap-pane'
  | 'break-pane'
  | 'join-pane'
  | 'close'
> = {
  zoom,

  async info(call) {
    const {pane, workspace} = tabOf(call);
    await pane.refreshRecord({thorough: true});
    const info = {
      pane: pane.id,
      rows: describePane(pane, workspace.tabOf(pane.id), call.client.caller.remote?.host),
      canReopen: pane.record.aside !== undefined,
    };
    if (!info.canReopen || !call.client.viewer) return info;
    const details = columns(info.rows).trimEnd().split('\n');
    if (await call.client.request('confirm', {question: reopenQuestion(pane), details})) await reopen(pane);
    return undefined;
  },

  async reopen(call) {
    const pane = paneOf(call);
    if (!pane.record.aside) throw new Failure(`pane ${pane.id} has no conversation set aside`);
    await consent(call, reopenQuestion(pane));
    await reopen(pane);
  },

  'select-pane'(call) {
    const {pane, workspace, tab} = tabOf(call);
    const side = sideOf(call.flags);
    if (call.flags.last && !tab.lastFocus) throw new Failure('no other pane of this tab has had the focus');
    const id = side
      ? neighbour(tab, workspace.views.sizeOf(tab), pane.id, side, {wraps: !call.flags['no-wrap']})
      : (call.flags.next ?? call.flags.previous)
        ? paneAfter(tab.tree, pane.id, call.flags.next ? 1 : -1)
        : call.flags.last && tab.lastFocus;
    workspace.select(id ? workspace.pane(id) : pane, call.client);
  },

  'resize-pane'(call) {
    const {flags} = call;
    const [cells = '1'] = call.operands;
    const {pane, workspace} = tabOf(call);
    const side = sideOf(flags);
    if (flags.zoom) zoom(call);
    else if (side) {
      const by = wholeNumber(call, cells) * (side === 'left' || side === 'up' ? -1 : 1);
      resizeBy(workspace, pane, {direction: side === 'left' || side === 'right' ? 'row' : 'column', by});
    } else if (flags.width === undefined && flags.height === undefined)
      throw usageError('resize-pane', 'resize-pane needs a direction or a size');
    if (flags.width !== undefined)
      resizeTo(workspace, pane, {direction: 'row', length: wholeNumber(call, flags.width)});
    if (flags.height !== undefined)
      resizeTo(workspace, pane, {direction: 'column', length: wholeNumber(call, flags.height)});
  },

  'swap-pane'(call) {
    const {pane, workspace, tab} = tabOf(call);
    const {source, up, down} = call.flags;
    if (source === undefined && !up && !down)
      throw usageError('swap-pane', 'swap-pane needs -s PANE, -U or -D');
    const other =
      source === undefined
        ? paneAfter(tab.tree, pane.id, up ? -1 : 1)
        : inSameWorkspace(pane, paneOf(call, source)).id;
    const tabs = new Set([tab, workspace.tabOf(other)]);
    for (const changed of tabs) {
      call.mux.store.update(changed, {tree: swap(changed.tree, pane.id, other), zoomed: false});
      if (tabs.size > 1)
        call.mux.store.update(changed, {
          focus: changed.focus === pane.id ? other : changed.focus === other ? pane.id : changed.focus,
          lastFocus: undefined,
        });
    }
  },

  'break-pane'(call) {
    const {pane, workspace, tab} = tabOf(call);
    if (typeof tab.tree === 'string') throw new Failure(`pane ${pane.id} already has a tab to itself`);
    const {agent, kind} = pane.record;
    const name = call.flags.name ?? agent ?? (kind === 'command' ? paneName(pane) : 'shell');
    const own = newTab(checkedName(call, name), pane.id);
    workspace.unplace(pane);
    workspace.addTabs([own]);
    workspace.views.activate(own, call.client);
  },

  async 'join-pane'(call) {
    const {pane: target, workspace} = tabOf(call);
    const source = await paneToJoin(call, target);
    if (source === target) throw new Failure('a pane cannot be joined to itself');
    const direction = call.flags.right ? 'row' : 'column';
    // The split is tried first, so that a refusal leaves the source where it was.
    splitBeside(workspace, target, source.id, {direction});
    workspace.unplace(source);
    call.mux.store.update(workspace.tabOf(target.id), {
      tree: splitBeside(workspace, target, source.id, {direction}),
      zoomed: false,
    });
    workspace.select(source, call.client);
  },

  async close(call) {
    const pane = paneOf(call);
    await consent(call, `Close pane ${pane.id} (${paneName(pane)}) and delete ${lostWith([pane])}?`);
    await pane.workspace.closePanes([pane]);
  },
};
