/** A window on a pane's text, with a cursor and a selection. */
import {clamp, type Point, type Size} from '../base/geometry.js';
import {BLANK, type Cell, fromCells} from '../base/styled-text.js';
import {step} from './motions.js';
import type {View} from './pane-output.js';
import type {PaneText} from './pane-text.js';
import {matchesIn} from './search.js';
import {compare, type Place, TextGrid, textOf} from './text-grid.js';

export interface Selection {
  anchor: Place;
  shape: 'characters' | 'lines' | 'rectangle';
  /** The character at the far end is selected too, as in vi. */
  inclusive: boolean;
}

const SELECTED = '7';
const MATCH = '4;30;43';
const CURRENT_MATCH = '1;4;30;46';

export class CopyView {
  grid: TextGrid;
  rows: number;
  top: Place;
  cursor: Place;
  selection: Selection | undefined;
  /** The column that moving up and down aims for. */
  #column: number;

  constructor(text: PaneText, size: Size, cursor: Point) {
    this.grid = new TextGrid(text, size.cols);
    this.rows = size.rows;
    this.top = this.#lowestTop;
    this.cursor = this.placeAt(cursor);
    this.#column = cursor.x;
  }

  get atBottom(): boolean {
    return compare(this.top, this.#lowestTop) >= 0;
  }

  /** Lines scrolled back, and how many there are to scroll through. */
  get position(): string {
    const lowest = this.#lowestTop.line;
    return `${Math.max(0, lowest - this.top.line)}/${lowest - this.grid.text.first}`;
  }

  resize({cols, rows}: Size): void {
    if (cols === this.grid.cols && rows === this.rows) return;
    this.grid = new TextGrid(this.grid.text, cols);
    this.rows = rows;
    this.#setTop(this.top);
    this.moveTo(this.cursor);
  }

  placeAt({x, y}: Point): Place {
    return this.grid.atColumn(this.grid.moveRows(this.top, y), x);
  }

  /** With `centre`, a place that was out of view lands in the middle of it. */
  moveTo(place: Place, {centre = false} = {}): void {
    this.cursor = place;
    this.#column = this.grid.column(place);
    this.#reveal(centre);
  }

  moveRows(count: number): void {
    this.cursor = this.grid.atColumn(this.grid.moveRows(this.cursor, count), this.#column);
    this.#reveal(false);
  }

  /** Scrolls the text, and leaves the cursor on its row of the view. */
  scroll(count: number): void {
    const y = this.#cursorRow;
    this.#setTop(this.grid.moveRows(this.top, count));
    this.cursor = this.placeAt({x: this.#column, y});
  }

  selectedText(): string | undefined {
    const range = this.#range();
    if (!range) return undefined;
    const {from, to, columns} = range;
    if (!columns) return this.grid.slice(from, to) + (this.selection?.shape === 'lines' ? '\n' : '');
    const rows: string[] = [];
    for (let row = this.grid.rowStart(from); ; row = this.grid.moveRows(row, 1)) {
      rows.push(textOf(this.grid.rowCells(row).slice(...columns)).trimEnd());
      if (compare(row, this.grid.rowStart(to)) >= 0) return rows.join('\n');
    }
  }

  render(pattern: RegExp | undefined): View {
    const range = this.#range();
    const starts = this.grid.rowsFrom(this.top, this.rows);
    const matches = new Map<number, [number, number][]>();
    const rows = starts.map(row => {
      const {line} = row;
      if (pattern && !matches.has(line)) matches.set(line, matchesIn(this.grid.wrapped(line).cells, pattern));
      const cells = this.grid.rowCells(row);
      // An empty line shows that it is selected by its newline.
      if (cells.length === 0 && range) cells.push(BLANK);
      const styleAt = (cell: Cell, x: number): string => {
        const place = {line, cell: row.cell + x};
        if (range && this.#isSelected(range, place, x)) return SELECTED;
        const match = matches.get(line)?.find(([start, end]) => place.cell >= start && place.cell < end);
        if (!match) return cell.style;
        return compare({line, cell: match[0]}, this.cursor) === 0 ? CURRENT_MATCH : MATCH;
      };
      return fromCells(cells.map((cell, x) => ({...cell, style: styleAt(cell, x)})));
    });
    while (rows.length < this.rows) rows.push('');
    return {rows, cursor: {x: this.grid.column(this.cursor), y: this.#cursorRow, visible: true, shape: 0}};
  }

  get #lowestTop(): Place {
    return this.grid.moveRows(this.grid.lastRow, 1 - this.rows);
  }

  get #cursorRow(): number {
    const row = this.grid
      .rowsFrom(this.top, this.rows)
      .findLastIndex(start => compare(start, this.cursor) <= 0);
    return clamp(row, 0, this.rows - 1);
  }

  #setTop(top: Place): void {
    const lowest = this.#lowestTop;
    this.top = compare(top, lowest) > 0 ? lowest : this.grid.rowStart(top);
  }

  #reveal(centre: boolean): void {
    const row = this.grid.rowStart(this.cursor);
    const above = compare(row, this.top) < 0;
    if (!above && compare(row, this.grid.moveRows(this.top, this.rows - 1)) <= 0) return;
    this.#setTop(this.grid.moveRows(row, centre ? -Math.floor(this.rows / 2) : above ? 0 : 1 - this.rows));
  }

  #range(): Range | undefined {
    if (!this.selection) return undefined;
    const {anchor, shape, inclusive} = this.selection;
    const [from, to] = compare(anchor, this.cursor) <= 0 ? [anchor, this.cursor] : [this.cursor, anchor];
    if (shape === 'lines') return {from: {line: from.line, cell: 0}, to: {line: to.line, cell: Infinity}};
    if (shape === 'rectangle') {
      const [a, b] = [this.grid.column(from), this.grid.column(to)];
      return {from, to, columns: [Math.min(a, b), Math.max(a, b) + 1]};
    }
    return {from, to: inclusive && to.cell < this.grid.length(to.line) ? step(this.grid, to, 1) : to};
  }

  #isSelected({from, to, columns}: Range, place: Place, x: number): boolean {
    if (!columns) return compare(place, from) >= 0 && compare(place, to) < 0;
    const inRows =
      compare(place, this.grid.rowStart(from)) >= 0 && compare(this.grid.rowStart(place), to) <= 0;
    return inRows && x >= columns[0] && x < columns[1];
  }
}

/** `to` is not included, except in a rectangle, where it marks the last row. */
interface Range {
  from: Place;
  to: Place;
  columns?: [number, number];
}
