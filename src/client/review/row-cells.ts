/** Draws one row of a review, in as many lines of cells as it needs. */
import {printable} from '../../base/printable.js';
import type {Cell} from '../../base/styled-text.js';
import {placeOf, type ReviewFile} from '../../protocol/results/review.js';
import type {Hunk} from '../../protocol/review/hunks.js';
import {type Line, Sheet} from '../ui/sheet.js';
import {cutStart, wrap} from '../ui/text.js';
import {joinStyles, type Theme} from '../ui/theme.js';
import {cellsOf, codeRows} from './code-cells.js';
import type {Looks} from './looks.js';
import {type CodeRow, hunksOf, type Row} from './rows.js';
import type {Syntax} from './syntax.js';
import {changedWords, type Range} from './word-marks.js';

export interface Painter {
  theme: Theme;
  looks: Looks;
  syntax: Syntax;
  cols: number;
  mostRows: number;
  /** It has the flag g. */
  search: RegExp | undefined;
}

/** Which of a row's sides is under the cursor, or within the range that is being picked. */
export type Picked = 'left' | 'right' | undefined;

const STATUS_MARKS = {added: 'A', deleted: 'D', modified: 'M', renamed: 'R'};

export function markOf({status}: ReviewFile, theme: Theme): Line[number] {
  const style = status === 'added' ? theme.added : status === 'deleted' ? theme.removed : theme.accent;
  return {text: STATUS_MARKS[status], style};
}

export const countPieces = ({added, removed}: Pick<ReviewFile, 'added' | 'removed'>, theme: Theme): Line => [
  ...(added ? [{text: ` +${added}`, style: theme.added}] : []),
  ...(removed ? [{text: ` −${removed}`, style: theme.removed}] : []),
];

function digitsOf(file: ReviewFile): number {
  const {oldLine = 0, newLine = 0} = hunksOf(file).at(-1)?.lines.at(-1) ?? {};
  return Math.max(3, String(Math.max(oldLine, newLine)).length);
}

function sideCells(
  {file, hunk}: CodeRow,
  {
    at,
    numbers,
    cols,
    isPicked,
  }: {at: number; numbers: readonly ('oldLine' | 'newLine')[]; cols: number; isPicked: boolean},
  {theme, looks, syntax, mostRows, search}: Painter,
): Cell[][] {
  const line = hunk.lines[at];
  if (!line) return [];
  const digits = digitsOf(file);
  const isOn = (side: string): boolean => line.sign !== (side === 'oldLine' ? '+' : '-');
  const label = numbers.map(side => String(isOn(side) ? line[side] : '').padStart(digits)).join(' ');
  const matches = Array.from(
    search ? line.text.slice(0, cols * mostRows).matchAll(search) : [],
    ({index, 0: found}): Range => [index, index + found.length],
  );
  const marks = {tokens: syntax.of(file.path, hunk)[at] ?? [], words: changedWords(hunk, at), matches};
  const {gutter} = looks.signs[line.sign];
  return codeRows(line, marks, {looks, mostRows, cols: Math.max(2, cols - label.length - 3)}).map(
    (code, row) => [
      ...cellsOf(`${row === 0 ? label : ' '.repeat(label.length)} `, isPicked ? theme.selected : gutter),
      ...cellsOf(
        row === 0 ? `${line.sign} ` : '↪ ',
        row === 0 ? gutter : joinStyles(looks.signs[line.sign].line, theme.dim),
      ),
      ...code,
    ],
  );
}

function codeCells(row: CodeRow, picked: Picked, painter: Painter): Cell[][] {
  const {cols, theme} = painter;
  const {left, right} = row;
  if (!row.isSplit) {
    const numbers = {added: ['newLine'], deleted: ['oldLine']}[row.file.status as string] ?? [
      'oldLine',
      'newLine',
    ];
    const at = right < 0 ? left : right;
    return sideCells(
      row,
      {at, numbers: numbers as ('oldLine' | 'newLine')[], cols, isPicked: picked !== undefined},
      painter,
    );
  }
  const half = Math.floor((cols - 1) / 2);
  const side = picked && (right < 0 ? 'left' : left < 0 ? 'right' : picked);
  const before = sideCells(
    row,
    {at: left, numbers: ['oldLine'], cols: half, isPicked: side === 'left'},
    painter,
  );
  const after = sideCells(
    row,
    {at: right, numbers: ['newLine'], cols: cols - half - 1, isPicked: side === 'right'},
    painter,
  );
  return Array.from({length: Math.max(before.length, after.length)}, (_, y) => [
    ...(before[y] ?? cellsOf(' '.repeat(half), '')),
    ...cellsOf('│', theme.border),
    ...(after[y] ?? []),
  ]);
}

function fileLine(file: ReviewFile, isPicked: boolean, {theme, cols}: Painter): Line {
  const note = [file.note, file.folded && 'Enter shows it'].filter(Boolean).join(' · ');
  return [
    {text: '━ ', style: theme.border},
    markOf(file, theme),
    {text: ' ', style: ''},
    {
      text: cutStart(printable(file.path), cols - (note ? 40 : 20)),
      style: isPicked ? theme.selected : theme.bold,
    },
    ...countPieces(file, theme),
    {text: note && `  ${note}`, style: ''},
    {text: ' ', style: ''},
  ];
}

const hunkLine = ({newStart, heading}: Hunk, isPicked: boolean, {theme}: Painter): Line => [
  {text: `@@ ${newStart} `, style: isPicked ? theme.selected : theme.accent},
  {text: heading, style: theme.dim},
];

function commentLines(
  {comment, isApart}: Row & {kind: 'comment'},
  isPicked: boolean,
  {theme, cols, mostRows}: Painter,
): Line[] {
  const bar = {text: '   ▌', style: isPicked ? theme.selected : theme.accent};
  const {line, endLine, outdated, quote} = comment;
  const about = [
    isApart
      ? `${placeOf(comment)}  ${quote[0]?.trim() ?? ''}`
      : endLine > line && `${endLine - line + 1} lines`,
    outdated && 'changed since this comment',
  ].filter(Boolean);
  const text = comment.text.split('\n').flatMap(each => wrap(each, Math.max(10, cols - 6)));
  return [
    ...(about.length > 0 ? [[bar, {text: ` ${about.join(' · ')}`, style: theme.dim}]] : []),
    ...text.map(each => [bar, {text: ` ${each}`, style: theme.bold}]),
  ].slice(0, mostRows);
}

export function rowCells(row: Row, picked: Picked, painter: Painter): Cell[][] {
  if (row.kind === 'code') return codeCells(row, picked, painter);
  const {cols, theme} = painter;
  const isPicked = picked !== undefined;
  const lines =
    row.kind === 'comment'
      ? commentLines(row, isPicked, painter)
      : row.kind === 'remark'
        ? wrap(row.text, Math.max(10, cols - 2)).map(text => [{text: ` ${text}`, style: theme.dim}])
        : [
            row.kind === 'file'
              ? fileLine(row.file, isPicked, painter)
              : hunkLine(row.hunk, isPicked, painter),
          ];
  const sheet = new Sheet({cols, rows: lines.length}, theme);
  for (const [y, line] of lines.entries()) {
    const x = sheet.line({x: 0, y, cols}, line);
    if (row.kind === 'file') sheet.fill({x, y, cols: cols - x, rows: 1}, '━', theme.border);
  }
  return sheet.rows;
}
