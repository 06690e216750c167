/** Merges pane cells with the chrome, and works out the bytes that take the terminal from one picture to the next. */
import type {Point, Rect, Size} from '../../base/geometry.js';
import {BLANK, type Cell} from '../../base/styled-text.js';
import {type Depth, reduceStyle} from './color-depth.js';
import {withPlainUnderline} from './underlines.js';

export type Picture = Cell[][];

/** Undefined rows and cells let what is below show through. */
export interface Layer {
  rect: Rect;
  rows: readonly (readonly (Cell | undefined)[] | undefined)[];
}

export const blankLayer = (rect: Rect): Layer => ({
  rect,
  rows: new Array<Cell[]>(rect.rows).fill(new Array<Cell>(rect.cols).fill(BLANK)),
});

const blanked = (cell: Cell): Cell => ({...cell, text: ' ', width: 1});

function composeRow(cols: number, y: number, layers: readonly Layer[]): Cell[] {
  const row = new Array<Cell>(cols).fill(BLANK);
  let hasWide = false;
  for (const {rect, rows} of layers) {
    const from = y - rect.y < rect.rows ? rows[y - rect.y] : undefined;
    if (!from) continue;
    const end = Math.min(rect.cols, from.length, cols - rect.x);
    for (let x = Math.max(0, -rect.x); x < end; x++) {
      const cell = from[x];
      if (!cell) continue;
      hasWide ||= cell.width !== 1;
      row[rect.x + x] = cell.width === 2 && x + 1 === end ? blanked(cell) : cell;
    }
  }
  // An edge that cuts a wide character in half leaves a blank.
  for (let x = 0; hasWide && x < cols; x++) {
    const cell = row[x] ?? BLANK;
    const cut = cell.width === 2 ? row[x + 1]?.width !== 0 : cell.width === 0 && row[x - 1]?.width !== 2;
    if (cut) row[x] = blanked(cell);
  }
  return row;
}

/** Rows of `unchanged` are taken as they are, and cost nothing here or in a diff. */
export function compose(
  {cols, rows}: Size,
  layers: readonly Layer[],
  unchanged: readonly (Cell[] | undefined)[] = [],
): Picture {
  const picture: Picture = [];
  for (let y = 0; y < rows; y++) picture.push(unchanged[y] ?? composeRow(cols, y, layers));
  return picture;
}

const same = (a: Cell, b: Cell): boolean =>
  a === b || (a.text === b.text && a.width === b.width && a.style === b.style && a.link === b.link);

/** Every terminal gives one column to Latin, Greek and Cyrillic letters, and to box drawing. */
function isSurelyNarrow(text: string): boolean {
  const code = text.length === 1 ? text.charCodeAt(0) : 0;
  return code < 0x300
    ? (code >= 0x20 && code < 0x7f) || code >= 0xae
    : (code >= 0x370 && code <= 0x482) || (code >= 0x2500 && code <= 0x259f);
}

/** No cell of a picture is the same as this one. */
const UNKNOWN: Cell = {...BLANK, text: '\0'};

const moveTo = (x: number, y: number): string => `\x1b[${y + 1};${x + 1}H`;

export class Compositor {
  depth: Depth = 'truecolor';
  /** This check may read terminfo, so it is called only when a cell has an underline that is not plain. */
  hasStyledUnderlines = (): boolean => true;
  #shown: Picture | undefined;
  #size: string | undefined;
  #pen = BLANK;

  /** Makes the next diff redraw everything, for when the terminal's content is no longer known. */
  forget(): void {
    this.#shown = undefined;
  }

  /** Notes a plain character that the caller is about to write. False if only a diff can place it safely. */
  noteEcho({x, y}: Point, text: string): boolean {
    const row = this.#shown?.[y];
    if (row?.[x]?.width !== 1 || !isSurelyNarrow(text)) return false;
    row[x] = {text, width: 1, style: '', link: ''};
    return true;
  }

  /** The terminal's wrapping must be off. The output leaves the default style set, and the cursor anywhere. */
  diff(picture: Picture): string {
    const shown = this.#shown;
    const size = `${picture[0]?.length}x${picture.length}`;
    const isResized = size !== (this.#size ?? size);
    this.#size = size;
    let out = shown ? '' : `\x1b[m${isResized ? '\x1b[2J' : ''}`;
    // A picture that is still good is drawn over, since clearing it would flash without synchronized output.
    const before = shown ?? (isResized ? [] : picture.map(row => row.map(() => UNKNOWN)));
    for (let y = 0; y < picture.length; y++)
      if (picture[y] !== before[y]) out += this.#diffRow(y, picture[y] ?? [], before[y] ?? []);
    this.#shown = picture;
    return out + this.#switchPen(BLANK);
  }

  #diffRow(y: number, row: readonly Cell[], before: readonly Cell[]): string {
    let out = '';
    let blankFrom = row.length;
    while (blankFrom > 0 && (row[blankFrom - 1] === BLANK || same(row[blankFrom - 1] ?? BLANK, BLANK)))
      blankFrom--;
    let cursor = -1;
    let suspectUntil = 0;
    for (let x = 0; x < row.length; x++) {
      const cell = row[x] ?? BLANK;
      const old = before[x] ?? BLANK;
      if (cell.width === 0 || (x >= suspectUntil && (cell === old || same(cell, old)))) continue;
      if (cursor !== x) out += moveTo(x, y);
      if (cell.style !== this.#pen.style || cell.link !== this.#pen.link) out += this.#switchPen(cell);
      if (x >= blankFrom) return `${out}\x1b[K`;
      // The terminal may draw a character narrower than it is here, or wider. So its room is cleared first,
      // the next cell is placed outright, and the cells that it may have covered are drawn again.
      const isSure = isSurelyNarrow(cell.text);
      out += cell.width === 2 ? `  ${moveTo(x, y)}${cell.text}` : cell.text;
      cursor = isSure ? x + 1 : -1;
      if (!isSure) suspectUntil = Math.max(suspectUntil, x + 1 + cell.text.length);
    }
    return out;
  }

  #fit(style: string): string {
    const isPlain = style.includes(':') && !this.hasStyledUnderlines();
    return reduceStyle(isPlain ? withPlainUnderline(style) : style, this.depth);
  }

  /** Returns the sequences that switch the terminal to a cell's style and link. */
  #switchPen(cell: Cell): string {
    const pen = this.#pen;
    this.#pen = cell;
    const {style, link} = cell;
    return (
      (style === pen.style ? '' : `\x1b[${style && `0;${this.#fit(style)}`}m`) +
      (link === pen.link ? '' : `\x1b]8;;${link}\x1b\\`)
    );
  }
}
