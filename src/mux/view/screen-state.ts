/** Describes a workspace to the client that draws it. */
import type {Agent} from '../../agents/registry.js';
import type {Environment} from '../../base/environment.js';
import {printable, shortened} from '../../base/printable.js';
import {mostUrgent} from '../../base/status.js';
import {goalLabel} from '../../features/goals/goal.js';
import {goalOf} from '../../features/goals/goals.js';
import {PromptQueue} from '../../features/queue/prompt-queue.js';
import {findProgram} from '../../platform/paths.js';
import type {PaneState, ScreenState, TabState} from '../../protocol/screen-state.js';
import type {Server} from '../../server/server.js';
import type {TabRecord} from '../../workspace/records.js';
import {visibleRects} from '../../workspace/tab.js';
import {badgeOf, paneName, paneTitle} from '../pane/description.js';
import type {Pane} from '../pane/pane.js';
import type {Workspace} from '../workspace.js';
import type {Viewer} from './viewer.js';

export function installedAgents({config}: Server, env: Environment): Agent[] {
  return [...config.agents.values()].filter(({command}) => findProgram(command, env));
}

/** Searching PATH on every frame would be slow, so the bar's offer is worked out once for each client. */
const offers = new WeakMap<Viewer, string[]>();

function agentsToOffer(viewer: Viewer): string[] | undefined {
  const {record, server} = viewer.workspace;
  if (record.panes.some(({agent}) => agent)) return undefined;
  if (!offers.has(viewer))
    offers.set(
      viewer,
      installedAgents(server, viewer.client.caller.env).map(({id}) => id),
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

function queueLabel(pane: Pane): string {
  const {prompts, held} = PromptQueue.of(pane);
  return prompts.length > 0 ? `${prompts.length} ${held ? 'held' : 'queued'}` : '';
}

export function screenState(viewer: Viewer): ScreenState {
  const {workspace} = viewer;
  const {record, activeTab, server} = workspace;
  const panes = [...visibleRects(activeTab, record.size)].map(([id, rect]): PaneState => {
    const pane = workspace.pane(id);
    const goal = pane.record.agent === undefined ? undefined : goalOf(pane);
    return {
      id,
      rect,
      icon: server.config.agents.get(pane.record.agent ?? '')?.icon,
      name: paneName(pane),
      title: printable(
        [
          queueLabel(pane),
          goal && goal.state !== 'abandoned' ? shortened(goalLabel(goal), 300) : paneTitle(pane),
        ]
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
