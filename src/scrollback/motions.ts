/** Moves through a text by characters, words and paragraphs. */
import {compare, type Place, type TextGrid} from './text-grid.js';

export type Direction = 1 | -1;

/** Each line has one place past its text, which stands for its newline. */
export function step(grid: TextGrid, {line, cell}: Place, direction: Direction): Place {
  const {cells} = grid.wrapped(line);
  const length = grid.length(line);
  if (direction > 0) {
    if (cell < length) return {line, cell: cell + (cells[cell]?.width || 1)};
    return line + 1 < grid.text.end ? {line: line + 1, cell: 0} : {line, cell};
  }
  if (cell > 0) return {line, cell: cell - (cells[cell - 1]?.width === 0 ? 2 : 1)};
  return line > grid.text.first ? {line: line - 1, cell: grid.length(line - 1)} : {line, cell};
}

/** With `big`, as for vi's W, only blanks separate words. */
function kindAt(grid: TextGrid, {line, cell}: Place, big: boolean): 'blank' | 'word' | 'punctuation' {
  const text = grid.wrapped(line).cells[cell]?.text ?? ' ';
  if (text === ' ') return 'blank';
  return big || /[\p{L}\p{N}_]/u.test(text) ? 'word' : 'punctuation';
}

function stepWhile(
  grid: TextGrid,
  from: Place,
  direction: Direction,
  test: (place: Place) => boolean,
): Place {
  let place = from;
  while (test(place)) {
    const next = step(grid, place, direction);
    if (compare(next, place) === 0) break;
    place = next;
  }
  return place;
}

export function nextWord(grid: TextGrid, from: Place, big: boolean): Place {
  const kind = kindAt(grid, from, big);
  const past = stepWhile(grid, from, 1, place => kindAt(grid, place, big) === kind);
  return stepWhile(grid, past, 1, place => kindAt(grid, place, big) === 'blank');
}

/** The first or last character of the word at `from`. */
export function wordEdge(grid: TextGrid, from: Place, direction: Direction, big: boolean): Place {
  const kind = kindAt(grid, from, big);
  if (kind === 'blank') return from;
  return stepWhile(grid, from, direction, place => kindAt(grid, step(grid, place, direction), big) === kind);
}

/** vi's `e` going forward, and `b` going back. */
export function nextWordEdge(grid: TextGrid, from: Place, direction: Direction, big: boolean): Place {
  const inWord = stepWhile(
    grid,
    step(grid, from, direction),
    direction,
    place => kindAt(grid, place, big) === 'blank',
  );
  return wordEdge(grid, inWord, direction, big);
}

/** Emacs's `M-f`: the place after the word at `from`, or after the next one. */
export function afterWord(grid: TextGrid, from: Place, big: boolean): Place {
  const inWord = stepWhile(grid, from, 1, place => kindAt(grid, place, big) === 'blank');
  return step(grid, wordEdge(grid, inWord, 1, big), 1);
}

export function paragraph(grid: TextGrid, from: Place, direction: Direction): Place {
  let {line} = from;
  const canMove = (): boolean => line + direction >= grid.text.first && line + direction < grid.text.end;
  while (canMove() && grid.length(line) === 0) line += direction;
  while (canMove() && grid.length(line) > 0) line += direction;
  return {line, cell: 0};
}

export function firstNonBlank(grid: TextGrid, {line}: Place): Place {
  const cell = grid.wrapped(line).cells.findIndex(({text}) => text !== ' ');
  return {line, cell: Math.max(0, cell)};
}
