/** Shrinks a PNG or a JPEG to a few pixels. It blocks, so it is for a worker. */
import {readFileSync, statSync} from 'node:fs';
import jpeg from 'jpeg-js';
import {PNG} from 'pngjs';

/** Rows of red, green and blue, with null where the picture is transparent. */
export type Thumbnail = ([red: number, green: number, blue: number] | null)[][];

const MOST = {bytes: 30e6, megapixels: 30};
const SIZE = {width: 48, height: 28};

function decode(path: string): {width: number; height: number; data: Uint8Array} {
  const stats = statSync(path);
  if (!stats.isFile() || stats.size > MOST.bytes) throw new Error('too large');
  const bytes = readFileSync(path);
  if (bytes.toString('latin1', 1, 4) !== 'PNG')
    return jpeg.decode(bytes, {maxResolutionInMP: MOST.megapixels});
  if (bytes.readUInt32BE(16) * bytes.readUInt32BE(20) > MOST.megapixels * 1e6) throw new Error('too large');
  return PNG.sync.read(bytes);
}

/** Throws for a file that is no such picture, or is too large. */
export function thumbnailOf(path: string): Thumbnail {
  const {width, height, data} = decode(path);
  const scale = Math.max(1, width / SIZE.width, height / SIZE.height);
  const share = (at: number, length: number): [number, number] => [
    Math.floor(at * scale),
    Math.min(length, Math.floor((at + 1) * scale)),
  ];
  const pixel = (column: number, row: number): Thumbnail[number][number] => {
    const [[left, right], [top, bottom]] = [share(column, width), share(row, height)];
    const sum = (channel: number): number => {
      let total = 0;
      for (let y = top; y < bottom; y++)
        for (let at = (y * width + left) * 4; at < (y * width + right) * 4; at += 4)
          total += (channel < 3 ? (data[at + channel] ?? 0) : 1) * (data[at + 3] ?? 0);
      return total;
    };
    const opacity = sum(3);
    const mean = (channel: number): number => Math.round(sum(channel) / opacity);
    return opacity < 128 * (right - left) * (bottom - top) ? null : [mean(0), mean(1), mean(2)];
  };
  const count = (length: number): {length: number} => ({length: Math.max(1, Math.round(length / scale))});
  return Array.from(count(height), (_, row) => Array.from(count(width), (_, column) => pixel(column, row)));
}
