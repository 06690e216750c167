/**
 * What OpenCode's messages mean. A prompt that was sent during a turn is a turn of its own, as it is to OpenCode's undo.
 * A command is stored only as the text that it expands to.
 */
import {detachedBy, type Step, textOf, type TurnEvent, typeSet, unknown} from '../parsing/format.js';
import {stepsOf} from '../parsing/rows.js';
import type {Message, Part, StoredMessage} from './messages.js';

const PASSED_OVER = ['agent-switched', 'location-switched', 'model-switched', 'shell', 'system'];
const KNOWN_PARTS = typeSet(`
  agent compaction file patch reasoning retry snapshot step-finish step-start subtask text tool`);

/** Version 1 records a command that the user ran as this text, followed by a call of the model's. */
const USERS_COMMAND = 'The following tool was executed by the user';
const REPORT = /^<(task|subagent) (?:id|sessionID)="(\w+)".*>\n([^]*)\n<\/\1>/;
/** Version 2 sends what an editor shows as a message of its own, just before the prompt. */
const EDITOR_CONTEXT = /^<system-reminder>Note: The user (opened|selected)\b/;

/** Plugins send the model such prompts, and do not mark them as synthetic. */
const PLUGIN_PROMPT = /^\s*\[SYSTEM DIRECTIVE\b|<!-- \w+_INTERNAL_INITIATOR -->\s*$/;
const REMINDERS = /^(?:\s*<system-reminder>[^]*?<\/system-reminder>)+\s*/;

/** Earlier messages decide how the next one is read. */
interface Context {
  /** No turn is under way. */
  isIdle: boolean;
  /** What follows is the work of a command of the user's, or of a compaction between turns, and not of a turn. */
  isApart: boolean;
  lastPrompt?: string;
  /** The next prompt may only repeat the last. */
  mayRepeat?: boolean;
}

function callEvents(
  {callID, id = '', tool, name = tool ?? '', time, state = {}}: Part,
  message: string,
): TurnEvent[] {
  const {status, input, output, content, error, metadata = {}} = state;
  const child = metadata.sessionId ?? metadata.sessionID;
  const events: TurnEvent[] = [
    {
      kind: 'call',
      id: callID ?? id,
      name,
      input,
      message,
      time: state.time?.start ?? time?.ran ?? time?.created,
    },
    ...(child ? [{kind: 'subthread', id: child} as const] : []),
  ];
  if (status !== 'completed' && status !== 'error') return events;
  const text = output ?? (textOf(content) || (typeof error === 'string' ? error : (error?.message ?? '')));
  // OpenCode marks any command that ran as completed, whatever its exit code. A killed one's exit code is null.
  const hasFailed = status === 'error' || (metadata.exit !== undefined && metadata.exit !== 0);
  const runsOn = !hasFailed && (metadata.background === true || metadata.status === 'running');
  return [
    ...events,
    {kind: 'result', id: callID ?? id, text, error: hasFailed, time: state.time?.end ?? time?.completed},
    ...detachedBy(/^Command moved to the background \(shell ID: (\w+)/, text),
    ...(child && !runsOn ? [{kind: 'report', id: child, text} as const] : []),
  ];
}

function reportEvents(notice: string | undefined, {isIdle}: Context): TurnEvent[] {
  const [, , id, text = ''] = REPORT.exec(notice ?? '') ?? [];
  return id === undefined ? [] : [{kind: 'report', id, text, takesOver: isIdle}];
}

const withoutInjected = (text = ''): string => (PLUGIN_PROMPT.test(text) ? '' : text.replace(REMINDERS, ''));

/** A prompt that is only a file goes by the file's name. */
function typedText({text, content = [], files = []}: Message): string {
  const typed = content.filter(({synthetic, ignored}) => !synthetic && !ignored);
  const subtask = typed.find(({type}) => type === 'subtask');
  const names = [
    ...files.map(({name}) => name),
    ...typed.filter(({type}) => type === 'file').map(({filename}) => filename),
  ];
  const texts = [
    withoutInjected(text),
    typed.flatMap(part => (part.type === 'text' && withoutInjected(part.text)) || []).join('\n'),
    subtask?.command ? `/${subtask.command}` : subtask?.prompt,
    names.map(name => name ?? 'attachment').join(' '),
  ];
  return texts.find(Boolean) ?? '';
}

function userEvents(message: Message, context: Context): TurnEvent[] {
  const {id, content = [], time} = message;
  const text = typedText(message);
  if (text === '') {
    const reports = content.flatMap(part => (part.synthetic ? reportEvents(part.text, context) : []));
    context.isApart = content.some(part => part.text === USERS_COMMAND);
    context.mayRepeat = content.some(({overflow}) => overflow);
    return reports;
  }
  const isRepeat = context.mayRepeat && text.startsWith(context.lastPrompt ?? '');
  Object.assign(context, {isIdle: false, isApart: false, lastPrompt: text, mayRepeat: false});
  return isRepeat ? [] : [{kind: 'prompt', text, id, time: time?.created}];
}

function assistantEvents(message: Message, context: Context): TurnEvent[] {
  const {id, type, content = [], summary, finish, error, time} = message;
  if (summary === true) return error ? [] : [{kind: 'compaction'}];
  if (context.isApart && type === undefined) return [];
  Object.assign(context, {isApart: false, isIdle: Boolean(error) || finish === 'stop'});
  return [
    ...content.flatMap((part): TurnEvent[] => {
      if (part.type === 'tool') return callEvents(part, id);
      return part.type === 'text' && !part.ignored
        ? [{kind: 'answer', text: part.text ?? '', time: time?.created}]
        : [];
    }),
    ...(error ? [{kind: 'interruption'} as const] : []),
  ];
}

function eventsOf(message: Message, context: Context): TurnEvent[] {
  const {id, type, role, text, name = '', status = 'completed', outcome, metadata, time} = message;
  switch (type ?? role) {
    case 'user':
      return userEvents(message, context);
    case 'assistant':
      return assistantEvents(message, context);
    case 'skill':
      return context.isIdle
        ? [{kind: 'prompt', text: `/${name}`, id, time: time?.created, ifAnswered: true}]
        : [];
    case 'synthetic':
      return metadata?.shellID
        ? [{kind: 'job-ended', job: metadata.shellID, time: time?.created}]
        : reportEvents(text, context);
    case 'compaction':
      context.isApart = context.isIdle;
      return status === 'completed' ? [{kind: 'compaction'}] : [];
    case 'idle':
      context.isIdle = true;
      return outcome === 'succeeded' || context.isApart ? [] : [{kind: 'interruption'}];
    default:
      return PASSED_OVER.includes(type ?? '') ? [] : unknown(type ?? role);
  }
}

const unknownParts = ({content = []}: Message): TurnEvent[] =>
  content.flatMap(({type}) => (KNOWN_PARTS.has(type) ? [] : unknown(`part ${type ?? 'with no type'}`)));

export function* messageSteps(messages: Iterable<StoredMessage>): Generator<Step> {
  const context: Context = {isIdle: true, isApart: false};
  let [offset, start] = [0, 0];
  for (const {message, damaged} of messages) {
    const {type, role, text = ''} = message;
    if (damaged > 0)
      yield {at: offset, events: Array.from({length: damaged}, () => unknown('damaged row')).flat()};
    // A message whose own row is damaged has nothing but its id and its type.
    if (damaged === 0 || (role ?? message.time) !== undefined)
      yield* stepsOf([{record: message, offset: type === 'user' ? start : offset}], record => [
        ...eventsOf(record, context),
        ...unknownParts(record),
      ]);
    offset++;
    if (type !== 'synthetic' || !EDITOR_CONTEXT.test(text)) start = offset;
  }
}
