/** Looks at a project's files, never through a symlink. */
import {constants, type Stats} from 'node:fs';
import {access, lstat, readdir, readFile, readlink} from 'node:fs/promises';
import {foldersOf, onDisk} from './names.js';
import {idOf, MODES, type Version} from './repository.js';

/** Enough to keep the thread pool busy, and few enough to let a keystroke through. */
const AT_ONCE = 64;

export const statsOf = (file: Buffer): Promise<Stats | undefined> => lstat(file).catch(() => undefined);

export async function inBatches<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < items.length)
    results.push(...(await Promise.all(items.slice(results.length, results.length + AT_ONCE).map(work))));
  return results;
}

/** The bytes that saving a file or a symlink would read, or why it cannot be saved. Git refuses a few names of its own. */
export async function sizeUp(
  root: string,
  path: string,
  mostBytes: number,
): Promise<number | 'absent' | 'folder' | 'special' | 'large' | 'unreadable' | 'refused'> {
  const file = onDisk(root, path);
  const stats = await statsOf(file);
  if (!stats) return 'absent';
  if (/(^|\/)\.git(\/|$)/i.test(path)) return 'refused';
  if (stats.isSymbolicLink()) return /(^|\/)\.gitmodules(\/|$)/i.test(path) ? 'refused' : stats.size;
  if (!stats.isFile()) return stats.isDirectory() ? 'folder' : 'special';
  if (stats.size > mostBytes) return 'large';
  return access(file, constants.R_OK).then(
    () => stats.size,
    () => 'unreadable' as const,
  );
}

/** A file or a symlink that stands where one of a path's folders would. */
export async function inTheWayOf(root: string, path: string): Promise<string | undefined> {
  for (const folder of foldersOf(path)) {
    const stats = await statsOf(onDisk(root, folder));
    if (!stats?.isDirectory()) return stats && folder;
  }
  return undefined;
}

/** A folder is no file, so its version is null. Anything else that git cannot store has a version that matches none. */
export async function versionOnDisk(root: string, path: string): Promise<Version> {
  const file = onDisk(root, path);
  const stats = (await inTheWayOf(root, path)) === undefined ? await statsOf(file) : undefined;
  if (!stats || stats.isDirectory()) return null;
  if (stats.isSymbolicLink()) return `${MODES.link} ${idOf(await readlink(file, 'buffer'))}`;
  if (!stats.isFile()) return 'special';
  return `${stats.mode & 0o100 ? MODES.executable : MODES.plain} ${idOf(await readFile(file))}`;
}

/** All that lies in a folder, itself included, with each folder before what it holds. It ends early at a file that `stop` names. */
export async function contentsOf(
  root: string,
  folder: string,
  stop: (file: string) => boolean,
): Promise<{folders: string[]; files: string[]}> {
  const [folders, files] = [[folder], [] as string[]];
  for (const parent of folders) {
    for (const name of await readdir(onDisk(root, parent), 'latin1')) {
      const path = `${parent}/${name}`;
      if ((await statsOf(onDisk(root, path)))?.isDirectory()) folders.push(path);
      else if (files.push(path) && stop(path)) return {folders, files};
    }
  }
  return {folders, files};
}

/** When a path last changed. One that was deleted, or came with its folder, has only a folder's time to go by. */
export async function changeTime(
  root: string,
  path: string,
  since: number,
): Promise<{at: number; exact: boolean}> {
  for (const candidate of [path, ...foldersOf(path).reverse(), '']) {
    const at = (await statsOf(onDisk(root, candidate)))?.ctimeMs ?? 0;
    if (at >= since) return {at, exact: candidate === path};
  }
  return {at: since, exact: false};
}
