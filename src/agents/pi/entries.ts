/** What one row of pi's says. Its three formats differ in how rows are linked, and hardly in what they hold. */
import {IMAGE_PROMPT, textOf, type TurnEvent, unknown} from '../parsing/format.js';
import {kindOfTool, pathsIn} from '../tool-kinds.js';

interface Block {
  type: string;
  id: string;
  name: string;
  arguments: unknown;
}

interface Message {
  role: string;
  content?: string | Block[] | null;
  stopReason?: string;
  toolCallId?: string;
  toolName?: string;
  isError?: boolean;
  /** The calls that a tool made by itself, as a script does. */
  nestedCalls?: {calls: {name: string; arguments?: unknown; status: string}[]};
}

export interface Entry {
  type?: string;
  id?: string;
  parentId?: string | null;
  timestamp?: string;
  cwd?: string;
  name?: string;
  message?: Message;
  provider?: string;
  modelId?: string;
  thinkingLevel?: string;
}

/** These types add nothing to a turn. `session_info` is read apart, since the last name counts on whatever branch. */
const PASSED_OVER = [
  'session_info',
  'model_change',
  'thinking_level_change',
  'label',
  'usage',
  'custom',
  'custom_message',
  'branch_summary',
  'context_edit',
];
/** The model is sent messages in these roles, but they are no prompts. `hookMessage` is the second format's `custom`. */
const ROLES_PASSED_OVER = ['system', 'bashExecution', 'custom', 'hookMessage', 'branchSummary'];
const BLOCKS = ['text', 'image', 'thinking', 'toolCall'];

const SKILL = /^<skill name="([^"]+)" location="[^"]*">\n[^]*?\n<\/skill>(?:\n\n|$)/;
const ATTACHED = /^<file name="([^"]+)">(?:\n[^]*?\n|.*?(?:\n\[.*?)*)<\/file>(?:\n|$)/;

export const isKnown = ({type = ''}: Entry): boolean =>
  ['session', 'message', 'compaction', ...PASSED_OVER].includes(type);

/** pi stores a skill, and each file that was named on its command line, in place of what was typed for it. */
function typed(text: string): string {
  const words: string[] = [];
  let rest = text;
  for (let match; (match = ATTACHED.exec(rest)); rest = rest.slice(match[0].length))
    words.push(`@${match[1] ?? ''}`);
  const skill = SKILL.exec(rest);
  if (skill) words.push(`/skill:${skill[1] ?? ''}`);
  return [...words, rest.slice(skill?.[0].length)].filter(Boolean).join(' ');
}

function resultEvents(message: Message, time: string | undefined): TurnEvent[] {
  const {content, toolCallId: id = '', toolName, isError, nestedCalls} = message;
  const text = textOf(content);
  // The earliest versions say only in the text that a command failed.
  const error = isError === true || (toolName === 'bash' && text.startsWith('Command failed\n\n'));
  const edits = nestedCalls?.calls.filter(({name, status}) => status === 'ok' && kindOfTool(name) === 'edit');
  return [
    {kind: 'result', id, text, error, time},
    ...(edits ?? []).map((call): TurnEvent => ({
      kind: 'files',
      paths: pathsIn(call.arguments),
      written: true,
    })),
  ];
}

function messageEvents(message: Message, {id, timestamp: time}: Entry): TurnEvent[] {
  const {role, content, stopReason} = message;
  if (role === 'compactionSummary') return [{kind: 'compaction'}];
  if (!['user', 'toolResult', 'assistant'].includes(role))
    return ROLES_PASSED_OVER.includes(role) ? [] : unknown(`role ${role}`);
  const blocks = typeof content === 'string' ? [] : (content ?? []);
  const unknownParts = blocks.flatMap(({type}) => (BLOCKS.includes(type) ? [] : unknown(`block ${type}`)));
  const untyped = blocks.some(({type}) => type === 'image') ? IMAGE_PROMPT : '';
  if (role === 'user')
    return [{kind: 'prompt', text: typed(textOf(content)) || untyped, id, time}, ...unknownParts];
  if (role === 'toolResult') return [...resultEvents(message, time), ...unknownParts];
  return [
    {kind: 'answer', text: textOf(content), time},
    ...blocks
      .filter(({type}) => type === 'toolCall')
      .map(call => ({kind: 'call', id: call.id, name: call.name, input: call.arguments, time}) as const),
    ...(stopReason === 'aborted' || stopReason === 'error' ? [{kind: 'interruption'} as const] : []),
    ...unknownParts,
  ];
}

export function eventsOf(entry: Entry): TurnEvent[] {
  const {cwd, message, type = message && 'message'} = entry;
  if (type === 'session') return [{kind: 'about', cwd}];
  if (type === 'compaction') return [{kind: 'compaction'}];
  if (type === 'message' && message) return messageEvents(message, entry);
  return PASSED_OVER.includes(type ?? '') ? [] : unknown(type);
}
