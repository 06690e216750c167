/**
 * A pane's newest lines, as UTF-8 with a newline after each, which is how they are sealed. The last may
 * be unfinished. A flood's lines so go from the emulator's cells to the disk without ever being strings.
 */
import type {Styled} from '../base/styled-text.js';

/** Consecutive lines as UTF-8, joined by newlines. */
export interface Run {
  first: number;
  lines: Buffer;
}

const NEWLINE = 10;
const EMPTY = Buffer.alloc(0);

/** A run is large enough to encrypt at full speed, and small enough that one damaged record loses little. */
export const RUN_BYTES = 32 * 1024;
/** A buffer holds a run and, as a rule, the line that takes it past its size. */
const BUFFER_BYTES = RUN_BYTES + 2048;
const MAX_SPARES = 32;

/** Buffers are reused, since the collector would free them late, and the system would never get the memory back. */
const spares: Buffer[] = [];
const reusable = new WeakSet<ArrayBufferLike>();

/** Hands back a buffer that `take` returned. Nothing may read it afterwards. */
export function recycle({buffer}: Buffer): void {
  if (reusable.has(buffer) && spares.length < MAX_SPARES) spares.push(Buffer.from(buffer));
}

function bufferFor(bytes: number): Buffer {
  if (bytes > BUFFER_BYTES || bytes < RUN_BYTES / 16) return Buffer.allocUnsafeSlow(2 * bytes);
  const block = spares.pop() ?? Buffer.allocUnsafeSlow(BUFFER_BYTES);
  reusable.add(block.buffer);
  return block;
}

export class Batch {
  /** `count` and `finishedBytes` cover only the finished lines. */
  count = 0;
  finishedBytes = 0;
  /** The length is undefined while there is no unfinished line. */
  unfinishedBytes: number | undefined;
  #bytes: Buffer = EMPTY;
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
      const larger = bufferFor(end + bytes.length + 1);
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

  /** Drops the last `count` finished lines. There must be no unfinished line. */
  dropLast(count: number): void {
    for (let left = count; left > 0; left--)
      this.finishedBytes = this.#bytes.subarray(0, this.finishedBytes - 1).lastIndexOf(NEWLINE) + 1;
    this.count -= count;
    this.#lines = undefined;
  }

  /** Removes the finished lines, and returns them without the last newline. */
  take(): Buffer {
    const block = this.#bytes;
    const end = this.finishedBytes;
    const isFull = end >= RUN_BYTES;
    const lines = isFull ? block.subarray(0, end - 1) : Buffer.allocUnsafeSlow(end - 1);
    const rest = block.subarray(end, end + (this.unfinishedBytes ?? 0));
    this.#bytes = bufferFor(isFull ? Math.max(RUN_BYTES, rest.length + 1) : rest.length + 1);
    this.#bytes.set(rest);
    if (!isFull) {
      block.copy(lines);
      recycle(block);
    }
    [this.count, this.finishedBytes, this.#lines] = [0, 0, undefined];
    return lines;
  }
}
