/** Looks at a project's files, never through a symlink. */
import {constants, type Stats} from 'node:fs';
import {access, lstat, open, readdir, readlink} from 'node:fs/promises';
import {codeOf, isTooManyFiles} from '../../base/failure.js';
import {foldersOf, onDisk} from './names.js';
import {type Difference, hashOf, idOf, MODES, type Version} from './repository.js';

/** Why a path has no content to save. Git refuses a few names of its own. */
export type NoFile = 'absent' | 'folder' | 'special' | 'large' | 'unreadable' | 'refused' | 'changing';

export interface Reading {
  mode: string;
  content: Buffer;
  /** The file did not change while it was read. */
  isSteady: boolean;
}

/** This many keep the thread pool busy, and still let a keystroke through. */
const AT_ONCE = 64;
/** Node reads at most this much in one call. */
const MOST_READ_BYTES = 2 ** 31 - 1;

export const statsOf = (file: Buffer): Promise<Stats | undefined> => lstat(file).catch(() => undefined);

const isAbsence = (error: unknown): boolean => ['ENOENT', 'ENOTDIR', 'ELOOP'].includes(codeOf(error) ?? '');

export async function inBatches<Item, Result>(
  items: readonly Item[],
  work: (item: Item) => Promise<Result>,
  atOnce = AT_ONCE,
): Promise<Result[]> {
  const results: Result[] = [];
  while (results.length < items.length)
    results.push(...(await Promise.all(items.slice(results.length, results.length + atOnce).map(work))));
  return results;
}

/** Returns the stats of a file or a symlink that can be saved, or else the reason why it cannot. */
export async function statIfSavable(root: string, path: string, mostBytes: number): Promise<Stats | NoFile> {
  const file = onDisk(root, path);
  const stats = await lstat(file).catch((error: unknown) => (isAbsence(error) ? 'absent' : 'unreadable'));
  if (typeof stats === 'string') return stats;
  if (/(^|\/)\.git(\/|$)/i.test(path)) return 'refused';
  if (stats.isSymbolicLink()) return /(^|\/)\.gitmodules(\/|$)/i.test(path) ? 'refused' : stats;
  if (!stats.isFile()) return stats.isDirectory() ? 'folder' : 'special';
  if (stats.size > mostBytes) return 'large';
  return access(file, constants.R_OK).then(
    () => stats,
    (error: unknown) => (isAbsence(error) ? stats : 'unreadable'),
  );
}

async function readPlain(file: Buffer, mostBytes: number): Promise<Reading | NoFile> {
  // A symlink or a pipe may have taken the file's place.
  const handle = await open(file, constants.O_RDONLY | constants.O_NOFOLLOW | constants.O_NONBLOCK);
  try {
    const before = await handle.stat();
    if (!before.isFile() || before.size > mostBytes) return 'changing';
    const content = Buffer.allocUnsafe(before.size);
    let length = 0;
    for (let more = content.length; more > 0 && length < content.length; length += more)
      more = (await handle.read(content, length, content.length - length, length)).bytesRead;
    const after = await handle.stat();
    return {
      mode: before.mode & 0o100 ? MODES.executable : MODES.plain,
      content: content.subarray(0, length),
      isSteady: length === before.size && length === after.size && before.ctimeMs === after.ctimeMs,
    };
  } finally {
    await handle.close();
  }
}

/** A file that changes, vanishes or becomes a pipe meanwhile makes this neither throw nor hang. */
export async function readOnce(root: string, path: string, mostBytes: number): Promise<Reading | NoFile> {
  const file = onDisk(root, path);
  const stats =
    (await inTheWayOf(root, path)) === undefined ? await statIfSavable(root, path, mostBytes) : 'absent';
  if (typeof stats === 'string') return stats;
  try {
    return stats.isFile()
      ? await readPlain(file, mostBytes)
      : {mode: MODES.link, content: await readlink(file, 'buffer'), isSteady: true};
  } catch (error) {
    // FUSE goes on describing a deleted file for a second, under the other spellings of its name.
    if (codeOf(error) === 'ENOENT') return 'absent';
    // Running out of descriptors or memory says nothing about the file.
    if (isTooManyFiles(error) || codeOf(error) === 'ENOMEM') throw error;
    return ['EACCES', 'EPERM', 'EIO'].includes(codeOf(error) ?? '') ? 'unreadable' : 'changing';
  }
}

/** A file or a symlink that stands where one of a path's folders would. */
export async function inTheWayOf(root: string, path: string): Promise<string | undefined> {
  for (const folder of foldersOf(path)) {
    const stats = await statsOf(onDisk(root, folder));
    if (!stats?.isDirectory()) return stats && folder;
  }
  return undefined;
}

/**
 * The version of a file that is expected to be one of two. A folder is no file, so its version is null.
 * Anything else that git cannot store has a version that matches none.
 */
export async function versionOnDisk(root: string, {path, from, to}: Difference): Promise<Version> {
  const reading = await readOnce(root, path, MOST_READ_BYTES);
  if (typeof reading === 'string') return reading === 'absent' || reading === 'folder' ? null : reading;
  return reading.isSteady ? `${reading.mode} ${idOf(reading.content, hashOf(from ?? to))}` : 'changing';
}

/** All that lies in a folder, itself included, with each folder before what it holds. It ends early at a file that `stop` names. */
export async function contentsOf(
  root: string,
  folder: string,
  stop: (file: string) => boolean,
): Promise<{folders: string[]; files: string[]}> {
  const [folders, files] = [[folder], [] as string[]];
  for (const parent of folders) {
    const names = await readdir(onDisk(root, parent), 'latin1').catch((error: unknown) => {
      if (!isAbsence(error)) throw error;
      return [];
    });
    for (const name of names) {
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
