/** Several lines of text to edit in place, with readline's keys, or in the user's own editor. */
import {clamp, type Point, type Rect} from '../../base/geometry.js';
import {type Key, keyName, type Mouse, typedText} from '../../base/input.js';
import {editLine} from './line-editor.js';
import {
  drawFrame,
  isCancelKey,
  isClickIn,
  largestContent,
  type Overlay,
  type OverlayHost,
  wheelStep,
} from './overlay.js';
import type {Surface} from './surface.js';
import {graphemes, widthOf, wrapRanges} from './text.js';

export interface TextAreaOptions {
  title: string;
  text: string;
}

/** `action` says how the user left the text area. */
export interface Draft {
  text: string;
  action: 'save' | 'editor' | 'leave';
}

interface Row {
  line: number;
  start: number;
  text: string;
}

const SIZE = {cols: 100, leastRows: 8};

/** A character that cannot be shown stays in the text, and is drawn as a dot. */
const shown = (line: string): string =>
  line.replaceAll('\t', ' ').replace(/[\p{Cc}\p{Bidi_Control}\u2028\u2029]/gu, '·');

export class TextArea implements Overlay {
  #lines: string[];
  #line: number;
  #at: number;
  #top = 0;
  #box: Rect = {x: 0, y: 0, cols: 60, rows: 1};
  #wrapped = new Map<string, Omit<Row, 'line'>[]>();

  constructor(
    private readonly options: TextAreaOptions,
    private readonly host: OverlayHost<Draft>,
  ) {
    this.#lines = options.text.split('\n');
    this.#line = this.#lines.length - 1;
    this.#at = this.#lines.at(-1)?.length ?? 0;
  }

  draw(surface: Surface): Point {
    const hints = 'C-s save · C-o your editor · Esc leave';
    const {cols} = largestContent(surface.chrome.size);
    const wanted = cols > SIZE.cols + 10 ? SIZE.cols : cols;
    if (wanted !== this.#box.cols) this.#wrapped.clear();
    this.#box.cols = wanted;
    const {rows, row, col} = this.#layOut();
    const box = (this.#box = drawFrame(
      surface,
      {cols: wanted, rows: Math.max(SIZE.leastRows, rows.length)},
      {...this.options, hints},
    ));
    this.#top = clamp(Math.min(this.#top, rows.length - box.rows), Math.max(0, row - box.rows + 1), row);
    for (const [y, {text}] of rows.slice(this.#top, this.#top + box.rows).entries())
      surface.chrome.text(box.x, box.y + y, text, '');
    return {x: box.x + col, y: box.y + row - this.#top};
  }

  key(key: Key): void {
    const name = keyName(key);
    const {rows} = this.#box;
    const action = isCancelKey(key) ? 'leave' : ({'C-s': 'save', 'C-o': 'editor'} as const)[name];
    const step = {Up: -1, 'C-p': -1, Down: 1, 'C-n': 1, PageUp: -rows, PageDown: rows}[name];
    const typed = {Enter: '\n', 'C-j': '\n', Tab: '\t'}[name] ?? typedText(key);
    if (action) this.host.close({text: this.#lines.join('\n'), action});
    else if (step) this.#move(step);
    else if (typed !== undefined) this.paste(typed);
    else this.#edit(key);
  }

  paste(text: string): void {
    const line = this.#lines[this.#line] ?? '';
    const before = (line.slice(0, this.#at) + text).split(/\r\n?|\n/);
    const last = before.pop() ?? '';
    this.#lines = [
      ...this.#lines.slice(0, this.#line),
      ...before,
      last + line.slice(this.#at),
      ...this.#lines.slice(this.#line + 1),
    ];
    [this.#line, this.#at] = [this.#line + before.length, last.length];
  }

  mouse(event: Mouse): void {
    const box = this.#box;
    if (wheelStep(event)) this.#move(3 * wheelStep(event));
    else if (isClickIn(box, event))
      this.#move(this.#top + event.y - box.y - this.#layOut().row, event.x - box.x);
  }

  /** At either end of a line, the keys that move or erase by a character cross into the next. */
  #edit(key: Key): void {
    const line = this.#lines[this.#line] ?? '';
    const name = keyName(key);
    const back = this.#at === 0 && this.#line > 0 && ['Left', 'C-b', 'BSpace', 'C-h'].includes(name);
    const on =
      this.#at === line.length &&
      this.#line + 1 < this.#lines.length &&
      ['Right', 'C-f', 'Delete', 'C-d', 'C-k'].includes(name);
    const before = back ? `${this.#lines[--this.#line] ?? ''}\n` : line.slice(0, this.#at);
    const after = on ? `\n${this.#lines[this.#line + 1] ?? ''}` : line.slice(this.#at);
    const edited = editLine({before, after}, on && name === 'C-k' ? {name: 'Delete', mods: 0} : key) ?? {
      before,
      after,
    };
    const head = edited.before.split('\n');
    this.#lines.splice(this.#line, back || on ? 2 : 1, ...(edited.before + edited.after).split('\n'));
    [this.#line, this.#at] = [this.#line + head.length - 1, head.at(-1)?.length ?? 0];
  }

  #move(step: number, wanted?: number): void {
    const {rows, row, col} = this.#layOut();
    const to = rows[clamp(row + step, 0, rows.length - 1)];
    if (!to) return;
    let width = 0;
    const passed = graphemes(to.text).filter(grapheme => (width += widthOf(grapheme)) <= (wanted ?? col));
    [this.#line, this.#at] = [to.line, to.start + passed.join('').length];
  }

  /** Every row, and the cursor's place among them. */
  #layOut(): {rows: Row[]; row: number; col: number} {
    const known = this.#wrapped;
    this.#wrapped = new Map();
    const rows = this.#lines.flatMap((whole, line) => {
      const text = known.has(whole) ? '' : shown(whole);
      const parts =
        known.get(whole) ??
        wrapRanges(text, this.#box.cols).map(({start, end}) => ({start, text: text.slice(start, end)}));
      this.#wrapped.set(whole, parts);
      return parts.map(part => ({...part, line}));
    });
    const row = rows.findLastIndex(({line, start}) => line === this.#line && start <= this.#at);
    return {rows, row, col: widthOf(shown(this.#lines[this.#line]?.slice(rows[row]?.start, this.#at) ?? ''))};
  }
}
