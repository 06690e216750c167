/** What one of Gemini's messages says. The shapes are the same in a log and in the single document of before 0.39. */
import {detachedBy, IMAGE_PROMPT, textOf, type TurnEvent, typeSet, unknown} from '../parsing/format.js';

interface Part {
  text?: string;
  thought?: boolean;
  functionCall?: {id?: string; name: string; args: unknown};
  functionResponse?: {id?: string; name?: string; response?: {output?: unknown; error?: unknown}};
}

type Content = string | Part | (string | Part)[] | null | undefined;

export interface Call {
  id: string;
  name: string;
  args?: {absolute_path?: unknown};
  status?: string;
  timestamp?: string;
  result?: Content;
}

export interface Message {
  id: string;
  type?: string;
  timestamp?: string;
  content?: Content;
  /** Gemini records what was typed here if the model was sent something else. */
  displayContent?: Content;
  /** Only a reply that came from the model names one. A copy of a reply does not. */
  model?: string;
  toolCalls?: Call[];
}

const NOTICES = ['info', 'warning', 'error'];
const PART_KEYS = typeSet(`
  text thought thoughtSignature functionCall functionResponse inlineData fileData executableCode
  codeExecutionResult`);

/** What Gemini itself puts in the user's role. */
const INJECTED = [
  /^<session_context>/,
  /^This is the Gemini CLI\. We are setting up the context/,
  /^- \*\*Workspace Directories:\*\*\n/,
  /^I'm currently working in the (directory|following directories):/,
  /^User has manually exited Plan Mode\. /,
  /^Here is (the|a summary of changes in the) user's editor context/,
  /^I ran the following shell command:\n```/,
  /^System: (Please continue\.$|Potential loop detected\.)/,
  /^\[System: You [^\n]*\]$/,
  /^\[Continuing from previous AI thoughts\.\.\.\]$/,
  /^Background execution update:\n<background_output>/,
  // Early versions recorded a result that came with a file's content as if it had been typed.
  /^\[Function Response: /,
];
/** Gemini sends this prompt when it judges that the model has more to say, but a person may type it too. */
const CONTINUE = 'Please continue.';
const STEERING = /^User steering update:\s*(?:<user_input>\n([^]*?)\n<\/user_input>|"([^]*)"\n)/;
const ADDED_TO_PROMPT =
  /<hook_context>[^]*?<\/hook_context>|\n?--- Content from referenced files ---[^]*?(--- End of content ---\s*$|$)/g;

const SUMMARY_REQUEST = 'First, reason in your scratchpad. Then, generate the <state_snapshot>.';
const SUMMARY_ACCEPTED = 'Got it. Thanks for the additional context!';
const TRUNCATED = /^### \[System Note: Conversation History Truncated\]/;
/** `/compress` leaves a notice with no text. */
const COMPACTED =
  /^($|IMPORTANT: This conversation (approached|exceeded) the |Context compressed from |Chat history compressed from )/;
const STOPPED = /^(Request cancelled|User cancelled the request|\[API Error: )/;
export const CUT_SHORT = '[The previous response was interrupted before it completed.]';

/** A command that fails is a call that succeeded, and only the last lines of its result tell. */
const COMMAND_END =
  /\n(?:Exit Code: (\S+)|Signal: (\S+))(?:\nSignal: (\S+))?(?:\n(?:Background PIDs|Process Group PGID): .*)*\s*(?:<\/untrusted_context>\s*)?$/;
const COMMAND_STOPPED = /^(<untrusted_context.*\n)?Command was (automatically )?cancelled/;
const BACKGROUND = /^Command (?:moved to background \(|is running in background\. )PID: (\d+)/m;

export const partsOf = (content: Content): Part[] =>
  [content].flat().flatMap(part => (typeof part === 'string' ? {text: part} : (part ?? [])));

export const textIn = (content: Content): string => textOf(partsOf(content));

/** Only user and gemini messages are sent to the model. */
export const isSaid = ({type}: Pick<Message, 'type'>): boolean => type === 'user' || type === 'gemini';

export const isContext = ({type, content}: Message): boolean =>
  type === 'user' && textIn(content).startsWith('<session_context>');

/** Whether a message belongs to the pair that stands in for the compacted turns. */
export const marksSummary = ({type, content}: Message): boolean =>
  type === 'gemini' ? textIn(content) === SUMMARY_ACCEPTED : TRUNCATED.test(textIn(content));

function hasCommandFailed(output: string): boolean {
  const [, ...ends] = COMMAND_END.exec(output.slice(-500)) ?? [];
  const isBad = (end: string | undefined): boolean => end !== undefined && end !== '0' && end !== '(none)';
  return ends.some(isBad) || COMMAND_STOPPED.test(output);
}

function resultOf(
  {id = '', name, response}: NonNullable<Part['functionResponse']>,
  {time, failed = false}: {time: string | undefined; failed?: boolean},
): TurnEvent[] {
  const given = response?.output ?? response?.error ?? response ?? '';
  const text = typeof given === 'string' ? given : JSON.stringify(given);
  const isCommand = name === 'run_shell_command';
  const error = failed || response?.error !== undefined || (isCommand && hasCommandFailed(text));
  return [{kind: 'result', id, time, text, error}, ...(isCommand ? detachedBy(BACKGROUND, text) : [])];
}

function callEvents({id, name, args, status, timestamp, result}: Call, time?: string): TurnEvent[] {
  const call = {kind: 'call', id, name, input: args, time} as const;
  const parts = partsOf(result);
  const failed = status === 'error' || status === 'cancelled';
  if (parts.length === 0 && !failed && status !== 'success') return [call];
  // Once Gemini has written its history back, each call holds the results of all that were made with it.
  const responses = parts.flatMap(({functionResponse}) => functionResponse ?? []);
  const {response} = responses.find(each => each.id === id) ??
    responses[0] ?? {response: {output: textOf(parts)}};
  const read = typeof args?.absolute_path === 'string' && !failed ? [args.absolute_path] : [];
  return [
    call,
    ...resultOf({id, name, response}, {time: timestamp, failed}),
    ...read.map((path): TurnEvent => ({kind: 'files', paths: [path], written: false})),
  ];
}

function replyEvents({timestamp: time, content, toolCalls}: Message): TurnEvent[] {
  const text = textIn(content);
  if (text === SUMMARY_ACCEPTED) return [{kind: 'compaction'}];
  if (text === CUT_SHORT) return [{kind: 'interruption'}];
  const calls = toolCalls ?? [];
  // A reply that was copied or imported has its calls only among its parts.
  const inParts = partsOf(content).flatMap(({functionCall: call}): TurnEvent[] =>
    call && calls.length === 0
      ? [{kind: 'call', id: call.id ?? '', name: call.name, input: call.args, time}]
      : [],
  );
  const isStopped = calls.length > 0 && calls.every(({status}) => status === 'cancelled');
  return [
    {kind: 'answer', text, time},
    ...inParts,
    ...calls.flatMap(call => callEvents(call, time)),
    ...(isStopped ? [{kind: 'interruption'} as const] : []),
  ];
}

function userEvents({id, timestamp: time, content, displayContent}: Message): TurnEvent[] {
  const [parts, shown] = [partsOf(content), partsOf(displayContent)];
  const results = parts.flatMap(({functionResponse: result}) => (result ? resultOf(result, {time}) : []));
  // On a resume Gemini may write a message's results once more, with the hint that went with them.
  if (results.length > 0 && /_response$/.test(id)) return results;
  const sent = textOf(parts);
  const [, hint = '', olderHint = ''] = STEERING.exec(sent) ?? [];
  if (hint || olderHint)
    return [...results, {kind: 'prompt', text: hint || olderHint, id, time, joins: results.length > 0}];
  if (results.length > 0 || INJECTED.some(pattern => pattern.test(sent))) return results;
  if (sent === SUMMARY_REQUEST || TRUNCATED.test(sent)) return [{kind: 'compaction'}];
  // When Gemini goes on by itself, it still names what it last sent as what was typed.
  if (shown.some(part => part.functionResponse) || (sent === CONTINUE && shown.length > 0)) return [];
  const typed = textOf(shown) || sent;
  const bare = typed.replace(ADDED_TO_PROMPT, '');
  if (bare.trim() === '' && !parts.some(part => 'inlineData' in part || 'fileData' in part)) return [];
  // A summary has no mark of its own, but what follows it is no answer. Nor is a command of Gemini's own answered.
  const ifAnswered = /^[/?]/.test(sent) || sent.includes('<state_snapshot>');
  return [
    {kind: 'prompt', text: (bare === typed ? typed : bare.trim()) || IMAGE_PROMPT, id, time, ifAnswered},
  ];
}

function noticeEvents({type, content}: Message): TurnEvent[] {
  if (typeof content !== 'string') return [];
  if (STOPPED.test(content)) return [{kind: 'interruption'}];
  return type === 'info' && COMPACTED.test(content) ? [{kind: 'compaction'}] : [];
}

export function eventsOf(message: Message): TurnEvent[] {
  const {type, content} = message;
  if (!isSaid(message)) return NOTICES.includes(type ?? '') ? noticeEvents(message) : unknown(type);
  const unknownParts = partsOf(content).flatMap(part => {
    const keys = Object.keys(part);
    return keys.length === 0 || keys.some(key => PART_KEYS.has(key)) ? [] : unknown(`part ${keys.join()}`);
  });
  return [...(type === 'user' ? userEvents(message) : replyEvents(message)), ...unknownParts];
}

/** A copy of a prompt is recognised by the start of what the model was sent. Returns undefined for any other message. */
export function promptStart(message: Message): string | undefined {
  const isPrompt =
    message.type === 'user' && userEvents(message).some(event => event.kind === 'prompt' && !event.joins);
  // A slice would keep the whole text alive.
  return isPrompt ? Buffer.from(textIn(message.content).slice(0, 80)).toString() : undefined;
}
