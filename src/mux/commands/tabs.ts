import {Failure} from '../../base/failure.js';
import {clamp} from '../../base/geometry.js';
import {didYouMean} from '../../base/nearest.js';
import {printable} from '../../base/printable.js';
import {columnsOf} from '../../base/width.js';
import {usageError} from '../../protocol/parse-command.js';
import {arrange, ARRANGEMENTS} from '../../workspace/arrangements.js';
import {panesOf, renamePanes} from '../../workspace/split-tree.js';
import {paneAfter} from '../../workspace/tab.js';
import {lostWith, paneName} from '../pane/description.js';
import {settingsFor} from '../view/client-settings.js';
import {checkedName, consent, type Handlers, operandOrAsk, wholeNumber} from './call.js';
import {paneOf, tabOf, workspaceOf} from './targets.js';

const MAX_ICON_WIDTH = 4;

export const TABS: Handlers<
  'select-tab' | 'rename-tab' | 'set-icon' | 'move-tab' | 'arrange' | 'rotate' | 'close-tab'
> = {
  'select-tab'(call) {
    const {mux, client, flags} = call;
    const [named = flags.target] = call.operands;
    if (named === undefined && !flags.next && !flags.previous && !flags.last)
      throw usageError('select-tab', 'select-tab needs a tab');
    // The digit keys go by place, even when a tab has a digit for its name.
    const placed = /^\d+$/.test(call.operands[0] ?? '')
      ? workspaceOf(call).record.tabs[Number(named) - settingsFor(mux.config, client).baseIndex]?.focus
      : undefined;
    const pane = named === undefined ? undefined : paneOf(call, placed ?? named);
    const workspace = pane ? mux.workspaceWith(pane) : workspaceOf(call);
    const {views, record} = workspace;
    const activeTab = record.tabs.indexOf(views.active(client));
    const tab = pane
      ? workspace.tabOf(pane.id)
      : flags.last
        ? views.previous(client)
        : record.tabs.at((activeTab + (flags.next ? 1 : -1)) % record.tabs.length);
    if (!tab) throw new Failure('no other tab has been active');
    views.activate(tab, client);
  },

  async 'rename-tab'(call) {
    const {tab} = tabOf(call);
    call.mux.store.update(tab, {
      name: checkedName(call, await operandOrAsk(call, 'name of the tab', tab.name)),
    });
  },

  async 'set-icon'(call) {
    const {tab} = tabOf(call);
    const icon = printable(await operandOrAsk(call, 'icon of the tab', tab.icon)).trim();
    if (icon.length > 64 || columnsOf(icon) > MAX_ICON_WIDTH)
      throw usageError('set-icon', `an icon is at most ${MAX_ICON_WIDTH} columns wide`);
    call.mux.store.update(tab, {icon: icon || undefined});
  },

  async 'move-tab'(call) {
    const {workspace, tab} = tabOf(call);
    const step = call.flags.left ? -1 : call.flags.right ? 1 : 0;
    const place = step
      ? workspace.record.tabs.indexOf(tab) + step
      : wholeNumber(call, (await operandOrAsk(call, 'number to move the tab to')).trim()) -
        settingsFor(call.mux.config, call.client).baseIndex;
    const {tabs} = workspace.record;
    if (tabs.includes(tab))
      workspace.views.setTabs(
        tabs.filter(other => other !== tab).toSpliced(clamp(place, 0, tabs.length), 0, tab),
      );
  },

  arrange(call) {
    const {tab} = tabOf(call);
    const [named] = call.operands;
    const next =
      ARRANGEMENTS[(ARRANGEMENTS.findIndex(way => way === tab.arrangement) + 1) % ARRANGEMENTS.length];
    const way = named === undefined ? next : ARRANGEMENTS.find(way => way === named);
    if (!way)
      throw usageError('arrange', `unknown way "${named ?? ''}"${didYouMean(named ?? '', ARRANGEMENTS)}`);
    call.mux.store.update(tab, {tree: arrange(way, panesOf(tab.tree)), arrangement: way, zoomed: false});
  },

  rotate(call) {
    const {tab} = tabOf(call);
    const {tree} = tab;
    const successor = (pane: string): string => paneAfter(tree, pane, call.flags.down ? -1 : 1);
    // As in tmux, the focus stays in its place while the panes move under it.
    const focus = successor(tab.focus);
    call.mux.store.update(tab, {
      tree: renamePanes(tree, successor),
      focus,
      lastFocus: focus === tab.focus ? undefined : tab.focus,
      zoomed: false,
    });
  },

  async 'close-tab'(call) {
    const {workspace, tab} = tabOf(call);
    const panes = workspace.panesIn(tab);
    await consent(
      call,
      `Close tab "${tab.name}" and delete ${lostWith(panes)}?`,
      panes.map(pane => `${pane.id} ${paneName(pane)}`),
    );
    await workspace.closePanes(panes);
  },
};
