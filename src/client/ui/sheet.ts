/** A grid of cells for a view that fills the screen. It has too many pieces of text to make a box of each. */
import type {Point, Rect, Size} from '../../base/geometry.js';
import {printable} from '../../base/printable.js';
import {BLANK, type Cell} from '../../base/styled-text.js';
import {cut, graphemes, widthOf, wrapRanges} from './text.js';
import type {Theme} from './theme.js';

export interface Piece {
  text: string;
  style: string;
  click?: () => unknown;
}

export type Line = Piece[];

export const lineWidth = (line: Line): number => line.reduce((sum, {text}) => sum + widthOf(text), 0);

export const restyled = (line: Line, style: string): Line => line.map(piece => ({...piece, style}));

export function wrapPieces(given: Line, cols: number): Line[] {
  let length = 0;
  const placed = given.map(piece => {
    const text = printable(piece.text);
    return {...piece, text, at: (length += text.length) - text.length};
  });
  let first = 0;
  return wrapRanges(placed.map(({text}) => text).join(''), Math.max(1, cols)).map(({start, end}) => {
    while ((placed[first + 1]?.at ?? Infinity) <= start) first++;
    const line: Line = [];
    for (let index = first, piece; (piece = placed[index]) && piece.at < end; index++)
      line.push({...piece, text: piece.text.slice(Math.max(0, start - piece.at), end - piece.at)});
    return line;
  });
}

export class Sheet {
  readonly rows: Cell[][];
  /** A click on one of these areas runs its function. Where two overlap, the later counts. */
  readonly clickAreas: {rect: Rect; click: () => unknown}[] = [];

  constructor(
    readonly size: Size,
    readonly theme: Theme,
  ) {
    this.rows = Array.from({length: size.rows}, () => new Array<Cell>(size.cols).fill(BLANK));
  }

  /** Draws one line of text, and returns the column after it. */
  text(x: number, y: number, text: string, style: string): number {
    const row = this.rows[y] ?? [];
    const isNarrow = /^[ -~\u2500-\u259f]*$/.test(text);
    for (const grapheme of isNarrow ? text : graphemes(printable(text))) {
      const width = isNarrow || grapheme <= '~' ? 1 : widthOf(grapheme);
      if (width > 0 && x >= 0 && x + width <= row.length) {
        row[x] = {text: grapheme, width: width > 1 ? 2 : 1, style, link: ''};
        if (width > 1) row[x + 1] = {text: '', width: 0, style, link: ''};
      }
      x += width;
    }
    return x;
  }

  /** `left` is cut to leave room for `right`. Returns the column after `left`. */
  line({x, y, cols}: Point & {cols: number}, left: Line, right: Line = []): number {
    const draw = (at: number, line: Line, end: number): number => {
      for (const {text, style, click} of line) {
        const start = at;
        at = this.text(at, y, cut(text, end - at), style);
        if (click) this.clickAreas.push({rect: {x: start, y, cols: at - start, rows: 1}, click});
      }
      return at;
    };
    const split = Math.max(x + Math.floor(cols / 3), x + cols - lineWidth(right));
    draw(split, right, x + cols);
    return draw(x, left, split);
  }

  fill({x, y, cols, rows}: Rect, character: string, style: string): void {
    for (let row = 0; row < rows; row++) this.text(x, y + row, character.repeat(Math.max(0, cols)), style);
  }
}
