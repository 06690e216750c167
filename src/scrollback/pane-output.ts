/**
 * All that a pane has shown: its history, then the emulator's screen.
 *
 * Replay writes nothing to the emulator. While the program leaves rows at the bottom unused, the
 * view shows that many rows of history above the screen instead (the "lift"). So replayed output
 * is in sight above the divider, yet arms no mode and cannot be overdrawn. The lift shrinks as
 * the program fills the screen, which looks just like scrolling. It also brings history back into
 * view when a full pane grows.
 */
import {type Clock, systemClock, Timer} from '../base/clock.js';
import type {Size} from '../base/geometry.js';
import {fromCells, plainLines, rowsOf, type Styled, wrapLine} from '../base/styled-text.js';
import {type Cursor, Emulator, type LiveEmulator, type ProgramEvents} from '../terminal/emulator.js';
import type {Row} from '../terminal/screen-rows.js';
import type {History, LiveHistory} from './history.js';
import {joinRows, PaneText, usedRows} from './pane-text.js';

export interface View {
  rows: Styled[];
  cursor: Cursor;
}

export interface LiveOutput {
  history: LiveHistory;
  emulator: LiveEmulator;
  lift: number;
  typedSinceErase: boolean;
}

interface Snapshot {
  rows: Row[];
  cursor: Cursor;
  lift: number;
}

/** How long a synchronized frame that is never closed holds the picture. */
const FRAME_TIMEOUT_MS = 700;
/** Finished frames are copied at most this often, since a program may finish thousands a second. */
const SNAPSHOT_INTERVAL_MS = 10;

export class PaneOutput {
  readonly emulator: Emulator;
  #lift: number;
  #lifted = {key: '', rows: [] as Row[]};
  #typedSinceErase = false;
  #snapshot: Snapshot | undefined;
  #snapshotAt = -Infinity;
  #stale = true;
  #frameBeganAt = 0;
  readonly #frameTimer: Timer;

  constructor(
    readonly history: History,
    size: Size,
    private readonly events: ProgramEvents & {changed(): void},
    private readonly clock: Clock = systemClock,
  ) {
    this.#frameTimer = new Timer(clock);
    this.#lift = history.first < history.end ? Infinity : 0;
    const screen = {
      scrolledOut: (row: Uint8Array, joins: boolean) => {
        this.#lift = 0;
        history.addRow(row, joins);
      },
      erasingScreen: () => this.#erasingScreen(),
      erasingHistory: () => {
        this.#lifted.key = '';
        history.eraseToDivider();
      },
      frameBeginning: () => this.#frameBeginning(),
    };
    this.emulator = new Emulator(size, screen, events);
  }

  /** The program's screen is shown this many rows lower than the program thinks. */
  get lift(): number {
    return this.#visible().lift;
  }

  handOver(): LiveOutput {
    return {
      history: this.history.handOver(),
      emulator: this.emulator.handOver(),
      lift: this.#lift,
      typedSinceErase: this.#typedSinceErase,
    };
  }

  /** Takes over from another server. This output must be new, and have the same size. */
  inherit({history, emulator, lift, typedSinceErase}: LiveOutput): void {
    this.history.inherit(history);
    this.emulator.inherit(emulator);
    [this.#lift, this.#typedSinceErase] = [lift, typedSinceErase];
    if (this.emulator.inFrame) this.#frameBeginning();
    this.#changed();
  }

  write(data: Buffer): void {
    this.#stale = true;
    this.emulator.write(data);
    this.#changed();
  }

  typed(): void {
    this.#typedSinceErase = true;
  }

  resize(size: Size): void {
    const wasFull =
      this.#lift > 0 || this.#rowsInUse(this.emulator.rows('normal')) === this.emulator.size.rows;
    this.emulator.endFrame();
    this.emulator.resize(size);
    this.#lift = wasFull ? Infinity : 0;
    this.#changed();
  }

  /** Readies the screen for another program. A last frame on the alternate screen is kept as text. */
  programEnded(): void {
    const rows = this.emulator.onAlternateScreen ? this.#tail() : [];
    this.emulator.disarm();
    if (rows.length > 0) {
      this.history.dropUnfinished();
      this.#typedSinceErase = false;
      for (const row of rows) this.#keep(row);
      this.emulator.write(Buffer.from('\x1b[H\x1b[2J'));
      this.#lift = Infinity;
    }
    // The next program starts below all that is there, wherever this one left the cursor.
    const used = usedRows(this.emulator.rows());
    this.write(Buffer.from(used > 0 ? `\x1b[${used}H\r\n` : '\x1b[H'));
  }

  clearHistory(): void {
    this.#lift = 0;
    this.#lifted.key = '';
    this.history.clear();
    this.#changed();
  }

  view(): View {
    const {rows, cursor} = this.#visible();
    return {rows: rows.map(({text}) => text), cursor};
  }

  /** What is in view, as plain text with wrapped rows joined. */
  capture(): string {
    const {rows} = this.#visible();
    return plainLines(joinRows(rows.slice(0, usedRows(rows))));
  }

  /** The lines that follow history, down to the last that shows anything. */
  tailLines(): Styled[] {
    return joinRows(this.#tail());
  }

  text(): PaneText {
    return new PaneText(this.history, this.tailLines());
  }

  /** Returns the pane's text down to the bottom row of the view, so that copy mode opens without a jump. */
  textToViewBottom(): PaneText {
    const screen = this.emulator.rows().slice(0, this.emulator.size.rows - this.lift);
    return new PaneText(this.history, joinRows([...this.#aboveActiveScreen(), ...screen]));
  }

  dispose(): void {
    this.#frameTimer.clear();
    this.emulator.dispose();
  }

  #changed(): void {
    this.#stale = true;
    this.events.changed();
  }

  #keep({text, joins}: Row): void {
    this.history.addRow(Buffer.from(text), joins);
  }

  /** A screen that the user clears goes to history. A program that redraws by itself would fill history with copies. */
  #erasingScreen(): void {
    if (!this.#typedSinceErase) return;
    this.#typedSinceErase = false;
    const rows = this.emulator.rows('normal');
    for (const row of rows.slice(0, usedRows(rows))) this.#keep(row);
    this.#lift = 0;
  }

  #aboveActiveScreen(): Row[] {
    const normal = this.emulator.onAlternateScreen ? this.emulator.rows('normal') : [];
    const {unfinished} = this.history;
    const open = unfinished === undefined ? [] : [{text: unfinished, joins: false}];
    return [...open, ...normal.slice(0, usedRows(normal))];
  }

  #tail(): Row[] {
    const screen = this.emulator.rows();
    return [...this.#aboveActiveScreen(), ...screen.slice(0, usedRows(screen))];
  }

  #rowsInUse(rows: readonly Row[]): number {
    return Math.max(usedRows(rows), this.emulator.onAlternateScreen ? 0 : this.emulator.cursor.y + 1);
  }

  #frameBeginning(): void {
    this.#frameBeganAt = this.clock.now();
    if (this.#frameBeganAt - this.#snapshotAt >= SNAPSHOT_INTERVAL_MS) this.#takeSnapshot();
    if (!this.#frameTimer.isSet) this.#frameTimer.set(FRAME_TIMEOUT_MS, () => this.#checkFrame());
  }

  #checkFrame(): void {
    const leftMs = this.#frameBeganAt + FRAME_TIMEOUT_MS - this.clock.now();
    if (!this.emulator.inFrame) return;
    if (leftMs > 0) this.#frameTimer.set(leftMs, () => this.#checkFrame());
    else {
      this.emulator.endFrame();
      this.#changed();
    }
  }

  #visible(): Snapshot {
    return this.#snapshot && (!this.#stale || this.emulator.inFrame) ? this.#snapshot : this.#takeSnapshot();
  }

  #takeSnapshot(): Snapshot {
    const {cursor, size} = this.emulator;
    const screen = this.emulator.rows();
    let above: Row[] = [];
    if (this.#lift > 0 && !this.emulator.onAlternateScreen) {
      this.#lift = Math.min(this.#lift, size.rows - this.#rowsInUse(screen));
      above = this.#lastRowsOfHistory(this.#lift, size.cols);
    }
    this.#stale = false;
    this.#snapshotAt = this.clock.now();
    const rows = above.length > 0 ? [...above, ...screen].slice(0, size.rows) : screen;
    cursor.y += above.length;
    return (this.#snapshot = {rows, cursor, lift: above.length});
  }

  #lastRowsOfHistory(count: number, cols: number): Row[] {
    const {history} = this;
    const {unfinished} = history;
    const key = [count, cols, history.first, history.end, unfinished].join();
    if (key === this.#lifted.key) return this.#lifted.rows;
    const rows: Row[] = [];
    for (let at = history.end; at >= history.first && rows.length < count; at--) {
      const line = at === history.end ? unfinished : history.line(at);
      if (line === undefined) continue;
      rows.unshift(
        ...rowsOf(wrapLine(line, cols)).map((cells, row) => ({text: fromCells(cells), joins: row > 0})),
      );
    }
    this.#lifted = {key, rows: rows.slice(Math.max(0, rows.length - count))};
    return this.#lifted.rows;
  }
}
