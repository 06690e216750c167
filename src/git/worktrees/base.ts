/** What a work tree's branch was started from, and is to land in. Git keeps no such thing, so it is noted or inferred. */
import {Failure} from '../../base/failure.js';
import type {Checkout, Checkouts} from './checkouts.js';

export interface Base {
  /** As the user gave it, or would. */
  name: string;
  commit: string;
  /** The local branch that work lands in. A tag or a commit has none, and `origin/main` has `main`. */
  branch: string | undefined;
}

const USUAL_NAMES = ['main', 'master'];

/** Resolves to undefined if `name` names no commit. A branch is meant before a tag of the same name. */
export async function baseNamed(checkouts: Checkouts, given: string): Promise<Base | undefined> {
  const name = given.replace(/^refs\/(heads|remotes)\//, '');
  const local = checkouts.tipOf(name);
  if (local) return {name, commit: local, branch: name};
  const remote = checkouts.refs.get(`refs/remotes/${name}`);
  if (remote?.target) return baseNamed(checkouts, remote.target);
  const branch = name.replace(/^[^/]+\//, '');
  if (remote) return {name, commit: remote.commit, branch: checkouts.tipOf(branch) && branch};
  const commit = await checkouts.git.commitOf(name);
  if (commit !== undefined) return {name, commit, branch: undefined};
  const [only, ...others] = [...checkouts.refs.keys()].filter(
    ref => ref.replace(/^refs\/remotes\/[^/]+\//, '') === name,
  );
  return only !== undefined && others.length === 0 ? baseNamed(checkouts, only) : undefined;
}

export async function requiredBase(checkouts: Checkouts, name: string): Promise<Base> {
  const base = await baseNamed(checkouts, name);
  if (!base) throw new Failure(`"${name}" is not a branch, a tag or a commit`);
  return base;
}

/** What has happened to a ref, the latest first, in the words of its reflog. Times are in seconds. */
export async function reflogOf(checkouts: Checkouts, ref: string): Promise<{time: number; words: string}[]> {
  const args = ['log', '--walk-reflogs', '--no-show-signature', '--date=unix', '--format=%gd %gs', ref, '--'];
  const log = await checkouts.git.reader.text(args).catch(() => '');
  return Array.from(log.matchAll(/@\{(\d+)\} (.*)/g), ([, time, words = '']) => ({
    time: Number(time),
    words,
  }));
}

/** What git made a branch from. Where that was HEAD, it is the branch that the main work tree had then. */
async function startOf(checkouts: Checkouts, branch: string): Promise<string | undefined> {
  const first = (await reflogOf(checkouts, `refs/heads/${branch}`)).at(-1);
  const start = /^branch: Created from (.+)/.exec(first?.words ?? '')?.[1];
  if (!first || start !== 'HEAD') return start;
  const later = (await reflogOf(checkouts, 'HEAD')).filter(({time}) => time > first.time);
  return later.flatMap(({words}) => /^checkout: moving from (\S+) /.exec(words)?.[1] ?? []).at(-1);
}

/** The first that still exists of: what was noted, what git made the branch from, the main work tree's branch, and the usual ones. */
export async function baseOf(checkouts: Checkouts, {branch, isMain}: Checkout): Promise<Base | undefined> {
  const noted = checkouts.noted(branch, 'base');
  const known = noted === undefined ? undefined : await baseNamed(checkouts, noted);
  if (known) return known;

  const [main] = checkouts.all;
  const names = [
    branch === undefined ? undefined : await startOf(checkouts, branch),
    isMain ? undefined : main?.branch,
    'origin/HEAD',
    ...USUAL_NAMES,
  ];
  const isBranch = (name: string): boolean =>
    ['', 'refs/heads/', 'refs/remotes/'].some(start => checkouts.refs.has(start + name));
  const bases = await Promise.all(
    names.flatMap(name => (name !== undefined && isBranch(name) ? baseNamed(checkouts, name) : [])),
  );
  // A branch's own copy on a remote is its base only for want of another, as for `main` itself.
  const found = bases.find(base => base && (branch === undefined || base.branch !== branch));
  return found ?? bases.find(base => base && base.name !== branch);
}

/** The commit that the base is at for this work. After a land, the local branch is ahead of the remote's. */
export async function tipOfBase(checkouts: Checkouts, {commit, branch}: Base): Promise<string> {
  const local = branch === undefined ? undefined : checkouts.tipOf(branch);
  if (local === undefined || local === commit) return commit;
  return (await checkouts.git.mergeBase(local, commit)) === commit ? local : commit;
}

/** The commit from which a work tree's own work is counted. Work that was squashed into the base is no longer its own. */
export async function forkPoint(
  checkouts: Checkouts,
  {branch, head}: Checkout,
  baseTip: string,
): Promise<string | undefined> {
  if (head === undefined) return undefined;
  const squashed = await squashedTip(checkouts, branch, baseTip);
  return checkouts.git.mergeBase(head, baseTip, ...(squashed ? [squashed] : []));
}

/** The branch's commit that a `land --squash --keep` brought in, if the base still has what came of it. */
export async function squashedTip(
  checkouts: Checkouts,
  branch: string | undefined,
  baseTip: string,
): Promise<string | undefined> {
  const {git} = checkouts;
  const [tip = '', squash = ''] = checkouts.noted(branch, 'landed')?.split(' ') ?? [];
  if (!tip || !(await git.commitOf(tip)) || !(await git.commitOf(squash))) return undefined;
  return (await git.mergeBase(squash, baseTip)) === squash ? tip : undefined;
}
