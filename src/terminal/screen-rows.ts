/** Reads a terminal's rows as styled text. Those of the active screen are kept, so an echo costs one row and not fifty. */
import type {Styled} from '../base/styled-text.js';
import type {Links} from './guards.js';
import {encodeRow, rowBytes} from './row-encoder.js';
import {type Mark, marksOf, withMarks} from './shell-marks.js';
import type {ScreenBuffer, Xterm} from './xterm.js';

export interface Row {
  text: Styled;
  /** The row continues the one above. */
  joins: boolean;
  marks?: readonly Mark[];
}

const continues = ({lines}: ScreenBuffer, y: number): boolean =>
  y + 1 < lines.length && lines.get(y + 1)?.isWrapped === true;

export class ScreenRows {
  readonly #kept: Row[] = [];
  #keptFor: ScreenBuffer | undefined;

  constructor(
    private readonly xterm: Xterm,
    private readonly links: Links,
  ) {
    const handler = xterm._core._inputHandler;
    // xterm would start its range afresh with each write. Here it grows until the rows are read.
    handler._dirtyRowTracker.clearRange = () => undefined;
    xterm._core.buffers.onBufferActivate(() => this.forget());
  }

  /** Drops the kept rows, after a change that was not made by a write and so marked none as dirty. */
  forget(): void {
    this.#keptFor = undefined;
  }

  one(buffer: ScreenBuffer, y: number): Row {
    const line = buffer.lines.get(y);
    if (!line) return {text: '', joins: false};
    const row = {text: encodeRow(line, this.#cols, this.links, continues(buffer, y)), joins: line.isWrapped};
    const marks = marksOf(line);
    return marks ? {...row, marks} : row;
  }

  /** Gives the first rows of the normal screen to `take`, which must copy them. */
  pass(count: number, take: (row: Uint8Array, joins: boolean) => void): void {
    const buffer = this.xterm._core.buffers.normal;
    for (let y = 0; y < count; y++) {
      const line = buffer.lines.get(y);
      if (!line) continue;
      if (marksOf(line)) take(Buffer.from(withMarks(this.one(buffer, y))), line.isWrapped);
      else take(rowBytes(line, this.#cols, this.links, continues(buffer, y)), line.isWrapped);
    }
  }

  all(buffer: ScreenBuffer): Row[] {
    const core = this.xterm._core;
    const {rows} = core._bufferService;
    if (buffer !== core.buffers.active) return Array.from({length: rows}, (_, y) => this.one(buffer, y));
    const dirty = core._inputHandler._dirtyRowTracker;
    const isKept = buffer === this.#keptFor;
    let start = isKept ? dirty.start : 0;
    let end = isKept ? dirty.end : rows;
    // An erase unwraps the row after its last, and a row's end depends on whether the next continues it.
    if (this.#kept[end + 1]?.joins) end++;
    if (this.#kept[start]?.joins || buffer.lines.get(start)?.isWrapped) start--;
    for (let y = Math.max(0, start); y <= end && y < rows; y++) this.#kept[y] = this.one(buffer, y);
    dirty.start = dirty.end = buffer.y;
    this.#keptFor = buffer;
    return this.#kept.slice(0, rows);
  }

  get #cols(): number {
    return this.xterm._core._bufferService.cols;
  }
}
