/** Reads a bounded part of a transcript, which may be hundreds of megabytes. A file that cannot be read is empty. */
import {open} from 'node:fs/promises';
import {decompressedPart, isCompressed} from './compressed.js';

const START_BYTES = 64 * 1024;
const END_BYTES = 1024 * 1024;

async function readPart(path: string, most: number, fromEnd: boolean): Promise<string> {
  try {
    if (isCompressed(path)) return (await decompressedPart(path, most, fromEnd)).toString();
    const file = await open(path);
    try {
      const {size} = await file.stat();
      const length = Math.min(size, most);
      const {buffer, bytesRead} = await file.read(
        Buffer.allocUnsafe(length),
        0,
        length,
        fromEnd ? size - length : 0,
      );
      return buffer.toString('utf8', 0, bytesRead);
    } finally {
      await file.close();
    }
  } catch {
    return '';
  }
}

export const readStart = (path: string): Promise<string> => readPart(path, START_BYTES, false);
export const readEnd = (path: string): Promise<string> => readPart(path, END_BYTES, true);

/** Returns undefined for text that is not a JSON object, such as a torn line. The caller checks each field that it uses. */
export function parseRecord(text: string): object | undefined {
  try {
    const value: unknown = JSON.parse(text);
    return typeof value === 'object' && value !== null ? value : undefined;
  } catch {
    return undefined;
  }
}
