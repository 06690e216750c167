/**
 * A pane's newest lines, as UTF-8 with a newline after each, which is how they are sealed. The last may
 * be unfinished. A flood's lines so go from the emulator's cells to the disk without ever being strings.
 */
import type {Styled} from '../model/styled-text.js';

const NEWLINE = 10;
const EMPTY = Buffer.alloc(0);

export class Batch {
  /** Of finished lines. */
  count = 0;
  finishedBytes = 0;
  /** Undefined if there is no unfinished line. */
  unfinishedBytes: number | undefined;
  #bytes = EMPTY;
  #lines: Styled[] | undefined;

  get unfinished(): Styled | undefined {
    const {finishedBytes: start, unfinishedBytes: length} = this;
    return length === undefined ? undefined : this.#bytes.toString('utf8', start, start + length);
  }

  line(index: number): Styled {
    this.#lines ??= this.#bytes.toString('utf8', 0, this.finishedBytes).split('\n');
    return this.#lines[index] ?? '';
  }

  /** Adds to the unfinished line, or begins it. */
  extend(bytes: Uint8Array): void {
    const end = this.finishedBytes + (this.unfinishedBytes ?? 0);
    if (end + bytes.length >= this.#bytes.length) {
      const larger = Buffer.allocUnsafeSlow(2 * (end + bytes.length) + 1);
      this.#bytes.copy(larger, 0, 0, end);
      this.#bytes = larger;
    }
    this.#bytes.set(bytes, end);
    this.unfinishedBytes = end + bytes.length - this.finishedBytes;
  }

  finish(): void {
    this.finishedBytes += this.unfinishedBytes ?? 0;
    this.#bytes[this.finishedBytes++] = NEWLINE;
    this.unfinishedBytes = this.#lines = undefined;
    this.count++;
  }

  /** Removes the finished lines, and returns them without the last newline. With `shrink`, it also gives up its room. */
  take({shrink}: {shrink: boolean}): Buffer {
    const end = this.finishedBytes + (this.unfinishedBytes ?? 0);
    const lines = Buffer.allocUnsafeSlow(this.finishedBytes - 1);
    this.#bytes.copy(lines);
    const rest = this.#bytes.subarray(this.finishedBytes, end);
    if (shrink) this.#bytes = Buffer.allocUnsafeSlow(rest.length + 1);
    this.#bytes.set(rest);
    [this.count, this.finishedBytes, this.#lines] = [0, 0, undefined];
    return lines;
  }
}
