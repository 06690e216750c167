/** Works out what a restore would do to each file. It saves a copy of each as it looks, and changes none. */
import {type Author, authorsOf} from './authorship.js';
import {contentsOf, inBatches, inTheWayOf, sizeUp, statsOf} from './disk.js';
import {onDisk, shownName} from './names.js';
import {type Missed, missesSince, type Reach} from './not-taken-back.js';
import type {Project, Taken} from './project.js';
import {type Change, type Checkpoint, type Journal, ownersOf, type Step} from './records.js';
import type {Limits} from './snapshot.js';

export interface Row extends Step {
  /** `restore` and `since` are for an undo: the file is as the restore left it, or has changed since. */
  author: Author | 'restore' | 'since';
  /** Why it cannot be put back. */
  obstacle?: string;
  /** The files in its way, which must be deleted along with it. */
  needs: string[];
}

export interface Plan {
  rows: Row[];
  /** The changes since the checkpoint that it does not hold, and so cannot take back. */
  misses: Missed[];
  /** The whole project as it is now. An undo goes ahead without. */
  now: Taken | undefined;
  /** The folders to leave standing, with their permissions. */
  folders: Journal['foldersAfter'];
}

const OBSTACLES: Partial<Record<Awaited<ReturnType<typeof sizeUp>>, string>> = {
  large: 'too large to save a copy of',
  unreadable: 'cannot be read',
  special: 'not a plain file',
  refused: 'git cannot save a copy of it',
};

export const actionOf = ({from, to}: Step): 'create' | 'delete' | 'change' =>
  from === null ? 'create' : to === null ? 'delete' : 'change';

/** Goes by the disk, not by a snapshot, which lacks the files that are ignored or too large. */
async function examine(
  {repository, root}: Project,
  wanted: readonly Omit<Step, 'from'>[],
  limits: Limits,
): Promise<Omit<Row, 'author'>[]> {
  const looks = await inBatches(wanted, async ({path}) => {
    const blocker = await inTheWayOf(root, path);
    const file = onDisk(root, path);
    const size = blocker === undefined ? await sizeUp(root, path, limits.fileBytes) : 'absent';
    return {blocker, size, mode: typeof size === 'number' ? (await statsOf(file))?.mode : undefined};
  });
  const saved = await repository.save(
    wanted.filter((_, at) => typeof looks[at]?.size === 'number').map(({path}) => path),
  );
  const doomed = new Set(wanted.filter(({path, to}) => to === null && saved.has(path)).map(({path}) => path));
  const rows: Omit<Row, 'author'>[] = [];
  for (const [at, {path, to, toMode}] of wanted.entries()) {
    const {blocker, size = 'absent', mode} = looks[at] ?? {};
    const from = saved.get(path) ?? null;
    if (from === to && !OBSTACLES[size]) continue;
    const needs =
      blocker !== undefined
        ? [blocker]
        : size === 'folder'
          ? (await contentsOf(root, path, file => !doomed.has(file))).files
          : [];
    const stays = needs.find(file => !doomed.has(file));
    const obstacle = OBSTACLES[size] ?? (stays && `${shownName(stays)} is in the way`);
    rows.push({path, from, to, fromMode: mode && mode & 0o7777, toMode, needs, obstacle});
  }
  return rows;
}

/** Without a conversation, no file's author is known. */
export async function planRestore(
  project: Project,
  {tree, skipped, time}: Checkpoint,
  planning: Reach & {limits: Limits},
): Promise<Plan> {
  const {conversation, limits} = planning;
  const {repository, records} = project;
  const now = await project.snapshot(limits);
  const differences = await repository.compare(now.tree, tree);
  // A file that the checkpoint left out may well have been there, so its absence is no reason to delete it.
  const absent = differences.filter(({to}) => to === null).map(({path}) => path);
  const unknown = new Set([
    ...skipped,
    ...(absent.length > 0 ? await repository.ignoredBy(tree, absent) : []),
  ]);
  const rows = await examine(
    project,
    differences.filter(({path, to}) => to !== null || !unknown.has(path)),
    limits,
  );

  const changes = (own: boolean): Change[] =>
    records.entries
      .filter(entry => ownersOf(entry).includes(conversation ?? '') === own)
      .flatMap(entry => entry.changes.filter(change => change.time > time));
  const authors = authorsOf(rows, {own: changes(true), others: changes(false)});
  const misses = await missesSince(project, {since: planning.since ?? time, now}, planning);
  const [missed, planned] = [misses, rows].map(list => new Set(list.map(({path}) => path)));
  return {
    now,
    folders: [],
    // A file that has grown too large has a row, and no snapshot shows who changed it.
    rows: rows.map((row, at) => {
      const author = conversation === undefined ? 'unclear' : (authors[at] ?? 'unclear');
      return {...row, author: author === 'other' && missed?.has(row.path) ? 'unclear' : author};
    }),
    misses: misses.filter(({path}) => !planned?.has(path)),
  };
}

export async function planUndo(
  project: Project,
  {steps, foldersBefore}: Journal,
  limits: Limits,
): Promise<Plan> {
  await project.repository.prepare();
  const now = await project.snapshot(limits).catch(() => undefined);
  const left = new Map(steps.map(({path, to}) => [path, to]));
  const rows = await examine(
    project,
    steps.map(({path, from, fromMode}) => ({path, to: from, toMode: fromMode})),
    limits,
  );
  return {
    now,
    folders: foldersBefore,
    misses: [],
    rows: rows.map(row => ({...row, author: row.from === left.get(row.path) ? 'restore' : 'since'})),
  };
}

/** Those of the wanted rows that can go back: none has an obstacle, or needs a deletion that is not among them. */
export function feasible(wanted: readonly Row[]): Row[] {
  const paths = new Set(wanted.map(({path}) => path));
  return wanted.filter(({obstacle, needs}) => !obstacle && needs.every(path => paths.has(path)));
}

export const goesBackUnasked = ({author}: Row): boolean =>
  ['named', 'probable', 'restore', 'since'].includes(author);
