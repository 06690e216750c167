/** The scrolling diff and its cursor. Only the rows in view are ever laid out, so a key costs the same in any review. */
import {Failure} from '../../base/failure.js';
import {clamp, type Point, type Rect} from '../../base/geometry.js';
import type {Cell} from '../../base/styled-text.js';
import type {Sheet} from '../ui/sheet.js';
import {type Painter, rowCells} from './row-cells.js';
import {type CodeRow, lineOf, type Row} from './rows.js';

/** The cursor keeps this many rows in view beyond it. */
const MARGIN = 2;

export class DiffView {
  rows: readonly Row[] = [];
  at = 0;
  /** The other end of a range that is being picked. */
  mark: number | undefined;
  /** Side by side, the side that a comment is for. */
  side: 'left' | 'right' = 'right';
  #top = 0;
  #rect: Rect = {x: 0, y: 0, cols: 80, rows: 20};
  /** The row that each line of the screen was last drawn from. */
  #drawn: number[] = [];
  #painter: Painter | undefined;

  get row(): Row | undefined {
    return this.rows[this.at];
  }

  /** The lines of code from the mark to the cursor. */
  get picked(): CodeRow[] {
    const {at, mark = at} = this;
    const rows = this.rows
      .slice(Math.min(at, mark), Math.max(at, mark) + 1)
      .filter(each => each.kind === 'code');
    if (new Set(rows.map(({hunk}) => hunk)).size > 1)
      throw new Failure('A range must lie within one hunk; + joins hunks');
    return rows;
  }

  /** With `staying`, the cursor stays on the same line of the same file, at the same height, as far as it can. */
  show(rows: readonly Row[], {staying}: {staying: boolean}): void {
    const [former, height] = [
      this.rows.slice(0, this.at + 1).findLast(({kind}) => kind !== 'comment'),
      this.at - this.#top,
    ];
    const isInFile = (row: Row): boolean =>
      staying && row.file !== undefined && row.file.path === former?.file?.path;
    const line = former?.kind === 'code' ? lineOf(former) : undefined;
    const wanted = line?.newLine ?? (former?.kind === 'hunk' ? former.hunk.newStart : 0);
    const places = [
      rows.findIndex(
        row => row.kind === 'code' && [row.left, row.right].some(at => line && row.hunk.lines[at] === line),
      ),
      rows.findIndex(row => isInFile(row) && (row.kind === 'code' ? lineOf(row).newLine : 0) >= wanted),
      rows.findLastIndex(isInFile),
    ];
    [this.rows, this.mark] = [rows, undefined];
    this.at = places.find(at => at >= 0) ?? (staying ? clamp(this.at, 0, Math.max(0, rows.length - 1)) : 0);
    this.#top = Math.max(0, this.at - (staying ? height : 0));
  }

  move(step: number): void {
    this.at = clamp(this.at + step, 0, Math.max(0, this.rows.length - 1));
  }

  /** From the heading of a file or a hunk, goes to its first changed line, unless a range is being picked. */
  enterHeading(): void {
    const {row: heading, rows} = this;
    if (this.mark !== undefined || (heading?.kind !== 'file' && heading?.kind !== 'hunk')) return;
    const isChange = (row: Row): boolean =>
      row.kind === 'code' && row.file === heading.file && lineOf(row).sign !== ' ';
    const first = rows.findIndex((row, at) => at > this.at && isChange(row));
    if (first >= 0) this.at = first;
  }

  /** Moves the view and the cursor together, by a share of the view's height. */
  page(share: number): void {
    const [step, from] = [Math.sign(share), this.#top];
    let [to, lines] = [from, 0];
    while (this.rows[to + step] && (to === from || lines < Math.abs(share) * (this.#rect.rows - MARGIN))) {
      lines += this.#heightOf(step > 0 ? to : to - 1);
      to += step;
    }
    this.#top = to;
    this.move(to === from ? step * Infinity : to - from);
  }

  /** Moves the view, and the cursor only if it would leave that. */
  scroll(step: number): void {
    const last = this.rows.length - 1;
    this.#top = clamp(this.#top + step, 0, this.#firstEndingAt(last));
    let bottom = this.#top;
    for (
      let lines = this.#heightOf(bottom);
      bottom < last && (lines += this.#heightOf(bottom + 1)) <= this.#rect.rows;
    )
      bottom++;
    const [least, most] = [
      this.#top === 0 ? 0 : this.#top + MARGIN,
      bottom === last ? last : bottom - MARGIN,
    ];
    this.at = clamp(this.at, Math.min(least, bottom), Math.max(most, this.#top, 0));
  }

  /** Goes to the nearest row in a direction that passes a test, and brings it to the top. Returns whether there was one. */
  jump(step: 1 | -1, isWanted: (row: Row) => boolean, {wraps = false} = {}): boolean {
    const {length} = this.rows;
    for (let count = 1; count <= length; count++) {
      const at = wraps ? (this.at + step * count + length) % length : this.at + step * count;
      const row = this.rows[at];
      if (!row) break;
      if (!isWanted(row)) continue;
      [this.at, this.#top] = [at, Math.max(0, at - MARGIN)];
      return true;
    }
    return false;
  }

  /** Returns false for a point that is on no row. */
  pointAt({x, y}: Point): boolean {
    const rect = this.#rect;
    const at = x >= rect.x ? this.#drawn[y - rect.y] : undefined;
    if (at === undefined) return false;
    [this.at, this.side] = [at, x < rect.x + rect.cols / 2 ? 'left' : 'right'];
    return true;
  }

  /** With `isPointed`, the view stays as it is, since the row under the mouse must not move. */
  draw(sheet: Sheet, rect: Rect, painter: Painter, {isPointed}: {isPointed: boolean}): void {
    [this.#rect, this.#painter, this.#drawn] = [rect, painter, []];
    const {at, mark = at, rows} = this;
    if (!isPointed) {
      const least = Math.min(at, this.#firstEndingAt(Math.min(rows.length - 1, at + MARGIN)));
      this.#top = Math.max(least, Math.min(this.#top, at - MARGIN), 0);
      if (this.#top + rect.rows > rows.length)
        this.#top = Math.min(this.#top, this.#firstEndingAt(rows.length - 1));
    }
    for (let index = this.#top; index < rows.length && this.#drawn.length < rect.rows; index++) {
      const isPicked = index >= Math.min(at, mark) && index <= Math.max(at, mark);
      for (const cells of this.#cellsOf(index, isPicked).slice(0, rect.rows - this.#drawn.length)) {
        const fitted = cells.slice(0, rect.cols);
        sheet.rows[rect.y + this.#drawn.length]?.splice(rect.x, fitted.length, ...fitted);
        this.#drawn.push(index);
      }
    }
    // The next screenful is coloured ahead of time, so that it is never seen plain.
    const end = this.#drawn.at(-1) ?? 0;
    for (const row of rows.slice(end, end + rect.rows))
      if (row.kind === 'hunk') painter.syntax.of(row.file.path, row.hunk);
  }

  #cellsOf(index: number, isPicked: boolean): Cell[][] {
    const row = this.rows[index];
    return row && this.#painter ? rowCells(row, isPicked ? this.side : undefined, this.#painter) : [[]];
  }

  #heightOf(index: number): number {
    const row = this.rows[index];
    if (row?.kind === 'file' || row?.kind === 'hunk') return 1;
    // Most lines are plainly short enough, and need not be laid out to know it.
    const fits = (at: number): boolean => {
      const {text = '', isUnended} = (row?.kind === 'code' && row.hunk.lines[at]) || {};
      const room = (row?.kind === 'code' && row.isSplit ? this.#rect.cols / 2 : this.#rect.cols) - 20;
      return !isUnended && text.length < room && /^[ -~]*$/.test(text);
    };
    return row?.kind === 'code' && fits(row.left) && fits(row.right) ? 1 : this.#cellsOf(index, false).length;
  }

  /** The first row of a view whose last is this one. */
  #firstEndingAt(last: number): number {
    let first = Math.max(0, last);
    for (
      let lines = this.#heightOf(first);
      first > 0 && (lines += this.#heightOf(first - 1)) <= this.#rect.rows;
    )
      first--;
    return first;
  }
}
