/** Reads a transcript's text by offset, whether or not its file is compressed. It blocks, so it is for a worker. */
import {closeSync, openSync, readSync} from 'node:fs';
import {CompressedFile, isCompressed} from '../compressed.js';

export interface TranscriptFile {
  /** Fills `buffer` as far as the text goes, and returns the part that was filled. */
  read(buffer: Buffer, position: number): Buffer;
  close(): void;
}

/** The last compressed file stays open, or each row that a branch copies would be decompressed from the file's start. */
let lastCopied: CompressedFile | undefined;

export function openTranscript(path: string): TranscriptFile {
  if (isCompressed(path)) return new CompressedFile(path);
  const fd = openSync(path, 'r');
  return {
    read: (buffer, position) => buffer.subarray(0, readSync(fd, buffer, 0, buffer.length, position)),
    close: () => closeSync(fd),
  };
}

export function bytesAt(path: string, offset: number, length: number): Buffer {
  const buffer = Buffer.allocUnsafe(length);
  if (isCompressed(path)) {
    if (lastCopied?.path !== path) {
      lastCopied?.close();
      lastCopied = new CompressedFile(path);
    }
    return lastCopied.read(buffer, offset);
  }
  const file = openTranscript(path);
  try {
    return file.read(buffer, offset);
  } finally {
    file.close();
  }
}
