/** Describes a workspace to the client that draws it. */
import {printable, shortened} from '../../base/printable.js';
import {mostUrgent} from '../../base/status.js';
import type {Caller} from '../../protocol/messages.js';
import type {PaneState, ScreenState, TabState} from '../../protocol/screen-state.js';
import type {TabRecord} from '../../workspace/records.js';
import {visibleRects} from '../../workspace/tab.js';
import {badgeOf, paneName, paneTitle} from '../pane/description.js';
import type {Pane} from '../pane/pane.js';
import type {Workspace} from '../workspace.js';
import type {ViewerInput} from './viewer-input.js';

export interface ScreenSource {
  readonly workspace: Workspace;
  readonly client: {readonly caller: Readonly<Caller>};
  readonly input: ViewerInput;
}

/** Searching PATH on every frame would be slow, so the bar's offer is worked out once for each client. */
const offers = new WeakMap<ScreenSource, string[]>();

function agentsToOffer(viewer: ScreenSource): string[] | undefined {
  const {record, mux} = viewer.workspace;
  if (record.panes.some(({agent}) => agent)) return undefined;
  if (!offers.has(viewer))
    offers.set(
      viewer,
      mux.config.installedAgents(viewer.client.caller.env).map(({id}) => id),
    );
  return offers.get(viewer);
}

/** What panes add up to. A finished turn counts only until it has been seen, and only an agent's start is news. */
export function rollUp(panes: readonly Pane[]): Pick<TabState, 'status' | 'unseen'> {
  const statuses = panes.map(({status: {current}, attention, record}) => {
    if (current === 'starting' && record.kind !== 'agent') return 'unknown';
    return current === 'done' && !attention.unseen ? 'idle' : current;
  });
  return {status: mostUrgent(statuses), unseen: panes.some(({attention}) => attention.unseen)};
}

function tabState(workspace: Workspace, tab: TabRecord): TabState {
  return {name: tab.name, icon: tab.icon, zoomed: tab.zoomed, ...rollUp(workspace.panesIn(tab))};
}

export function screenState(viewer: ScreenSource): ScreenState {
  const {workspace} = viewer;
  const {record, activeTab, mux} = workspace;
  const panes = [...visibleRects(activeTab, record.size)].map(([id, rect]): PaneState => {
    const pane = workspace.pane(id);
    const task = pane.record.agent === undefined ? undefined : pane.caption.task;
    return {
      id,
      rect,
      icon: mux.config.agents.get(pane.record.agent ?? '')?.icon,
      name: paneName(pane),
      title: printable(
        [...pane.caption.tags, task === undefined ? paneTitle(pane) : shortened(task, 300)]
          .filter(Boolean)
          .join(' · '),
      ),
      status: pane.status.current,
      badge: badgeOf(pane),
      copy: viewer.input.copyModeIn(pane)?.status,
    };
  });
  return {
    title: workspace.title,
    size: record.size,
    tabs: record.tabs.map(tab => tabState(workspace, tab)),
    activeTab: record.activeTab,
    panes,
    focus: activeTab.focus,
    agentsToOffer: agentsToOffer(viewer),
  };
}
