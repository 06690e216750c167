/** Reads a terminal's rows as styled text. Those of the active screen are kept, so an echo costs one row and not fifty. */
import type {Styled} from '../model/styled-text.js';
import type {Links} from './guards.js';
import {encodeRow} from './row-encoder.js';
import type {ScreenBuffer, Xterm} from './xterm.js';

export interface Row {
  text: Styled;
  /** It continues the row above. */
  joins: boolean;
}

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

  /** For a change that was not made by a write. */
  forget(): void {
    this.#keptFor = undefined;
  }

  one({lines}: ScreenBuffer, y: number): Row {
    const line = lines.get(y);
    if (!line) return {text: '', joins: false};
    const continues = y + 1 < lines.length && lines.get(y + 1)?.isWrapped;
    return {
      text: encodeRow(line, this.xterm._core._bufferService.cols, this.links, continues),
      joins: line.isWrapped,
    };
  }

  all(buffer: ScreenBuffer): Row[] {
    const {rows, _core: core} = this.xterm;
    if (buffer !== core.buffers.active) return Array.from({length: rows}, (_, y) => this.one(buffer, y));
    const dirty = core._inputHandler._dirtyRowTracker;
    // A row's end depends on whether the next continues it, and an erase unwraps the row after its last.
    const isKept = buffer === this.#keptFor;
    const end = isKept ? Math.min(rows, dirty.end + 2) : rows;
    for (let y = isKept ? Math.max(0, dirty.start - 1) : 0; y < end; y++) this.#kept[y] = this.one(buffer, y);
    dirty.start = dirty.end = buffer.y;
    this.#keptFor = buffer;
    return this.#kept.slice(0, rows);
  }
}
