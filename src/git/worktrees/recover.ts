/** Brings back a worktree from its archive. Its files are put together under another name, and take their place in one rename. */
import {existsSync} from 'node:fs';
import {readdir, readFile, rename, rm, rmdir, writeFile} from 'node:fs/promises';
import {dirname, join, relative} from 'node:path';
import {Failure, messageOf} from '../../base/failure.js';
import {canonical} from '../../platform/paths.js';
import {gitFileTarget} from '../git-folder.js';
import {contentsOf} from '../snapshots/disk.js';
import {isWithin, textOf} from '../snapshots/names.js';
import type {UserGit} from '../user-git.js';
import type {Archive, Removed} from './archive.js';
import {type Checkouts, firstFree} from './checkouts.js';
import {keepTree, removeTree, type UnchangedFile, writeUnchanged} from './kept-files.js';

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
  const folder = firstFree(path, each => existsSync(each) || checkouts.at(each) !== undefined);
  if (branch === undefined) return {branch, path: folder, isBranchThere: false};
  const tip = checkouts.tipOf(branch);
  const isBranchThere = tip !== undefined && tip === head && !checkouts.holding(branch);
  return {
    branch: tip === undefined || isBranchThere ? branch : checkouts.freeName(branch),
    path: folder,
    isBranchThere,
  };
}

const asideOf = ({id}: Archive, path: string): string => join(dirname(path), `.reprise-recovering-${id}`);

/** Its files have taken their place. */
async function finish(git: UserGit, archive: Archive, removed: Removed, path: string): Promise<void> {
  const user = git.in(canonical(path));
  await relinkSubmodules(user, archive, removed);
  // Every file has a new time, and each command would read them all again until the index has it.
  await user.reader.run(['update-index', '-q', '--unmerged', '--refresh']).catch(() => undefined);
  await archive.delete();
}

/** Finishes a recovery whose files are in place, and takes back any other, which would look like a deletion of them all. */
export async function settleRecovery(
  checkouts: Checkouts,
  archive: Archive,
  removed: Removed,
): Promise<void> {
  if (!removed.recovery) return;
  const {git} = checkouts;
  const {path, branch, isNew} = removed.recovery;
  const names = await readdir(path).catch(() => []);
  if (!existsSync(asideOf(archive, path)) && checkouts.at(path) && names.length > 1)
    return finish(git, archive, removed, path);
  if (names.every(name => name === '.git')) {
    await rm(join(path, '.git'), {force: true});
    await rmdir(path).catch(() => undefined);
    if (checkouts.at(path)) await git.change(['worktree', 'remove', '--force', '--force', path]);
    if (isNew && branch !== undefined && checkouts.tipOf(branch) === removed.head)
      await git.change(['branch', '--quiet', '-D', '--', branch]);
  }
  await archive.write({...removed, recovery: undefined});
  await removeTree(asideOf(archive, path));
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
  const isNew = branch !== undefined && !isBranchThere;
  const add = async (...options: string[]): Promise<void> => {
    const what =
      branch === undefined ? ['--detach', path, head] : isNew ? ['-b', branch, path, head] : [path, branch];
    await git.change(['worktree', 'add', '--quiet', ...options, ...what]);
    for (const [name, value] of isNew ? settings : [])
      await git.change(['config', '--local', '--add', `branch.${branch ?? ''}.${name}`, value]);
  };
  if (gitFolder === undefined) {
    await add();
    await archive.delete();
    return {branch, path};
  }
  const [aside, begun] = [asideOf(archive, path), {...removed, recovery: {path, branch, isNew}}];
  await archive.write(begun);
  try {
    await keepTree(archive.part('files'), aside);
    await writeUnchanged(
      git,
      JSON.parse(await readFile(archive.part('unchanged.json'), 'utf8')) as UnchangedFile[],
      aside,
    );
    await add('--no-checkout');
    await keepTree(archive.part('git'), gitFileTarget(path) ?? '');
    await rename(join(path, '.git'), join(aside, '.git'));
    await rename(aside, path);
  } catch (error) {
    await settleRecovery(await checkouts.again(), archive, begun);
    throw new Failure(`nothing was recovered, and all of it is still kept: ${messageOf(error)}`);
  }
  await finish(git, archive, removed, path);
  return {branch, path};
}
