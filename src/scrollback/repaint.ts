/**
 * Claude Code answers a resize by erasing each row of the screen, and drawing the end of its text wrapped anew. That may begin
 * later in the text than the screen did, or many screens earlier, so history would end in a gap or in a copy. Nothing says
 * where it begins but the text itself, which is compared without the blanks and rules that depend on the width.
 */
import {fromCells, plainText, type Styled, toCells} from '../base/styled-text.js';
import type {Row} from '../terminal/screen-rows.js';

/** Fewer characters than these could match by chance. */
const LEAST_MATCH = 16;
/** A longer match is no better, and in text that repeats itself it is slow to find. */
const MOST_MATCH = 500;
/** Each row that is not found costs a search of all the text. */
const MOST_CHANGED_ROWS = 100;
const SPACING = /[\s\u2500-\u257f]+/g;

const squeezed = (text: Styled): string => plainText(text).replace(SPACING, '');

/** Where the longest start of `wanted` last occurs in `text`, or -1. */
function bestMatch(text: string, wanted: string): number {
  let found = -1;
  for (let [least, most] = [LEAST_MATCH, Math.min(wanted.length, MOST_MATCH)]; least <= most;) {
    const length = found < 0 ? least : (least + most) >> 1;
    const at = text.lastIndexOf(wanted.slice(0, length));
    if (at < 0) most = length - 1;
    else [found, least] = [at, length + 1];
  }
  return found;
}

/** The start of a row, as far as its `count`th character. */
function startOf(row: Row, count: number): Row {
  const cells = toCells(row.text);
  let left = count;
  const last = cells.findIndex(({text}) => (left -= squeezed(text).length) <= 0);
  return {...row, text: fromCells(cells.slice(0, last + 1))};
}

export interface Repaint {
  erased: readonly Row[];
  drawn: Row[];
}

/** The last lines of history, which `earlier` gives newest first, as far back as `length` characters. */
function linesWithin(earlier: Iterable<Row>, length: number): Row[] {
  const lines: Row[] = [];
  let left = length;
  for (const line of earlier) {
    // Blank lines use up no characters, and there may be millions.
    if (left <= 0 || lines.length > length) break;
    lines.push(line);
    left -= squeezed(line.text).length;
  }
  return lines.reverse();
}

/**
 * How history must change to end where the drawing begins: it gives up `taken` lines, and then gets the rows `above`.
 * It gives up no more text than was drawn. Returns undefined if none of that was there before.
 */
export function seamOf(
  {erased, drawn}: Repaint,
  earlier: Iterable<Row>,
): {taken: number; above: Row[]} | undefined {
  const news = drawn.map(({text}) => squeezed(text));
  const wanted = news.join('');
  const lines = linesWithin(earlier, wanted.length);
  const rows = [...lines, ...erased];
  const olds = rows.map(({text}) => squeezed(text));
  const text = olds.join('');

  // The first rows may have no match, since a table's cells change their order with the width.
  let [changed, match] = ['', -1];
  for (const row of news.filter(Boolean).slice(0, MOST_CHANGED_ROWS)) {
    match = bestMatch(text, wanted.slice(changed.length));
    if (match >= 0) break;
    changed += row;
  }
  if (match < 0) return undefined;

  let [end, count] = [0, match];
  for (; count >= (olds[end]?.length ?? Infinity); end++) count -= olds[end]?.length ?? 0;
  const cut = count > 0 ? rows.slice(end, end + 1).map(row => startOf(row, count)) : [];
  if (count === 0) {
    const isDrawn = ({text}: Row): boolean =>
      plainText(text)
        .split(SPACING)
        .every(word => changed.includes(word));
    const lastKept = rows.slice(0, end).findLastIndex(row => !isDrawn(row));
    end = olds.findIndex((row, y) => y > lastKept && row !== '');
    // Blank rows at the top of the drawing were there before too.
    end = Math.max(lastKept + 1, end - news.findIndex(Boolean));
  }
  return {taken: Math.max(0, lines.length - end), above: [...rows.slice(lines.length, end), ...cut]};
}
