/** Measures, cuts and wraps the chrome's text by columns. */
import {printable} from '../../base/printable.js';
import {columnsOf, isNarrow} from '../../base/width.js';

let segmenter: Intl.Segmenter | undefined;
const segmentsOf = (text: string): Intl.Segments => (segmenter ??= new Intl.Segmenter()).segment(text);

export const graphemes = (text: string): string[] =>
  isNarrow(text) ? text.split('') : Array.from(segmentsOf(text), ({segment}) => segment);

/** Measuring takes time in the square of the length, so it stops here, which is wider than any terminal. */
const MEASURED_LENGTH = 4096;

/** Of a name that is cut in the middle, the start gets this share. More would leave no room for the word that differs. */
const START_SHARE = 0.4;

export const widthOf = (text: string): number => columnsOf(printable(text.slice(0, MEASURED_LENGTH)));

/** Returns as much of the text's start as fits in the columns. */
function head(text: string, cols: number): string {
  if (isNarrow(text)) return text.slice(0, Math.max(0, cols));
  let width = 0;
  for (const {segment, index} of segmentsOf(text))
    if ((width += columnsOf(segment)) > cols) return text.slice(0, index);
  return text;
}

/** Cuts text to fit the columns, with an ellipsis if anything had to go. */
export function cut(given: string, cols: number): string {
  const text = printable(given);
  return head(text, cols) === text ? text : cols > 0 ? `${head(text, cols - 1)}…` : '';
}

/** Cuts a path at its start, since its end says the most. */
export function cutStart(name: string, cols: number): string {
  if (widthOf(name) <= cols) return name;
  const end = graphemes(name).slice(-Math.max(1, cols - 1));
  while (end.length > 1 && widthOf(end.join('')) >= cols) end.shift();
  return `…${end.join('')}`;
}

/**
 * Cuts one of a list's names. If another begins with all that would show, the cut is in the middle, and the name goes
 * on at the word in which it differs from the one that is most like it.
 */
export function cutAmong(name: string, names: readonly string[], cols: number): string {
  const [text, plain] = [printable(name), cut(name, cols)];
  if (plain === text) return plain;
  const alike = names
    .map(other => printable(other))
    .filter(other => other !== text && other.startsWith(plain.slice(0, -1)));
  if (alike.length === 0) return plain;
  const parts = graphemes(text);
  const sharedWith = (other: string): number => {
    const others = graphemes(other);
    const at = parts.findIndex((part, index) => part !== others[index]);
    // What follows the other's end is usually a separator, which says nothing.
    return Math.min(parts.length - 1, at < 0 ? Infinity : at + Number(at === others.length));
  };
  const shared = Math.max(...alike.map(sharedWith));
  const start = head(text, Math.floor(cols * START_SHARE));
  const room = cols - widthOf(start);
  const widthTo = (from: number, to?: number): number => widthOf(parts.slice(from, to).join(''));
  let from = parts.slice(0, shared).findLastIndex(part => /^[\s/_.-]$/.test(part)) + 1;
  // The difference must show between two ellipses, also in a long word.
  while (from < shared && widthTo(from, shared + 1) > room - 2) from++;
  return start + (widthTo(from) < room ? cutStart(text, room) : cut(`…${parts.slice(from).join('')}`, room));
}

export function pad(text: string, cols: number): string {
  const fitted = cut(text, cols);
  return fitted + ' '.repeat(Math.max(0, cols - columnsOf(fitted)));
}

/** Breaks at spaces where it can. Nothing is dropped but the space at a break. */
export function wrap(given: string, cols: number): string[] {
  const lines: string[] = [];
  let rest = printable(given);
  do {
    const most = head(rest.slice(0, cols * 32), cols) || (graphemes(rest.slice(0, 32))[0] ?? '');
    const space = most === rest ? -1 : rest.lastIndexOf(' ', most.length);
    lines.push(space > cols / 2 ? most.slice(0, space) : most);
    rest = rest.slice(space > cols / 2 ? space + 1 : most.length);
  } while (rest !== '');
  return lines;
}

/** Where each row of `wrap` starts and ends in a text that is already printable. */
export function wrapRanges(text: string, cols: number): {start: number; end: number}[] {
  let end = 0;
  return wrap(text, cols).map(row => {
    const start = text.indexOf(row, end);
    end = start + row.length;
    return {start, end};
  });
}
