/**
 * Lays the normal screen out at another size. As in tmux, the cursor stays with its text, and a screen that grows
 * takes rows back from history and keeps as many unused rows at its bottom as it had. A program that redraws from
 * the cursor then finds its last drawing where it left it. Unlike in tmux, a screen that shrinks gives up its
 * unused rows first, and no text.
 */
import type {Point, Size} from '../base/geometry.js';
import type {Cell} from '../base/styled-text.js';
import type {Mark, MarkKind} from './shell-marks.js';

/** Besides a shell's marks, a rewrap follows both cursors, the start of the former screen, and any other place. */
export type Followed = MarkKind | 'cursor' | 'saved' | 'top' | 'place';

/** A row, or several rows of one line. */
export interface Stretch {
  cells: Cell[];
  /** The blanks after `cells` that only an erase has coloured. They never make a row. */
  fill: Cell[];
  marks: Mark<Followed>[];
  /** It continues the stretch above. */
  joins: boolean;
}

export interface Layout {
  /** Those before `top` belong in history, and there may be more after it than the screen holds. */
  rows: Stretch[];
  top: number;
  /** How many lines came from history. */
  taken: number;
  /** How many rows the former screen left unused. */
  spare: number;
}

function joined(parts: readonly Stretch[]): Stretch {
  let start = 0;
  const marks = parts.flatMap(({cells, marks}, at) => {
    const most = at + 1 < parts.length ? cells.length : Infinity;
    const moved = marks.map(({kind, x}) => ({kind, x: start + Math.min(x, most)}));
    start += cells.length;
    return moved;
  });
  const cells = ([] as Cell[]).concat(...parts.map(({cells}) => cells));
  return {cells, marks, fill: parts.at(-1)?.fill ?? [], joins: parts[0]?.joins ?? false};
}

function split({cells, fill, marks, joins}: Stretch, cols: number): Stretch[] {
  const starts = [0];
  for (let start = 0; start + cols < cells.length; starts.push(start))
    start += cells[start + cols]?.width === 0 ? cols - 1 : cols;
  return starts.map((start, at) => {
    const end = starts[at + 1] ?? Infinity;
    return {
      cells: cells.slice(start, end),
      fill: end === Infinity ? fill.slice(0, start + cols - cells.length) : [],
      marks: marks
        .filter(({x}) => x >= start && x < end)
        .map(({kind, x}) => ({kind, x: Math.min(x - start, cols)})),
      joins: at > 0 || joins,
    };
  });
}

function linesOf(rows: readonly Stretch[]): Stretch[] {
  const starts = rows.flatMap(({joins}, y) => (joins && y > 0 ? [] : y));
  return starts.map((start, at) => joined(rows.slice(start, starts[at + 1])));
}

export const placesOf = (rows: readonly Stretch[], wanted: Followed): Point[] =>
  rows.flatMap(({marks}, y) => marks.filter(({kind}) => kind === wanted).map(({x}) => ({x, y})));

const isUsed = ({cells, fill, marks}: Stretch): boolean =>
  fill.length > 0 ||
  cells.some(({text, style}) => text !== ' ' || style !== '') ||
  marks.some(({kind}) => kind === 'cursor');

/** `screen` must hold the marks `cursor` and `top`. `earlier` gives history's lines, the newest first. */
export function rewrap(
  screen: readonly Stretch[],
  earlier: Iterator<Stretch, void>,
  {from, to, isLineEnding}: {from: Size; to: Size; isLineEnding: boolean},
): Layout {
  const used = screen.slice(0, screen.findLastIndex(isUsed) + 1);
  const spare = Math.max(0, from.rows - used.length);
  const isRewrapped = from.cols !== to.cols;
  const rows = isRewrapped ? linesOf(used).flatMap(line => split(line, to.cols)) : used;
  let taken = 0;
  const takeLine = (): boolean => {
    const line = earlier.next().value;
    if (!line) return false;
    const continuing = rows.findIndex(({joins}) => !joins);
    // Blanks are text in a line that goes on.
    const whole = continuing === 0 ? line : {...line, cells: [...line.cells, ...line.fill], fill: []};
    const rest = isRewrapped ? rows.splice(0, continuing < 0 ? rows.length : continuing) : [];
    rows.unshift(...split(joined([whole, ...rest]), to.cols));
    taken++;
    return true;
  };
  // A line that crosses the top of the screen wraps from its start.
  if (isRewrapped && rows[0]?.joins) takeLine();
  while (rows.length < to.rows - spare && takeLine());
  const rowOf = (kind: Followed): number => placesOf(rows, kind)[0]?.y ?? 0;
  const wanted = Math.min(rowOf('top'), rows.length - (to.rows - spare));
  let needed = rowOf('cursor');
  while (isLineEnding && rows[needed + 1]?.joins) needed++;
  const top = Math.min(Math.max(0, wanted, rows.length - to.rows), needed);
  return {rows, top, taken, spare};
}
