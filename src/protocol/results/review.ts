import {counted} from '../../base/amounts.js';
import {spelledOut} from '../../base/printable.js';
import type {ReviewScope} from '../commands/review.js';
import type {Anchor} from '../review/anchor.js';
import {asJson, asLines, text, textOrJson, type View} from './format.js';
import {type ChangedFile, fileCounts} from './worktrees.js';

export interface ReviewFile extends ChangedFile {
  status: 'added' | 'deleted' | 'modified' | 'renamed';
  oldPath: string | null;
  /** The hunks of a unified diff. It is empty for a file that `note` says all about. */
  diff: string;
  /** What the diff does not show: a rename, a mode, a binary file, a giant or a doubt about its author. */
  note: string | null;
  /** Its diff was left out for its size, and `review show` gives it. */
  folded: boolean;
}

export interface ReviewComment {
  id: number;
  path: string;
  /** Where its lines are in the file now. For lines that were removed, where they were before. */
  line: number;
  endLine: number;
  text: string;
  /** Its lines as they were when it was written. */
  quote: string[];
  removed: boolean;
  /** Those lines have changed since, or their file is gone. */
  outdated: boolean;
}

export interface ReviewTurn {
  number: number;
  prompt: string | null;
  /** How many files it changed. */
  files: number;
  changedAt: string | null;
}

export interface ReviewResult {
  scope: ReviewScope;
  /** What is being compared, in words. */
  title: string;
  folder: string;
  pane: string | null;
  agent: string | null;
  turn: number | null;
  turns: ReviewTurn[];
  /** The time of the conversation's latest change, and of the latest that the user has seen. */
  changedAt: string | null;
  seenAt: string | null;
  files: ReviewFile[];
  /** What the files do not tell, such as changes that no checkpoint holds. */
  remarks: string[];
  /** `file` is the path in full. */
  comments: (ReviewComment & {anchor: Anchor; file: string})[];
}

const COLORS: Readonly<Record<string, number>> = {'+': 32, '-': 31, '@': 36};
const BOLD = 1;

/** Tabs stay, and so does the carriage return that ends a line of a file from Windows. */
const shown = (line: string): string =>
  line.replace(/[^\t]+?(?=\t|\r?$)/gs, part => (part === '\r' ? part : spelledOut(part)));

export const placeOf = ({path, line, endLine}: Pick<ReviewComment, 'path' | 'line' | 'endLine'>): string =>
  `${path}:${line}${endLine > line ? `-${endLine}` : ''}`;

const commentLines = (comments: readonly ReviewComment[]): string[] =>
  comments.map(comment => {
    const state = comment.removed ? ' (removed)' : comment.outdated ? ' (changed since)' : '';
    return `${comment.id}  ${placeOf(comment)}${state}  ${comment.text}`;
  });

function reviewText({title, files, remarks, comments}: ReviewResult, {colors}: View): string {
  const paint = (color: number | undefined, line: string): string =>
    color && colors ? `\x1b[${color}m${shown(line)}\x1b[m\n` : `${shown(line)}\n`;
  const parts = files.map(file => {
    const {path, oldPath, status, diff, note} = file;
    const counts = file.added || file.removed ? fileCounts(file) : undefined;
    const said = diff === '' && (status === 'added' || status === 'deleted') && status;
    const heading = paint(BOLD, [path, counts, said, note].filter(Boolean).join('  '));
    if (diff === '') return heading;
    const sides = [
      `--- ${status === 'added' ? '/dev/null' : `a/${oldPath ?? path}`}`,
      `+++ ${status === 'deleted' ? '/dev/null' : `b/${path}`}`,
    ];
    const body = diff.slice(0, -1).split('\n');
    return [
      heading,
      ...sides.map(line => paint(BOLD, line)),
      ...body.map(line => paint(COLORS[line.charAt(0)], line)),
    ].join('');
  });
  const summary = paint(BOLD, `${title}: ${files.length > 0 ? counted(files.length, 'file') : 'no changes'}`);
  const unsent =
    comments.length > 0
      ? ['', `${counted(comments.length, 'comment')} to send:`, ...commentLines(comments)]
      : [];
  return summary + parts.join('') + asLines([...remarks, ...unsent]);
}

/** These two are for the screen alone. */
const printed = (comment: ReviewComment): object => ({...comment, anchor: undefined, file: undefined});

const review = textOrJson(reviewText, result => asJson({...result, comments: result.comments.map(printed)}));

export const REVIEW_FORMATS = {
  review,
  'review show': review,
  'review comment': textOrJson<ReviewComment>(
    () => '',
    comment => asJson(printed(comment)),
  ),
  'review comments': textOrJson<ReviewResult['comments']>(
    comments => asLines(commentLines(comments)),
    comments => asJson(comments.map(printed)),
  ),
  'review send': text<{said: string}>(({said}) => asLines([said])),
  'review revert': text<{said: string}>(({said}) => asLines([said])),
};
