/** Measures, cuts and wraps the chrome's text by columns. */
import {printable} from '../../base/printable.js';
import {columnsOf, isNarrow} from '../../base/width.js';

let segmenter: Intl.Segmenter | undefined;
const segmentsOf = (text: string): Intl.Segments => (segmenter ??= new Intl.Segmenter()).segment(text);

export const graphemes = (text: string): string[] =>
  isNarrow(text) ? text.split('') : Array.from(segmentsOf(text), ({segment}) => segment);

/** Measuring takes time in the square of the length, so it stops here, which is wider than any terminal. */
const MEASURED_LENGTH = 4096;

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
