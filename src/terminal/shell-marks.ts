/**
 * Where a shell's prompts and commands begin and end, as it says with OSC 133. A mark belongs to a row and not to a
 * cell, since the text that it points at is printed after it.
 *
 * In styled text a row's marks come before the row, in the form of a style that is replaced at once. So all that
 * reads styled text passes over them, earlier releases too, and only `marksIn` sees them.
 */
import {STYLE, type Styled, toCells} from '../base/styled-text.js';
import type {Line, ScreenBuffer} from './xterm.js';

/** These letters are stored. All but that of a continuation prompt are OSC 133's own. */
export const MARK = {prompt: 'A', continuation: 'S', input: 'B', output: 'C', end: 'D'} as const;
export type MarkKind = (typeof MARK)[keyof typeof MARK];

export interface Mark<Kind = MarkKind> {
  kind: Kind;
  /** The number of cells before the mark. */
  x: number;
}

const OPENING = `${STYLE}@`;
const ENCODED = /\x1b@([^m]*)m/g;

function kindOf(report: string): MarkKind | undefined {
  const [letter = '', ...options] = report.split(';');
  if (letter === 'B' || letter === 'I') return MARK.input;
  if (letter === 'C' || letter === 'D') return letter;
  if (!['A', 'N', 'P'].includes(letter) || options.includes('k=r')) return undefined;
  return options.includes('k=s') || options.includes('k=c') ? MARK.continuation : MARK.prompt;
}

/** xterm empties this table whenever it clears or reuses a row, so marks that are kept there cost a flood nothing. */
export const marksOf = (line: Line): readonly Mark[] | undefined =>
  line._extendedAttrs.marks as readonly Mark[] | undefined;

export function setMarks(line: Line, marks: readonly Mark[] | undefined): void {
  if (marks?.length) line._extendedAttrs.marks = marks;
  else if (marksOf(line)) line._extendedAttrs.marks = undefined;
}

function dropMarks(line: Line | undefined, isStale: (mark: Mark) => boolean): void {
  if (!line) return;
  const kept = marksOf(line)?.filter(mark => !isStale(mark));
  setMarks(line, kept);
}

/** Marks the cursor's place. A row keeps one mark of each kind, since a shell that redraws its prompt marks it again. */
export function addMark({lines, x, y}: ScreenBuffer, report: string): void {
  const [kind, line] = [kindOf(report), lines.get(y)];
  if (!kind || !line) return;
  if (kind === MARK.prompt) {
    // What lies past a new prompt was marked for an earlier drawing of it.
    dropMarks(line, mark => mark.x > x);
    for (let below = y + 1; below < lines.length; below++) dropMarks(lines.get(below), () => true);
    // A prompt that opens with an empty line may be marked both before and after it.
    for (let above = y - 1; above >= 0 && lines.get(above)?.getTrimmedLength() === 0; above--)
      dropMarks(lines.get(above), mark => mark.kind === MARK.prompt);
  }
  dropMarks(line, mark => mark.kind === kind);
  const marks = [...(marksOf(line) ?? []), {kind, x}].sort((a, b) => a.x - b.x);
  setMarks(line, marks);
}

/** A row's text with its marks, as history keeps it. */
export function withMarks({text, marks}: {text: Styled; marks?: readonly Mark[]}): Styled {
  if (!marks?.length) return text;
  return `${OPENING}${marks.map(({kind, x}) => kind + String(x)).join()}m${STYLE}m${text}`;
}

/** The marks of a line of any number of rows, in order. */
export function marksIn(line: Styled): Mark[] {
  if (!line.includes(OPENING)) return [];
  return [...line.matchAll(ENCODED)].flatMap(({index, 1: list = ''}) => {
    const start = toCells(line.slice(0, index)).length;
    return list.split(',').map(mark => ({kind: mark[0] as MarkKind, x: start + Number(mark.slice(1))}));
  });
}
