/** How far a worktree is from its base, and whether its work has landed there. */
import {type ChangeCount, countChanges, MOST_TEXT_BYTES} from '../tree-diff.js';
import {internalCommit, type UserGit} from '../user-git.js';
import {inScratchOf, treeOfFiles, type Uncommitted, uncommittedIn} from '../working-tree.js';
import {type Base, baseOf, forkPoint, reflogOf, tipOfBase} from './base.js';
import {type Checkout, type Checkouts, isPresent} from './checkouts.js';
import {trialMerge} from './trial-merge.js';

export interface Progress {
  base: Base | undefined;
  /** Both count commits, and are undefined with no base. */
  ahead: number | undefined;
  behind: number | undefined;
  uncommitted: Uncommitted[];
  /** All that differs from where the branch left its base, committed or not. */
  changes: ChangeCount[];
  isLanded: boolean;
}

/** A branch whose reflog has only these has had no work of its own, so there is none to have landed. */
const ONLY_MOVED = /^(branch|rebase|checkout|Branch)\b|Fast-forward$/;

/** What a work tree's files hold beyond a commit. */
export async function changesSince(
  user: UserGit,
  commit: string,
  uncommitted: readonly Uncommitted[],
  git = user.reader,
): Promise<ChangeCount[]> {
  if (uncommitted.length === 0) return countChanges(git, commit, 'HEAD');
  return inScratchOf(
    user,
    async scratch => {
      const {tree, leftOut} = await treeOfFiles(user, scratch, {uncommitted, mostBytes: MOST_TEXT_BYTES});
      const uncounted = leftOut.map(({path}) => ({path, added: null, removed: null}));
      return [...(await countChanges(scratch.git, commit, tree)), ...uncounted];
    },
    git,
  );
}

/** Whether the base has a branch's changes without its commits, as after a squash or a rebase. */
function hasChangesOf(
  user: UserGit,
  {base, tip, fork}: Record<'base' | 'tip' | 'fork', string>,
): Promise<boolean> {
  return inScratchOf(user, async ({git}) => {
    const {tree} = await trialMerge(user, git, {base, tip, squashed: undefined});
    if (tree !== undefined) return tree === (await git.text(['rev-parse', `${base}^{tree}`]));
    // The base may have gone on to change the same lines. It then still has a commit with the very same patch.
    const squash = await internalCommit(git, {tree: `${tip}^{tree}`, parents: [fork]});
    for (const commits of [squash, tip])
      if (!/^\+/m.test(await git.text(['cherry', base, commits]))) return true;
    return false;
  });
}

export async function progressOf(checkouts: Checkouts, checkout: Checkout): Promise<Progress> {
  const {git} = checkouts;
  const {branch, head} = checkout;
  const own = isPresent(checkout) ? git.in(checkout.path) : undefined;
  const [base, uncommitted = []] = await Promise.all([
    baseOf(checkouts, checkout),
    own && uncommittedIn(own.reader, {submodules: true}),
  ]);
  const unknown = {base, ahead: undefined, behind: undefined, uncommitted, changes: [], isLanded: false};
  if (!base || head === undefined) return unknown;
  const tip = await tipOfBase(checkouts, base);
  const [counts, fork] = await Promise.all([
    git.reader.text(['rev-list', '--left-right', '--count', `${tip}...${head}`]),
    forkPoint(checkouts, checkout, tip),
  ]);
  const [behind = 0, ahead = 0] = counts.split('\t').map(Number);
  if (fork === undefined) return {...unknown, ahead, behind};
  const changes = await (own ? changesSince(own, fork, uncommitted) : countChanges(git.reader, fork, head));
  const isLanded = async (): Promise<boolean> => {
    if (ahead > 0) return fork === head || (behind > 0 && hasChangesOf(git, {base: tip, tip: head, fork}));
    const log = branch === undefined ? [] : await reflogOf(checkouts, `refs/heads/${branch}`);
    // Work that was reset away has not landed.
    return log.find(({words}) => !ONLY_MOVED.test(words))?.words.startsWith('reset') === false;
  };
  return {
    base,
    ahead,
    behind,
    uncommitted,
    changes,
    isLanded: uncommitted.length === 0 && (await isLanded()),
  };
}
