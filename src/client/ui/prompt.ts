/** A line to type, in the place of the bar, with history and completion if it is given them. */
import type {Point} from '../../base/geometry.js';
import {type Key, keyName} from '../../base/input.js';
import {typedWords} from '../../protocol/completion.js';
import {LineEditor} from './line-editor.js';
import {isCancelKey, type Overlay, type OverlayHost} from './overlay.js';
import type {Surface} from './surface.js';
import {pad, wrap} from './text.js';

export interface PromptOptions {
  label: string;
  initial?: string;
  /** Earlier entries come first. */
  history?: readonly string[];
  /** The words that could replace the last word of the text. It must hold input back while it looks, and not fail. */
  complete?: (text: string) => string[] | Promise<string[]>;
}

const MAX_CANDIDATE_ROWS = 8;

function sharedStart([first = '', ...others]: readonly string[]): string {
  let shared = first;
  while (!others.every(word => word.startsWith(shared))) shared = shared.slice(0, -1);
  return shared;
}

export class Prompt implements Overlay {
  readonly #editor: LineEditor;
  /** The draft is what was being typed before going back `steps` entries in the history. */
  #recalled = {steps: 0, draft: ''};
  /** The candidates are shown after a Tab that had several answers. Each further Tab puts in the next. */
  #candidates: {stem: string; words: string[]; at: number} | undefined;

  constructor(
    private readonly options: PromptOptions,
    private readonly host: OverlayHost<string>,
  ) {
    this.#editor = new LineEditor(options.initial);
  }

  draw(surface: Surface): Point {
    const {chrome, theme} = surface;
    const {cols, rows} = chrome.size;
    const listed = this.#candidates
      ? wrap(this.#candidates.words.join('  '), cols - 2).slice(0, MAX_CANDIDATE_ROWS)
      : [];
    for (const [row, line] of listed.entries())
      chrome.text(0, rows - 1 - listed.length + row, pad(` ${line.trim()}`, cols), theme.notice);
    return this.#editor.drawInBar(surface, this.options.label);
  }

  key(key: Key): void {
    const name = keyName(key);
    if (name !== 'Tab') this.#candidates = undefined;
    if (isCancelKey(key)) this.host.close();
    else if (name === 'Enter' || name === 'C-j') this.host.close(this.#editor.text);
    else if (name === 'Tab') this.#complete();
    else if (name === 'Up' || name === 'C-p') this.#recall(1);
    else if (name === 'Down' || name === 'C-n') this.#recall(-1);
    else this.#editor.key(key);
  }

  paste(text: string): void {
    this.#editor.insert(text);
  }

  #recall(step: number): void {
    const {history = []} = this.options;
    const steps = this.#recalled.steps + step;
    if (steps < 0 || steps > history.length) return;
    this.#recalled = {steps, draft: this.#recalled.steps === 0 ? this.#editor.text : this.#recalled.draft};
    this.#editor.text = history[history.length - steps] ?? this.#recalled.draft;
  }

  #complete(): void {
    const editor = this.#editor;
    const cycling = this.#candidates;
    if (cycling) {
      editor.before = cycling.stem + (cycling.words[cycling.at++ % cycling.words.length] ?? '');
      return;
    }
    const words = this.options.complete?.(editor.before) ?? [];
    if (Array.isArray(words)) this.#offer(words);
    else void words.then(found => this.#offer(found)).then(this.host.redraw);
  }

  #offer(words: string[]): void {
    const editor = this.#editor;
    const stem = editor.before.slice(
      0,
      editor.before.length - (typedWords(editor.before).at(-1)?.length ?? 0),
    );
    const shared = stem + sharedStart(words) + (words.length === 1 ? ' ' : '');
    if (words.length === 1 || shared.length > editor.before.length) editor.before = shared;
    if (words.length > 1) this.#candidates = {stem, words, at: 0};
  }
}
