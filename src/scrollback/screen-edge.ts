/**
 * The edge between a pane's history and its screen, which a resize moves both ways.
 *
 * A screen that grows gets back only what scrolled off it under the present program, and since it was last cleared.
 * A program that then erases the screen to draw it anew leaves history as it would have been with no resize. One that
 * erases it row by row leaves history ending where its new drawing begins (see repaint.ts).
 */
import {CONTINUES} from '../base/styled-text.js';
import type {Row} from '../terminal/screen-rows.js';
import {withMarks} from '../terminal/shell-marks.js';
import type {History} from './history.js';
import {type Repaint, seamOf} from './repaint.js';

export interface LiveEdge {
  /** The first line that may return to the screen. */
  floor: number;
  /** How many lines had begun in history before the latest resizes, and after them. */
  moved?: {from: number; to: number};
}

/** While a border is dragged, repaints for earlier sizes may still be on their way after the last resize. */
const REPAINTS_PER_RESIZE = 3;
/** Comparing this many rows holds up the server for about a fifth of a second. */
const MOST_HELD_ROWS = 20_000;

export class ScreenEdge {
  state: LiveEdge;
  #repaintsDue = 0;
  #repaint: Repaint | undefined;

  constructor(private readonly history: History) {
    this.state = {floor: history.end};
  }

  /** The last lines of history came there by a resize, and not by scrolling. */
  get hasPushed(): boolean {
    const {moved} = this.state;
    return moved?.to === this.#begun && moved.to > moved.from;
  }

  /** The lines that may return to the screen, the newest first. */
  *offer(): Generator<Row, void> {
    const {history} = this;
    let number = this.#begun;
    for (const text of history.lastLines(this.state.floor)) {
      number--;
      yield {text, joins: number > history.first && history.line(number - 1).endsWith(CONTINUES)};
    }
  }

  /** A resize has taken this many of the lines on offer, and has left these rows above the screen. */
  move(taken: number, above: readonly Row[]): void {
    const [begun, {moved}] = [this.#begun, this.state];
    this.history.takeBack(taken);
    this.keep(above);
    const from = moved?.to === begun ? moved.from : Math.max(moved?.from ?? 0, begun);
    this.state.moved = {from, to: this.#begun};
    this.#repaintsDue = REPAINTS_PER_RESIZE;
  }

  /** Rows that a repaint scrolls out wait for its end, since only its whole length says how far back it may begin. */
  scrollOut(row: Uint8Array, joins: boolean): void {
    if (!this.#repaint) this.history.addRow(row, joins);
    else if (this.#repaint.drawn.push({text: Buffer.from(row).toString(), joins}) >= MOST_HELD_ROWS)
      this.endRepaint(() => []);
  }

  /** The program is about to erase the first row. If it has come up from below, that is the only one left. */
  beginRepaint(screen: () => readonly Row[]): void {
    if (this.#repaintsDue === 0 || this.#repaint) return;
    const erased = screen();
    if (erased.length < 2) return;
    this.#repaintsDue--;
    this.#repaint = {erased, drawn: []};
  }

  /** Returns whether there was a repaint to end. */
  endRepaint(screen: () => readonly Row[]): boolean {
    if (!this.#repaint) return false;
    const {erased, drawn} = this.#repaint;
    const seam = seamOf({erased, drawn: [...drawn, ...screen()]}, this.offer());
    if (seam) this.history.takeBack(seam.taken);
    else if (!this.hasPushed) this.undoMove(() => erased);
    this.keep([...(seam?.above ?? []), ...drawn]);
    this.#repaint = this.state.moved = undefined;
    return true;
  }

  keep(rows: readonly Row[]): void {
    for (const row of rows) this.history.addRow(Buffer.from(withMarks(row)), row.joins);
  }

  /** The screen's rows are about to be erased. Those that a resize took return to history, and those that it gave leave. */
  undoMove(screen: () => readonly Row[]): void {
    const {moved} = this.state;
    if (!moved) return;
    if (this.hasPushed) {
      let count = 0;
      for (const lines = this.offer(); count < moved.to - moved.from && !lines.next().done;) count++;
      this.history.takeBack(count);
    } else if (this.#begun < moved.from) {
      for (const row of screen()) {
        if (!row.joins && this.#begun >= moved.from) break;
        this.keep([row]);
      }
    }
  }

  /** Nothing that is in history now will return, but for the start of a line that `continues` on the screen. */
  close({continues = false} = {}): void {
    if (!continues) this.history.finishUnfinished();
    this.state = {floor: this.history.end};
    this.#repaintsDue = 0;
  }

  get #begun(): number {
    return this.history.end + Number(this.history.unfinished !== undefined);
  }
}
