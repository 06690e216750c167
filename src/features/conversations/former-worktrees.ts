/**
 * A transcript names only its folder, and a removed worktree leaves nothing there that names its repository. So the
 * worktrees that have been seen are remembered. A path can be used again, so each is remembered with its time.
 */
import {join} from 'node:path';
import {linkedRepository, timesOf, type Worktree} from '../../git/worktrees/on-disk.js';
import {isFolder} from '../../platform/paths.js';

export const liesIn = ({folder}: Pick<Worktree, 'folder'>, path: string): boolean =>
  path === folder || path.startsWith(`${folder}/`);

const isThere = ({folder, repository}: Worktree): boolean => linkedRepository(folder) === repository;

/** Returns the time at which something else took a worktree's place, or undefined if nothing has. */
function replacedAt(worktree: Worktree, now: number): number | undefined {
  const times = [worktree.folder, join(worktree.folder, '.git')].map(timesOf);
  if (!times[0] || isThere(worktree)) return undefined;
  return times.find(time => time && time.made > worktree.since)?.made ?? now;
}

/** Adds the worktrees just seen to the known ones, and ends those whose place has been taken. The oldest comes first. */
export function mergeWorktrees(
  known: readonly Worktree[],
  seen: readonly Worktree[],
  now: number,
): Worktree[] {
  const all: Worktree[] = [];
  const latest = new Map<string, Worktree>();
  for (const worktree of [...known, ...seen].sort((a, b) => a.since - b.since)) {
    const before = latest.get(worktree.folder);
    if (before?.repository === worktree.repository && worktree.since < (before.until ?? Infinity)) {
      before.until ??= worktree.until;
      continue;
    }
    if (before) before.until ??= worktree.since;
    const own = {...worktree};
    latest.set(own.folder, own);
    all.push(own);
  }
  for (const worktree of latest.values())
    // A worktree that was only out of reach for a while, as on a disk that was not mounted, has not ended.
    worktree.until = isThere(worktree) ? undefined : (worktree.until ?? replacedAt(worktree, now));
  return all;
}

/**
 * Returns a look-up of the worktree, no longer there, in which `folder` lay at a time. Between two worktrees, their
 * place was a project of its own.
 */
export function formerWorktreeOf(
  known: readonly Worktree[],
  folder: string,
): (time: number) => Worktree | undefined {
  const around = known
    // A repository that has moved leaves its worktrees to be known by what they now point to.
    .filter(worktree => liesIn(worktree, folder) && isFolder(worktree.repository))
    .sort((a, b) => b.folder.length - a.folder.length)
    .map(worktree => ({worktree, isRemoved: !isThere(worktree)}));
  return time => {
    const found = around.find(({worktree}) => time < (worktree.until ?? Infinity));
    if (!found) return undefined;
    const {worktree, isRemoved} = found;
    const isBetween =
      time < worktree.since &&
      around.some(
        other => other.worktree.folder === worktree.folder && other.worktree.since < worktree.since,
      );
    if (isBetween) return {...worktree, repository: worktree.folder};
    return isRemoved ? worktree : undefined;
  };
}
