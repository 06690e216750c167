/** What each line of Copilot's transcript means. Its subagents' events lie among the conversation's own. */
import {detachedBy, type TurnEvent, unknown} from '../parsing/format.js';
import {isBookkeeping, isPassedOver} from './event-types.js';

export interface Event {
  type: string;
  id: string;
  timestamp?: string;
  /** Only a subagent's events have an agent id. */
  agentId?: string;
  data?: {
    sessionId?: string;
    context?: {cwd?: string};
    cwd?: string;
    title?: string;
    content?: string | null;
    source?: string;
    delivery?: string;
    agentMode?: string;
    isAutopilotContinuation?: boolean;
    trigger?: string;
    hookType?: string;
    errorType?: string;
    output?: {decision?: string; reason?: unknown} | null;
    checkpointNumber?: number;
    parentToolCallId?: string;
    toolCallId?: string;
    toolRequests?: {toolCallId: string; name: string; arguments: unknown}[] | null;
    success?: boolean;
    result?: {content?: string};
    error?: {message?: string};
    shellExecution?: {exitCode?: number};
    kind?: {shellId?: string};
    fileEdits?: {path: string}[];
  };
}

type Data = NonNullable<Event['data']>;

const RUNS_ON =
  /<command (?:started in \w* ?background )?with shellId: ([^\s>]+)(?:>| is still running| moved to background)/;
/** Older releases give a command's status only at the end of its result. */
const EXIT_CODE = /<[^<>\n]*\b(?:exited|completed) with exit code (-?\d+)>\s*$/;
/** These errors come from a request to the model, and end its turn. Other errors may have nothing to do with a turn. */
const FAILED_REQUESTS = [
  'query',
  'authentication',
  'authorization',
  'policy',
  'quota',
  'rate_limit',
  'context_limit',
];
const AGENT_RUNS_ON = /^Agent started in background\b/;
/** Older releases put these in the user's role, with no source to tell them by. */
const INJECTED = /^(?:\s*<(skill-context|system_notification|system_reminder)\b[^]*?(?:<\/\1>|$))+\s*/;

export const isSubagents = ({agentId, data}: Event): boolean => Boolean(agentId ?? data?.parentToolCallId);

export const isFailedRequest = ({type, data}: Event): boolean =>
  type === 'session.error' && FAILED_REQUESTS.includes(data?.errorType ?? '');

/** Returns undefined for a message that Copilot, a schedule or another agent sent. */
function typedText({content, source, agentMode, isAutopilotContinuation}: Data): string | undefined {
  const given = content ?? '';
  if (isAutopilotContinuation || (agentMode === 'autopilot' && given.trim() === '')) return undefined;
  if ((source ?? 'user') !== 'user') return undefined;
  const text = given.replace(INJECTED, '');
  return text === '' && given !== '' ? undefined : text;
}

function resultEvents(data: Data, time: string | undefined): TurnEvent[] {
  const {toolCallId: id = ''} = data;
  const text = data.result?.content ?? data.error?.message ?? '';
  // Copilot counts any command that ran as a success, so its exit code is checked too.
  const exitCode = data.shellExecution?.exitCode ?? Number(EXIT_CODE.exec(text.slice(-200))?.[1] ?? 0);
  return [
    {kind: 'result', id, text, error: data.success === false || exitCode !== 0, time},
    ...detachedBy(RUNS_ON, text),
    ...[...text.matchAll(/<shellId: (\S+) completed/g)].map(
      ([, job = '']) => ({kind: 'job-ended', job, time}) as const,
    ),
    ...(AGENT_RUNS_ON.test(text) ? [] : [{kind: 'report', id, text} as const]),
    {kind: 'files', paths: data.fileEdits?.map(({path}) => path) ?? [], written: true},
  ];
}

/** Reads an event as the conversation's own, even if it is a subagent's. */
export function ownEventsOf({type, id, timestamp: time, data = {}}: Event): TurnEvent[] {
  switch (type) {
    case 'session.start':
      return [{kind: 'about', cwd: data.context?.cwd}];
    case 'session.context_changed':
      return [{kind: 'about', cwd: data.cwd}];
    case 'session.title_changed':
      return [{kind: 'about', title: data.title}];
    case 'user.message': {
      const text = typedText(data);
      return text === undefined
        ? []
        : [{kind: 'prompt', text, id, time, joins: data.delivery === 'steering'}];
    }
    case 'assistant.message':
      return [
        {kind: 'answer', text: data.content ?? '', time},
        ...(data.toolRequests ?? []).map(
          ({toolCallId, name, arguments: input}) =>
            ({kind: 'call', id: toolCallId, name, input, message: id, time}) as const,
        ),
      ];
    case 'tool.execution_complete':
      return resultEvents(data, time);
    case 'custom_agent.started':
    case 'subagent.started':
      return [{kind: 'subthread', id: data.toolCallId ?? ''}];
    case 'system.notification':
      return data.kind?.shellId === undefined ? [] : [{kind: 'job-ended', job: data.kind.shellId, time}];
    case 'session.compaction_complete':
      return data.success === false ? [] : [{kind: 'compaction'}];
    case 'session.error':
      return isFailedRequest({type, id, data}) ? [{kind: 'interruption'}] : [];
    case 'abort':
      return [{kind: 'interruption'}];
    default:
      if (typeof type !== 'string') return unknown(type);
      return isPassedOver(type) ? [] : unknown(type, {isAside: isBookkeeping(type)});
  }
}

export function eventsOf(event: Event): TurnEvent[] {
  const events = ownEventsOf(event);
  if (!isSubagents(event)) return events;
  const {type, data: {parentToolCallId: id, content, toolRequests} = {}} = event;
  // Nothing else ties the words of a subagent in the background to the call that started it.
  if (type === 'assistant.message' && id && content && !toolRequests?.length)
    return [{kind: 'report', id, text: content}];
  return events.filter(({kind}) => kind === 'subthread' || kind === 'unknown');
}
