/**
 * The files of a restore, each with a box to tick and a diff. The diff is beside the list, or below it where that is too
 * narrow. Where only files go back, Enter here is the user's consent.
 */
import {clamp, contains, type Point, type Rect} from '../../base/geometry.js';
import {type Key, keyName, type Mouse} from '../../base/input.js';
import type {Requests, ReviewedFile} from '../../protocol/messages.js';
import {LineEditor} from './line-editor.js';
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
import {cut, cutStart, pad, widthOf} from './text.js';

const BESIDE_FROM_COLS = 110;
const WIDEST = 180;
const BOX_COLS = 4;

export class RestoreChooser implements Overlay {
  readonly #filter = new LineEditor();
  #ticked: Set<ReviewedFile>;
  /** Tab switches between own changes and the whole tree. The hidden view's ticks are kept here. */
  #tickedInOtherView: Set<ReviewedFile>;
  #wholeTree = false;
  #shown: ReviewedFile[] = [];
  #at = 0;
  #top = 0;
  #scrolled = {lines: 0, cols: 0};
  #list: Rect = {x: 0, y: 0, cols: 0, rows: 1};
  #diff: Rect = this.#list;

  constructor(
    private readonly options: Requests['review']['request'],
    private readonly host: OverlayHost<number[]>,
  ) {
    this.#ticked = new Set(options.files.filter(({ticked}) => ticked));
    this.#tickedInOtherView = new Set(options.files.filter(({stuck}) => !stuck));
    this.#refilter();
  }

  draw(surface: Surface): Point {
    const {chrome, theme} = surface;
    const {title, warnings = []} = this.options;
    const most = largestContent(chrome.size);
    const hints = `Space tick · Tab ${this.#wholeTree ? 'own changes' : 'whole tree'} · PgDn diff · Enter ${this.#enterHint} · Esc leave`;
    const box = drawFrame(surface, {...most, cols: Math.min(most.cols, WIDEST)}, {title, hints});
    const warned = warnings.slice(0, Math.floor(box.rows / 4));
    const body = {...box, y: box.y + 2, rows: Math.max(1, box.rows - 2 - warned.length)};
    for (const [row, warning] of warned.entries())
      chrome.text(box.x, body.y + body.rows + row, pad(` ${warning}`, box.cols), theme.notice);
    chrome.text(box.x, box.y + 1, '─'.repeat(box.cols), theme.border);
    if (box.cols >= BESIDE_FROM_COLS) {
      const cols = Math.floor(box.cols * 0.42);
      this.#list = {...body, cols};
      this.#diff = {...body, x: body.x + cols + 3, cols: body.cols - cols - 3};
      chrome.text(body.x + cols + 1, body.y - 1, '┬', theme.border);
      chrome.fill({...body, x: body.x + cols + 1, cols: 1}, theme.border, {character: '│'});
    } else {
      const rows = clamp(this.#shown.length, 1, Math.max(1, Math.floor(body.rows * 0.4)));
      this.#list = {...body, rows};
      this.#diff = {...body, y: body.y + rows + 1, rows: Math.max(0, body.rows - rows - 1)};
      if (rows < body.rows) chrome.text(body.x, body.y + rows, '─'.repeat(body.cols), theme.border);
    }
    this.#drawList(surface);
    this.#drawDiff(surface);

    return this.#filter.drawAsFilter(surface, box, cut(` ${this.#summary}`, box.cols - 8));
  }

  key(key: Key): void {
    const name = keyName(key);
    const page = Math.max(1, this.#diff.rows - 1);
    const actions: Record<string, () => void> = {
      Enter: () => this.#enter(),
      Space: () => this.#tick(),
      Tab: () => this.#switchTree(),
      Up: () => this.#move(-1),
      'C-p': () => this.#move(-1),
      Down: () => this.#move(1),
      'C-n': () => this.#move(1),
      PageUp: () => (this.#scrolled.lines -= page),
      PageDown: () => (this.#scrolled.lines += page),
      Left: () => (this.#scrolled.cols = Math.max(0, this.#scrolled.cols - Math.ceil(this.#diff.cols / 2))),
      Right: () => (this.#scrolled.cols += Math.ceil(this.#diff.cols / 2)),
    };
    if (isCancelKey(key)) this.host.close();
    else if (Object.hasOwn(actions, name)) actions[name]?.();
    else {
      this.#filter.key(key);
      this.#refilter();
    }
  }

  paste(text: string): void {
    this.#filter.insert(text);
    this.#refilter();
  }

  mouse(event: Mouse): void {
    const step = wheelStep(event);
    const index = this.#top + event.y - this.#list.y;
    if (!contains(this.#list, event)) this.#scrolled.lines += 3 * step;
    else if (step !== 0) this.#move(step);
    else if (isClickIn(this.#list, event) && index < this.#shown.length) {
      this.#move(index - this.#at);
      if (event.x <= this.#list.x + BOX_COLS) this.#tick();
    }
  }

  /** A file that is ticked and out of sight must not go back unseen, as it would if a line meant for a pane were typed here. */
  get #mustShowAll(): boolean {
    return this.options.isFinal === true && this.#filter.text !== '';
  }

  get #enterHint(): string {
    return this.#mustShowAll ? 'show all' : this.options.isFinal ? 'put back' : 'go on';
  }

  /** It counts what stays too, since a long list may hide those rows. */
  get #summary(): string {
    const staying = this.options.files.filter(file => !this.#ticked.has(file));
    const stuck = staying.filter(file => file.stuck && !file.foreign).length;
    const kept = staying.filter(file => file.foreign).length;
    const counts = {
      'not ticked': staying.length - stuck - kept,
      cannot: stuck,
      'changed by others, kept': kept,
    };
    const stay = Object.entries(counts).flatMap(([what, count]) => (count > 0 ? `${count} ${what}` : []));
    return [`${this.#ticked.size} to go back`, ...stay].join(' · ');
  }

  #enter(): void {
    if (this.#mustShowAll) {
      this.#filter.text = '';
      this.#refilter();
    } else this.host.close(this.options.files.flatMap((file, at) => (this.#ticked.has(file) ? at : [])));
  }

  #tick(): void {
    const file = this.#shown[this.#at];
    if (file && !this.#ticked.delete(file) && !file.stuck) this.#ticked.add(file);
  }

  #switchTree(): void {
    this.#wholeTree = !this.#wholeTree;
    [this.#ticked, this.#tickedInOtherView] = [this.#tickedInOtherView, this.#ticked];
    this.#refilter();
  }

  #move(step: number): void {
    this.#at = clamp(this.#at + step, 0, Math.max(0, this.#shown.length - 1));
    this.#scrolled = {lines: 0, cols: 0};
  }

  #refilter(): void {
    const query = this.#filter.text.toLowerCase();
    this.#shown = this.options.files.filter(
      file =>
        (this.#wholeTree || file.ticked || this.#ticked.has(file) || !file.foreign || query !== '') &&
        file.name.toLowerCase().includes(query),
    );
    this.#move(-Infinity);
  }

  #drawList({chrome, theme}: Surface): void {
    const {x, y, cols, rows} = this.#list;
    this.#top = clamp(this.#top, Math.max(0, this.#at - rows + 1), this.#at);
    const empty = this.#filter.text ? 'Nothing matches' : 'This conversation has changed no file since';
    if (this.#shown.length === 0) chrome.text(x + 1, y, cut(empty, cols - 1), theme.dim);
    for (const [row, file] of this.#shown.slice(this.#top, this.#top + rows).entries()) {
      const {name, action, stuck} = file;
      const style = (own: string): string => (this.#top + row === this.#at ? theme.selected : own);
      const remark = ` ${cut(file.remark, Math.floor(cols / 2.5))} `;
      const tick = stuck ? ' [!] ' : this.#ticked.has(file) ? ' [x] ' : ' [ ] ';
      const color = {create: theme.added, delete: theme.removed, change: ''}[action];
      let at = chrome.text(x, y + row, tick, style(''));
      at = chrome.text(at, y + row, `${action} `, style(color));
      const room = Math.max(0, x + cols - at - widthOf(remark));
      at = chrome.text(at, y + row, pad(cutStart(name, room), room), style(''));
      chrome.text(at, y + row, remark, style(theme.dim));
    }
  }

  #drawDiff({chrome, theme}: Surface): void {
    const {x, y, cols, rows} = this.#diff;
    const {diff = []} = this.#shown[this.#at] ?? {};
    const scrolled = this.#scrolled;
    scrolled.lines = clamp(scrolled.lines, 0, Math.max(0, diff.length - rows));
    const styles: Record<string, string> = {'+': theme.added, '-': theme.removed, '@': theme.accent, ' ': ''};
    for (const [row, line] of diff.slice(scrolled.lines, scrolled.lines + rows).entries()) {
      const text = line.slice(0, 1) + line.slice(1).replaceAll('\t', '    ').slice(scrolled.cols);
      chrome.text(x, y + row, cut(text, cols), styles[line.slice(0, 1)] ?? theme.dim);
    }
    const below = ` ↓ ${diff.length - rows - scrolled.lines} more`;
    if (rows > 0 && diff.length > rows + scrolled.lines)
      chrome.text(x + cols - below.length, y + rows - 1, below, theme.dim);
  }
}
