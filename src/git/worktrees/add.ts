/** Gives a branch a git worktree of its own, outside the project. */
import {existsSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {canonical} from '../../platform/paths.js';
import {makePrivateFolder, worktreesDir, worktreesName} from '../../storage/paths.js';
import {isWorkTreeTop} from '../git-folder.js';
import {GitRefusal} from '../user-git.js';
import {baseNamed} from './base.js';
import {type Checkouts, firstFree, type Note, noteKey} from './checkouts.js';

export interface WorktreeRequest {
  /** The work tree whose HEAD a new branch starts from, unless `base` says otherwise. */
  project: string;
  branch: string;
  base?: string;
  /** Worktrees that try the same task have one name for it. */
  task?: string;
}

export const folderFor = ({git, repository}: Checkouts, branch: string): string =>
  join(worktreesDir(git.access.env), worktreesName(repository), branch);

/** Where a new branch starts, and the name to note as its base. */
async function startOf(
  checkouts: Checkouts,
  {project, base: given = 'HEAD'}: WorktreeRequest,
): Promise<{commit: string; name: string}> {
  const own = await checkouts.git.in(project).reader.text(['symbolic-ref', '--quiet', 'HEAD'], {alsoFine: 1});
  const name = given === 'HEAD' || given === '@' ? own || 'HEAD' : given;
  const base = await baseNamed(checkouts, name);
  const isBranch = ['heads', 'remotes'].some(kind => checkouts.refs.has(`refs/${kind}/${base?.name ?? ''}`));
  if (base && isBranch) return base;
  const commit = await checkouts.git.in(project).commitOf(name);
  if (commit === undefined)
    throw new Failure(
      given === 'HEAD' ? 'the project has no commit yet' : `"${given}" is not a branch, a tag or a commit`,
    );
  // A name such as HEAD~2 will soon mean another commit.
  return {commit, name: (await checkouts.git.commitOf(`refs/tags/${name}`)) === commit ? name : commit};
}

/** Resolves to the branch's worktree, which may have been there already. */
export async function ensureWorktree(
  checkouts: Checkouts,
  request: WorktreeRequest,
  signal: AbortSignal,
): Promise<{folder: string; isNew: boolean; complaint?: string}> {
  const {project, branch, base, task} = request;
  const git = checkouts.git.in(project);
  // This also refuses a name that git would read as an option, or expand to another branch's.
  if ((await git.change(['check-ref-format', '--branch', branch])).trim() !== branch)
    throw new Failure(`"${branch}" is not a branch's own name`);
  const isKnown = base === undefined ? checkouts.knows(branch) : checkouts.tipOf(branch) !== undefined;
  if (
    isKnown &&
    base !== undefined &&
    checkouts.noted(branch, 'base') !== ((await baseNamed(checkouts, base))?.name ?? base)
  )
    throw new Failure(`the branch ${branch} exists, so it has its start already; leave out --base`);

  const existing = checkouts.holding(branch)?.path;
  if (existing === project) throw new Failure(`${branch} is the branch of the project itself; give another`);
  if (existing !== undefined && existsSync(existing)) return {folder: existing, isNew: false};

  const start = isKnown ? undefined : await startOf(checkouts, request);
  // A worktree keeps its folder when its branch is renamed.
  const folder = firstFree(
    folderFor(checkouts, branch),
    each => (checkouts.at(canonical(each))?.path ?? existing) !== existing,
  );
  makePrivateFolder(dirname(folder));
  // Git still lists a worktree whose folder was removed by hand.
  const again = existing === canonical(folder) ? ['--force'] : [];
  const what = start ? ['-b', branch, folder, start.commit] : [folder, branch];
  const complaint = await git.change(['worktree', 'add', ...again, ...what], {signal}).then(
    () => undefined,
    (error: unknown) => {
      // Git fails if the post-checkout hook does, though the worktree is whole by then.
      if (error instanceof GitRefusal && isWorkTreeTop(folder)) return error.message;
      throw error;
    },
  );
  const notes: [Note, string | undefined][] = [
    ['base', start?.name],
    ['task', task],
  ];
  for (const [note, value] of notes)
    if (value !== undefined) await git.change(['config', '--local', noteKey(branch, note), value]);
  return {folder: canonical(folder), isNew: true, complaint};
}
