/** What the outer terminal is asked about itself, and what it has answered so far. Any answer may be late, or never come. */
import {THEME_COLORS} from '../../base/colors.js';
import type {Size} from '../../base/geometry.js';
import {type CellPixels, MAX_CELL_PIXELS, type Palette} from '../../base/input.js';

/** The size in pixels of a cell, and of the whole text area for terminals that tell only that. */
export const SIZE_QUERIES = '\x1b[16t\x1b[14t';

/** Each colour has its own query, since not every terminal reads a list. */
const COLOR_QUERIES = [10, 11, 12, ...Array.from({length: THEME_COLORS}, (_, index) => `4;${index}`)]
  .map(code => `\x1b]${code};?\x1b\\`)
  .join('');

/** Terminal.app prints DCS and DECRQM queries as text, so there are none here. */
export const ALL_QUERIES = `${COLOR_QUERIES}${SIZE_QUERIES}\x1b[>q\x1b[?u`;

const COLOR = /^\](1[0-2]|4;\d\d?);(rgb:[\da-f]{1,4}\/[\da-f]{1,4}\/[\da-f]{1,4})$/i;

export class TerminalAnswers {
  cell: CellPixels | undefined;
  /** The terminal gives its name and version in answer to XTVERSION. */
  name: string | undefined;
  /** A terminal that knows kitty's keyboard protocol answers whether it is on or off. */
  kittyKeys: 'unknown' | 'off' | 'on' = 'unknown';
  /** Colours are keyed by the OSC's parameters, such as `11` or `4;2`. */
  readonly #colors = new Map<string, string>();
  #tellsCell = false;

  get palette(): Palette | undefined {
    const [foreground, background, cursor] = ['10', '11', '12'].map(code => this.#colors.get(code));
    if (!foreground || !background) return undefined;
    const theme = Array.from(
      {length: THEME_COLORS},
      (_, index) => this.#colors.get(`4;${index}`) ?? [],
    ).flat();
    return {foreground, background, cursor, theme: theme.length === THEME_COLORS ? theme : undefined};
  }

  /** `reply` is as the decoder gives it, and `size` is the terminal's. */
  take(reply: string, size: Size): void {
    const [, code, color] = COLOR.exec(reply) ?? [];
    const [, report, height, width] = /^([46]);(\d+);(\d+)t$/.exec(reply) ?? [];
    if (code && color) this.#colors.set(code, color);
    else if (report === '6') this.#tellsCell = this.#setCell(Number(width), Number(height));
    // The area may include padding, so it counts only where the cell itself is not told.
    else if (report === '4' && !this.#tellsCell)
      this.#setCell(Math.floor(Number(width) / size.cols), Math.floor(Number(height) / size.rows));
    else if (reply.startsWith('P>|')) this.name = reply.slice('P>|'.length);
    else if (/^\?\d+u$/.test(reply)) this.kittyKeys = reply === '?0u' ? 'off' : 'on';
  }

  /** Returns false for a size that no cell has, since a terminal that does not know may answer with zeros. */
  #setCell(width: number, height: number): boolean {
    const isPossible = [width, height].every(pixels => pixels >= 1 && pixels <= MAX_CELL_PIXELS);
    if (isPossible) this.cell = {width, height};
    return isPossible;
  }
}
