/** What each row of Qwen Code's transcript means. */
import {detachedBy, textOf, type TurnEvent, typeSet, unknown} from '../parsing/format.js';
import type {Link} from '../parsing/tree.js';

interface Part {
  text?: string;
  functionCall?: {id: string; name: string; args: unknown};
  functionResponse?: {id: string; name?: string; response?: {output?: unknown; error?: unknown}};
}

export interface Entry {
  uuid?: string;
  parentUuid?: string | null;
  sessionId?: string;
  isSidechain?: boolean;
  type: string;
  subtype?: string;
  provenance?: string;
  model?: string;
  cwd?: string;
  timestamp?: string;
  systemPayload?: {
    customTitle?: string;
    displayText?: unknown;
    state?: string;
    phase?: string;
    rawCommand?: string;
    sentToModel?: boolean;
    outputHistoryItems?: {type: string; text?: string}[];
  };
  toolCallResult?: {status?: string};
  message?: {parts?: Part[]};
}

/** Earlier rows decide how the next one is read. */
export interface Context {
  /** The row is the expansion of this slash command. */
  command?: string;
  /** No turn is under way. */
  isIdle?: boolean;
}

/** Qwen Code writes rows of these subtypes beside the chain, and looks past them for the chain's end. */
const BESIDE_THE_CHAIN = [
  'managed_session_commit_v1',
  'managed_session_event_v1',
  'managed_session_header_v1',
  'session_artifact_event',
  'session_artifact_snapshot',
  'session_sources_snapshot',
];

const SYSTEM_SUBTYPES = typeSet(`
  agent_bootstrap agent_launch_prompt agent_retry agent_session_ready at_command attribution_snapshot
  background_task_completed branch_checkpoint chat_compression custom_title file_history_snapshot goal_state
  goal_turn_end omni_recall parent_session rewind session_model session_source slash_command turn_result
  ui_telemetry user_text_elements`);

const PART_KEYS = typeSet('text thought thoughtSignature functionCall functionResponse inlineData fileData');

/** From a part like this on, a prompt holds the files that it names, or what a hook has added. */
const APPENDED = /^\s*(--- Content from referenced files ---|<qwen:user-prompt-submit-context>)/;
const REMINDER = /^\s*<system-reminder>[^]*<\/system-reminder>\s*$/;
/** An editor's command is recorded as a prompt, even one that Qwen Code carries out by itself. */
const SLASH_COMMAND = /^\/[\w:-]+(\s|$)/;
/** Older releases count a command that has run as a success, whatever its status. */
const FAILED_COMMAND = /\nExit Code: -?[1-9]\d*\nSignal: [^\n]*(\n[^\n]*){0,3}$/;

const isKnown = ({type, subtype = ''}: Entry): boolean =>
  type === 'system'
    ? SYSTEM_SUBTYPES.has(subtype) || BESIDE_THE_CHAIN.includes(subtype)
    : ['user', 'assistant', 'tool_result'].includes(type);

export function linkOf(entry: Entry): Link | 'always' | undefined {
  const {uuid: id, parentUuid: parent, isSidechain, subtype = ''} = entry;
  if (isSidechain) return undefined;
  if (typeof id !== 'string') return 'always';
  // Rows with one id are the pieces of one message.
  return isKnown(entry) && !BESIDE_THE_CHAIN.includes(subtype)
    ? {id, parent, message: id}
    : {id, parent, isAside: true};
}

const asText = (value: unknown): string =>
  typeof value === 'string' ? value : value === undefined ? '' : JSON.stringify(value);

function resultEvents(
  {id, name, response}: NonNullable<Part['functionResponse']>,
  time?: string,
): TurnEvent[] {
  const text = asText(response?.output ?? response?.error);
  const error = response?.error !== undefined || (name === 'run_shell_command' && FAILED_COMMAND.test(text));
  const child = /^Background agent launched.*\n(?:task_id|agentId): (\S+)/.exec(text)?.[1];
  return [
    {kind: 'result', id, text, error, time},
    ...detachedBy(/^Background shell started\.\nid: (\S+)/, text),
    ...(child ? [{kind: 'subthread', id: child} as const] : []),
  ];
}

function partEvents(part: Part, {uuid, timestamp: time}: Entry): TurnEvent[] {
  const {functionCall: call, functionResponse: result} = part;
  if (call) return [{kind: 'call', id: call.id, name: call.name, input: call.args, message: uuid, time}];
  if (result) return resultEvents(result, time);
  const keys = Object.keys(part);
  return keys.length === 0 || keys.some(key => PART_KEYS.has(key)) ? [] : unknown(`part ${keys.join(' ')}`);
}

function typedText({systemPayload, message}: Entry): string {
  if (typeof systemPayload?.displayText === 'string') return systemPayload.displayText;
  const parts = message?.parts ?? [];
  const end = parts.findIndex(({text = ''}) => APPENDED.test(text));
  const typed = parts.slice(0, end < 0 ? undefined : end).filter(({text = ''}) => !REMINDER.test(text));
  // Qwen Code puts a blank line after a prompt that it reads from a pipe.
  return textOf(typed).trimEnd();
}

function noticeEvents({message, timestamp: time}: Entry, {isIdle}: Context): TurnEvent[] {
  return textOf(message?.parts)
    .split('<task-notification>')
    .flatMap((notice): TurnEvent[] => {
      const id = /<task-id>(.*?)</.exec(notice)?.[1];
      if (id === undefined) return [];
      const text = /<result>([^]*)<\/result>/.exec(notice)?.[1] ?? /<summary>(.*?)</.exec(notice)?.[1] ?? '';
      return [
        {kind: 'job-ended', job: id, time},
        {kind: 'report', id, text, takesOver: isIdle},
      ];
    });
}

function userEvents(entry: Entry, context: Context): TurnEvent[] {
  const {uuid: id, subtype, provenance = 'real_user', cwd, timestamp: time} = entry;
  const prompt = (text: string, more: {joins?: boolean; ifAnswered?: boolean} = {}): TurnEvent[] => [
    {kind: 'about', cwd},
    {kind: 'prompt', text, id, time, ...more},
  ];
  if (context.command !== undefined) return prompt(context.command);
  switch (subtype) {
    case 'notification':
      return noticeEvents(entry, context);
    case 'cron':
    case 'goal_runtime':
      return [];
    case 'mid_turn_user_message':
    case 'realtime_message':
    case undefined: {
      if (provenance !== 'real_user') return [];
      const [text, joins] = [typedText(entry), subtype === 'mid_turn_user_message'];
      if (
        text === '' &&
        textOf(entry.message?.parts) !== '' &&
        entry.message?.parts?.every(part => part.text)
      )
        return [];
      return prompt(text, {joins, ifAnswered: !joins && SLASH_COMMAND.test(text)});
    }
    default:
      return unknown(`user ${subtype}`);
  }
}

function systemEvents({subtype, systemPayload}: Entry): TurnEvent[] {
  if (subtype === 'chat_compression') return [{kind: 'compaction'}];
  if (subtype === 'custom_title') return [{kind: 'about', title: systemPayload?.customTitle}];
  return subtype === 'turn_result' && systemPayload?.state === 'cancelled' ? [{kind: 'interruption'}] : [];
}

export function eventsOf(entry: Entry, context: Context = {}): TurnEvent[] {
  const {type, subtype = '', cwd, timestamp: time, message, toolCallResult} = entry;
  if (!isKnown(entry))
    return type === 'system' ? unknown(`system ${subtype}`, {isAside: true}) : unknown(type);
  if (type === 'system') return systemEvents(entry);
  const inParts = (message?.parts ?? []).flatMap(part => partEvents(part, entry));
  if (type === 'user') return [...userEvents(entry, context), ...inParts];
  if (type === 'assistant')
    return [{kind: 'about', cwd}, {kind: 'answer', text: textOf(message?.parts), time}, ...inParts];
  return toolCallResult?.status === 'cancelled' ? [...inParts, {kind: 'interruption'}] : inParts;
}
