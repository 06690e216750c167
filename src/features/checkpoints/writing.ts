/**
 * Writes a restore's steps into the project. A file is replaced only if it is, at that moment, the version
 * that was saved; it is replaced by a rename, so it is never half written; and no symlink is followed.
 * Running the same steps again finishes them.
 */
import {chmod, mkdir, open, rename, rm, rmdir, symlink, unlink} from 'node:fs/promises';
import {codeOf, Failure} from '../../base/failure.js';
import {contentsOf, inTheWayOf, statsOf, versionOnDisk} from '../../git/snapshots/disk.js';
import {foldersOf, onDisk, shownName} from '../../git/snapshots/names.js';
import {MODES, type Repository} from '../../git/snapshots/repository.js';
import {Spellings} from '../../git/snapshots/spelling.js';
import type {Journal, Step} from './records.js';

export class ChangedMeanwhile extends Failure {
  constructor(readonly path: string) {
    super(`${shownName(path)} changed in the middle of the restore`);
  }
}

type Work = Pick<Journal, 'id' | 'steps' | 'foldersAfter'>;

const draftBeside = (path: string, id: string): string =>
  [...foldersOf(path).slice(-1), `.reprise-${id}.tmp`].join('/');

/** The folders that lead to the steps' files or stand in their place, with their permissions. */
export async function foldersAround(
  repository: Repository,
  steps: readonly Step[],
): Promise<Journal['foldersBefore']> {
  const {root} = repository;
  const spellings = new Spellings(repository);
  const found = new Map<string, number>();
  const note = async (path: string): Promise<boolean> => {
    const stats = found.has(path) ? undefined : await statsOf(onDisk(root, path));
    if (stats?.isDirectory()) found.set(path, stats.mode & 0o7777);
    return found.has(path);
  };
  for (const step of steps) {
    const path = await spellings.of(step.path);
    let stands = true;
    for (const folder of [...foldersOf(path), path]) stands &&= await note(folder);
    if (stands) for (const folder of (await contentsOf(root, path, () => false)).folders) await note(folder);
  }
  return [...found];
}

/** Removes the temporary files of a restore, which a crash can leave. */
export async function removeDrafts(root: string, {id, steps}: Work): Promise<void> {
  for (const draft of new Set(steps.map(({path}) => draftBeside(path, id))))
    if ((await inTheWayOf(root, draft)) === undefined) await rm(onDisk(root, draft), {force: true});
}

async function writeDraft(draft: Buffer, content: Buffer, {from, to, fromMode, toMode}: Step): Promise<void> {
  if (to?.startsWith(MODES.link)) return symlink(content, draft);
  const executable = to?.startsWith(MODES.executable);
  const kept = from?.startsWith(MODES.link) ? undefined : fromMode;
  const asBefore = kept === undefined || executable === Boolean(kept & 0o100);
  const mode = toMode ?? (asBefore ? kept : executable ? kept | ((kept & 0o444) >> 2) : kept & ~0o111);
  const file = await open(draft, 'wx', mode ?? (executable ? 0o777 : 0o666));
  try {
    if (mode !== undefined) await file.chmod(mode);
    await file.writeFile(content);
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Returns a function that gives folders their spelling, outermost first, where the disk has them under another. */
function folderRenamer(repository: Repository): (folders: readonly string[]) => Promise<void> {
  const {root} = repository;
  const seen = new Set<string>();
  let spellings = new Spellings(repository);
  return async folders => {
    const unseen = folders.filter(each => !seen.has(each));
    // Folders about to be made count as seen, since the older listings would take one for a sibling in another case.
    for (const folder of unseen) seen.add(folder);
    for (const folder of unseen) {
      if (!(await statsOf(onDisk(root, folder)))?.isDirectory()) return;
      const spelled = await spellings.of(folder);
      if (spelled === folder) continue;
      await rename(onDisk(root, spelled), onDisk(root, folder));
      spellings = new Spellings(repository);
    }
  };
}

/** `changed` is told of a file that is neither version. That file is left, unless `changed` throws. */
export async function writeSteps(
  repository: Repository,
  work: Work,
  changed: (path: string) => void,
): Promise<void> {
  const {root} = repository;
  const {id, steps, foldersAfter} = work;
  const isDue = async (step: Step): Promise<boolean> => {
    const {path, from, to} = step;
    const version = await versionOnDisk(root, step);
    if (version !== from && version !== to) changed(path);
    return version === from;
  };
  const deletions = steps.filter(({to}) => to === null);
  const writes = steps.filter(({to}) => to !== null);
  const state = new Map(foldersAfter);

  const spellings = new Spellings(repository);
  // A file that the disk has under another spelling was renamed, perhaps by these very steps, and is not deleted.
  for (const step of deletions)
    if ((await spellings.of(step.path)) === step.path && (await isDue(step)))
      await unlink(onDisk(root, step.path)).catch((error: unknown) => {
        if (codeOf(error) !== 'ENOENT') throw error;
      });
  let respell = folderRenamer(repository);
  const contents = repository.contents(writes.map(({to}) => to ?? ''));
  try {
    for (const step of writes) {
      const {path} = step;
      const {value: content = Buffer.alloc(0)} = await contents.next();
      if ((await inTheWayOf(root, path)) !== undefined) changed(path);
      else if (await isDue(step)) {
        const draft = onDisk(root, draftBeside(path, id));
        await respell(foldersOf(path));
        await mkdir(onDisk(root, foldersOf(path).at(-1) ?? ''), {recursive: true});
        if ((await statsOf(onDisk(root, path)))?.isDirectory())
          for (const folder of (await contentsOf(root, path, () => true)).folders.reverse())
            await rmdir(onDisk(root, folder));
        await writeDraft(draft, content, step);
        // Syncing takes long enough for an editor to have saved meanwhile.
        await ((await isDue(step)) ? rename(draft, onDisk(root, path)) : unlink(draft));
      }
    }
  } finally {
    await contents.return(undefined);
    await removeDrafts(root, work);
  }

  const emptied = new Set(deletions.flatMap(({path}) => foldersOf(path)));
  for (const folder of [...emptied].sort().reverse())
    if (!state.has(folder) && (await inTheWayOf(root, folder)) === undefined)
      await rmdir(onDisk(root, folder)).catch(() => undefined);
  respell = folderRenamer(repository);
  for (const [folder, mode] of state) {
    const place = onDisk(root, folder);
    if ((await inTheWayOf(root, folder)) !== undefined) continue;
    await respell([folder]);
    const stats = await statsOf(place);
    if (!stats) await mkdir(place, {recursive: true});
    if (!stats || (stats.isDirectory() && (stats.mode & 0o7777) !== mode)) await chmod(place, mode);
  }
}
