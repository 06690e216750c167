/**
 * Reads a transcript that its agent has compressed with zstd, as Codex can once a conversation has lain still for a
 * week. Offsets count in the text and not in the file. The text is streamed, since it may be larger than memory.
 */
import {closeSync, openSync, readSync} from 'node:fs';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {Decompress} from 'fzstd';
import {Failure, messageOf} from '../base/failure.js';

export const COMPRESSED_SUFFIX = '.zst';

/** Pieces are small, since a transcript repeats itself and one piece may give a thousand times as much text. */
const PIECE_BYTES = 4096;

export const isCompressed = (path: string): boolean => path.endsWith(COMPRESSED_SUFFIX);

function* blocksOf(path: string): Generator<Uint8Array, void> {
  const blocks: Uint8Array[] = [];
  const decoder = new Decompress(block => blocks.push(block));
  const fd = openSync(path, 'r');
  try {
    for (let isLast = false; !isLast; yield* blocks.splice(0)) {
      // The decoder keeps a piece until its block is whole, so the buffer cannot be used again.
      const piece = new Uint8Array(PIECE_BYTES);
      const length = readSync(fd, piece);
      isLast = length === 0;
      try {
        decoder.push(piece.subarray(0, length), isLast);
      } catch (error) {
        throw new Failure(`${path} cannot be decompressed: ${messageOf(error)}`);
      }
    }
  } finally {
    closeSync(fd);
  }
}

/** Returns the start or the end of the text. The end takes reading it all, so the event loop runs after each block. */
export async function decompressedPart(path: string, most: number, fromEnd: boolean): Promise<Buffer> {
  const kept: Uint8Array[] = [];
  let length = 0;
  for (const block of blocksOf(path)) {
    kept.push(block);
    length += block.length;
    if (!fromEnd && length >= most) break;
    while (length - (kept[0]?.length ?? 0) >= most) length -= kept.shift()?.length ?? 0;
    await nextTurn();
  }
  const bytes = Buffer.concat(kept);
  return fromEnd ? bytes.subarray(-most) : bytes.subarray(0, most);
}

/** Reads at any offset, but one before that of the last read means decompressing from the start again. It blocks. */
export class CompressedFile {
  #blocks: Generator<Uint8Array, void>;
  /** The text from the last read's offset, which is `#start`, to as far as has been decompressed. */
  #held: Uint8Array = new Uint8Array(0);
  #start = 0;

  constructor(readonly path: string) {
    this.#blocks = blocksOf(path);
  }

  /** Fills `buffer` as far as the text goes, and returns the part that was filled. */
  read(buffer: Buffer, position: number): Buffer {
    if (position < this.#start) {
      this.close();
      [this.#blocks, this.#held, this.#start] = [blocksOf(this.path), new Uint8Array(0), 0];
    }
    const parts = [this.#held.subarray(position - this.#start)];
    let end = this.#start + this.#held.length;
    while (end < position + buffer.length) {
      const block = this.#blocks.next().value;
      if (!block) break;
      if (end + block.length > position) parts.push(block.subarray(Math.max(0, position - end)));
      end += block.length;
    }
    this.#held = parts.length === 1 && parts[0] ? parts[0] : Buffer.concat(parts);
    this.#start = end - this.#held.length;
    const wanted = this.#held.subarray(0, buffer.length);
    buffer.set(wanted);
    return buffer.subarray(0, wanted.length);
  }

  close(): void {
    this.#blocks.return();
  }
}
