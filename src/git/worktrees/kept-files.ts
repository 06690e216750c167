/** Which of a worktree's files git could not give back, and the keeping of those. */
import {constants} from 'node:fs';
import {chmod, copyFile, link, mkdir, open, readdir, readlink, rm, symlink} from 'node:fs/promises';
import {codeOf} from '../../base/failure.js';
import {namesIn} from '../git.js';
import {inBatches, statsOf} from '../snapshots/disk.js';
import {onDisk} from '../snapshots/names.js';
import type {UserGit} from '../user-git.js';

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
    const names = stats?.isDirectory() ? await readdir(onDisk(root, each), 'latin1').catch(() => []) : [];
    if (paths.length + names.length > MOST_KEPT.files + 1) return 'files';
    if ((bytes += stats?.isFile() ? stats.size : 0) > MOST_KEPT.bytes) return 'bytes';
    paths.push(...names.map(name => `${each}/${name}`));
  }
  return undefined;
}

/** Sorts the ignored files and folders. Each is what a rule matches, so `.env` is judged apart from a node_modules beside it. */
export async function surveyIgnored({reader, folder}: UserGit): Promise<{kept: string[]; tooBig: TooBig[]}> {
  const args = [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--ignore-submodules',
    '-uall',
    '--ignored=matching',
  ];
  const ignored = namesIn(await reader.run(args)).flatMap(line =>
    line.startsWith('!! ') ? line.slice(3) : [],
  );
  const judged = await inBatches(ignored, async path => ({path, why: await excessOf(folder, path)}));
  return {
    kept: judged.flatMap(({path, why}) => (why ? [] : path)),
    tooBig: judged.flatMap(({path, why}) => (why ? {path, why} : [])),
  };
}

/** The files that are just as the index has them. One that git was told not to look at does not count, nor does a submodule. */
export async function unchangedFiles({reader}: UserGit): Promise<string[]> {
  const [indexed, changed] = await Promise.all([
    reader.run(['ls-files', '-z', '-v', '--stage']),
    reader.run(['diff-files', '-z', '--name-only', '--ignore-submodules']),
  ]);
  const differing = new Set(namesIn(changed));
  return namesIn(indexed)
    .flatMap(line => /^H (?!16)\d+ \w+ 0\t(.*)/s.exec(line)?.[1] ?? [])
    .filter(path => !differing.has(path));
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
