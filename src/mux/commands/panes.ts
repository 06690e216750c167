import {Cancelled, Failure} from '../../base/failure.js';
import type {Side} from '../../base/geometry.js';
import {usageError} from '../../protocol/parse-command.js';
import {swap} from '../../workspace/split-tree.js';
import {neighbour, newTab, paneAfter} from '../../workspace/tab.js';
import {checkStarted} from '../launch/unstarted.js';
import {splitBeside} from '../new-panes.js';
import {describePane, paneName} from '../pane/description.js';
import type {Pane} from '../pane/pane.js';
import {resizeBy, resizeTo} from '../resizing.js';
import {type Call, checkedName, columns, consent, type Handlers, viewerOf, wholeNumber} from './call.js';
import {paneOf, tabOf} from './targets.js';

const sideOf = (flags: Partial<Record<Side, true>>): Side | undefined =>
  (['left', 'right', 'up', 'down'] as const).find(side => flags[side]);

function zoom(call: Call<'zoom'>): void {
  const {pane, workspace, tab} = tabOf(call);
  const zoomed = typeof tab.tree !== 'string' && !(tab.zoomed && tab.focus === pane.id);
  workspace.select(pane);
  tab.zoomed = zoomed;
  call.server.changed();
}

async function reopen(pane: Pane): Promise<void> {
  const {record} = pane;
  await pane.launcher.relaunch(() => {
    const {aside, kind, agent} = record;
    if (!aside) return;
    // A shell that an agent left keeps that agent's options. Anything else's words are not for this agent.
    if (kind !== 'shell' && agent !== aside.agent) {
      [pane.words, record.words] = [[], undefined];
      pane.setup.forget();
    }
    Object.assign(record, {kind: 'agent', agent: aside.agent});
    pane.binding.reopenAside();
  });
  checkStarted([pane]);
}

const reopenQuestion = (pane: Pane): string =>
  `End ${paneName(pane)} in pane ${pane.id}, and resume the conversation that was set aside?`;

function inSameWorkspace(one: Pane, other: Pane): Pane {
  if (one.workspace !== other.workspace)
    throw new Failure(`panes ${one.id} and ${other.id} are in different workspaces`);
  return other;
}

async function paneToJoin(call: Call<'join-pane'>, target: Pane): Promise<Pane> {
  if (call.flags.source !== undefined) return inSameWorkspace(target, paneOf(call, call.flags.source));
  if (!call.client.viewer) throw usageError('join-pane', 'join-pane needs -s PANE');
  const {workspace} = target;
  const others = workspace.record.tabs
    .filter(tab => tab !== workspace.tabOf(target.id))
    .flatMap(tab => workspace.panesIn(tab));
  if (others.length === 0) throw new Failure('there is no other tab to take a pane from');
  const choices = others.map(pane => ({
    label: `${workspace.tabOf(pane.id).name} › ${paneName(pane)}`,
    detail: pane.id,
    preview: pane.output.capture().split('\n'),
  }));
  const chosen =
    others[
      (await call.client.request('choose', {title: 'Bring a pane here', choices, previewsScreen: true})) ?? -1
    ];
  if (!chosen) throw new Cancelled();
  return workspace.pane(chosen.id);
}

export const PANES: Handlers<
  | 'info'
  | 'reopen'
  | 'select-pane'
  | 'next-waiting'
  | 'resize-pane'
  | 'zoom'
  | 'swap-pane'
  | 'break-pane'
  | 'join-pane'
  | 'close'
> = {
  zoom,

  async info(call) {
    const pane = paneOf(call);
    await pane.observe();
    const text = columns(describePane(pane));
    if (!pane.record.aside) await call.print(text);
    else if (!call.client.viewer) await call.print(`${text}To resume it: reprise reopen -t ${pane.id}\n`);
    else if (
      await call.client.request('confirm', {
        question: reopenQuestion(pane),
        details: text.trimEnd().split('\n'),
      })
    )
      await reopen(pane.workspace.pane(pane.id));
  },

  async reopen(call) {
    const pane = paneOf(call);
    if (!pane.record.aside) throw new Failure(`pane ${pane.id} has no conversation set aside`);
    await consent(call, reopenQuestion(pane));
    await reopen(pane.workspace.pane(pane.id));
  },

  'select-pane'(call) {
    const {pane, workspace, tab} = tabOf(call);
    const side = sideOf(call.flags);
    if (call.flags.last && !tab.lastFocus) throw new Failure('no other pane of this tab has had the focus');
    const id = side
      ? neighbour(tab, workspace.record.size, pane.id, side)
      : call.flags.next
        ? paneAfter(tab.tree, pane.id, 1)
        : call.flags.last && tab.lastFocus;
    workspace.select(id ? workspace.pane(id) : pane);
  },

  'next-waiting'(call) {
    const viewer = viewerOf(call);
    // One that was seen and left unanswered comes after those not yet seen.
    const since = ({attention}: Pane): number =>
      attention.unseenSince ?? (attention.blockedSince ?? Infinity) + performance.now();
    const [pane] = call.server.panes
      .filter(pane => since(pane) < Infinity && pane !== viewer.workspace.focusedPane)
      .sort((a, b) => since(a) - since(b));
    if (!pane) throw new Failure('No pane is waiting for you');
    pane.workspace.select(pane);
    viewer.show(pane.workspace);
  },

  'resize-pane'(call) {
    const {
      flags,
      operands: [cells = '1'],
    } = call;
    const pane = paneOf(call);
    const side = sideOf(flags);
    if (flags.zoom) zoom({...call, name: 'zoom'});
    else if (side) {
      const by = wholeNumber(call, cells) * (side === 'left' || side === 'up' ? -1 : 1);
      resizeBy(pane, {direction: side === 'left' || side === 'right' ? 'row' : 'column', by});
    } else if (flags.width === undefined && flags.height === undefined)
      throw usageError('resize-pane', 'resize-pane needs a direction or a size');
    if (flags.width !== undefined) resizeTo(pane, {direction: 'row', length: wholeNumber(call, flags.width)});
    if (flags.height !== undefined)
      resizeTo(pane, {direction: 'column', length: wholeNumber(call, flags.height)});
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
      Object.assign(changed, {tree: swap(changed.tree, pane.id, other), zoomed: false});
      if (tabs.size > 1)
        Object.assign(changed, {focus: swap(changed.focus, pane.id, other), lastFocus: undefined});
    }
    call.server.changed();
  },

  'break-pane'(call) {
    const {pane, workspace, tab} = tabOf(call);
    if (typeof tab.tree === 'string') throw new Failure(`pane ${pane.id} already has a tab to itself`);
    const own = newTab(
      checkedName(
        call,
        call.flags.name ?? pane.record.agent ?? (pane.record.kind === 'command' ? paneName(pane) : 'shell'),
      ),
      pane.id,
    );
    workspace.unplace(pane);
    workspace.record.tabs.push(own);
    workspace.activate(own);
  },

  async 'join-pane'(call) {
    const target = paneOf(call);
    const {workspace} = target;
    const source = await paneToJoin(call, target);
    if (source === target) throw new Failure('a pane cannot be joined to itself');
    const direction = call.flags.right ? 'row' : 'column';
    // Tried first, so that a refusal leaves the source where it was.
    splitBeside(target, source.id, direction);
    workspace.unplace(source);
    Object.assign(workspace.tabOf(target.id), {
      tree: splitBeside(target, source.id, direction),
      zoomed: false,
    });
    workspace.select(source);
  },

  async close(call) {
    const pane = paneOf(call);
    await consent(call, `Close pane ${pane.id} (${paneName(pane)}) and delete its scrollback?`);
    await pane.workspace.closePanes([pane]);
  },
};
