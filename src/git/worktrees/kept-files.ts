/** Which of a worktree's files git could not give back, and the keeping of those. */
import {constants} from 'node:fs';
import {
  chmod,
  copyFile,
  link,
  mkdir,
  open,
  readdir,
  readlink,
  rm,
  symlink,
  writeFile,
} from 'node:fs/promises';
import {basename, dirname} from 'node:path';
import {codeOf, Failure} from '../../base/failure.js';
import {namesIn} from '../git.js';
import {contentsOf, inBatches, statsOf} from '../snapshots/disk.js';
import {bytesOf, onDisk, shownName} from '../snapshots/names.js';
import {contentsIn} from '../snapshots/repository.js';
import type {UserGit} from '../user-git.js';
import {ignoredIn} from '../working-tree.js';

export interface TooBig {
  /** A folder's path ends in a slash. */
  path: string;
  why: 'bytes' | 'files';
}

/** An ignored file or folder past either of these is taken for something that was built or installed. */
export const MOST_KEPT = {bytes: 20 * 1024 * 1024, files: 1000};

async function excessOf(root: string, path: string): Promise<TooBig['why'] | undefined> {
  let bytes = 0;
  const paths = [path.replace(/\/$/, '')];
  for (const each of paths) {
    const stats = await statsOf(onDisk(root, each));
    const names = stats?.isDirectory()
      ? await readdir(onDisk(root, each), 'latin1').catch((error: unknown) => {
          if (codeOf(error) !== 'EACCES') return [];
          throw new Failure(
            `the folder ${shownName(each)} cannot be read, so the worktree cannot be removed; delete that folder first`,
          );
        })
      : [];
    if (paths.length + names.length > MOST_KEPT.files + 1) return 'files';
    if ((bytes += stats?.isFile() ? stats.size : 0) > MOST_KEPT.bytes) return 'bytes';
    paths.push(...names.map(name => `${each}/${name}`));
  }
  return undefined;
}

export async function surveyIgnored({reader, folder}: UserGit): Promise<{kept: string[]; tooBig: TooBig[]}> {
  const judged = await inBatches(await ignoredIn(reader), async path => ({
    path,
    why: await excessOf(folder, path),
  }));
  return {
    kept: judged.flatMap(({path, why}) => (why ? [] : path)),
    tooBig: judged.flatMap(({path, why}) => (why ? {path, why} : [])),
  };
}

export interface UnchangedFile {
  path: string;
  id: string;
  permissions: number;
}

/**
 * The files whose very bytes the repository has. That git calls a file unchanged is not enough, since a filter or a
 * rule for line ends may stand between the two, as when one strips a notebook's output.
 */
export async function unchangedFiles({reader, folder}: UserGit): Promise<UnchangedFile[]> {
  // A name that git would read as quoted, or as ending sooner, is simply kept.
  const indexed = namesIn(await reader.run(['ls-files', '-z', '--stage'])).flatMap(line => {
    const [, id, path] = /^100\d+ (\w+) 0\t([^"\r\n]+)$/.exec(line) ?? [];
    return id && path ? {id, path} : [];
  });
  const looks = await inBatches(indexed, async file => {
    const stats = await statsOf(onDisk(folder, file.path));
    return stats?.isFile() && stats.size <= MOST_KEPT.bytes
      ? {...file, permissions: stats.mode & 0o7777}
      : [];
  });
  const files = looks.flat();
  const input = files.map(({path}) => `${path}\n`).join('');
  const ids = (await reader.run(['hash-object', '--no-filters', '--stdin-paths'], {input})).split('\n');
  return files.filter(({id}, at) => id === ids[at]);
}

export async function writeUnchanged(
  {reader, folder}: UserGit,
  files: readonly UnchangedFile[],
  to: string,
): Promise<void> {
  const contents = contentsIn(
    reader,
    files.map(({id}) => id),
    folder,
  );
  try {
    for (const {path, permissions} of files) {
      await writeFile(onDisk(to, path), (await contents.next()).value ?? '');
      await chmod(onDisk(to, path), permissions);
    }
  } finally {
    await contents.return(undefined);
  }
}

/** A folder that may not be written cannot be emptied, and Go, for one, makes its caches so. */
export async function removeTree(root: string): Promise<void> {
  const remove = (): Promise<void> => rm(root, {recursive: true, force: true, maxRetries: 3});
  await remove().catch(async () => {
    for (const folder of (await contentsOf(dirname(root), bytesOf(basename(root)), () => false)).folders)
      await chmod(onDisk(dirname(root), folder), 0o700).catch(() => undefined);
    await remove();
  });
}

/** A second name for a file costs neither time nor space, however large it is. Another disk needs a copy. */
async function keepFile(from: Buffer, to: Buffer): Promise<void> {
  try {
    await link(from, to);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') throw error;
    await copyFile(from, to, constants.COPYFILE_FICLONE);
    const copy = await open(to, 'r');
    await copy.sync().finally(() => copy.close());
  }
}

/** Gives `to` all that lies in `from`, in place of what it has. `skips` is asked of each path from the top. */
export async function keepTree(
  from: string,
  to: string,
  skips: (path: string) => boolean = () => false,
): Promise<void> {
  const folders = [''];
  await mkdir(to, {recursive: true});
  for (const folder of folders) {
    const paths = (await readdir(onDisk(from, folder), 'latin1')).map(name => folder + name);
    await inBatches(
      paths.filter(path => !skips(path)),
      async path => {
        const [source, target] = [onDisk(from, path), onDisk(to, path)];
        const stats = await statsOf(source);
        if (stats?.isDirectory()) {
          await mkdir(target, {recursive: true});
          await chmod(target, stats.mode | 0o700);
          folders.push(`${path}/`);
          return;
        }
        await rm(target, {force: true});
        if (stats?.isSymbolicLink()) await symlink(await readlink(source, 'buffer'), target);
        else if (stats?.isFile()) await keepFile(source, target);
      },
    );
  }
}
