/** A list to choose from: type to filter, arrows to move, a preview beside it. */
import fuzzysort from 'fuzzysort';
import {messageOf} from '../../base/failure.js';
import {clamp, type Point, type Rect} from '../../base/geometry.js';
import {type Key, keyName, type Mouse} from '../../base/input.js';
import {LineEditor} from './line-editor.js';
import type {LiveSearch} from './live-search.js';
import {drawFrame, isCancelKey, isClickIn, type Overlay, type OverlayHost, wheelStep} from './overlay.js';
import type {Surface} from './surface.js';
import {cut, pad, widthOf, wrap} from './text.js';

export interface Item<Value> {
  value: Value;
  label: string;
  /** The detail is shown dimmed, on the right. */
  detail?: string;
  /** This label is shown while a filter is on, since the item then lacks the context of its neighbours. */
  fullLabel?: string;
  /** The filter matches these words too, though they are not shown. */
  keywords?: string;
  /** A folded item is listed only when a filter finds it. */
  folded?: boolean;
  /** Tab puts this in the filter. */
  completion?: string;
}

export interface PickerOptions<Value> {
  title: string;
  items: readonly Item<Value>[];
  /** The hints show this as what Enter does. */
  action: string;
  selected?: (value: Value) => boolean;
  preview?: (value: Value) => string[] | Promise<string[]>;
  /** The preview is a pane's screen: its end matters most, and its lines are cut, not wrapped. */
  previewsScreen?: boolean;
  /** With this, several items can be marked, and it holds their values. */
  marked?: Set<Value>;
  /** Finds more than the filter does. Its results go below those listed, so that nothing moves under the user. */
  search?: LiveSearch<Item<Value>>;
  /** Returns a value for a query that only the search can answer. Enter takes that while nothing has been found. */
  literal?: (query: string) => Value | undefined;
}

/** A preview is its lines, or a message that says why there are none. */
type Preview = string[] | string;

const PREVIEW_COLS = {least: 24, text: 44, screen: 100};
const TALLEST = 30;

/** The items that a filter finds, best first. */
export function matching<Value>(items: readonly Item<Value>[], query: string): Item<Value>[] {
  const labelOf = (item: Item<Value>): string => item.fullLabel ?? item.label;
  const keys = [labelOf, (item: Item<Value>) => `${item.detail ?? ''} ${item.keywords ?? ''}`];
  const found = fuzzysort.go(query, items, {keys, limit: items.length, threshold: 0.3}).map(({obj}) => obj);
  if (!query.includes(' ')) return found;
  // Words are scored one by one, so the 2 of "turn 2" counts for as much in the date beside turn 1.
  const hasPhrase = (item: Item<Value>): boolean => labelOf(item).toLowerCase().includes(query.toLowerCase());
  return [...found.filter(hasPhrase), ...found.filter(item => !hasPhrase(item))];
}

export class Picker<Value> implements Overlay {
  readonly #filter = new LineEditor();
  readonly #previews = new Map<Item<Value>, Preview>();
  #shown: readonly Item<Value>[] = [];
  /** The columns that the widest item takes, of all that have been listed. */
  #widest = 30;
  #at = 0;
  #top = 0;
  #list: Rect = {x: 0, y: 0, cols: 0, rows: 1};

  constructor(
    private readonly options: PickerOptions<Value>,
    private readonly host: OverlayHost<Value>,
  ) {
    const {search} = options;
    this.#widen(options.items);
    if (search) {
      this.#filter.insert(search.query);
      search.changed = () => {
        this.#addFound();
        host.redraw();
      };
    }
    this.#refilter();
    const selected = this.#shown.findIndex(({value}) => options.selected?.(value));
    this.#at = Math.max(0, selected);
  }

  draw(surface: Surface): Point {
    const {chrome, theme} = surface;
    const {title, items, action, preview, previewsScreen, search, marked} = this.options;
    const natural = this.#widest;
    const previewCols = preview ? PREVIEW_COLS[previewsScreen ? 'screen' : 'text'] : 0;
    const wanted = {
      cols: Math.max(natural + previewCols, 44 + action.length + 4),
      rows: clamp(items.length + 2, previewsScreen ? TALLEST : preview ? 14 : 8, TALLEST),
    };
    const box = drawFrame(surface, wanted, {
      title,
      hints: `${marked ? 'Space mark' : `type to ${search ? 'search' : 'filter'}`} · ↑↓ move${this.#shown[this.#at]?.completion ? ' · Tab complete' : ''} · Enter ${action} · Esc leave`,
    });
    const hasPreview = preview && box.cols >= 2.5 * PREVIEW_COLS.least;
    const list = (this.#list = {
      x: box.x,
      y: box.y + 2,
      cols: hasPreview ? Math.min(natural, box.cols - PREVIEW_COLS.least) : box.cols,
      rows: Math.max(1, box.rows - 2),
    });

    this.#top = clamp(
      Math.min(this.#top, this.#shown.length - list.rows),
      Math.max(0, this.#at - list.rows + 1),
      this.#at,
    );
    for (const [row, item] of this.#shown.slice(this.#top, this.#top + list.rows).entries())
      this.#drawItem(surface, item, row);
    const state = search?.isRunning ? 'Searching…' : search?.failure;
    if (this.#shown.length < list.rows && (state ?? this.#shown.length === 0))
      chrome.text(
        list.x + 1,
        list.y + this.#shown.length,
        cut(state ?? 'Nothing matches', list.cols - 1),
        theme.dim,
      );
    chrome.text(box.x, box.y + 1, '─'.repeat(box.cols), theme.border);
    if (hasPreview)
      this.#drawPreview(surface, {...list, x: list.x + list.cols + 1, cols: box.cols - list.cols - 1});

    const count = ` ${Math.min(this.#at + 1, this.#shown.length)}/${this.#shown.length}${search?.isRunning ? '…' : ''}`;
    return this.#filter.drawAsFilter(surface, box, count);
  }

  key(key: Key): void {
    const name = keyName(key);
    const {rows} = this.#list;
    const completion = this.#shown[this.#at]?.completion;
    const step = {Up: -1, 'C-p': -1, 'S-Tab': -1, Down: 1, 'C-n': 1, Tab: 1, PageUp: -rows, PageDown: rows}[
      name
    ];
    if (isCancelKey(key)) this.host.close();
    else if (name === 'Enter') this.#choose();
    else if (name === 'Space' && this.options.marked) this.#mark(this.options.marked);
    else if (name === 'Tab' && completion !== undefined) this.#edit(() => (this.#filter.text = completion));
    else if (step) this.#move(step);
    else this.#edit(() => this.#filter.key(key));
  }

  paste(text: string): void {
    this.#edit(() => this.#filter.insert(text));
  }

  mouse(event: Mouse): void {
    const index = this.#top + event.y - this.#list.y;
    if (wheelStep(event)) this.#move(wheelStep(event));
    else if (isClickIn(this.#list, event) && index < this.#shown.length) {
      this.#at = index;
      if (this.options.marked) this.#mark(this.options.marked);
      else this.#choose();
    }
  }

  #choose(): void {
    const item = this.#shown[this.#at];
    const literal = this.options.literal?.(this.#filter.text.trim());
    if (item || literal !== undefined) this.host.close(item ? item.value : literal);
  }

  #mark(marked: Set<Value>): void {
    const item = this.#shown[this.#at];
    if (item && !marked.delete(item.value)) marked.add(item.value);
  }

  #move(step: number): void {
    this.#at = clamp(this.#at + step, 0, Math.max(0, this.#shown.length - 1));
  }

  #edit(change: () => void): void {
    const before = this.#filter.text;
    change();
    if (this.#filter.text !== before) this.#refilter();
  }

  #refilter(): void {
    const query = this.#filter.text.trim();
    const items = this.options.literal?.(query) === undefined ? this.options.items : [];
    this.#shown = query === '' ? items.filter(({folded}) => !folded) : matching(items, query);
    this.#at = 0;
    this.options.search?.ask(query);
    this.#addFound();
  }

  #addFound(): void {
    const listed = new Set(this.#shown);
    const added = this.options.search?.results.filter(item => !listed.has(item)) ?? [];
    this.#widen(added);
    this.#shown = [...this.#shown, ...added];
  }

  #widen(items: readonly Item<Value>[]): void {
    for (const {label, fullLabel = label, detail = ''} of items)
      this.#widest = Math.max(this.#widest, widthOf(`${fullLabel}${detail}`) + 4);
  }

  #drawItem({chrome, theme}: Surface, item: Item<Value>, row: number): void {
    const {x, y, cols} = this.#list;
    const {marked} = this.options;
    const box = marked ? `[${marked.has(item.value) ? 'x' : ' '}] ` : '';
    const label = box + (this.#filter.text.trim() ? (item.fullLabel ?? item.label) : item.label);
    const detail = `${cut(item.detail ?? '', Math.max(Math.floor(cols / 3), cols - widthOf(label) - 3))} `;
    const chosen = this.#top + row === this.#at;
    const end = chrome.text(
      x,
      y + row,
      `${pad(` ${label}`, cols - widthOf(detail) - 1)} `,
      chosen ? theme.selected : '',
    );
    chrome.text(end, y + row, detail, chosen ? theme.selected : theme.dim);
  }

  #drawPreview({chrome, theme}: Surface, {x, y, cols, rows}: Rect): void {
    chrome.text(x, y - 1, '┬', theme.border);
    chrome.fill({x, y, cols: 1, rows}, theme.border, {character: '│'});
    const item = this.#shown[this.#at];
    const preview = item ? this.#previewOf(item) : [];
    const lines = [preview].flat();
    const fitted =
      this.options.previewsScreen && typeof preview !== 'string'
        ? lines.slice(0, lines.findLastIndex(Boolean) + 1).slice(-rows)
        : lines.flatMap(line => wrap(line, cols - 2));
    for (const [row, line] of fitted.slice(0, rows).entries())
      chrome.text(x + 2, y + row, cut(line, cols - 2), '');
  }

  #previewOf(item: Item<Value>): Preview {
    const preview = this.#previews.get(item) ?? this.options.preview?.(item.value) ?? [];
    if (!(preview instanceof Promise)) return preview;
    this.#previews.set(item, []);
    void preview.catch(messageOf).then(lines => {
      this.#previews.set(item, lines);
      this.host.redraw();
    });
    return [];
  }
}
