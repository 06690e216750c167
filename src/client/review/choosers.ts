/** The lists that open over a review. */
import {counted} from '../../base/amounts.js';
import {printable, shortened} from '../../base/printable.js';
import type {ReviewFile, ReviewResult, ReviewTurn} from '../../protocol/results/review.js';
import {fileCounts} from '../../protocol/results/worktrees.js';
import {Picker} from '../ui/picker.js';
import type {Screen} from '../ui/screen.js';
import {REVIEW_KEYS, type ReviewAction} from './keys.js';

export function chooseFile(
  screen: Screen,
  {files}: ReviewResult,
  current: ReviewFile | undefined,
): Promise<ReviewFile | undefined> {
  const items = files.map(file => ({
    value: file,
    label: printable(file.path),
    detail: file.added === null ? (file.note ?? '') : fileCounts(file),
  }));
  return screen.open<ReviewFile>(
    host => new Picker({title: 'Files', items, action: 'go to it', selected: file => file === current}, host),
  );
}

export function chooseTurn(screen: Screen, {turns, turn}: ReviewResult): Promise<ReviewTurn | undefined> {
  const items = turns.toReversed().map(each => ({
    value: each,
    label: `${each.number} ${shortened(printable(each.prompt ?? ''), 80)}`,
    detail: counted(each.files, 'file'),
  }));
  return screen.open<ReviewTurn>(
    host =>
      new Picker({title: 'Turns', items, action: 'show it', selected: ({number}) => number === turn}, host),
  );
}

export function chooseAction(screen: Screen): Promise<ReviewAction | undefined> {
  const items = Object.entries(REVIEW_KEYS).map(([action, {keys, does}]) => ({
    value: action as ReviewAction,
    label: `${keys.slice(0, 2).join(' ').padEnd(14)}  ${does}`,
  }));
  return screen.open<ReviewAction>(
    host => new Picker({title: 'Keys of a review', items, action: 'run'}, host),
  );
}
