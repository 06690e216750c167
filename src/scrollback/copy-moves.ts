/** Those of copy mode's actions that only move the cursor or the view, and do so at once. */
import type {CopyAction, KeyStyle} from './copy-keys.js';
import type {CopyView} from './copy-view.js';
import {afterWord, firstNonBlank, nextWord, nextWordEdge, paragraph, step} from './motions.js';
import type {Place} from './text-grid.js';

type Move = Exclude<
  CopyAction,
  | `${string}Prompt`
  | `search${string}`
  | `${string}select${string}`
  | `copy${string}`
  | 'rectangle'
  | 'otherEnd'
  | 'leave'
>;

export function movesIn(view: CopyView, style: KeyStyle, count: number): Record<Move, () => void> {
  const {grid} = view;
  const move = (motion: (from: Place) => Place): void => {
    let place = view.cursor;
    for (let done = 0; done < count; done++) place = motion(place);
    view.moveTo(place);
  };
  // Emacs puts the cursor after a word or a line, and vi on its last character.
  const wordEnd = (from: Place, big: boolean): Place =>
    style === 'emacs' ? afterWord(grid, from, big) : nextWordEdge(grid, from, 1, big);
  const lineEnd = ({line}: Place): Place => {
    const end = {line, cell: grid.length(line)};
    return style === 'vi' && end.cell > 0 ? step(grid, end, -1) : end;
  };
  const page = (share: number): void =>
    view.scroll(Math.sign(share) * count * Math.max(1, Math.floor((view.rows - 2) * Math.abs(share))));
  return {
    left: () => move(from => step(grid, from, -1)),
    right: () => move(from => step(grid, from, 1)),
    up: () => view.moveRows(-count),
    down: () => view.moveRows(count),
    lineStart: () => move(({line}) => ({line, cell: 0})),
    indentation: () => move(from => firstNonBlank(grid, from)),
    lineEnd: () => move(lineEnd),
    nextWord: () => move(from => nextWord(grid, from, false)),
    wordEnd: () => move(from => wordEnd(from, false)),
    previousWord: () => move(from => nextWordEdge(grid, from, -1, false)),
    nextBigWord: () => move(from => nextWord(grid, from, true)),
    bigWordEnd: () => move(from => wordEnd(from, true)),
    previousBigWord: () => move(from => nextWordEdge(grid, from, -1, true)),
    nextParagraph: () => move(from => paragraph(grid, from, 1)),
    previousParagraph: () => move(from => paragraph(grid, from, -1)),
    viewTop: () => view.moveTo(view.placeAt({x: 0, y: 0})),
    viewMiddle: () => view.moveTo(view.placeAt({x: 0, y: Math.floor((view.rows - 1) / 2)})),
    viewBottom: () => view.moveTo(view.placeAt({x: 0, y: view.rows - 1})),
    scrollUp: () => view.scroll(-count),
    scrollDown: () => view.scroll(count),
    halfPageUp: () => page(-0.5),
    halfPageDown: () => page(0.5),
    pageUp: () => page(-1),
    pageDown: () => page(1),
    top: () => view.moveTo(grid.start),
    bottom: () => view.moveTo(grid.lastRow),
  };
}
