/**
 * All that a pane has shown: its history, then the emulator's screen.
 *
 * Replay writes nothing to the emulator. While the program leaves rows at the bottom unused, the
 * view shows that many rows of history above the screen instead (the "lift"). So replayed output
 * is in sight above the divider, yet arms no mode and cannot be overdrawn. The lift shrinks as
 * the program fills the screen, which looks just like scrolling. When a full pane grows, it also
 * shows the history that may not return to the screen (see screen-edge.ts).
 */
import {type Clock, systemClock, Timer} from '../base/clock.js';
import type {Size} from '../base/geometry.js';
import {fromCells, plainLines, rowsOf, type Styled, wrapLine} from '../base/styled-text.js';
import {type Cursor, Emulator, type LiveEmulator} from '../terminal/emulator.js';
import type {ProgramEvents} from '../terminal/program-events.js';
import type {Row} from '../terminal/screen-rows.js';
import type {History, LiveHistory} from './history.js';
import {joinRows, PaneText, usedRows} from './pane-text.js';
import {type LiveEdge, ScreenEdge} from './screen-edge.js';

export interface View {
  rows: Styled[];
  cursor: Cursor;
}

export interface LiveOutput {
  history: LiveHistory;
  emulator: LiveEmulator;
  lift: number;
  typedSinceErase: boolean;
  edge?: LiveEdge;
  isCleared?: boolean;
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
  readonly #edge: ScreenEdge;
  #lift: number;
  /** The user has cleared the screen, and a pane that grows is not to show what was there. */
  #isCleared = false;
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
    this.#edge = new ScreenEdge(history);
    this.#lift = history.first < history.end ? Infinity : 0;
    const screen = {
      scrolledOut: (row: Uint8Array, joins: boolean) => {
        this.#lift = 0;
        this.#edge.scrollOut(row, joins);
      },
      erasingFirstRow: () => this.#edge.beginRepaint(() => this.#usedNormalRows()),
      erasingScreen: () => this.#erasingScreen(),
      erasingFromTop: () => {
        this.#endRepaint();
        // In a pane that has shrunk, any redraw may reach the top, and is not meant to clear the screen.
        if (!this.#edge.hasPushed) this.#edge.close();
      },
      erasingHistory: () => {
        this.#endRepaint();
        this.#lifted.key = '';
        history.eraseToDivider();
        this.#edge.close();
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
    this.#endRepaint();
    return {
      history: this.history.handOver(),
      emulator: this.emulator.handOver(),
      lift: this.#lift,
      typedSinceErase: this.#typedSinceErase,
      edge: this.#edge.state,
      isCleared: this.#isCleared,
    };
  }

  /** Takes over from another server. This output must be new, and have the same size. */
  inherit({
    history,
    emulator,
    lift,
    typedSinceErase,
    edge = {floor: 0},
    isCleared = false,
  }: LiveOutput): void {
    this.history.inherit(history);
    this.emulator.inherit(emulator);
    [this.#lift, this.#typedSinceErase, this.#isCleared] = [lift, typedSinceErase, isCleared];
    this.#edge.state = edge;
    if (this.emulator.inFrame) this.#frameBeginning();
    this.#changed();
  }

  write(data: Buffer): void {
    this.#stale = true;
    this.emulator.write(data);
    if (!this.emulator.inFrame) this.#endRepaint();
    this.#changed();
  }

  typed(): void {
    this.#typedSinceErase = true;
  }

  resize(size: Size): void {
    this.#endFrame();
    const {taken, above, wasFull} = this.emulator.resize(size, this.#edge.offer());
    this.#edge.move(taken, above);
    this.#lift = this.#lift > 0 || (wasFull && !this.#isCleared) ? Infinity : 0;
    this.#lifted.key = '';
    // A frame that begins next would otherwise hold a picture of the former size.
    this.#snapshot = undefined;
    this.#changed();
  }

  /** Readies the screen for another program. A last frame on the alternate screen, or one that does not fit, is kept as text. */
  programEnded(): void {
    this.#endFrame();
    const isCutOff = this.emulator.normalRows().length > this.emulator.size.rows;
    const rows = this.emulator.onAlternateScreen || isCutOff ? this.#tail() : [];
    this.emulator.disarm();
    this.#isCleared = false;
    if (rows.length > 0) {
      this.history.dropUnfinished();
      this.#typedSinceErase = false;
      this.#edge.keep(rows);
      this.#edge.close();
      this.emulator.write(Buffer.from('\x1b[H\x1b[2J'));
      this.#lift = Infinity;
    }
    // The next program starts below all that is there, wherever this one left the cursor.
    const used = usedRows(this.emulator.rows());
    this.write(Buffer.from(used > 0 ? `\x1b[${used}H\r\n` : '\x1b[H'));
    this.#edge.close({continues: this.emulator.rows()[0]?.joins});
  }

  clearHistory(): void {
    this.#lift = 0;
    this.#lifted.key = '';
    this.history.clear();
    this.#edge.close();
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

  /** A screen that the user clears goes to history. A program that redraws by itself would fill history with copies. */
  #erasingScreen(): void {
    this.#endRepaint();
    if (this.#typedSinceErase) {
      this.#edge.keep(this.#usedNormalRows());
      [this.#typedSinceErase, this.#isCleared, this.#lift] = [false, true, 0];
    } else this.#edge.undoMove(() => this.#usedNormalRows());
    this.#edge.close();
  }

  #endRepaint(): void {
    if (this.#edge.endRepaint(() => this.#usedNormalRows())) this.#lifted.key = '';
  }

  #usedNormalRows(): Row[] {
    const rows = this.emulator.normalRows();
    return rows.slice(0, usedRows(rows));
  }

  #aboveActiveScreen(): Row[] {
    const normal = this.emulator.onAlternateScreen ? this.#usedNormalRows() : [];
    const {unfinished} = this.history;
    const open = unfinished === undefined ? [] : [{text: unfinished, joins: false}];
    return [...open, ...normal];
  }

  #tail(): Row[] {
    const screen = this.emulator.onAlternateScreen ? this.emulator.rows() : this.emulator.normalRows();
    return [...this.#aboveActiveScreen(), ...screen.slice(0, usedRows(screen))];
  }

  #frameBeginning(): void {
    this.#endRepaint();
    this.#frameBeganAt = this.clock.now();
    if (this.#frameBeganAt - this.#snapshotAt >= SNAPSHOT_INTERVAL_MS) this.#takeSnapshot();
    if (!this.#frameTimer.isSet) this.#frameTimer.set(FRAME_TIMEOUT_MS, () => this.#checkFrame());
  }

  #endFrame(): void {
    this.emulator.endFrame();
    this.#endRepaint();
  }

  #checkFrame(): void {
    const leftMs = this.#frameBeganAt + FRAME_TIMEOUT_MS - this.clock.now();
    if (!this.emulator.inFrame) return;
    if (leftMs > 0) this.#frameTimer.set(leftMs, () => this.#checkFrame());
    else {
      this.#endFrame();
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
      this.#lift = Math.min(this.#lift, size.rows - Math.max(usedRows(screen), cursor.y + 1));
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
