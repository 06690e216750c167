/** One line of text with readline's keys. */
import type {Point, Rect} from '../../base/geometry.js';
import {type Key, keyName, typedText} from '../../base/input.js';
import {printable} from '../../base/printable.js';
import type {Chrome} from './chrome.js';
import type {Surface} from './surface.js';
import {cut, graphemes, widthOf} from './text.js';

const MAX_LENGTH = 4096;
/** How far from the cursor a word or a grapheme is looked for. */
const REACH = 256;

/** The text before the cursor, and after it. */
export interface Halves {
  before: string;
  after: string;
}

/** Returns undefined for a key that neither moves nor erases. */
export function editLine({before, after}: Halves, key: Key): Halves | undefined {
  const back = {
    character: graphemes(before.slice(-REACH)).at(-1)?.length ?? 0,
    word: /\S*\s*$/.exec(before.slice(-REACH))?.[0].length ?? 0,
  };
  const forward = {
    character: graphemes(after.slice(0, REACH))[0]?.length ?? 0,
    word: /^\s*\S*/.exec(after)?.[0].length ?? 0,
  };
  const move = (by: number): Halves => ({
    before: (before + after).slice(0, before.length + by),
    after: (before + after).slice(before.length + by),
  });
  const erase = (by: number): Halves =>
    by < 0 ? {before: before.slice(0, by), after} : {before, after: after.slice(by)};
  const edits: [keys: string[], edit: (by: number) => Halves, by: number][] = [
    [['Left', 'C-b'], move, -back.character],
    [['Right', 'C-f'], move, forward.character],
    [['M-b', 'C-Left', 'M-Left'], move, -back.word],
    [['M-f', 'C-Right', 'M-Right'], move, forward.word],
    [['Home', 'C-a'], move, -before.length],
    [['End', 'C-e'], move, after.length],
    [['BSpace', 'S-BSpace', 'C-h'], erase, -back.character],
    [['Delete', 'C-d'], erase, forward.character],
    [['C-w', 'M-BSpace'], erase, -back.word],
    [['M-d'], erase, forward.word],
    [['C-u'], erase, -before.length],
    [['C-k'], erase, after.length],
  ];
  const [, edit, by = 0] = edits.find(([keys]) => keys.includes(keyName(key))) ?? [];
  return edit?.(by);
}

export class LineEditor {
  before: string;
  after = '';

  constructor(initial = '') {
    this.before = initial;
  }

  get text(): string {
    return this.before + this.after;
  }

  set text(text: string) {
    [this.before, this.after] = [text, ''];
  }

  insert(text: string): void {
    this.before += printable(text.slice(0, Math.max(0, MAX_LENGTH - this.text.length)));
  }

  key(key: Key): void {
    const edited = editLine(this, key);
    if (edited) Object.assign(this, edited);
    else this.insert(typedText(key) ?? '');
  }

  /** Draws the line in the place of the bar, after a label. */
  drawInBar({chrome, theme}: Surface, label: string): Point {
    const {cols, rows} = chrome.size;
    chrome.fill({x: 0, y: rows - 1, cols, rows: 1}, theme.bar);
    const x = chrome.text(0, rows - 1, label, theme.selected) + 1;
    return this.draw(chrome, {x, y: rows - 1, cols: cols - x}, theme.bar);
  }

  /** Draws the line as the first row of a list's box, with a count on its right. */
  drawAsFilter({chrome, theme}: Surface, {x, y, cols}: Rect, count: string): Point {
    const room = cols - widthOf(count);
    chrome.text(x + room, y, count, theme.dim);
    return this.draw(chrome, {x: chrome.text(x, y, '> ', theme.accent), y, cols: room - 2}, '');
  }

  /** Scrolls sideways to keep the cursor in view, and returns its place. */
  draw(chrome: Pick<Chrome, 'text'>, {x, y, cols}: Point & {cols: number}, style: string): Point {
    const shown = graphemes(this.before).slice(-Math.max(1, cols));
    while (shown.length > 0 && widthOf(shown.join('')) >= cols) shown.shift();
    chrome.text(x, y, cut(shown.join('') + this.after, cols), style);
    return {x: x + widthOf(shown.join('')), y};
  }
}
