import {abbreviateHome} from '../../platform/paths.js';
import type {PaneListing, WorkspaceListing} from '../../protocol/screen-state.js';
import type {Server} from '../../server/server.js';
import type {WorkspaceRecord} from '../../workspace/records.js';
import {panesOf} from '../../workspace/split-tree.js';
import {paneName, paneTitle} from '../pane/description.js';
import type {Pane} from '../pane/pane.js';
import {rollUp} from '../view/screen-state.js';
import {workspaceTitle} from '../workspace.js';
import {type Handlers, printListing} from './call.js';
import {workspaceOf} from './targets.js';

function paneListing(pane: Pane): PaneListing {
  const {id, record, workspace} = pane;
  const tab = workspace.tabOf(id);
  const {cols, rows} = pane.output.emulator.size;
  return {
    id,
    tab: tab.name,
    agent: record.agent ?? null,
    cwd: record.cwd,
    pid: pane.program?.pid ?? null,
    status: pane.status.current,
    detail: pane.status.detail ?? null,
    unseen: pane.attention.unseen,
    conversation: record.handle?.id ?? null,
    launch: pane.launcher.launch,
    tabNumber: workspace.record.tabs.indexOf(tab) + 1,
    focused: id === workspace.activeTab.focus,
    title: paneTitle(pane),
    width: cols,
    height: rows,
  };
}

function workspaceListing(server: Server, record: WorkspaceRecord): WorkspaceListing {
  const workspace = server.workspaceOf(record);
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
    clients: workspace?.viewers.length ?? 0,
    layout: record.layout ?? null,
    ...(workspace ? rollUp([...workspace.panes.values()]) : {status: null, unseen: false}),
    tabs,
  };
}

export const LISTING: Handlers<'list' | 'workspaces'> = {
  async list(call) {
    await Promise.all([...workspaceOf(call).panes.values()].map(pane => pane.observe()));
    const workspace = workspaceOf(call);
    await printListing(call, workspace.record.tabs.flatMap(tab => workspace.panesIn(tab)).map(paneListing), {
      PANE: ({id, focused}) => id + (focused ? '*' : ''),
      TAB: ({tab, tabNumber}) => `${tabNumber} ${tab}`,
      AGENT: ({agent}) => agent,
      STATUS: ({status}) => (status === 'unknown' ? 'running' : status),
      LAUNCH: ({launch}) => launch.outcome,
      FOLDER: ({cwd}) => abbreviateHome(cwd),
    });
  },

  workspaces: call =>
    printListing(
      call,
      call.server.store.state.workspaces.map(record => workspaceListing(call.server, record)),
      {
        PROJECT: ({project}) => abbreviateHome(project),
        WORKSPACE: ({name}) => name,
        STATE: ({running, clients}) => (clients > 0 ? 'attached' : running ? 'running' : 'stopped'),
        TABS: ({tabs}) => tabs.map(({name}) => name).join(', '),
      },
    ),
};
