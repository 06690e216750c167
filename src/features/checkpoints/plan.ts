/** Works out what a restore would do to each file. It saves a copy of each as it looks, and changes none. */
import {Failure} from '../../base/failure.js';
import {saveCopies} from '../../git/snapshots/copies.js';
import {contentsOf, inBatches, inTheWayOf, type NoFile, statIfSavable} from '../../git/snapshots/disk.js';
import {foldersOf, shownName} from '../../git/snapshots/names.js';
import type {Limits} from '../../git/snapshots/snapshot.js';
import {folded, Spellings} from '../../git/snapshots/spelling.js';
import {type Author, authorsOf} from './authorship.js';
import {type Missed, missesSince, type RestoreScope} from './not-taken-back.js';
import type {Project, TimedSnapshot} from './project.js';
import {type Change, type Checkpoint, type Journal, ownersOf, type Step} from './records.js';

export interface Row extends Step {
  /** `restore` and `since` are for an undo: the file is as the restore left it, or has changed since. */
  author: Author | 'restore' | 'since';
  /** Set to the reason if the file cannot be put back. */
  obstacle?: string;
  /** The files in the way must be deleted too. For a deletion, this is the spelling that the file goes back to. */
  needs: string[];
}

export interface Plan {
  rows: Row[];
  /** The changes since the checkpoint that it does not hold, and so cannot take back. */
  misses: Missed[];
  /** This is a snapshot of the whole project before the restore. An undo goes ahead even if none can be taken. */
  now: TimedSnapshot | undefined;
  /** The folders to leave standing, with their permissions. */
  folders: Journal['foldersAfter'];
}

export const KEEPS_CHANGING = 'it keeps changing';

const OBSTACLES: Partial<Record<NoFile, string>> = {
  changing: KEEPS_CHANGING,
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
  const spellings = new Spellings(repository);
  const deleted = new Set(wanted.filter(({to}) => to === null).map(({path}) => path));
  const looks = await inBatches(wanted, async step => {
    const {path, to} = step;
    const [inTheWay, spelled] = [await inTheWayOf(root, path), await spellings.of(path)];
    // The file that the disk finds under another spelling is not this one to delete, nor to keep if that one is to go.
    const isRenamed = spelled !== path && (to === null || deleted.has(spelled));
    const blocker = inTheWay === undefined ? (isRenamed ? spelled : undefined) : await spellings.of(inTheWay);
    const found = blocker === undefined ? await statIfSavable(root, path, limits.fileBytes) : 'absent';
    return {...step, spelled, blocker, found};
  });
  const copies = await saveCopies(
    repository,
    looks.filter(({found}) => typeof found !== 'string').map(({path}) => path),
    limits.fileBytes,
  );
  const willBeDeleted = (path: string): boolean => deleted.has(path) && typeof copies.get(path) === 'object';
  const renamedTo = new Map(
    looks
      .filter(({to, blocker, spelled}) => to !== null && blocker === spelled)
      .map(({spelled, path}) => [spelled, [path]]),
  );
  const rows: Omit<Row, 'author'>[] = [];
  for (const {path, to, toMode, spelled, blocker, found} of looks) {
    const copy = typeof found === 'string' ? found : (copies.get(path) ?? 'absent');
    const [from, copyObstacle] = typeof copy === 'string' ? [null, OBSTACLES[copy]] : [copy.version];
    if (from === to && !copyObstacle) continue;
    const inTheWay =
      blocker !== undefined
        ? [blocker]
        : copy === 'folder'
          ? (await contentsOf(root, spelled, file => !willBeDeleted(file))).files
          : [];
    const stays = inTheWay.find(file => !willBeDeleted(file));
    const obstacle = copyObstacle ?? (stays && `${shownName(stays)} is in the way`);
    const fromMode = from === null || typeof found === 'string' ? undefined : found.mode & 0o7777;
    rows.push({path, from, to, fromMode, toMode, needs: renamedTo.get(path) ?? inTheWay, obstacle});
  }
  return rows;
}

/** Without a conversation, no file's author is known. */
export async function planRestore(
  project: Project,
  {tree, skipped, time}: Checkpoint,
  planning: RestoreScope & {limits: Limits},
): Promise<Plan> {
  const {conversation, limits} = planning;
  const {repository, records} = project;
  const now = await project.snapshot(limits);
  const differences = await repository.compare(now.tree, tree).catch(async (error: unknown) => {
    if ((await repository.holding([tree])).has(tree)) throw error;
    throw new Failure(`the files of that checkpoint are no longer in ${repository.folder}`);
  });
  // A file that the checkpoint left out may well have been there, so its absence is no reason to delete it.
  const absent = differences.filter(({to}) => to === null).map(({path}) => path);
  const keyOf = (path: string): string => (repository.foldsCase ? folded(path) : path);
  const ignored = absent.length > 0 ? await repository.ignoredBy(tree, absent) : [];
  const unknown = new Set([...skipped, ...ignored].map(keyOf));
  const isUnknown = (path: string): boolean =>
    [path, ...foldersOf(path).map(folder => `${folder}/`)].some(each => unknown.has(keyOf(each)));
  const rows = await examine(
    project,
    differences.filter(({path, to}) => to !== null || !isUnknown(path)),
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

/** Plans to give some files versions that no checkpoint has. With `isSnapshotted`, the whole project is saved first too. */
export async function planWrites(
  project: Project,
  wanted: readonly Omit<Step, 'from'>[],
  {author, limits, isSnapshotted}: {author: Author; limits: Limits; isSnapshotted: boolean},
): Promise<Plan> {
  const now = isSnapshotted ? await project.snapshot(limits).catch(() => undefined) : undefined;
  const rows = await examine(project, wanted, limits);
  return {now, folders: [], misses: [], rows: rows.map(row => ({...row, author}))};
}

/** Keeps the wanted rows that can go back: those that have no obstacle, and need no row that is not kept. */
export function feasible(wanted: readonly Row[]): Row[] {
  const paths = new Set(wanted.map(({path}) => path));
  const rows = wanted.filter(({obstacle, needs}) => !obstacle && needs.every(path => paths.has(path)));
  return rows.length === wanted.length ? rows : feasible(rows);
}

export const isRestoredByDefault = ({author}: Row): boolean =>
  ['named', 'probable', 'restore', 'since'].includes(author);
