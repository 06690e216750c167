/**
 * Resizes xterm, and puts in the normal screen as rewrap.ts lays it out. Left alone, xterm keeps the cursor's column,
 * moves its row even for lines that wrap below it, and drops rows from the bottom to make room.
 */
import type {Point, Size} from '../base/geometry.js';
import {type Cell, fromCells, toCells} from '../base/styled-text.js';
import {type Followed, placesOf, rewrap, type Stretch} from './rewrap.js';
import {RowDecoder} from './row-decoder.js';
import type {Row} from './screen-rows.js';
import {MARK, type Mark, marksIn, setMarks} from './shell-marks.js';
import type {Xterm} from './xterm.js';

export interface Resized {
  /** How many of the lines that were offered have been taken. */
  taken: number;
  /** These rows now lie above the screen. They follow the lines that were not taken. */
  above: Row[];
  /** These rows would fit only if the cursor's row left the screen. */
  below: Row[];
  wasFull: boolean;
  /** Where the places that were to be followed are now, but for those under the last row in use. */
  places: Point[];
}

/** xterm goes no narrower, since a wide character must fit. */
const MIN_COLS = 2;
const SHELL_MARKS = new Set<Followed>(Object.values(MARK));
const BACKGROUND_ONLY = /^(?:4[0-7]|10[0-7]|48;5;\d+|48;2;\d+;\d+;\d+)$/;

const shellMarks = ({marks}: Stretch): Mark[] =>
  marks.filter((mark): mark is Mark => SHELL_MARKS.has(mark.kind));

/** Styled text does not say which blanks an erase left, so those at its end that look so are taken to be. */
const writtenLength = (cells: readonly Cell[]): number =>
  cells.findLastIndex(({text, style, link}) => text !== ' ' || link !== '' || !BACKGROUND_ONLY.test(style)) +
  1;

function toStretch({text, joins, marks = marksIn(text)}: Row, written?: number): Stretch {
  const cells = toCells(text);
  const fill = cells.splice(written ?? writtenLength(cells));
  return {cells, fill, marks: [...marks], joins};
}

const toRow = (row: Stretch): Row => ({
  text: fromCells([...row.cells, ...row.fill]),
  joins: row.joins,
  marks: shellMarks(row),
});

function* stretchesOf(lines: Iterable<Row>): Generator<Stretch, void> {
  for (const line of lines) yield toStretch(line);
}

interface Content {
  /** The normal screen's rows, and those below it. */
  screen: readonly Row[];
  /** History's lines, the newest first. */
  earlier: Iterable<Row>;
  /** A line feed may be about to end the cursor's line, whose last row must then be on the screen. */
  isLineEnding: boolean;
  places: readonly Point[];
}

export function reflow(xterm: Xterm, size: Size, {screen, earlier, isLineEnding, places}: Content): Resized {
  const {normal, active} = xterm._core.buffers;
  const from = {cols: xterm.cols, rows: xterm.rows};
  const to = {cols: Math.max(MIN_COLS, size.cols), rows: Math.max(1, size.rows)};
  const before = screen.map((row, y) => {
    if (y < from.rows) return toStretch(row, normal.lines.get(y)?.getTrimmedLength());
    return toStretch(row, screen[y + 1]?.joins ? Infinity : undefined);
  });
  const {savedX, savedY} = normal;
  before[0]?.marks.push({kind: 'top', x: 0});
  before[normal.y]?.marks.push({kind: 'cursor', x: normal.x});
  before[savedY]?.marks.push({kind: 'saved', x: savedX});
  for (const {x, y} of places) before[Math.max(0, y)]?.marks.push({kind: 'place', x: y < 0 ? 0 : x});
  const {rows, top, taken, spare} = rewrap(before, stretchesOf(earlier), {from, to, isLineEnding});

  // xterm resizes a blank screen, which leaves it nothing to rewrap.
  for (let y = 0; y < from.rows; y++) normal.lines.set(y, normal.getBlankLine());
  normal.y = 0;
  xterm.resize(to.cols, to.rows);
  const decoder = new RowDecoder(xterm);
  for (const [y, row] of rows.slice(top, top + to.rows).entries()) {
    const line = normal.lines.get(y);
    if (!line) continue;
    decoder.write(line, row.cells, row.fill);
    setMarks(line, shellMarks(row));
    line.isWrapped = row.joins;
  }

  const cursor = placesOf(rows, 'cursor')[0] ?? {x: 0, y: top};
  [normal.x, normal.y] = [cursor.x, Math.max(0, cursor.y - top)];
  // A saved cursor outside the text moves as the top row does. xterm keeps it within the screen as it restores it.
  const saved = placesOf(rows, 'saved')[0] ?? {x: savedX, y: savedY + (placesOf(rows, 'top')[0]?.y ?? 0)};
  // Leaving the alternate screen restores the saved cursor.
  [normal.savedX, normal.savedY] = active === normal ? [saved.x, saved.y - top] : [normal.x, normal.y];
  return {
    taken,
    above: rows.slice(0, top).map(toRow),
    below: rows.slice(top + to.rows).map(toRow),
    wasFull: spare === 0,
    places: placesOf(rows, 'place').map(({x, y}) => ({x, y: y - top})),
  };
}

/** Whether the cursor's line ends in the cursor's row. */
export function isOnLastRow(xterm: Xterm): boolean {
  const {lines, y} = xterm._core.buffers.active;
  return y + 1 >= lines.length || !lines.get(y + 1)?.isWrapped;
}

/** Puts the cursor where a return at the end of its line would. */
export function returnOnLastRow(xterm: Xterm): void {
  const {active} = xterm._core.buffers;
  while (!isOnLastRow(xterm)) active.y++;
  active.x = 0;
}
