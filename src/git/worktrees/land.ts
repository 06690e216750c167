/**
 * Carries out a land. Every commit is made first, with no file of the base touched, and the base then moves to the last
 * of them by a fast-forward. So no merge is ever left half done, and git keeps the base's unrelated edits, staged or
 * not. Until that step a failure takes back the one thing that has changed, the commit on the worktree's branch.
 */
import {readFile, writeFile} from 'node:fs/promises';
import {join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {listOf} from '../git.js';
import {inTemporaryFolder} from '../scratch.js';
import {bytesOf} from '../snapshots/names.js';
import {type ChangeOptions, GitRefusal, type UserGit} from '../user-git.js';
import {copyIndex} from '../working-tree.js';
import {nameOf, noteKey} from './checkouts.js';
import {Conflict, type LandPlan} from './land-plan.js';
import {keepCommits} from './submodules.js';
import {trialMerge} from './trial-merge.js';

export interface LandOptions {
  squash: boolean;
  /** As the user gave it. */
  message: string | undefined;
  /** What the worktree's work is about, for a commit that the user gave no message. */
  subject: string;
  /** It can end a hook, but not the move of the base. */
  signal: AbortSignal;
}

interface Landing extends LandOptions {
  user: UserGit;
  plan: LandPlan;
  folder: string;
  /** Git and the hooks get a copy of the index, so that a failure leaves what was staged as it was. */
  inCopy: ChangeOptions;
}

/** Says which step a refusal came from, since a hook's own last line may say anything. */
async function step(what: string, work: Promise<unknown>): Promise<void> {
  await work.catch((error: unknown) => {
    if (!(error instanceof GitRefusal)) throw error;
    throw new GitRefusal(`${what}, so nothing was landed: ${error.message}`, error.output);
  });
}

/** Resolves to whether there was anything to commit. */
async function commitFiles({user, plan, inCopy, message, subject}: Landing): Promise<boolean> {
  if (plan.uncommitted.length === 0) return false;
  await step('git could not add the files', user.change(['add', '--all'], inCopy));
  const [files, committed] = await Promise.all([
    user.reader.text(['write-tree'], {env: inCopy.env}),
    user.reader.text(['rev-parse', 'HEAD^{tree}']),
  ]);
  if (files === committed) return false;
  const committing = user.change(['commit', '--quiet', '--file=-'], {...inCopy, input: message ?? subject});
  await step('git or a hook refused the commit', committing);
  return true;
}

function usualMessage({plan: {checkout, into, commits}, squash, subject}: Landing): string {
  if (!squash) return `Merge ${checkout.branch ? `branch '${checkout.branch}'` : 'a worktree'} into ${into}`;
  const [only, ...others] = commits;
  if (others.length === 0) return only ?? subject;
  return [subject, '', ...commits.map(line => `* ${line}`)].join('\n');
}

/** Makes the merge's or the squash's commit as git would, with the hooks that it would run. They see the worktree's files. */
async function createCommit(
  landing: Landing,
  {tree, parents, hooks}: {tree: string; parents: string[]; hooks: string[]},
): Promise<string> {
  const {user, folder, inCopy, squash, message, signal} = landing;
  const file = join(folder, 'COMMIT_EDITMSG');
  await writeFile(file, `${message ?? usualMessage(landing)}\n`);
  const runs = [
    ...hooks.map(hook => [hook]),
    ['prepare-commit-msg', file, squash ? 'message' : 'merge'],
    ['commit-msg', file],
  ];
  for (const [hook = '', ...args] of runs)
    await step(`the ${hook} hook refused`, user.runHook(hook, args, inCopy));
  const input = await user.reader.text(['stripspace'], {input: bytesOf(await readFile(file, 'utf8'))});
  if (input === '') throw new Failure('the message is empty, so nothing was landed');
  // Unlike `git commit`, this does not look at the setting by itself.
  const signing = (await user.setting('commit.gpgSign', 'bool')) === 'true' ? ['-S'] : [];
  const args = ['commit-tree', ...signing, ...parents.flatMap(parent => ['-p', parent]), tree];
  const making = user.change(args, {input: `${input}\n`, signal});
  await step('git refused the commit', making);
  return (await making).trim();
}

/** Resolves to the commit that the base is to move to. */
async function resultOf(landing: Landing, tip: string, hasCommitted: boolean): Promise<string> {
  const {user, plan, squash, message} = landing;
  const {base, into, checkout, squashed} = plan;
  const common = await user.mergeBase(base, tip);
  if (common === tip) return base;
  // A hook may have changed files in that commit, so the merge is worked out again.
  const {tree, conflicts} = await trialMerge(user, user.reader, {base, tip, squashed});
  if (conflicts) throw new Conflict(nameOf(checkout), into, conflicts);
  const addsNothing = tree === (await user.reader.text(['rev-parse', `${base}^{tree}`]));
  if (addsNothing && (squash || common !== base)) return base;
  if (squash) {
    const isOneCommit = hasCommitted && plan.tip === base;
    return isOneCommit
      ? tip
      : createCommit(landing, {tree, parents: [base], hooks: hasCommitted ? [] : ['pre-commit']});
  }
  const policy = await user.setting('merge.ff');
  const wantsCommit = /^(false|no|off|0)$/i.test(policy) || (message !== undefined && !hasCommitted);
  if (common === base && (policy === 'only' || !wantsCommit)) return tip;
  if (policy === 'only')
    throw new Failure(
      `merge.ff is "only" and ${into} has moved on, so nothing was landed; rebase, or add --squash`,
    );
  return createCommit(landing, {tree, parents: [base, tip], hooks: ['pre-merge-commit']});
}

async function moveBase({user, plan}: Landing, commit: string): Promise<void> {
  const {holder, into, base, checkout, alreadyThere} = plan;
  const reason = `land ${nameOf(checkout)}`;
  if (!holder) {
    await user.change(['update-ref', '-m', reason, `refs/heads/${into}`, commit, base]);
    return;
  }
  const there = user.in(holder.path);
  // A hook may have run for minutes.
  if ((await there.reader.text(['symbolic-ref', '--quiet', 'HEAD'], {alsoFine: 1})) !== `refs/heads/${into}`)
    throw new GitRefusal('it is no longer checked out where it was', []);
  if (alreadyThere.length > 0)
    await there.reader.run(['update-index', '--add', '--remove', '-z', '--stdin'], {
      input: listOf(alreadyThere),
    });
  const options = ['--quiet', '--ff-only', '--no-squash', '--no-autostash', '--no-overwrite-ignore'];
  await there.change(['merge', ...options, commit], {env: {GIT_REFLOG_ACTION: reason}});
}

/** Resolves to the base's commit afterwards, which is the one before if it had all the work already. */
export function land(user: UserGit, plan: LandPlan, options: LandOptions): Promise<string> {
  return inTemporaryFolder(user.access.scratch, async folder => {
    const {into, base, checkout} = plan;
    const index = join(folder, 'index');
    const inCopy = {env: {GIT_INDEX_FILE: index}, signal: options.signal};
    const landing = {...options, user, plan, folder, inCopy};
    await copyIndex(user, index);
    let {tip} = plan;
    let commit: string;
    try {
      const hasCommitted = await commitFiles(landing);
      if (hasCommitted) tip = await user.reader.text(['rev-parse', 'HEAD']);
      commit = await resultOf(landing, tip, hasCommitted);
      await keepCommits(user, plan.stranded);
      options.signal.throwIfAborted();
      if (commit !== base) await step(`${into} could not be moved`, moveBase(landing, commit));
    } catch (error) {
      if (tip !== plan.tip)
        await user.change(['update-ref', '-m', 'reset: the land failed', 'HEAD', plan.tip, tip]);
      throw error;
    }
    if (options.squash && commit !== tip && commit !== base && checkout.branch !== undefined)
      await user.change(['config', '--local', noteKey(checkout.branch, 'landed'), `${tip} ${commit}`]);
    if (plan.uncommitted.length > 0) await user.change(['reset', '--quiet']);
    return commit;
  });
}
