/**
 * A worktree has a clone of its own of each submodule, which goes when the worktree does. A commit that was made there
 * and never pushed must first be copied to the project's clone, or the base would point to a commit that nobody has.
 */
import {join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {isWorkTreeTop} from '../git-folder.js';
import {shownName, textOf} from '../snapshots/names.js';
import {type Difference, MODES, objectOf} from '../snapshots/repository.js';
import type {UserGit} from '../user-git.js';

export interface StrandedCommit {
  commit: string;
  /** The submodule's folder in the worktree, and in a work tree that stays. */
  from: string;
  to: string;
}

/** `staying` are the work trees whose clones may take a commit, the best first. */
export async function strandedCommits(
  user: UserGit,
  differences: readonly Difference[],
  staying: readonly string[],
): Promise<StrandedCommit[]> {
  const stranded: StrandedCommit[] = [];
  for (const {path, to: version} of differences) {
    const from = join(user.folder, textOf(path));
    if (!version?.startsWith(MODES.submodule) || !isWorkTreeTop(from)) continue;
    const commit = objectOf(version);
    if (!(await user.in(from).reader.text(['rev-list', '-1', commit, '--not', '--remotes']))) continue;
    const to = staying.map(top => join(top, textOf(path))).find(isWorkTreeTop);
    if (to === undefined)
      throw new Failure(
        `the submodule ${shownName(path)} has commits that exist only in this worktree; push them first`,
      );
    stranded.push({commit, from, to});
  }
  return stranded;
}

export async function keepCommits(user: UserGit, stranded: readonly StrandedCommit[]): Promise<void> {
  const fetch = ['fetch', '--quiet', '--no-tags', '--no-recurse-submodules'];
  const settings = ['protocol.file.allow=always'];
  for (const {commit, from, to} of stranded)
    await user.in(to).change([...fetch, from, `${commit}:refs/reprise/landed/${commit}`], {settings});
}
