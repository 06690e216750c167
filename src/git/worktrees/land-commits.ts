/** Makes the commits of a land, with the user's identity, signing and hooks. None of it touches the base. */
import {existsSync} from 'node:fs';
import {mkdir, readFile, writeFile} from 'node:fs/promises';
import {isAbsolute, join, resolve} from 'node:path';
import {Failure} from '../../base/failure.js';
import {bytesOf} from '../snapshots/names.js';
import {type ChangeOptions, GitRefusal, type UserGit} from '../user-git.js';
import {nameOf} from './checkouts.js';
import {Conflict, type LandPlan} from './land-plan.js';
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

export interface Landing extends LandOptions {
  user: UserGit;
  plan: LandPlan;
  /** A temporary folder. */
  folder: string;
  /** Git and the hooks get a copy of the index, so that a failure leaves what was staged as it was. */
  inCopy: ChangeOptions;
}

/** Says which step a refusal came from, since a hook's own last line may say anything. */
export function step<Result>(what: string, work: Promise<Result>): Promise<Result> {
  return work.catch((error: unknown) => {
    if (!(error instanceof GitRefusal)) throw error;
    throw new GitRefusal(`${what}, so nothing was landed: ${error.message}`, error.output);
  });
}

/** Husky keeps its hooks in an ignored folder, which a new worktree lacks. Git would then run none, so it is given the project's. */
export async function hookSettings(user: UserGit, others: readonly string[]): Promise<string[]> {
  const path = await user.setting('core.hooksPath', 'path');
  if (path === '' || isAbsolute(path) || existsSync(join(user.folder, path))) return [];
  return others
    .map(folder => join(folder, path))
    .filter(existsSync)
    .slice(0, 1)
    .map(found => `core.hooksPath=${found}`);
}

export const treeOfCopy = ({user, inCopy}: Landing): Promise<string> =>
  user.reader.text(['write-tree'], {env: inCopy.env});

const treeOfCommit = ({reader}: UserGit, commit: string): Promise<string> =>
  reader.text(['rev-parse', `${commit}^{tree}`]);

/** Commits what is uncommitted on the worktree's own branch. Resolves to the branch's commit afterwards. */
export async function commitFiles(landing: Landing): Promise<string> {
  const {user, plan, inCopy, message, subject} = landing;
  if (plan.uncommitted.length === 0) return plan.tip;
  const sparse = (await user.isAtLeast(34)) ? ['--sparse'] : [];
  await step('git could not add the files', user.change(['add', '--all', ...sparse], inCopy));
  if ((await treeOfCopy(landing)) === (await treeOfCommit(user, plan.tip))) return plan.tip;
  const committing = user.change(['commit', '--quiet', '--file=-'], {...inCopy, input: message ?? subject});
  await step('git or a hook refused the commit', committing);
  return user.reader.text(['rev-parse', 'HEAD']);
}

/**
 * Runs a hook that checks what is staged. It runs in the worktree, which has the tools that it needs, under a HEAD of
 * its own at the commit where the branch began. So all the branch's work is staged, and the files are as staged.
 */
async function check(landing: Landing, hook: string, fork: string): Promise<void> {
  const {user, folder, inCopy} = landing;
  const own = join(folder, 'git');
  const [common, before] = await Promise.all([
    user.reader.text(['rev-parse', '--git-common-dir']),
    treeOfCopy(landing),
  ]);
  await mkdir(join(own, 'reftable'), {recursive: true});
  await writeFile(join(own, 'commondir'), `${resolve(user.folder, common)}\n`);
  await writeFile(join(own, 'HEAD'), `${fork}\n`);
  const env = {...inCopy.env, GIT_DIR: own, GIT_WORK_TREE: user.folder};
  // A repository in the reftable format takes no HEAD from that file.
  await user.reader.run(['update-ref', '--no-deref', 'HEAD', fork], {env});
  await step(`the ${hook} hook refused`, user.runHook(hook, [], {...inCopy, env}));
  if ((await treeOfCopy(landing)) !== before)
    throw new Failure(
      `the ${hook} hook changed files in the worktree, so nothing was landed; land again to include that`,
    );
}

function usualMessage({plan: {checkout, into, commits}, squash, subject}: Landing): string {
  if (!squash) return `Merge ${checkout.branch ? `branch '${checkout.branch}'` : 'a worktree'} into ${into}`;
  const [only, ...others] = commits;
  if (others.length === 0) return only ?? subject;
  return [subject, '', ...commits.map(line => `* ${line}`)].join('\n');
}

async function createCommit(landing: Landing, tree: string, parents: readonly string[]): Promise<string> {
  const {user, folder, inCopy, squash, message, signal} = landing;
  const file = join(folder, 'COMMIT_EDITMSG');
  await writeFile(file, `${message ?? usualMessage(landing)}\n`);
  const hooks = {'prepare-commit-msg': [file, squash ? 'message' : 'merge'], 'commit-msg': [file]};
  for (const [hook, args] of Object.entries(hooks))
    await step(`the ${hook} hook refused`, user.runHook(hook, args, inCopy));
  const input = await user.reader.text(['stripspace'], {input: bytesOf(await readFile(file, 'utf8'))});
  if (input === '') throw new Failure('the message is empty, so nothing was landed');
  // Unlike `git commit`, this does not look at the setting by itself.
  const signing = (await user.setting('commit.gpgSign', 'bool')) === 'true' ? ['-S'] : [];
  const args = ['commit-tree', ...signing, ...parents.flatMap(parent => ['-p', parent]), tree];
  return (await step('git refused the commit', user.change(args, {input: `${input}\n`, signal}))).trim();
}

/** Resolves to the commit that the base is to move to, given the branch's with all its work. */
export async function resultOf(landing: Landing, tip: string): Promise<string> {
  const {user, plan, squash, message} = landing;
  const {base, into, checkout, squashed, commits} = plan;
  const hasCommitted = tip !== plan.tip;
  const fork = (await user.mergeBase(base, tip)) ?? base;
  if (fork === tip) return base;
  // A hook may have changed files in that commit, so the merge is worked out again.
  const {tree, conflicts} = await trialMerge(user, user.reader, {base, tip, squashed});
  if (conflicts) throw new Conflict(nameOf(checkout), into, conflicts);
  if (tree === (await treeOfCommit(user, base)) && (squash || fork !== base)) return base;
  if (squash) {
    if (hasCommitted && plan.tip === base) return tip;
    if (!hasCommitted || commits.length > 0) await check(landing, 'pre-commit', fork);
    return createCommit(landing, tree, [base]);
  }
  const policy = await user.setting('merge.ff');
  const wantsCommit = /^(false|no|off|0)$/i.test(policy) || (message !== undefined && !hasCommitted);
  if (fork === base && (policy === 'only' || !wantsCommit)) return tip;
  if (policy === 'only')
    throw new Failure(
      `merge.ff is "only" and ${into} has moved on, so nothing was landed; rebase, or add --squash`,
    );
  await check(landing, 'pre-merge-commit', fork);
  return createCommit(landing, tree, [base, tip]);
}
