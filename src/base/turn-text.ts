/** Turns as text: for the user to read, and for another agent to go on from. */
import {relative} from 'node:path';
import {printable, shortened} from './printable.js';
import type {Turn} from './turn.js';

/** This is more than any agent's context holds. */
export const MAX_CARRIED_LENGTH = 4_000_000;
const TOOL_LINE_LENGTH = 160;
const MAX_TITLE_LENGTH = 100;

export const titleFrom = (text: string): string =>
  Array.from(printable(text.slice(0, 1000)).trim())
    .slice(0, MAX_TITLE_LENGTH)
    .join('');

/** Makes text safe to print, and keeps its lines. */
export function linesOf(text: string, {keepTabs = false} = {}): string[] {
  return text.split(/\r?\n/).map(line =>
    line
      .split('\t')
      .map(printable)
      .join(keepTabs ? '\t' : '    '),
  );
}

export const filesOf = (paths: readonly string[], cwd: string): string =>
  paths.map(path => printable(path.startsWith(`${cwd}/`) ? relative(cwd, path) : path)).join(', ');

/** The types of the rows that were not understood, with how many there were of each. */
export const unknownList = (unknown: Readonly<Record<string, number>>): string =>
  Object.entries(unknown)
    .map(([type, count]) => `${printable(type)} (${count})`)
    .join(', ');

/** Why a file that has only such rows cannot be read. */
export const noTurnUnderstood = (unknown: ReadonlyMap<string, number> | undefined): string =>
  `no turn was understood: ${unknownList(Object.fromEntries(unknown ?? []))}`;

/** Stands for the prompt of a turn that began before its file does. */
export const NO_PROMPT = '(no prompt recorded)';

export function turnLines(turn: Turn, cwd: string): string[] {
  const {number, prompt, answer, tools, files, written, subthreads} = turn;
  const short = (text: string): string => printable(shortened(text, TOOL_LINE_LENGTH));
  const read = files.filter(path => !written.includes(path));
  return [
    [`── Turn ${number}`, turn.interrupted && 'interrupted', turn.compacted && 'then compacted']
      .filter(Boolean)
      .join(' · '),
    ...linesOf(prompt || NO_PROMPT).map(line => `> ${line}`),
    ...tools.map(
      ({name, input, result, error}) =>
        `  • ${short(`${name} ${input}`)}${result === null ? ' (no result)' : error ? ' (failed)' : ''}`,
    ),
    ...subthreads.map(({report}) => `  ↳ subagent: ${short(report ?? 'no report')}`),
    ...(answer ? linesOf(answer) : []),
    ...(written.length > 0 ? [`Wrote ${filesOf(written, cwd)}`] : []),
    ...(read.length > 0 ? [`Read ${filesOf(read, cwd)}`] : []),
    '',
  ];
}
