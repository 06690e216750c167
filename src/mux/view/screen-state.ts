/** Describes a workspace to the client that draws it. */
import type {Rect} from '../../base/geometry.js';
import {printable, shortened} from '../../base/printable.js';
import {countWaiting} from '../../base/standing.js';
import {isWaiting, mostUrgent, type Status} from '../../base/status.js';
import {contextText} from '../../base/usage.js';
import type {Caller, Preferences} from '../../protocol/messages.js';
import type {PaneState, ScreenState, TabState} from '../../protocol/screen-state.js';
import type {TabRecord} from '../../workspace/records.js';
import {visibleRects} from '../../workspace/tab.js';
import {badgeOf, paneName, paneTitle} from '../pane/description.js';
import type {Pane} from '../pane/pane.js';
import {shownStatus, standingOf} from '../waiting.js';
import type {Workspace} from '../workspace.js';
import {agentsToOffer} from './agent-offer.js';
import {settingsFor} from './client-settings.js';
import type {Popup} from './popup.js';
import type {ViewerInput} from './viewer-input.js';

export interface ScreenSource {
  readonly workspace: Workspace;
  readonly tab: TabRecord;
  readonly client: {readonly caller: Readonly<Caller>; readonly preferences?: Preferences};
  readonly input: ViewerInput;
  readonly popup: Popup | undefined;
  readonly sidebarWidth: number;
  readonly preview: {pane: Pane; isPopup: boolean} | undefined;
}

/** What panes add up to. A finished turn counts only until it has been seen, and only an agent's start is news. */
export function rollUp(
  panes: readonly Pane[],
  statusOf = (pane: Pane): Status => pane.status.current,
): Pick<TabState, 'status' | 'unseen'> {
  const statuses = panes.map(pane => {
    const [{attention, record}, current] = [pane, statusOf(pane)];
    if (current === 'starting' && record.kind !== 'agent') return 'unknown';
    return current === 'done' && !attention.unseen ? 'idle' : current;
  });
  return {status: mostUrgent(statuses), unseen: panes.some(({attention}) => attention.unseen)};
}

function tabState(workspace: Workspace, tab: TabRecord): TabState {
  return {name: tab.name, icon: tab.icon, zoomed: tab.zoomed, ...rollUp(workspace.panesIn(tab), shownStatus)};
}

function paneState({input}: ScreenSource, pane: Pane, rect: Rect): PaneState {
  const {id, record, caption, recap, mux} = pane;
  const [task, context] = record.agent === undefined ? [] : [caption.task, recap.context];
  return {
    id,
    rect,
    icon: mux.config.agents.get(record.agent ?? '')?.icon,
    name: paneName(pane),
    title: printable(task === undefined ? paneTitle(pane) : shortened(task, 300)),
    tags: caption.tags.map(printable),
    status: shownStatus(pane),
    badge: badgeOf(pane),
    context: context && contextText(context),
    git: caption.git,
    copy: input.copyModeIn(pane)?.status,
  };
}

function waitingElsewhere(here: Workspace): ScreenState['elsewhere'] {
  const others = [...here.mux.workspaces].filter(other => other !== here && !other.stopped);
  return countWaiting(others.flatMap(({panes}) => [...panes.values()].map(standingOf)).filter(isWaiting));
}

export function screenState(viewer: ScreenSource): ScreenState {
  const {workspace, preview, tab: activeTab} = viewer;
  const {record, views, mux} = workspace;
  const size = views.sizeOf(activeTab);
  return {
    title: workspace.title,
    address: {project: record.project, name: record.name},
    size,
    tabs: record.tabs.map(tab => tabState(workspace, tab)),
    activeTab: record.tabs.indexOf(activeTab),
    baseIndex: settingsFor(mux.config, viewer.client).baseIndex,
    panes: [...visibleRects(activeTab, size)].map(([id, rect]) =>
      paneState(viewer, workspace.pane(id), rect),
    ),
    focus: activeTab.focus,
    sidebar: viewer.sidebarWidth,
    preview: preview && paneState(viewer, preview.pane, {x: 0, y: 0, ...preview.pane.output.emulator.size}),
    popup: viewer.popup?.state,
    elsewhere: waitingElsewhere(workspace),
    agentsToOffer: agentsToOffer(viewer),
  };
}
