/** A review as one list of rows, which the cursor moves through. A row may take several lines of the screen. Pure. */
import type {ReviewFile, ReviewResult} from '../../protocol/results/review.js';
import {locate} from '../../protocol/review/anchor.js';
import {type Hunk, type HunkLine, newSideOf, parseHunks} from '../../protocol/review/hunks.js';

export type Comment = ReviewResult['comments'][number];

export interface CodeRow {
  kind: 'code';
  file: ReviewFile;
  hunk: Hunk;
  /** The places in the hunk of its old line and its new one, or -1. An unchanged line is both. */
  left: number;
  right: number;
  isSplit: boolean;
}

export type Row =
  | CodeRow
  | {kind: 'file'; file: ReviewFile}
  | {kind: 'remark'; file: undefined; text: string}
  | {kind: 'hunk'; file: ReviewFile; hunk: Hunk}
  /** One that `isApart` is about lines that are not shown, and so quotes them. */
  | {kind: 'comment'; file: ReviewFile | undefined; comment: Comment; isApart: boolean};

const parsed = new WeakMap<ReviewFile, Hunk[]>();

export function hunksOf(file: ReviewFile): Hunk[] {
  const hunks = parsed.get(file) ?? parseHunks(file.diff);
  parsed.set(file, hunks);
  return hunks;
}

/** The line below which a comment goes, if the hunks show it. */
function lastLineOf(
  {anchor, quote, removed, line, outdated}: Comment,
  hunks: readonly Hunk[],
): HunkLine | undefined {
  const lines = hunks.flatMap(hunk => hunk.lines);
  const place = locate(anchor, newSideOf(hunks));
  if (removed) {
    // It is the same removal if it has the same number, or lies between the same lines.
    const keyOf = (text = ''): string => text.trim().slice(0, 100);
    const alike = lines.filter(({sign, text}) => sign !== '+' && keyOf(text) === keyOf(quote.at(-1)));
    const isExact = ({oldLine}: HunkLine): boolean => oldLine === line + quote.length - 1;

    return (
      alike.find(each => isExact(each) && (each.sign === '-' || quote.length > 1)) ??
      alike.find(each => each.sign === '-' && each.newLine === place?.line)
    );
  }
  if (!place || !(place.isIntact || outdated)) return undefined;
  return lines.findLast(
    ({sign, newLine}) => sign !== '-' && newLine >= place.line && newLine < place.line + quote.length,
  );
}

/** Side by side, the first line that a change removes is across from the first that it adds. */
function* codeRowsOf(file: ReviewFile, hunk: Hunk, isSplit: boolean): Generator<CodeRow> {
  const {lines} = hunk;
  const row = (left: number, right: number): CodeRow => ({kind: 'code', file, hunk, left, right, isSplit});
  for (let at = 0; at < lines.length;) {
    const {sign} = lines[at] as HunkLine;
    if (sign === ' ' || !isSplit) {
      yield row(sign === '+' ? -1 : at, sign === '-' ? -1 : at);
      at++;
      continue;
    }
    let middle = at;
    while (lines[middle]?.sign === '-') middle++;
    let end = middle;
    while (lines[end]?.sign === '+') end++;
    for (let index = 0; index < Math.max(middle - at, end - middle); index++)
      yield row(at + index < middle ? at + index : -1, middle + index < end ? middle + index : -1);
    at = end;
  }
}

export function rowsOf({files, comments, remarks, scope, turn}: ReviewResult, isSplit: boolean): Row[] {
  const none =
    scope === 'new' ? 'Nothing is new' : turn === null ? 'No changes' : 'This turn changed no file';
  const rows = [...(files.length === 0 ? [none] : []), ...remarks].map((text): Row => ({
    kind: 'remark',
    file: undefined,
    text,
  }));
  const paths = new Set(files.map(({path}) => path));
  for (const file of files) {
    const hunks = hunksOf(file);
    const own = comments
      .filter(({path}) => path === file.path)
      .map(comment => ({comment, line: lastLineOf(comment, hunks)}));
    const addComments = (...lines: (HunkLine | undefined)[]): void => {
      for (const {comment, line} of own)
        if (lines.includes(line)) rows.push({kind: 'comment', file, comment, isApart: !line});
    };
    rows.push({kind: 'file', file});
    addComments(undefined);
    for (const hunk of hunks) {
      rows.push({kind: 'hunk', file, hunk});
      // A file that is all new or all gone has nothing to put on the other side.
      for (const row of codeRowsOf(
        file,
        hunk,
        isSplit && file.status !== 'added' && file.status !== 'deleted',
      )) {
        rows.push(row);
        if (own.length > 0) addComments(...[row.left, row.right].flatMap(at => hunk.lines[at] ?? []));
      }
    }
  }
  for (const comment of comments)
    if (!paths.has(comment.path)) rows.push({kind: 'comment', file: undefined, comment, isApart: true});
  return rows;
}

/** The row's new line if it has one, and otherwise its old one. */
export const lineOf = ({hunk, left, right}: CodeRow): HunkLine =>
  hunk.lines[right < 0 ? left : right] as HunkLine;

/** What a search looks through. */
export function textsOf(row: Row): string[] {
  if (row.kind === 'code') return [row.left, row.right].flatMap(at => row.hunk.lines[at]?.text ?? []);
  return row.kind === 'file' ? [row.file.path] : row.kind === 'comment' ? [row.comment.text] : [];
}
