/** Text to read, and perhaps a question about it. Long lines wrap and long text scrolls, so nothing is hidden. */
import {clamp} from '../../base/geometry.js';
import {type Key, keyName, type Mouse, typedText} from '../../base/input.js';
import {
  drawFrame,
  isCancelKey,
  largestContent,
  type Overlay,
  type OverlayHost,
  wheelStep,
} from './overlay.js';
import type {Surface} from './surface.js';
import {widthOf, wrap} from './text.js';

export interface DialogOptions {
  title: string;
  lines: readonly string[];
  question?: string;
}

const NARROWEST = 40;
const WIDEST_QUESTION = 72;
/** Letters that follow each other this closely are one piece of text. */
const SAME_TEXT_MS = 700;

export class Dialog implements Overlay {
  #top = 0;
  #page = 1;
  #strayTextAt = -Infinity;
  #wrapped = {most: 0, cols: 0, lines: [] as string[]};

  constructor(
    private readonly options: DialogOptions,
    private readonly host: OverlayHost<true>,
  ) {}

  draw(surface: Surface): undefined {
    const {chrome, theme} = surface;
    const {title, question} = this.options;
    const most = largestContent(chrome.size);
    const {cols, lines} = this.#wrap(most.cols);
    const asking =
      question === undefined ? [] : [...(lines.length > 0 ? [''] : []), ...wrap(`${question} (y/n)`, cols)];
    this.#page = clamp(lines.length, 0, Math.max(1, most.rows - asking.length));
    this.#top = clamp(this.#top, 0, lines.length - this.#page);
    const below = lines.length - this.#page - this.#top;
    const scrolling = lines.length > this.#page ? `↑↓ scroll${below > 0 ? ` (${below} more)` : ''} · ` : '';
    const hints = scrolling + (question === undefined ? 'Esc close' : 'y yes · n no');
    const {x, y} = drawFrame(surface, {cols, rows: this.#page + asking.length}, {title, hints});
    for (const [row, line] of lines.slice(this.#top, this.#top + this.#page).entries())
      chrome.text(x, y + row, line, '');
    for (const [row, line] of asking.entries()) chrome.text(x, y + this.#page + row, line, theme.bold);
  }

  /** As in tmux, the bindings work while a command's output is shown. */
  giveWayTo(_key: Key | undefined, isPrefix: boolean): void {
    if (isPrefix && this.options.question === undefined) this.host.close();
  }

  key(key: Key, at: number): void {
    const name = keyName(key);
    const moves: Record<string, number> = {
      Up: -1,
      k: -1,
      Down: 1,
      j: 1,
      PageUp: -this.#page,
      PageDown: this.#page,
      Space: this.#page,
      Home: -1e9,
      End: 1e9,
    };
    const asks = this.options.question !== undefined;
    // Someone who has not seen the question types on, and the y of "history" is not their answer.
    const isStray = at - this.#strayTextAt < SAME_TEXT_MS || !(name in moves || /^[yYnNq]$/.test(name));
    if (asks && typedText(key) && isStray) this.#strayTextAt = at;
    else if (asks && /^y$/i.test(name)) this.host.close(true);
    else if (isCancelKey(key) || /^(n|N|q|Enter)$/.test(name)) this.host.close();
    else this.#top += moves[name] ?? 0;
  }

  mouse(event: Mouse): void {
    this.#top += 3 * wheelStep(event);
  }

  #wrap(most: number): {cols: number; lines: string[]} {
    if (most === this.#wrapped.most) return this.#wrapped;
    const {lines, question = ''} = this.options;
    const cols = Math.min(
      most,
      lines.reduce(
        (widest, line) => (widest < most ? Math.max(widest, widthOf(line)) : widest),
        clamp(widthOf(question) + 6, NARROWEST, WIDEST_QUESTION),
      ),
    );
    this.#wrapped = {most, cols, lines: lines.flatMap(line => wrap(line, cols))};
    return this.#wrapped;
  }
}
