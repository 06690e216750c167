/**
 * bash, zsh and fish answer a resize by going up as many rows as their prompt and command line took before it, and
 * drawing both again. Once those have been rewrapped that is too few rows or too many, which doubles the prompt or
 * erases the output above it. So at a marked prompt the shell's next moves are counted in the rows that it knew.
 * While a border is dragged, a shell may also draw for a size that has passed, and those counts fit no layout. They are only
 * kept from reaching above the prompt.
 */
import {clamp, type Point} from '../base/geometry.js';
import {MARK, marksOf} from './shell-marks.js';
import type {ScreenBuffer, Xterm} from './xterm.js';

interface PromptRows {
  /** Where each row that the shell knew now starts, from the first of the prompt on. */
  starts: Point[];
  /** The row in which the shell takes the cursor to be. */
  at: number;
}

interface KnownRows extends PromptRows {
  /** The cursor's row, counted as `starts` are, and so whatever has scrolled since. */
  cursorRow: number;
  moved?: 'down' | 'up';
  hasReturned?: boolean;
}

const RETURN = 0x0d;

/** The first row of the prompt that the cursor is in or under, unless a command has begun since. */
function promptAbove({lines, y: cursorRow}: ScreenBuffer): {row: number; isAtInput: boolean} | undefined {
  let isAtInput = false;
  for (let row = cursorRow; row >= 0; row--) {
    const line = lines.get(row);
    for (const {kind} of (line && marksOf(line))?.toReversed() ?? []) {
      if (kind === MARK.input) isAtInput = true;
      else return isAtInput || kind === MARK.prompt ? {row, isAtInput} : undefined;
    }
  }
  return isAtInput ? {row: 0, isAtInput} : undefined;
}

export class PromptRedraw {
  #known: KnownRows | undefined;
  #stopListening: (() => void) | undefined;
  /** It lasts until the cursor moves up anywhere but at a prompt, so that other programs pay for one look at the marks. */
  #hasResized = false;

  constructor(private readonly xterm: Xterm) {
    const {buffers, _inputHandler: handler} = xterm._core;
    buffers.onBufferActivate(() => this.end());
    handler.registerCsiHandler({final: 'A'}, ({params}) => {
      if (!this.#hasResized) return false;
      params[0] = this.#rowsUp(params[0] || 1);
      return params[0] === 0;
    });
    for (const final of 'JK') {
      handler.registerCsiHandler({final}, () => {
        this.finishReturn();
        return false;
      });
    }
  }

  /** A shell's next moves may be its answer to a resize. */
  get isExpected(): boolean {
    return this.#known !== undefined;
  }

  /** `resize` must say where the places that it is given have gone. */
  across<Result extends {places: Point[]}>(resize: (places: readonly Point[]) => Result): Result {
    const known = this.#known && !this.#known.moved ? this.#known : this.#rowsOfPrompt();
    this.end();
    this.#hasResized = true;
    const result = resize(known?.starts ?? []);
    const starts = result.places;
    if (!known || known.at >= starts.length) return result;
    this.#known = {starts, at: known.at, cursorRow: this.xterm._core.buffers.normal.y};
    this.#stopListening = this.#listen(this.#known);
    return result;
  }

  /**
   * A return was meant for the start of the row that the shell knew. That shows only when an erase, text or a mark follows,
   * since a line feed would mean that the line has ended.
   */
  finishReturn(): void {
    const known = this.#known;
    const {normal} = this.xterm._core.buffers;
    if (!known?.hasReturned) return;
    known.moved = 'up';
    normal.y = clamp(normal.y + this.#move(known, 0), 0, this.xterm.rows - 1);
  }

  /** The shell has begun to draw, or has gone on. */
  end(): void {
    this.#stopListening?.();
    this.#known = this.#stopListening = undefined;
  }

  /** Text, returns and line feeds are heard only while they matter, since a flood is made of them. */
  #listen(known: KnownRows): () => void {
    const parser = this.xterm._core._inputHandler._parser;
    const {_printHandler: print, _executeHandlers: controls} = parser;
    const carriageReturn = controls[RETURN];
    parser._printHandler = (codes, start, end) => {
      this.finishReturn();
      this.end();
      print(codes, start, end);
    };
    controls[RETURN] = () => {
      known.hasReturned = true;
      carriageReturn?.();
    };
    const lineFeeds = this.xterm.onLineFeed(() => this.#lineFed(known));
    return () => {
      [parser._printHandler, controls[RETURN]] = [print, carriageReturn];
      lineFeeds.dispose();
    };
  }

  #rowsUp(count: number): number {
    if (this.#known) {
      this.#known.moved = 'up';
      return -this.#move(this.#known, -count);
    }
    const {active} = this.xterm._core.buffers;
    const prompt = promptAbove(active);
    this.#hasResized = prompt !== undefined;
    return prompt ? Math.min(count, active.y - prompt.row) : count;
  }

  #rowsOfPrompt(): PromptRows | undefined {
    const {active} = this.xterm._core.buffers;
    const prompt = promptAbove(active);
    if (!prompt?.isAtInput) return undefined;
    const first = prompt.row;
    const starts = Array.from({length: this.xterm.rows - first}, (_, at) => ({x: 0, y: first + at}));
    return {starts, at: active.y - first};
  }

  /** bash first goes down to the last row of its command line. */
  #lineFed(known: KnownRows): void {
    const {normal} = this.xterm._core.buffers;
    if (known.moved === 'up' || known.at + 1 === known.starts.length) this.end();
    else {
      known.moved = 'down';
      normal.y = clamp(normal.y - 1 + this.#move(known, 1), 0, this.xterm.rows - 1);
    }
  }

  /** Moves by rows that the shell knew, but never above the prompt. Returns how many rows of the screen that is. */
  #move(known: KnownRows, count: number): number {
    const from = known.cursorRow;
    known.at = Math.max(0, known.at + count);
    known.cursorRow = known.starts[known.at]?.y ?? from;
    return known.cursorRow - from;
  }
}
