/** One line of text with readline's keys. */
import type {Point} from '../../model/geometry.js';
import {type Key, keyName, typedText} from '../../model/input.js';
import {printable} from '../../model/printable.js';
import type {Chrome} from './chrome.js';
import {cut, graphemes, widthOf} from './text.js';

const MAX_LENGTH = 4096;

export class LineEditor {
  /** The text before the cursor, and after it. */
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
    const {before, after} = this;
    const back = {
      character: graphemes(before).at(-1)?.length ?? 0,
      word: /\S*\s*$/.exec(before.slice(-256))?.[0].length ?? 0,
    };
    const forward = {
      character: graphemes(after)[0]?.length ?? 0,
      word: /^\s*\S*/.exec(after)?.[0].length ?? 0,
    };
    const move = (by: number): void => {
      const {text} = this;
      [this.before, this.after] = [text.slice(0, before.length + by), text.slice(before.length + by)];
    };
    const erase = (by: number): void => {
      if (by < 0) this.before = before.slice(0, by);
      else this.after = after.slice(by);
    };
    const edits: [keys: string[], edit: (by: number) => void, by: number][] = [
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
    if (edit) edit(by);
    else this.insert(typedText(key) ?? '');
  }

  /** Scrolls sideways to keep the cursor in view, and returns its place. */
  draw(chrome: Chrome, {x, y, cols}: Point & {cols: number}, style: string): Point {
    const shown = graphemes(this.before).slice(-Math.max(1, cols));
    while (shown.length > 0 && widthOf(shown.join('')) >= cols) shown.shift();
    chrome.text(x, y, cut(shown.join('') + this.after, cols), style);
    return {x: x + widthOf(shown.join('')), y};
  }
}
