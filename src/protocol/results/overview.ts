/** What `overview`, `events`, `usage` and `limit` give, and how that is printed. */
import {waited} from '../../base/amounts.js';
import {localTime} from '../../base/local-time.js';
import {shortened} from '../../base/printable.js';
import {byNeed, type Standing} from '../../base/standing.js';
import type {Status} from '../../base/status.js';
import {type Context, contextText, type Tokens} from '../../base/usage.js';
import type {OnSetting} from '../../settings/table.js';
import {asJson, asJsonLine, asLines, listing, optional, tableOf, text, textOrJson} from './format.js';
import type {WorkspaceListing} from './mux.js';

/** What follows a limit. `ask` is undecided, and with `itself` the agent goes on without Reprise. */
export type LimitPlan = 'ask' | 'continue' | 'itself' | 'stay' | 'handed';

export interface LimitListing {
  resetsAt: string | null;
  plan: LimitPlan;
}

export interface OverviewRow {
  id: string;
  host: string | null;
  project: string;
  workspace: string;
  /** The project's name, with the workspace's unless that is `main`. */
  title: string;
  tab: string;
  /** The tab's name is one that the user gave it. */
  isTabNamed: boolean;
  agent: string | null;
  status: Status;
  unseen: boolean;
  since: string;
  task: string | null;
  detail: string | null;
  /** What a working agent is at. */
  doing: string | null;
  gitBranch: string | null;
  context: Context | null;
  /** It is null again once the limit has reset. */
  limit: LimitListing | null;
  asleep: boolean;
  /** It is null unless its host is down. The row is then as it was at this time. */
  lastSeen: string | null;
}

export interface HostListing {
  name: string;
  /** It is `connecting` only until the first try has ended. */
  state: 'connecting' | 'up' | 'down';
  reason: string | null;
  /** When a host that is down last answered. */
  lastSeen: string | null;
}

export interface OverviewUpdate {
  /** Every row's id. */
  order: string[];
  changed: OverviewRow[];
  /** It is absent while the `hosts` setting is empty. */
  hosts?: HostListing[];
}

export interface PaneEventListing {
  time: string;
  event: 'opened' | 'closed' | 'status' | 'turn-start' | 'turn-end' | 'limit';
  pane: string;
  host: string | null;
  project: string;
  workspace: string;
  tab: string;
  agent: string | null;
  task: string | null;
  status?: Status;
  detail?: string | null;
  resetsAt?: string | null;
  /** The setting whose command it calls for. This is for a machine that watches, and is not printed. */
  setting?: OnSetting;
}

export type EventListing = PaneEventListing | {time: string; event: 'dropped'; count: number};

export interface PaneUsage {
  id: string;
  agent: string;
  conversation: string | null;
  tokens: Tokens | null;
  context: Context | null;
}

export interface QuotaListing {
  agent: string;
  /** The folder of the agent's login. */
  home: string;
  window: string;
  usedPercent: number;
  resetsAt: string | null;
}

export interface Usage {
  panes: PaneUsage[];
  quotas: QuotaListing[];
}

const COLUMN_LENGTH = {task: 40, detail: 80};

export const printedTime = (time: number | null): string | null =>
  time === null ? null : new Date(time).toISOString();

export const eventLine = (event: EventListing): string => asJsonLine({...event, setting: undefined});

export function standingOfRow({status, unseen, since, limit}: OverviewRow): Standing {
  // A limit that awaits the user's choice is a failure still, though a revival or a menu has left the agent idle.
  return {
    status: limit?.plan === 'ask' && status !== 'blocked' ? 'error' : status,
    unseen,
    since: Date.parse(since),
  };
}

/** The rows of hosts that are down come last, since nothing can be done about them. */
export const inOverviewOrder = (rows: readonly OverviewRow[]): OverviewRow[] =>
  rows.toSorted(
    (a, b) =>
      ((a.lastSeen && a.host) ?? '').localeCompare((b.lastSeen && b.host) ?? '') ||
      byNeed(standingOfRow(a), standingOfRow(b)),
  );

export function hostText({name, state, reason, lastSeen}: HostListing): string {
  const age = lastSeen === null ? '' : `, last seen ${waited(lastSeen, Date.now())} ago`;
  return `${name} is ${state}${age}${reason === null ? '' : `: ${reason}`}`;
}

const overviewText = (rows: OverviewRow[]): string =>
  tableOf(rows, {
    PANE: ({id}) => id,
    WHERE: ({title, tab}) => `${title} · ${tab}`,
    AGENT: ({agent}) => agent,
    STATUS: ({status, unseen, lastSeen}) =>
      (status === 'unknown' ? 'running' : status) +
      (unseen ? '*' : '') +
      (lastSeen ? ` (${waited(lastSeen, Date.now())} ago)` : ''),
    FOR: ({since}) => waited(since, Date.now()),
    BRANCH: ({gitBranch}) => gitBranch,
    CONTEXT: ({context}) => context && contextText(context),
    TASK: ({task}) => task && shortened(task, COLUMN_LENGTH.task),
    DETAIL: ({detail, doing}) => shortened(detail ?? doing ?? '-', COLUMN_LENGTH.detail),
  });

function usageText({panes, quotas}: Usage): string {
  const count = (tokens: Tokens | null, kind: keyof Tokens): string | null =>
    tokens?.[kind].toLocaleString('en') ?? null;
  const hasAccounts = quotas.some(one =>
    quotas.some(({agent, home}) => agent === one.agent && home !== one.home),
  );
  const tables = [
    tableOf(panes, {
      PANE: ({id}) => id,
      AGENT: ({agent}) => agent,
      CONVERSATION: ({conversation}) => conversation?.slice(0, 12) ?? null,
      INPUT: ({tokens}) => count(tokens, 'input'),
      CACHED: ({tokens}) => count(tokens, 'cached'),
      OUTPUT: ({tokens}) => count(tokens, 'output'),
      CONTEXT: ({context}) => context && contextText(context),
    }),
    tableOf(quotas, {
      AGENT: ({agent, home}) => (hasAccounts ? `${agent} (${home})` : agent),
      WINDOW: ({window}) => window,
      USED: ({usedPercent}) => `${Math.round(usedPercent)}%`,
      RESETS: ({resetsAt}) => resetsAt && localTime(resetsAt),
    }),
  ];
  return tables.filter(Boolean).join('\n');
}

/** On the screen, `limit` gives the usage if there is no limit, and the new pane after a handoff. */
type LimitResult = (LimitListing & {detail: string}) | {usage: Usage} | {pane: string} | null;

function limitText(result: LimitResult): string {
  if (result === null) return 'No usage limit\n';
  if ('usage' in result) return usageText(result.usage) || 'No agent is running\n';
  return 'pane' in result ? '' : asLines([result.detail]);
}

export const OVERVIEW_FORMATS = {
  overview: text<OverviewRow[] | OverviewUpdate>((value, {flags}) => {
    if (!Array.isArray(value)) return asJsonLine(value);
    return flags.json ? asJson(value) : overviewText(value);
  }),
  events: text<EventListing[]>(events => events.map(eventLine).join('')),
  hosts: listing<HostListing & {workspaces: WorkspaceListing[]}>({
    HOST: ({name}) => name,
    STATE: ({state}) => state,
    'LAST SEEN': ({lastSeen}) => lastSeen && localTime(lastSeen),
    WORKSPACES: ({workspaces}) => workspaces.map(({title}) => title).join(', ') || null,
    REASON: ({reason}) => reason,
  }),
  usage: textOrJson(usageText),
  limit: optional(textOrJson(limitText)),
};
