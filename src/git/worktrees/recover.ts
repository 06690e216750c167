/** Brings back a worktree from its archive, which is deleted only once all of it is in place. */
import {existsSync} from 'node:fs';
import {readFile, rm, writeFile} from 'node:fs/promises';
import {dirname, join, relative} from 'node:path';
import {Failure} from '../../base/failure.js';
import {canonical} from '../../platform/paths.js';
import {gitFileTarget} from '../git-folder.js';
import {contentsOf} from '../snapshots/disk.js';
import {isWithin, textOf} from '../snapshots/names.js';
import type {UserGit} from '../user-git.js';
import type {Archive, Removed} from './archive.js';
import type {Checkouts} from './checkouts.js';
import {keepTree} from './kept-files.js';

export interface Recovered {
  /** These differ from the former ones if something else has taken those since. */
  branch: string | undefined;
  path: string;
}

/** A submodule and its clone name each other by their paths, which are others if the worktree's are. */
async function relinkSubmodules(
  user: UserGit,
  archive: Archive,
  {path, gitFolder = ''}: Removed,
): Promise<void> {
  const own = canonical(gitFileTarget(user.folder) ?? '');
  if ((own === gitFolder && user.folder === path) || !existsSync(join(own, 'modules'))) return;
  const {files} = await contentsOf(archive.folder, 'files', () => false);
  for (const file of files.filter(each => each.endsWith('/.git'))) {
    const inside = relative('files', dirname(textOf(file)));
    const folder = join(user.folder, inside);
    const pointer = (await readFile(join(folder, '.git'), 'utf8')).replace(/^gitdir: |\n$/g, '');
    const former = pointer.startsWith('/') ? pointer : join(path, inside, pointer);
    if (!isWithin(gitFolder, former)) continue;
    const clone = join(own, relative(gitFolder, former));
    // The file is the archive's too, under a second name, so it is replaced and not written to.
    await rm(join(folder, '.git'));
    await writeFile(join(folder, '.git'), `gitdir: ${clone}\n`);
    await user.change(['config', '--file', join(clone, 'config'), 'core.worktree', folder]);
  }
}

function placeFor(checkouts: Checkouts, {branch, head, path}: Removed): Recovered & {isBranchThere: boolean} {
  const isTaken = (folder: string): boolean => existsSync(folder) || checkouts.at(folder) !== undefined;
  let folder = path;
  for (let number = 2; isTaken(folder); number++) folder = `${path}-${number}`;
  if (branch === undefined) return {branch, path: folder, isBranchThere: false};
  const tip = checkouts.tipOf(branch);
  const isBranchThere = tip !== undefined && tip === head && !checkouts.holding(branch);
  return {
    branch: tip === undefined || isBranchThere ? branch : checkouts.freeName(branch),
    path: folder,
    isBranchThere,
  };
}

export async function recoverWorktree(
  checkouts: Checkouts,
  archive: Archive,
  removed: Removed,
): Promise<Recovered> {
  const {git} = checkouts;
  const {head, gitFolder, settings = []} = removed;
  const {branch, path, isBranchThere} = placeFor(checkouts, removed);
  if (head === undefined) throw new Failure(`it had no commit; its files are in ${archive.part('files')}`);
  const what =
    branch === undefined
      ? ['--detach', path, head]
      : isBranchThere
        ? [path, branch]
        : ['-b', branch, path, head];
  await git.change(['worktree', 'add', '--quiet', ...(gitFolder ? ['--no-checkout'] : []), ...what]);
  for (const [name, value] of branch === undefined || isBranchThere ? [] : settings)
    await git.change(['config', '--local', '--add', `branch.${branch ?? ''}.${name}`, value]);
  if (gitFolder !== undefined) {
    const user = git.in(canonical(path));
    await keepTree(archive.part('git'), gitFileTarget(path) ?? '');
    await keepTree(archive.part('files'), path);
    await relinkSubmodules(user, archive, removed);
    const input = await readFile(archive.part('unchanged'), 'latin1');
    await user.reader.run(['checkout-index', '--force', '--index', '-z', '--stdin'], {input});
  }
  await archive.delete();
  return {branch, path: canonical(path)};
}
