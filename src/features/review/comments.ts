/** A pane's comments that are yet to be sent. They are sealed in its record, and looked for in their files whenever they are asked for. */
import {readFile, stat} from 'node:fs/promises';
import {join, relative} from 'node:path';
import {Failure} from '../../base/failure.js';
import {textOf} from '../../git/snapshots/names.js';
import {MOST_TEXT_BYTES} from '../../git/tree-diff.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {ReviewResult} from '../../protocol/results/review.js';
import {type Anchor, locate, type Place} from '../../protocol/review/anchor.js';
import {type Focus, refsIn} from '../checkpoints/commands/targets.js';
import type {ReviewCall} from './call.js';

export interface StoredComment {
  id: number;
  /** It is counted from the pane's project, which stays the same when its agent moves to another folder. */
  path: string;
  text: string;
  quote: string[];
  anchor: Anchor;
  /** It is about lines that were removed, the first of which had this number. */
  oldLine?: number;
  time: number;
}

export type PlacedComment = ReviewResult['comments'][number];

/** A file that has gone is looked for among at most this many that are new. */
const MOST_SEARCHED = 200;

const labelOf = ({id}: Pane): string => `${id} comments`;

export const commentsOf = (pane: Pane): StoredComment[] =>
  (pane.mux.store.openJson(labelOf(pane), pane.record.comments) as StoredComment[] | undefined) ?? [];

export function setComments(pane: Pane, comments: readonly StoredComment[]): void {
  const {store} = pane.mux;
  if (!store.sealer) throw new Failure('comments are sealed, and there is no key to seal them with');
  store.update(pane.record, {
    comments: comments.length > 0 ? store.sealJson(labelOf(pane), comments) : undefined,
  });
}

/** Resolves to undefined for anything but a text file that can be read. */
export async function linesOf(path: string): Promise<string[] | undefined> {
  const stats = await stat(path).catch(() => undefined);
  const content =
    stats?.isFile() && stats.size <= MOST_TEXT_BYTES
      ? await readFile(path).catch(() => undefined)
      : undefined;
  if (!content || content.subarray(0, 8000).includes(0)) return undefined;
  return content.length === 0 ? [] : content.toString().replace(/\n$/, '').split('\n');
}

/** The files that have appeared since a time, one of which may be a file that was renamed. */
async function newFiles(
  {checkpoints}: ReviewCall,
  {project, folder}: Focus,
  since: number,
): Promise<string[]> {
  const then = refsIn(project).findLast(({checkpoint}) => checkpoint.time <= since)?.checkpoint;
  if (!then || !checkpoints.isWanted(folder)) return [];
  const now = await project.snapshot(checkpoints.projects.limits);
  const created = (await project.repository.compare(then.tree, now.tree)).filter(({from}) => from === null);
  return created.slice(0, MOST_SEARCHED).map(({path}) => join(project.root, textOf(path)));
}

export async function placedComments(
  call: ReviewCall,
  focus: Focus,
  comments = focus.pane ? commentsOf(focus.pane) : [],
): Promise<PlacedComment[]> {
  const project = focus.pane?.workspace.record.project ?? '';
  const files = new Map<string, Promise<string[] | undefined>>();
  const read = (path: string): Promise<string[] | undefined> => {
    const lines = files.get(path) ?? linesOf(path);
    files.set(path, lines);
    return lines;
  };
  let created: Promise<string[]> | undefined;
  const find = async ({
    path: stored,
    anchor,
    oldLine,
  }: StoredComment): Promise<Partial<Place> & {path: string}> => {
    const path = join(project, stored);
    const lines = await read(path);
    if (lines || oldLine !== undefined) return {path, ...(lines && locate(anchor, lines))};
    created ??= newFiles(call, focus, Math.min(...comments.map(({time}) => time))).catch(() => []);
    for (const other of await created) {
      // One line in common, such as an import, does not make it the same file.
      const place = locate(anchor, (await read(other)) ?? [], {needsNeighbours: true});
      if (place?.isIntact) return {...place, path: other};
    }
    return {path};
  };
  const placed: PlacedComment[] = [];
  for (const comment of comments) {
    const {id, text, quote, anchor, oldLine} = comment;
    const {path, line: found = anchor.line, isIntact = false} = await find(comment);
    const [line, removed] = [oldLine ?? found, oldLine !== undefined];
    const endLine = line + quote.length - 1;
    placed.push({
      path: relative(focus.folder.root, path),
      file: path,
      line,
      text,
      id,
      endLine,
      quote,
      removed,
      outdated: !removed && !isIntact,
      anchor: {...anchor, line: found},
    });
  }
  return placed.sort((a, b) =>
    a.path === b.path ? a.anchor.line - b.anchor.line : a.path < b.path ? -1 : 1,
  );
}
