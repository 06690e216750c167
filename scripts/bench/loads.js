// What the benchmarks print into panes. It is the same on every run.
import {writeFileSync} from 'node:fs';

const WORDS = 'error warn info build module import export const async await return stream buffer'.split(' ');
const WIDE_WORDS = ['日本語', 'émoji', '🙂', '한국어', '│', 'text'];

let state = 1;
const below = limit => (state = (state * 48_271) % 2_147_483_647) % limit;
const times = (count, make, separator = '') => Array.from({length: count}, make).join(separator);
const words = (count, from = WORDS) => times(count, () => from[below(from.length)], ' ');

export const PIECES = {
  plain: () => `${words(5 + below(11))}\n`,
  colour: () => `${times(10, () => `\x1b[38;2;${times(3, () => below(256), ';')}m${words(1)} `)}\x1b[0m\n`,
  wide: () => `${words(14, WIDE_WORDS)}\n`,
  // As an agent redraws the bottom of its screen.
  repaint: () =>
    `\x1b[?2026h${'\x1b[2K\x1b[1A'.repeat(12)}${times(12, () => `\x1b[2K\x1b[36m│\x1b[0m ${words(9)}\n`)}\x1b[?2026l`,
};

/** Writes a file of at least so many `bytes`, or of so many `lines`, and returns its path. */
export function writeLoad(path, {kind = 'plain', bytes = Infinity, lines = Infinity}) {
  const pieces = [];
  state = 1;
  for (let size = 0; size < bytes && pieces.length < lines; size += Buffer.byteLength(pieces.at(-1)))
    pieces.push(PIECES[kind]());
  writeFileSync(path, pieces.join(''));
  return path;
}
