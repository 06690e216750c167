/**
 * The layer of borders, bar and overlays, and the only module that loads blessed. Blessed lays boxes
 * out on a screen that it never draws. It knows neither wide characters nor most styles, so each
 * grapheme is swapped for one placeholder a column, each style for a colour number, and both are
 * swapped back when its grid is read.
 */
import {createRequire} from 'node:module';
import type {Rect, Size} from '../../base/geometry.js';
import {printable} from '../../base/printable.js';
import type {Cell} from '../../base/styled-text.js';
import type {Layer} from './compositor.js';
import {graphemes, widthOf} from './text.js';

type BlessedCell = [attribute: number, character: string];

interface BlessedScreen {
  /** Only the rows that a box lies on are there. */
  lines: (BlessedCell[] | undefined)[];
  /** The attribute of an empty cell. */
  dattr: number;
  children: {destroy(): void}[];
  draw: () => void;
  render(): void;
}

const Screen = createRequire(import.meta.url)('blessed/lib/widgets/screen') as {
  new (options: object): BlessedScreen;
  _bound: boolean;
};
const Box = createRequire(import.meta.url)('blessed/lib/widgets/box') as new (options: object) => unknown;

/** Blessed passes colour numbers from here to 510 through untouched. 511 is its default, which marks a cell as empty. */
const FIRST_STYLE = 256;
const FIRST_GLYPH = 0xe000;
const RIGHT_HALF = '\uf8ff';

const nothing = (): void => undefined;

export class Chrome {
  size: Size = {cols: 1, rows: 1};
  /**
   * It stands in for blessed's terminal, which would compile all of a terminfo entry, and run tmux if TMUX is set. With
   * `isAlt`, a screen takes it for ready.
   */
  readonly #terminal = {
    cols: 1,
    rows: 1,
    isAlt: true,
    options: {},
    tput: {unicode: true},
    setupTput: nothing,
    on: nothing,
  };
  readonly #screen: BlessedScreen;
  #left = 0;
  #styles: string[] = [];
  #glyphs: Pick<Cell, 'text' | 'width'>[] = [];
  readonly #placeholders = new Map<string, string>();

  constructor() {
    // Unless it thinks they are bound, blessed installs signal handlers that exit.
    Screen._bound = true;
    this.#screen = new Screen({program: this.#terminal});
    this.#screen.draw = nothing;
  }

  /** `draw` adds the boxes, lowest first. */
  render(size: Size, draw: () => void): Layer {
    const screen = this.#screen;
    for (const child of [...screen.children]) child.destroy();
    [this.#styles, this.#glyphs] = [[], []];
    this.#placeholders.clear();
    Object.assign(this.#terminal, size);
    [this.size, screen.lines] = [size, []];
    draw();
    screen.render();
    return {
      rect: {x: 0, y: 0, ...size},
      rows: Array.from(screen.lines, line => line?.map(cell => this.#cell(cell[0], cell[1]))),
    };
  }

  /** What `draw` adds is cut off to the left of a column. */
  rightOf(column: number, draw: () => void): void {
    this.#left = column;
    draw();
    this.#left = 0;
  }

  /** Fills a rectangle with one character, or frames it. `style` is SGR parameters. */
  fill(rect: Rect, style: string, {character = ' ', frame}: {character?: string; frame?: string} = {}): void {
    this.#box(rect, style, {
      ch: character,
      ...(frame !== undefined && {
        border: 'line',
        style: {fg: this.#colour(style), border: {fg: this.#colour(frame)}},
      }),
    });
  }

  /** Lets what lies below the chrome show through a rectangle. */
  clear(rect: Rect): void {
    this.#box(rect, '', {style: {}});
  }

  /** Draws one line, cut at the screen's edges. Returns the column after it. */
  text(x: number, y: number, text: string, style: string): number {
    const content = /^[ -~]*$/.test(text)
      ? text
      : graphemes(printable(text))
          .map(grapheme => this.#placeholder(grapheme))
          .join('');
    this.#box({x, y, cols: content.length, rows: 1}, style, {
      content: content.slice(Math.max(0, this.#left - x), this.size.cols - x),
    });
    return x + content.length;
  }

  #box({x, y, cols, rows}: Rect, style: string, options: object): void {
    const [left, top] = [Math.max(this.#left, x), Math.max(0, y)];
    const [width, height] = [
      Math.min(x + cols, this.size.cols) - left,
      Math.min(y + rows, this.size.rows) - top,
    ];
    const screen = this.#screen;
    if (width <= 0 || height <= 0) return;
    for (let row = top; row < top + height; row++)
      screen.lines[row] ??= Array.from({length: this.size.cols}, () => [screen.dattr, ' ']);
    // With tags on, blessed would style, or throw on, braces in the user's text.
    new Box({
      screen,
      parent: screen,
      left,
      top,
      width,
      height,
      tags: false,
      wrap: false,
      style: {fg: this.#colour(style)},
      ...options,
    });
  }

  #colour(style: string): number {
    const known = this.#styles.indexOf(style);
    return FIRST_STYLE + (known < 0 ? this.#styles.push(style) - 1 : known);
  }

  #placeholder(grapheme: string): string {
    if (/^[ -~]$/.test(grapheme)) return grapheme;
    const known = this.#placeholders.get(grapheme);
    const width = widthOf(grapheme);
    const first = String.fromCharCode(FIRST_GLYPH + this.#glyphs.length);
    if (known !== undefined || width === 0 || first === RIGHT_HALF) return known ?? '?'.repeat(width);
    this.#glyphs.push({text: grapheme, width: width > 1 ? 2 : 1});
    const placeholder = width > 1 ? first + RIGHT_HALF + ' '.repeat(width - 2) : first;
    this.#placeholders.set(grapheme, placeholder);
    return placeholder;
  }

  #cell(attribute: number, character: string): Cell | undefined {
    const style = this.#styles[((attribute >> 9) & 0x1ff) - FIRST_STYLE];
    if (style === undefined) return undefined;
    const glyph =
      character === RIGHT_HALF
        ? ({text: '', width: 0} as const)
        : this.#glyphs[character.charCodeAt(0) - FIRST_GLYPH];
    return {text: character, width: 1, ...glyph, style, link: ''};
  }
}
