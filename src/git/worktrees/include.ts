/** Copies into a new worktree the project's ignored files that `.worktreeinclude` names. */
import {constants} from 'node:fs';
import {copyFile, mkdir, readlink, symlink} from 'node:fs/promises';
import {join} from 'node:path';
import {counted} from '../../base/amounts.js';
import {Failure, messageOf} from '../../base/failure.js';
import {listOf, namesIn} from '../git.js';
import {inBatches, inTheWayOf, statsOf} from '../snapshots/disk.js';
import {foldersOf, onDisk, shownName} from '../snapshots/names.js';
import type {UserGit} from '../user-git.js';

export const INCLUDE_FILE = '.worktreeinclude';

const MOST_FILES = 100_000;

/** Git itself reads the file, so it has just the syntax of .gitignore. */
async function includedIn({reader, folder}: UserGit): Promise<string[]> {
  const args = ['ls-files', '-z', '--others', '--ignored', `--exclude-from=${join(folder, INCLUDE_FILE)}`];
  const named = namesIn(await reader.run(args, {most: {names: MOST_FILES}}));
  if (named.length > MOST_FILES) throw new Failure(`it names more than ${counted(MOST_FILES, 'file')}`);
  // Without "./", a name that starts with a colon would be read as a pattern. One that ends in a slash is a repository.
  const input = listOf(named.filter(path => !path.endsWith('/')).map(path => `./${path}`));
  const ignored = await reader.run(['check-ignore', '--no-index', '-z', '--stdin'], {input, alsoFine: 1});
  return namesIn(ignored).map(path => path.slice(2));
}

async function copy(from: string, to: string, path: string): Promise<void> {
  const [source, target] = [onDisk(from, path), onDisk(to, path)];
  // The worktree's own branch may track the path, or have a symlink where its folder would be.
  if ((await statsOf(target)) ?? (await inTheWayOf(to, path)) !== undefined) return;
  await mkdir(onDisk(to, foldersOf(path).at(-1) ?? ''), {recursive: true});
  if ((await statsOf(source))?.isSymbolicLink()) await symlink(await readlink(source, 'buffer'), target);
  else await copyFile(source, target, constants.COPYFILE_EXCL | constants.COPYFILE_FICLONE);
}

/** Resolves to a line for each file that could not be copied. */
export async function copyIncluded(project: UserGit, worktree: string): Promise<string[]> {
  const results = await inBatches(await includedIn(project), path =>
    copy(project.folder, worktree, path).then(
      () => [],
      (error: unknown) => `${shownName(path)} was not copied: ${messageOf(error)}`,
    ),
  );
  return results.flat();
}
