import {sleep} from '../../base/clock.js';
import type {PaneListing, WorkspaceListing} from '../../protocol/results/mux.js';
import type {WorkspaceRecord} from '../../workspace/records.js';
import {panesOf} from '../../workspace/split-tree.js';
import type {Mux} from '../mux.js';
import {paneName, paneTitle} from '../pane/description.js';
import type {Pane} from '../pane/pane.js';
import {rollUp} from '../view/screen-state.js';
import {type Workspace, workspaceTitle} from '../workspace.js';
import type {Handlers} from './call.js';
import {workspaceOf} from './targets.js';

function paneListing(workspace: Workspace, pane: Pane, focused: Pane): PaneListing {
  const {id, record} = pane;
  const {outcome, reason} = pane.launcher.launch;
  const tab = workspace.tabOf(id);
  const {cols, rows} = pane.output.emulator.size;
  return {
    id,
    tab: tab.name,
    agent: record.agent ?? null,
    cwd: record.cwd,
    pid: pane.program?.pid ?? null,
    status: pane.status.current,
    detail: pane.recap.reason ?? pane.attention.commandEnding?.detail ?? null,
    unseen: pane.attention.unseen,
    asleep: pane.launcher.isAsleep,
    conversation: record.handle?.id ?? null,
    launch: {outcome, reason},
    tabNumber: workspace.record.tabs.indexOf(tab) + workspace.mux.config.settings.baseIndex,
    focused: pane === focused,
    title: paneTitle(pane),
    width: cols,
    height: rows,
  };
}

function workspaceListing(mux: Mux, record: WorkspaceRecord): WorkspaceListing {
  const workspace = mux.workspaceAt(record);
  const tabs = record.tabs.map((tab, index) => ({
    name: tab.name,
    icon: tab.icon ?? null,
    active: index === record.activeTab,
    focus: tab.focus,
    ...(workspace ? rollUp(workspace.panesIn(tab)) : {status: null, unseen: false}),
    panes: panesOf(tab.tree)
      .flatMap(id => record.panes.find(pane => pane.id === id) ?? [])
      .map(({id, kind, agent = null, cwd}) => {
        const pane = workspace?.panes.get(id);
        return {
          id,
          name: pane ? paneName(pane) : (agent ?? kind),
          agent,
          cwd,
          status: pane?.status.current ?? null,
          unseen: pane?.attention.unseen ?? false,
        };
      }),
  }));
  return {
    project: record.project,
    name: record.name,
    title: workspaceTitle(record),
    running: workspace !== undefined,
    clients: mux.viewersOf(workspace).length,
    layout: record.layout ?? null,
    ...(workspace ? rollUp([...workspace.panes.values()]) : {status: null, unseen: false}),
    tabs,
  };
}

/** A watch sends the whole list, so it does so no more often than this. */
const WATCH_MS = 250;

export const LISTING: Handlers<'list' | 'workspaces'> = {
  async list(call) {
    await Promise.all(
      [...workspaceOf(call).panes.values()].map(pane => pane.refreshRecord({thorough: true})),
    );
    const workspace = workspaceOf(call);
    return workspace.record.tabs
      .flatMap(tab => workspace.panesIn(tab))
      .map(pane => paneListing(workspace, pane, workspace.focusFor(call.client)));
  },

  async *workspaces({mux, flags, cancelled}) {
    for (let sent; !cancelled.aborted;) {
      const seen = mux.changes.count;
      const listed = mux.store.state.workspaces.map(record => workspaceListing(mux, record));
      if (sent !== (sent = JSON.stringify(listed))) yield listed;
      if (!flags.watch) return;
      await sleep(mux.clock, WATCH_MS);
      await mux.changes.after(seen, cancelled);
    }
  },
};
