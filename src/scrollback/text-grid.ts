/**
 * A pane's text laid out at some width. A place in it is a line and a cell of that line, never a
 * row, so it survives a change of width and only the lines in view are ever wrapped.
 */
import {clamp} from '../base/geometry.js';
import {type Cell, CONTINUES, plainText, type WrappedLine, wrapLine} from '../base/styled-text.js';
import type {PaneText} from './pane-text.js';

export interface Place {
  line: number;
  cell: number;
}

export function compare(a: Place, b: Place): number {
  return a.line - b.line || a.cell - b.cell;
}

export const textOf = (cells: readonly Cell[]): string => cells.map(({text}) => text).join('');

/** The cache holds a few screens' worth of lines. */
const CACHED_LINES = 512;

export class TextGrid {
  readonly #cache = new Map<number, WrappedLine>();

  constructor(
    readonly text: PaneText,
    readonly cols: number,
  ) {}

  get start(): Place {
    return {line: this.text.first, cell: 0};
  }

  get lastRow(): Place {
    const line = this.text.end - 1;
    return {line, cell: this.wrapped(line).starts.at(-1) ?? 0};
  }

  wrapped(line: number): WrappedLine {
    let wrapped = this.#cache.get(line);
    if (!wrapped) {
      if (this.#cache.size >= CACHED_LINES) this.#cache.clear();
      this.#cache.set(line, (wrapped = wrapLine(this.text.line(line), this.cols)));
    }
    return wrapped;
  }

  /** The number of cells before the line's trailing blanks. */
  length(line: number): number {
    return this.wrapped(line).cells.findLastIndex(({text}) => text !== ' ') + 1;
  }

  rowStart({line, cell}: Place): Place {
    if (line < this.text.first) return this.start;
    return {line, cell: this.wrapped(line).starts.findLast(start => start <= cell) ?? 0};
  }

  rowCells(place: Place): Cell[] {
    const {line, cell} = this.rowStart(place);
    const {cells, starts} = this.wrapped(line);
    return cells.slice(cell, starts[starts.indexOf(cell) + 1]);
  }

  column(place: Place): number {
    return clamp(place.cell - this.rowStart(place).cell, 0, this.cols - 1);
  }

  /** The start of the row `count` rows below, or above if negative. It stops at either end of the text. */
  moveRows(from: Place, count: number): Place {
    const start = this.rowStart(from);
    let {line} = start;
    let row = this.wrapped(line).starts.indexOf(start.cell) + count;
    while (row < 0 && line > this.text.first) row += this.wrapped(--line).starts.length;
    while (row >= this.wrapped(line).starts.length && line < this.text.end - 1)
      row -= this.wrapped(line++).starts.length;
    const {starts} = this.wrapped(line);
    return {line, cell: starts[clamp(row, 0, starts.length - 1)] ?? 0};
  }

  /** The starts of up to `count` rows. */
  rowsFrom(top: Place, count: number): Place[] {
    let row = this.rowStart(top);
    const rows = [row];
    while (rows.length < count && compare(row, this.lastRow) < 0) rows.push((row = this.moveRows(row, 1)));
    return rows;
  }

  /** The cell at a column of a row, or the nearest that there is. */
  atColumn(row: Place, column: number): Place {
    const {line, cell: start} = this.rowStart(row);
    const {cells, starts} = this.wrapped(line);
    const end = starts[starts.indexOf(start) + 1] ?? start + this.cols;
    const cell = clamp(start + column, start, Math.min(end - 1, cells.length));
    return {line, cell: cells[cell]?.width === 0 ? cell - 1 : cell};
  }

  /** The text from `from` up to, but not including, `to`. */
  slice(from: Place, to: Place): string {
    const parts: string[] = [];
    for (let line = from.line; line <= to.line; line++) {
      const styled = this.text.line(line);
      const [start, end] = [line === from.line ? from.cell : 0, line === to.line ? to.cell : undefined];
      const text =
        start === 0 && end === undefined
          ? plainText(styled)
          : textOf(this.wrapped(line).cells.slice(start, end));
      if (line === to.line) parts.push(to.cell > this.length(line) ? text.trimEnd() : text);
      else parts.push(styled.endsWith(CONTINUES) ? text : `${text.trimEnd()}\n`);
    }
    return parts.join('');
  }
}
