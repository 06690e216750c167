/** Merges pane cells with the chrome, and works out the bytes that take the terminal from one picture to the next. */
import type {Rect, Size} from '../../model/geometry.js';
import {BLANK, type Cell} from '../../model/styled-text.js';
import {type Depth, reduceStyle} from './color-depth.js';

export type Picture = Cell[][];

/** Undefined cells let what is below show through. */
export interface Layer {
  rect: Rect;
  rows: readonly (readonly (Cell | undefined)[] | undefined)[];
}

const blanked = (cell: Cell): Cell => ({...cell, text: ' ', width: 1});

export function compose({cols, rows}: Size, layers: readonly Layer[]): Picture {
  const picture = Array.from({length: rows}, () => new Array<Cell>(cols).fill(BLANK));
  for (const {rect, rows: source} of layers) {
    for (let y = 0; y < rect.rows; y++) {
      const [from, to] = [source[y], picture[rect.y + y]];
      if (!from || !to) continue;
      const end = Math.min(rect.cols, from.length, cols - rect.x);
      for (let x = Math.max(0, -rect.x); x < end; x++) {
        const cell = from[x];
        if (cell) to[rect.x + x] = cell.width === 2 && x + 1 === end ? blanked(cell) : cell;
      }
    }
  }
  // An edge that cuts a wide character in half leaves a blank.
  for (const row of picture) {
    for (const [x, cell] of row.entries()) {
      const cut = cell.width === 2 ? row[x + 1]?.width !== 0 : cell.width === 0 && row[x - 1]?.width !== 2;
      if (cut) row[x] = blanked(cell);
    }
  }
  return picture;
}

const same = (a: Cell, b: Cell): boolean =>
  a === b || (a.text === b.text && a.width === b.width && a.style === b.style && a.link === b.link);

/** Every terminal gives these one column: Latin, Greek and Cyrillic letters, and box drawing. */
const SURELY_NARROW = /^[ -~\u00ae-\u02ff\u0370-\u0482\u2500-\u259f]$/;

export class Compositor {
  depth: Depth = 'truecolor';
  #shown: Picture | undefined;

  /** The terminal's content is no longer known. */
  forget(): void {
    this.#shown = undefined;
  }

  /** Needs wrapping to be off. Leaves the default style, and the cursor anywhere. */
  diff(picture: Picture): string {
    let out = this.#shown ? '' : '\x1b[m\x1b[2J';
    let pen = {style: '', link: ''};
    const take = ({style, link}: Cell): void => {
      if (style !== pen.style) out += `\x1b[${style && `0;${reduceStyle(style, this.depth)}`}m`;
      if (link !== pen.link) out += `\x1b]8;;${link}\x1b\\`;
      pen = {style, link};
    };
    for (const [y, row] of picture.entries()) {
      const before = this.#shown?.[y];
      const blankFrom = row.findLastIndex(cell => !same(cell, BLANK)) + 1;
      let cursor = -1;
      let suspectUntil = 0;
      for (const [x, cell] of row.entries()) {
        if (cell.width === 0 || (x >= suspectUntil && same(cell, before?.[x] ?? BLANK))) continue;
        const move = `\x1b[${y + 1};${x + 1}H`;
        if (cursor !== x) out += move;
        take(cell);
        if (x >= blankFrom) {
          out += '\x1b[K';
          break;
        }
        // The terminal may draw a character narrower than it is here, or wider. So its room is cleared first,
        // the next cell is placed outright, and the cells that it may have covered are drawn again.
        const isSure = SURELY_NARROW.test(cell.text);
        out += cell.width === 2 ? `  ${move}${cell.text}` : cell.text;
        cursor = isSure ? x + 1 : -1;
        if (!isSure) suspectUntil = Math.max(suspectUntil, x + 1 + cell.text.length);
      }
    }
    take(BLANK);
    this.#shown = picture;
    return out;
  }
}
