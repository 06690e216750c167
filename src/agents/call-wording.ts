/** Puts a tool call into a few words: what the agent asks by it, or what it is doing. Pure. */
import {excerpt} from '../base/printable.js';
import {filesOf} from '../base/turn-text.js';
import {commandIn, kindOfTool, pathsIn} from './tool-kinds.js';

export interface CallSummary {
  name?: string;
  paths: string[];
  command?: string;
  /** What the call asks the user, if its tool is one for asking. */
  question?: string;
}

const ASKS = /^ask|question|request_user_input/i;
const MAX_SUBJECT_LENGTH = 160;

export function questionIn(name: string, input: unknown): string | undefined {
  if (!ASKS.test(name)) return undefined;
  const {questions, question, message} = (input ?? {}) as Record<string, unknown>;
  const [first] = Array.isArray(questions) ? (questions as ({question?: unknown} | null)[]) : [];
  const text = [first?.question, question, message].find(given => typeof given === 'string');
  return text === undefined ? undefined : excerpt(text);
}

export const summaryOf = (name: string, input: unknown): CallSummary => ({
  name,
  paths: pathsIn(input),
  command: commandIn(input),
  question: questionIn(name, input),
});

/** The command that a call runs, or the files that it is about. */
export function subjectOf({name = '', paths, command}: CallSummary, cwd: string): string | undefined {
  const text = kindOfTool(name) === 'command' && paths.length === 0 ? command : filesOf(paths, cwd);
  return excerpt(text ?? '', MAX_SUBJECT_LENGTH);
}

function wordsFor(call: CallSummary, cwd: string): {asked: string; done: string} {
  const {name = '', paths} = call;
  const [kind, subject] = [kindOfTool(name), subjectOf(call, cwd)];
  const tool = excerpt(name) ?? 'a tool';
  if (subject === undefined) return {asked: tool, done: `Using ${tool}`};
  if (kind === 'command' && paths.length === 0)
    return {asked: `\`${subject}\``, done: `Running \`${subject}\``};
  return kind === 'edit'
    ? {asked: `editing ${subject}`, done: `Editing ${subject}`}
    : {asked: `${tool} on ${subject}`, done: `Using ${tool} on ${subject}`};
}

export const questionAbout = (call: CallSummary, cwd: string): string =>
  excerpt(call.question ?? '') ?? `Allow ${wordsFor(call, cwd).asked}?`;

export const activityOf = (call: CallSummary, cwd: string): string => wordsFor(call, cwd).done;

/** Enough of a call to find it on a screen, where it may be cut short. */
const MARK_LENGTH = 40;

/** Leaves out the spaces and the box that wrapping puts into a line. */
export const squeezed = (text: string): string => text.replace(/[\s\u2500-\u259f]/g, '');

/** Of several calls that are open at once, a dialog is about the one that the screen names last. */
export function callInDialog(
  calls: readonly CallSummary[],
  {screen, cwd}: {screen: () => string; cwd: string},
): CallSummary | undefined {
  if (calls.length <= 1) return calls[0];
  const text = squeezed(screen());
  const endOf = (call: CallSummary): number => {
    const mark = squeezed(call.question ?? subjectOf(call, cwd) ?? '').slice(0, MARK_LENGTH);
    const at = mark === '' ? -1 : text.lastIndexOf(mark);
    return at < 0 ? -1 : at + mark.length;
  };
  const [first, second] = calls.map(call => ({call, end: endOf(call)})).sort((a, b) => b.end - a.end);
  return first && first.end > (second?.end ?? -1) ? first.call : undefined;
}
