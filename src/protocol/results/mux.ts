/** What the commands of the multiplexer and of the server give, and how that is printed. */
import {quote} from 'shlex';
import {encodeHookReply} from '../../agents/hook-codecs.js';
import type {HookReply} from '../../agents/hook-input.js';
import {type Support, SUPPORT_COLUMNS} from '../../agents/support.js';
import type {Launch} from '../../base/handle.js';
import type {Status} from '../../base/status.js';
import {abbreviateHome} from '../../platform/paths.js';
import type {LayoutSource} from '../../settings/layout-sources.js';
import type {SettingName} from '../../settings/table.js';
import type {Binding} from '../bindings.js';
import {asLines, columns, listing, optional, tableOf, text, textOrJson, type View} from './format.js';

export interface PaneListing {
  id: string;
  tab: string;
  agent: string | null;
  cwd: string;
  pid: number | null;
  status: Status;
  /** What it is blocked on, or why it failed, if it has said. */
  detail: string | null;
  unseen: boolean;
  asleep: boolean;
  conversation: string | null;
  launch: Launch;
  tabNumber: number;
  /** It is the focused pane of the active tab. */
  focused: boolean;
  title: string;
  width: number;
  height: number;
}

export interface WorkspaceListing {
  project: string;
  name: string;
  title: string;
  running: boolean;
  clients: number;
  layout: string | null;
  status: Status | null;
  unseen: boolean;
  tabs: {
    name: string;
    icon: string | null;
    active: boolean;
    focus: string;
    status: Status | null;
    unseen: boolean;
    panes: {
      id: string;
      name: string;
      agent: string | null;
      cwd: string;
      status: Status | null;
      unseen: boolean;
    }[];
  }[];
}

export interface AgentListing extends Support {
  id: string;
  name: string;
  installed: boolean;
  path: string | null;
  version: string | null;
  /** Why it does not resume. */
  reason: string | null;
  /** The versions that Reprise's tests run for real. */
  tested: string[];
}

interface ServerStatus {
  pid: number;
  version: string;
  protocol: number;
  started: string;
  socket: string;
  dataDir: string;
  configDir: string;
  workspaces: number;
  panes: number;
  clients: number;
  problems: string[];
}

export interface OpenedPane {
  pane: string;
}

/** What became of an `attach` that was typed in a pane. */
interface InnerAttach {
  outcome: 'already' | 'switched' | 'started';
  title: string;
  prefix: string;
}

/** The screen shows the pane itself, so only a shell is told its id. */
export const paneIdText = ({pane}: OpenedPane, {screen}: View): string => (screen ? '' : `${pane}\n`);

function innerAttachText({outcome, title, prefix}: InnerAttach): string {
  const where = {already: 'This is already', switched: 'Switched to', started: 'Started'}[outcome];
  return (
    `${where} ${title}. Reprise does not nest, so the prefix stays ${prefix}; ${prefix} s lists the workspaces.\n` +
    'If this terminal was only opened from a pane, unset REPRISE_PANE to attach here.\n'
  );
}

function agentsText(agents: AgentListing[]): string {
  const table = tableOf(agents, {
    AGENT: ({id}) => id,
    INSTALLED: ({installed, version}) => version ?? (installed ? 'yes' : null),
    ...Object.fromEntries(
      Object.entries(SUPPORT_COLUMNS).map(([heading, cell]) => [heading.toUpperCase(), cell]),
    ),
  });
  return (
    table +
    agents.map(({id, installed, reason}) => (installed && reason ? `${id}: ${reason}\n` : '')).join('')
  );
}

export const MUX_FORMATS = {
  attach: optional(text(innerAttachText)),
  workspaces: listing<WorkspaceListing>({
    PROJECT: ({project}) => abbreviateHome(project),
    WORKSPACE: ({name}) => name,
    STATE: ({running, clients}) => (clients > 0 ? 'attached' : running ? 'running' : 'stopped'),
    TABS: ({tabs}) => tabs.map(({name}) => name).join(', '),
  }),
  adopt: text<string[]>(names =>
    names
      .map(name => `Moved here; it opens with: reprise${name === 'main' ? '' : ` -w ${quote(name)}`}\n`)
      .join(''),
  ),
  folders: textOrJson<string[]>(asLines),
  layouts: listing<LayoutSource>({
    NAME: ({name}) => name,
    FROM: ({source}) => source,
    FILE: ({path}) => abbreviateHome(path),
  }),
  'save-layout': text<{path: string}>(({path}) => `Saved ${abbreviateHome(path)}\n`),
  'new-tab': text(paneIdText),
  split: text(paneIdText),
  list: listing<PaneListing>({
    PANE: ({id, focused}) => id + (focused ? '*' : ''),
    TAB: ({tab, tabNumber}) => `${tabNumber} ${tab}`,
    AGENT: ({agent}) => agent,
    STATUS: ({status}) => (status === 'unknown' ? 'running' : status),
    LAUNCH: ({launch, asleep}) => (asleep ? 'asleep' : launch.outcome),
    FOLDER: ({cwd}) => abbreviateHome(cwd),
  }),
  info: optional(
    text<{pane: string; rows: [heading: string, text: string][]; canReopen: boolean}>(
      ({pane, rows, canReopen}) =>
        columns(rows) + (canReopen ? `To resume it: reprise reopen -t ${pane}\n` : ''),
    ),
  ),
  capture: text<string>(part => part),
  agents: textOrJson(agentsText),
  report: text<HookReply>(reply => `${encodeHookReply(reply)}\n`),
  keys: listing<Binding>({
    KEY: ({key}) => key,
    COMMAND: ({command}) => command,
    DOES: ({summary}) => summary,
  }),
  settings: listing<{name: SettingName; value: unknown; default: unknown}>({
    SETTING: ({name}) => name,
    VALUE: ({value}) => JSON.stringify(value),
  }),
  status: textOrJson<ServerStatus>(status =>
    columns(
      Object.entries(status).flatMap(([name, value]) => [value].flat().map(item => [name, String(item)])),
    ),
  ),
};
