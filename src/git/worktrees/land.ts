/**
 * Carries out a land. Every commit is made first, with no file of the base touched, and the base then moves to the last
 * of them by a fast-forward. So no merge is ever left half done, and git keeps the base's unrelated edits, staged or
 * not. Until that step a failure takes back the one thing that has changed, the commit on the worktree's branch.
 */
import {join} from 'node:path';
import {type Git, listOf} from '../git.js';
import {inTemporaryFolder} from '../scratch.js';
import type {Version} from '../snapshots/repository.js';
import {GitRefusal, type UserGit} from '../user-git.js';
import {copyIndex} from '../working-tree.js';
import {type Checkouts, nameOf, noteKey} from './checkouts.js';
import {
  commitFiles,
  hookSettings,
  type Landing,
  type LandOptions,
  resultOf,
  step,
  treeOfCopy,
} from './land-commits.js';
import type {LandPlan} from './land-plan.js';
import {keepCommits} from './submodules.js';

/** `commit` is any id of the repository's, whose length a removal's must have. */
async function stage(
  git: Git,
  commit: string,
  files: readonly {path: string; version: Version}[],
): Promise<void> {
  const lines = files.map(({path, version}) => `${version ?? `0 ${'0'.repeat(commit.length)}`}\t${path}`);
  if (lines.length > 0) await git.run(['update-index', '-z', '--index-info'], {input: listOf(lines)});
}

async function fastForward(
  there: UserGit,
  {into, base, checkout, alreadyThere}: LandPlan,
  commit: string,
): Promise<void> {
  const git = there.reader;
  const place = (): Promise<string> => git.text(['rev-parse', 'HEAD', '--symbolic-full-name', 'HEAD']);
  const planned = `${base}\nrefs/heads/${into}`;
  // A hook may have run for minutes.
  if ((await place()) !== planned) throw new GitRefusal('it has changed since the preview; land again', []);
  const stageAs = (side: 'from' | 'to', files = alreadyThere): Promise<void> =>
    stage(
      git,
      base,
      files.map(file => ({path: file.path, version: file[side]})),
    );
  await stageAs('to');
  const options = ['--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore'];
  try {
    await there.change(['merge', ...options, commit], {env: {GIT_REFLOG_ACTION: `land ${nameOf(checkout)}`}});
  } catch (error) {
    // Git writes the files before it moves the branch, which a lock or a hook can still refuse.
    const takeBack = async (): Promise<void> => {
      if ((await place()) !== planned) return;
      await stageAs('from');
      await git.run(['read-tree', '-m', '-u', commit, base]).finally(() =>
        stageAs(
          'to',
          alreadyThere.filter(({isStaged}) => isStaged),
        ),
      );
    };
    await takeBack().catch(() => undefined);
    throw error;
  }
}

async function moveBase({user, plan}: Landing, commit: string): Promise<void> {
  const {holder, into, base, checkout} = plan;
  if (holder) await fastForward(user.in(holder.path), plan, commit);
  else
    await user.change(['update-ref', '-m', `land ${nameOf(checkout)}`, `refs/heads/${into}`, commit, base]);
}

/** The commit may have been made though `git commit` failed, as when its last hook is interrupted. It is known by its files. */
async function takeBackCommit(landing: Landing): Promise<void> {
  const {user, plan} = landing;
  if (plan.uncommitted.length === 0) return;
  const [head = '', ...made] = (
    await user.reader.text(['log', '-1', '--no-show-signature', '--format=%H %P %T'])
  ).split(' ');
  if (made.join() === [plan.tip, await treeOfCopy(landing)].join())
    await user.change(['update-ref', '-m', 'reset: the land failed', 'HEAD', plan.tip, head]);
}

/** Resolves to the base's commit afterwards, which is the one before if it had all the work already. */
export function land({git}: Checkouts, plan: LandPlan, options: LandOptions): Promise<string> {
  return inTemporaryFolder(git.access.scratch, async folder => {
    const {into, base, checkout, holder} = plan;
    const [user, index] = [git.in(checkout.path), join(folder, 'index')];
    const settings = await hookSettings(user, [holder?.path ?? [], git.folder].flat());
    const inCopy = {env: {GIT_INDEX_FILE: index}, settings, signal: options.signal};
    const landing = {...options, user, plan, folder, inCopy};
    await copyIndex(user, index);
    let tip: string;
    let commit: string;
    try {
      tip = await commitFiles(landing);
      commit = await resultOf(landing, tip);
      await keepCommits(user, plan.stranded);
      options.signal.throwIfAborted();
      if (commit !== base) await step(`${into} could not be moved`, moveBase(landing, commit));
    } catch (error) {
      await takeBackCommit(landing).catch(() => undefined);
      throw error;
    }
    if (options.squash && commit !== tip && commit !== base && checkout.branch !== undefined)
      await user.change(['config', '--local', noteKey(checkout.branch, 'landed'), `${tip} ${commit}`]);
    if (plan.uncommitted.length > 0) await user.change(['reset', '--quiet']);
    return commit;
  });
}
