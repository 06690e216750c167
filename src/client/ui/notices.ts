/** Messages that show for a while, or until the next key. They keep clear of the bar, of the top row's labels and of the cursor's row. */
import type {Surface} from './surface.js';
import {pad, wrap} from './text.js';

const MAX_SHOWN = 4;
/** Long enough to read. */
const shownMs = (text: string): number => 2500 + text.length * 60;

export class Notices {
  /** What the mouse is over. */
  tip: string | undefined;
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #progress = new Set<string>();
  #endsAt = 0;

  constructor(private readonly changed: () => void) {}

  get isEmpty(): boolean {
    return this.#timers.size === 0 && this.tip === undefined;
  }

  get texts(): string[] {
    return [...this.#timers.keys(), ...(this.tip === undefined ? [] : [this.tip])].slice(-MAX_SHOWN);
  }

  add(text: string, {progress = false} = {}): void {
    if (progress) this.#progress.add(text);
    clearTimeout(this.#timers.get(text));
    this.#timers.delete(text);
    // Timers that are due together fire in any order, so each takes the older notices with it.
    const expire = (): void => {
      for (const [older, timer] of this.#timers) {
        clearTimeout(timer);
        this.#timers.delete(older);
        this.changed();
        if (older === text) return;
      }
    };
    // An older notice must not outlast one that may have answered it, as "Settings loaded" does a mistake.
    this.#endsAt = Math.max(this.#timers.size > 0 ? this.#endsAt : 0, Date.now() + shownMs(text));
    this.#timers.set(text, setTimeout(expire, this.#endsAt - Date.now()));
    this.changed();
  }

  /** Takes away those that said how far a step had come, once it is over. */
  removeProgress(): void {
    for (const text of this.#progress) {
      clearTimeout(this.#timers.get(text));
      if (this.#timers.delete(text)) this.changed();
    }
    this.#progress.clear();
  }

  clear(): void {
    if (this.isEmpty) return;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    this.tip = undefined;
    this.changed();
  }

  draw({chrome, theme}: Surface, {atTop}: {atTop: boolean}): void {
    const {cols, rows} = chrome.size;
    const lines = this.texts
      .flatMap(text => wrap(text, Math.max(1, cols - 2)))
      .slice(0, Math.max(1, rows - 1));
    const spare = rows - 1 - lines.length;
    const top = atTop ? Math.min(1, spare) : Math.max(0, spare);
    for (const [row, line] of lines.entries()) chrome.text(0, top + row, pad(` ${line}`, cols), theme.notice);
  }
}
