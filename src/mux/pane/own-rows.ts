/** A program starts below what earlier ones left on the screen, and their composers and modes must not be taken for its own. */
import {plainText} from '../../base/styled-text.js';
import type {Emulator} from '../../terminal/emulator.js';

export const plainRows = (emulator: Emulator): string[] => emulator.rows().map(({text}) => plainText(text));

/** `rows` without those of `earlier`, the screen at the program's start, that have been neither scrolled away nor erased. */
export function ownRows(rows: readonly string[], earlier: readonly string[]): string[] {
  const used = earlier.findLastIndex(row => row.trim() !== '') + 1;
  for (let left = used; left > 0; left--)
    if (earlier.slice(used - left, used).every((row, at) => row === rows[at])) return rows.slice(left);
  return [...rows];
}
