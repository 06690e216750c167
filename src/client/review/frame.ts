/** What surrounds a review's diff: the scopes, the title with the turn's prompt, the list of files and the hints. */
import {counted, totalOf} from '../../base/amounts.js';
import {clamp, type Rect} from '../../base/geometry.js';
import {printable} from '../../base/printable.js';
import {REVIEW_SCOPES, type ReviewScope} from '../../protocol/commands/review.js';
import type {ReviewFile, ReviewResult} from '../../protocol/results/review.js';
import {type Line, lineWidth, restyled, type Sheet} from '../ui/sheet.js';
import {cutStart, pad} from '../ui/text.js';
import type {DiffView} from './diff-view.js';
import {countPieces, markOf} from './row-cells.js';

/** A narrower terminal has a few lines of the list above the diff. */
const LIST_BESIDE_FROM_COLS = 110;
const MOST_LIST_ROWS_ABOVE = 4;

const hasUnseen = ({changedAt, seenAt}: ReviewResult): boolean =>
  changedAt !== null && changedAt > (seenAt ?? '');

export function drawHeader(
  sheet: Sheet,
  result: ReviewResult,
  choose: (scope: ReviewScope) => unknown,
): void {
  const {theme, size} = sheet;
  const {files, comments, turn, turns, title} = result;
  const tabs = REVIEW_SCOPES.map((scope, at) => ({
    text: ` ${at + 1} ${scope}${scope === 'new' && hasUnseen(result) && result.seenAt !== null ? ' *' : ''} `,
    style: scope === result.scope ? theme.selected : '',
    click: () => choose(scope),
  }));
  const unsent = comments.length > 0 ? `${counted(comments.length, 'comment')} ` : '';
  sheet.line({x: 0, y: 0, cols: size.cols}, tabs, [{text: unsent, style: theme.bold}]);
  const totals: Line = [
    {text: ` ${counted(files.length, 'file')}`, style: ''},
    ...countPieces(totalOf(files), theme),
    {text: ' ', style: ''},
  ];
  const prompt = turns.find(({number}) => number === turn)?.prompt;
  const heading = turn === null ? title : title.replace(/^Turn \d+/, `$& of ${turns.at(-1)?.number ?? turn}`);
  sheet.line(
    {x: 0, y: 1, cols: size.cols},
    [
      {text: ` ${heading}`, style: theme.bold},
      {text: prompt ? ' > ' : result.agent ? ` · ${result.agent}` : '', style: theme.dim},
      {text: prompt ?? '', style: ''},
    ],
    totals,
  );
}

export function hintsFor(
  {row, mark}: DiffView,
  {comments}: ReviewResult,
  {cols, isSearching}: {cols: number; isSearching: boolean},
): string {
  if (mark !== undefined) return '↑↓ extend · c comment on these lines · Esc drop';
  const own =
    row?.kind === 'comment'
      ? ['Enter reword', 'd delete']
      : [isSearching ? 'n match' : 'n hunk', 'Tab file', 't turns', 'c comment'];
  const more = cols >= 120 ? ['w new', '/ search', 'x take back', 'e edit'] : [];
  return [...own, ...(comments.length > 0 ? ['S send'] : []), ...more, '? keys', 'Esc leave'].join(' · ');
}

/** One file needs no list. */
export function splitBody(body: Rect, files: number): {list?: Rect; diff: Rect} {
  if (files < 2) return {diff: body};
  if (body.cols >= LIST_BESIDE_FROM_COLS) {
    const cols = clamp(Math.floor(body.cols / 5), 28, 48);
    return {list: {...body, cols}, diff: {...body, x: cols + 1, cols: body.cols - cols - 1}};
  }
  const rows = Math.min(files, MOST_LIST_ROWS_ABOVE, Math.floor(body.rows / 4));
  return {list: {...body, rows}, diff: {...body, y: body.y + rows, rows: body.rows - rows}};
}

export class FileList {
  rect: Rect = {x: 0, y: 0, cols: 0, rows: 0};
  #top = 0;

  draw(
    sheet: Sheet,
    rect: Rect,
    {files, comments}: ReviewResult,
    {current, choose}: {current: ReviewFile | undefined; choose: (file: ReviewFile) => unknown},
  ): void {
    const {theme} = sheet;
    const {x, y, cols, rows} = (this.rect = rect);
    const at = current ? files.indexOf(current) : this.#top;
    this.#top = clamp(Math.min(this.#top, files.length - rows), Math.max(0, at - rows + 1), Math.max(0, at));
    if (cols < sheet.size.cols) sheet.fill({...rect, x: x + cols, cols: 1}, '│', theme.border);
    for (const [row, file] of files.slice(this.#top, this.#top + rows).entries()) {
      const own = comments.filter(({path}) => path === file.path).length;
      const counts = [
        {text: own > 0 ? ` ▌${own}` : '', style: theme.accent},
        ...countPieces(file, theme),
        {text: ' ', style: ''},
      ];
      const room = Math.max(1, cols - 3 - lineWidth(counts));
      const name = {text: ` ${pad(cutStart(printable(file.path), room), room)}`, style: ''};
      const line = [{text: ' ', style: ''}, markOf(file, theme), name, ...counts];
      sheet.line({x, y: y + row, cols}, file === current ? restyled(line, theme.selected) : line);
      sheet.clickAreas.push({rect: {x, y: y + row, cols, rows: 1}, click: () => choose(file)});
    }
  }
}
