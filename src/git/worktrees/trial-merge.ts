/** Works out a merge without touching any work tree, index or branch. */
import {mkdir} from 'node:fs/promises';
import {join} from 'node:path';
import {type Git, namesIn} from '../git.js';
import {inTemporaryFolder} from '../scratch.js';
import {internalCommit, type UserGit} from '../user-git.js';

export type MergeResult = {tree: string; conflicts?: undefined} | {tree?: undefined; conflicts: string[]};

export interface MergeSides {
  base: string;
  tip: string;
  /** An earlier commit of `tip`'s, which `base` has the work of though it is no ancestor. */
  squashed: string | undefined;
}

async function mergeTrees(git: Git, ours: string, theirs: string): Promise<MergeResult> {
  const args = ['merge-tree', '--write-tree', '--name-only', '-z', ours, theirs];
  const [tree = '', ...rest] = (await git.run(args, {alsoFine: 1})).split('\0');
  // A clean merge prints only its tree. One that has a conflict of folders may name files only in its messages.
  if (rest.length <= 1) return {tree};
  return {conflicts: rest.slice(0, rest.indexOf(''))};
}

/** Git before 2.38 can merge only in a work tree. An empty one will do, since it writes just the files that it merges. */
function mergeInEmptyFolder(user: UserGit, git: Git, ours: string, theirs: string): Promise<MergeResult> {
  return inTemporaryFolder(user.access.scratch, async folder => {
    const files = join(folder, 'files');
    await mkdir(files);
    const GIT_DIR = await git.text(['rev-parse', '--absolute-git-dir']);
    const apart = git.with({
      cwd: files,
      env: {GIT_DIR, GIT_WORK_TREE: files, GIT_INDEX_FILE: join(folder, 'index')},
    });
    const bases = (await apart.text(['merge-base', '--all', ours, theirs])).split('\n');
    await apart.run(['read-tree', ours]);
    await apart.run(['merge-recursive', ...bases, '--', ours, theirs], {alsoFine: 1});
    const unmerged = namesIn(await apart.run(['ls-files', '-z', '--unmerged']));
    const conflicts = [...new Set(unmerged.map(line => line.slice(line.indexOf('\t') + 1)))];
    return conflicts.length > 0 ? {conflicts} : {tree: await apart.text(['write-tree'])};
  });
}

/** The result's objects go where `git` writes them: to a scratch folder, or for a real merge to the repository. */
export async function trialMerge(
  user: UserGit,
  git: Git,
  {base, tip, squashed}: MergeSides,
): Promise<MergeResult> {
  const ours = squashed
    ? await internalCommit(git, {tree: `${base}^{tree}`, parents: [base, squashed]})
    : base;
  return (await user.isAtLeast(38)) ? mergeTrees(git, ours, tip) : mergeInEmptyFolder(user, git, ours, tip);
}
