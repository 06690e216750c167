/**
 * Messages that show for a while, or until the next key. As in tmux they take the bar's row, so that they are always in
 * one place and hide nothing of the panes. What needs more rows goes on above it.
 */
import {localTime} from '../../base/local-time.js';
import type {Surface} from './surface.js';
import {pad, wrap} from './text.js';

const MAX_SHOWN = 4;
const MAX_KEPT = 100;
/** Long enough to read. */
const shownMs = (text: string): number => 2500 + text.length * 60;

export class Notices {
  /** What the mouse is over. */
  tip: string | undefined;
  /** What stays for as long as it holds, such as that a link is down. */
  #standing: string | undefined;
  readonly #timers = new Map<string, NodeJS.Timeout>();
  readonly #progress = new Set<string>();
  #past: string[] = [];
  #endsAt = 0;
  /** What a launch has to say must not hide the bar from a user who has yet to see it. */
  #isLaunching = true;

  constructor(private readonly changed: () => void) {}

  get isEmpty(): boolean {
    return this.#timers.size === 0 && this.tip === undefined && this.#standing === undefined;
  }

  get isStanding(): boolean {
    return this.#standing !== undefined;
  }

  get texts(): string[] {
    const passing = [...this.#timers.keys(), this.tip ?? []].flat().slice(-MAX_SHOWN);
    return [this.#standing ?? [], passing].flat();
  }

  /** The latest messages, each after its time. The oldest comes first. */
  get past(): readonly string[] {
    return this.#past;
  }

  stand(text: string | undefined): void {
    if (text !== this.#standing) this.changed();
    this.#standing = text;
  }

  add(text: string, {progress = false} = {}): void {
    if (progress) {
      this.removeProgress();
      this.#progress.add(text);
    } else if (!this.#timers.has(text))
      this.#past = [...this.#past, `${localTime(Date.now()).slice(-5)}  ${text}`].slice(-MAX_KEPT);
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

  /** The user has pressed a key. */
  clear(): void {
    this.#isLaunching = false;
    if (this.isEmpty) return;
    for (const timer of this.#timers.values()) clearTimeout(timer);
    this.#timers.clear();
    this.tip = undefined;
    this.changed();
  }

  /** What may not take the bar's row, such as a tip on the bar itself, goes above it, or with `atTop` below the first row. */
  draw(
    {chrome, theme}: Surface,
    {atTop, isBarInUse, isOverlaid}: {atTop: boolean; isBarInUse?: boolean; isOverlaid?: boolean},
  ): void {
    const {cols, rows} = chrome.size;
    // An overlay has its key hints just above the bar, so what stands is then cut to the bar's own row.
    const isBrief = isOverlaid && this.isStanding;
    const takesBar = ((this.#timers.size > 0 && !this.#isLaunching) || isBrief) && !isBarInUse;
    const end = takesBar ? rows : Math.max(1, rows - 1);
    const lines = this.texts
      .flatMap(text =>
        wrap(text, Math.max(1, cols - 2)).slice(0, isBrief && text === this.#standing ? 1 : undefined),
      )
      .slice(0, end);
    const spare = end - lines.length;
    const top = atTop && !takesBar && !isBarInUse ? Math.min(1, spare) : spare;
    for (const [row, line] of lines.entries()) chrome.text(0, top + row, pad(` ${line}`, cols), theme.notice);
  }
}
