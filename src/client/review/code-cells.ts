/** Lays one line of code out in rows of cells. Whatever the line holds stays text: what is invisible is spelled out. */
import {spelledOut} from '../../base/printable.js';
import type {Cell} from '../../base/styled-text.js';
import {columnsOf} from '../../base/width.js';
import type {HunkLine} from '../../protocol/review/hunks.js';
import {graphemes} from '../ui/text.js';
import {joinStyles} from '../ui/theme.js';
import type {Looks} from './looks.js';
import type {Token} from './syntax.js';
import type {Range} from './word-marks.js';

export interface Marks {
  tokens: readonly Token[];
  words: readonly Range[];
  matches: readonly Range[];
}

const TAB_COLS = 4;
const INVISIBLE = /^[\p{Cc}\p{Cf}\u2028\u2029]|\p{Bidi_Control}/u;

/** The cells of ASCII, by style. A screenful of new ones at every key would bring on pauses for garbage collection. */
const shared = new Map<string, Cell[]>();

function cellOf(text: string, style: string): Cell {
  const code = text.charCodeAt(0);
  if (code > 0x7e || text.length > 1) return {text, width: 1, style, link: ''};
  const cells = shared.get(style) ?? [];
  if (cells.length === 0) shared.set(style, cells);
  return (cells[code] ??= {text, width: 1, style, link: ''});
}

export const cellsOf = (text: string, style: string): Cell[] => Array.from(text, each => cellOf(each, style));

const isIn = (ranges: readonly Range[], at: number): boolean =>
  ranges.some(([start, end]) => at >= start && at < end);

/** Each row has exactly `cols` cells. A line that needs more than `mostRows` ends in an ellipsis. */
export function codeRows(
  {sign, text, isUnended}: HunkLine,
  {tokens, words, matches}: Marks,
  {looks, cols, mostRows}: {looks: Looks; cols: number; mostRows: number},
): Cell[][] {
  const look = looks.signs[sign];
  let row: Cell[] = [];
  const rows = [row];
  const put = (text: string, width: number, style: string): void => {
    if (row.length + width > cols) rows.push((row = []));
    if (width === 1) row.push(cellOf(text, style));
    else row.push({text, width: 2, style, link: ''}, {text: '', width: 0, style, link: ''});
  };
  // A carriage return that ends a line is shown only where it is what changed.
  const code = text.endsWith('\r') && !isIn(words, text.length - 1) ? text.slice(0, -1) : text;
  const start = code.slice(0, 2 * cols * mostRows);
  let [at, token, style, styledUpTo] = [0, 0, '', 0];
  const edges = [...words, ...matches].flat();
  for (const piece of graphemes(start)) {
    if (at >= styledUpTo) {
      while (token < tokens.length && (tokens[token]?.[0] ?? 0) <= at) token++;
      const color = look.hasSyntax ? looks.tokens[tokens[token]?.[1] ?? 'plain'] : '';
      style = isIn(matches, at) ? looks.match : joinStyles(color, isIn(words, at) ? look.word : look.line);
      styledUpTo = edges.reduce(
        (next, edge) => (edge > at && edge < next ? edge : next),
        tokens[token]?.[0] ?? Infinity,
      );
    }
    at += piece.length;
    if (piece >= ' ' && piece <= '~' && piece.length === 1) put(piece, 1, style);
    else if (piece === '\t')
      for (let left = TAB_COLS - (row.length % TAB_COLS); left > 0; left--) put(' ', 1, style);
    else if (!INVISIBLE.test(piece) && columnsOf(piece) > 0) put(piece, Math.min(2, columnsOf(piece)), style);
    else {
      const spelled = piece === '\r' ? '^M' : spelledOut(piece).replace(/[^ -~]/gu, '?');
      for (const each of spelled) put(each, 1, joinStyles(style, '4'));
    }
  }
  if (isUnended && sign !== ' ') for (const each of ' (no newline)') put(each, 1, joinStyles(look.line, '2'));
  const shown = rows.slice(0, mostRows);
  for (const each of shown) while (each.length < cols) each.push(cellOf(' ', look.line));
  if (rows.length > mostRows || start.length < code.length) {
    const last = shown.at(-1) ?? [];
    const isHalf = last.at(-1)?.width === 0;
    last.splice(isHalf ? -2 : -1, 2, ...cellsOf(isHalf ? ' …' : '…', look.line));
  }
  return shown;
}
