/** Works out what landing a worktree would do, and refuses what cannot be done safely. It changes nothing. */
import {existsSync} from 'node:fs';
import {join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {abbreviateHome} from '../../platform/paths.js';
import {namesIn} from '../git.js';
import {versionOnDisk} from '../snapshots/disk.js';
import {fewNames, foldersOf} from '../snapshots/names.js';
import {type Difference, differencesIn, isMode, MODES} from '../snapshots/repository.js';
import {type ChangeCount, countChanges} from '../tree-diff.js';
import {internalCommit, type UserGit} from '../user-git.js';
import {inScratchOf, treeOfFiles, type Uncommitted, uncommittedIn} from '../working-tree.js';
import {baseOf, squashedTip} from './base.js';
import {
  branchBeingRebased,
  type Checkout,
  type Checkouts,
  gitFolderOf,
  isPresent,
  nameOf,
  whyAbsent,
} from './checkouts.js';
import {type StrandedCommit, strandedCommits} from './submodules.js';
import {type MergeSides, trialMerge} from './trial-merge.js';

export interface LandPlan extends MergeSides {
  checkout: Checkout;
  /** The branch that takes the work, and the work tree that has it checked out, if one has. */
  into: string;
  holder: Checkout | undefined;
  /** The subjects of the commits that the base lacks, oldest first. */
  commits: string[];
  uncommitted: Uncommitted[];
  /** The tree of the worktree's files, by which a later plan is known to be the same. */
  files: string;
  /** What the base's files gain. */
  changes: ChangeCount[];
  /** The files of `holder` that are uncommitted and already as they will be, as a land that was cut short leaves them. */
  alreadyThere: (Difference & {isStaged: boolean})[];
  movesSubmodules: boolean;
  stranded: StrandedCommit[];
}

export interface LandRequest {
  /** The branch to land in, if not the base. */
  into?: string;
  squash?: boolean;
}

export class Conflict extends Failure {
  constructor(
    branch: string,
    readonly into: string,
    readonly paths: readonly string[],
  ) {
    const where = paths.length > 0 ? ` in ${fewNames(paths, 50)}` : '';
    super(`${branch} conflicts with ${into}${where}, so nothing was changed; merge ${into} into it first`);
  }
}

/** What git leaves in a work tree's own folder while something is half done there. */
const UNFINISHED = {
  MERGE_HEAD: 'merge',
  'rebase-merge': 'rebase',
  'rebase-apply': 'rebase',
  CHERRY_PICK_HEAD: 'cherry-pick',
  REVERT_HEAD: 'revert',
  sequencer: 'cherry-pick or a revert',
  BISECT_LOG: 'bisection',
};

function checkFinished(checkout: Checkout): void {
  const [, what] =
    Object.entries(UNFINISHED).find(([name]) => existsSync(join(gitFolderOf(checkout), name))) ?? [];
  if (what) throw new Failure(`a ${what} is under way in ${abbreviateHome(checkout.path)}; finish it first`);
}

async function targetOf(
  checkouts: Checkouts,
  checkout: Checkout,
  {into: given, squash}: LandRequest,
): Promise<string> {
  const base = await baseOf(checkouts, checkout);
  const [name, into] = [nameOf(checkout), given ?? base?.branch];
  if (into === undefined) {
    const local =
      checkouts.refs.has(`refs/remotes/${base?.name ?? ''}`) && base?.name.replace(/^[^/]+\//, '');
    const remedy = local ? `"git branch ${local} ${base?.name ?? ''}" makes one` : 'name one with --into';
    throw new Failure(
      `${name} ${base ? `started from ${base.name}, which is no local branch` : 'has no base'}; ${remedy}`,
    );
  }
  if (into === checkout.branch) throw new Failure(`${into} cannot land in itself; name another with --into`);
  const tip = checkouts.tipOf(into);
  const fork =
    squash &&
    base &&
    tip &&
    base.commit !== tip &&
    (await checkouts.git.mergeBase(base.commit, checkout.head ?? tip));
  // One commit would pass off the work that it started from as its own.
  if (fork && base.branch === into && (await checkouts.git.mergeBase(fork, tip)) !== fork)
    throw new Failure(`${into} lacks commits of ${base.name} that ${name} started from; pull them first`);
  return into;
}

function checkLandable(uncommitted: readonly Uncommitted[]): void {
  const refuse = (isMeant: (each: Uncommitted) => boolean, problem: string): void => {
    const paths = uncommitted.filter(isMeant).map(({path}) => path);
    if (paths.length > 0) throw new Failure(problem.replace('%', () => fewNames(paths)));
  };
  refuse(({kind}) => kind === 'unmerged', 'a conflict is unresolved in %; resolve it first');
  refuse(({isDirty}) => isDirty, 'the submodule % has uncommitted changes; commit them there first');
  refuse(
    ({kind}) => kind === 'repository',
    '% is a repository of its own, so its files cannot be landed; ignore it, or delete its .git',
  );
}

/** Refuses to write over what the base's work tree has not committed. Resolves to the files that need no writing. */
async function checkRoom(
  holder: UserGit,
  differences: readonly Difference[],
): Promise<LandPlan['alreadyThere']> {
  const written = new Map(differences.map(difference => [difference.path, difference]));
  const folders = new Set(differences.flatMap(({path, to}) => (to ? foldersOf(path) : [])));
  const dirty = (await uncommittedIn(holder.reader, {most: Infinity})).filter(
    ({kind}) => kind !== 'submodule',
  );
  const staged = differencesIn(
    await holder.reader.run(['diff-index', '--cached', '-z', '--no-renames', 'HEAD']),
  );
  const [same, others] = [[] as LandPlan['alreadyThere'], [] as string[]];
  for (const {path} of dirty) {
    const difference = written.get(path);
    const indexed = staged.find(each => each.path === path);
    if (difference) {
      const version = await versionOnDisk(holder.folder, difference);
      if (version === difference.to && (!indexed || indexed.to === version))
        same.push({...difference, isStaged: indexed !== undefined});
      // A file that is only missing has nothing to lose, and git writes it. A git that is killed leaves one so.
      else if (version !== null || indexed) others.push(path);
    } else if (folders.has(path) || foldersOf(path).some(folder => written.get(folder)?.to))
      others.push(path);
  }
  if (others.length > 0)
    throw new Failure(
      `${abbreviateHome(holder.folder)} has uncommitted changes to ${fewNames(others, 50)}, which this would overwrite, so nothing was changed; commit or stash them`,
    );
  return same;
}

export async function planLand(
  checkouts: Checkouts,
  checkout: Checkout,
  request: LandRequest,
): Promise<LandPlan> {
  const {head: tip, path} = checkout;
  if (!isPresent(checkout)) throw new Failure(whyAbsent(checkout));
  if (tip === undefined) throw new Failure(`${nameOf(checkout)} has no commit`);
  const into = await targetOf(checkouts, checkout, request);
  const base = checkouts.tipOf(into);
  if (base === undefined) throw new Failure(`there is no branch ${into}`);
  const holder = checkouts.holding(into);
  if (holder && !isPresent(holder))
    throw new Failure(
      `${into} is checked out in ${abbreviateHome(holder.path)}, where no work tree is found; run this in the project, or discard that worktree`,
    );
  for (const each of checkouts.all)
    if (each === checkout || each === holder || branchBeingRebased(each) === into) checkFinished(each);

  const user = checkouts.git.in(path);
  if (!(await user.mergeBase(base, tip)))
    throw new Failure(`${nameOf(checkout)} and ${into} have no history in common`);
  const uncommitted = await uncommittedIn(user.reader, {submodules: true});
  checkLandable(uncommitted);
  const squashed = await squashedTip(checkouts, checkout.branch, base);
  const known = [base, squashed ?? []].flat().map(commit => `^${commit}`);
  const log = [
    'log',
    '-z',
    '--reverse',
    '--no-merges',
    '--no-show-signature',
    '--format=%s',
    tip,
    ...known,
    '--',
  ];
  const commits = namesIn(await user.reader.text(log));
  return inScratchOf(user, async scratch => {
    const {git} = scratch;
    const {tree: files, leftOut} = await treeOfFiles(user, scratch, {uncommitted});
    if (leftOut.length > 0) throw new Failure(`${fewNames(leftOut.map(({path}) => path))} cannot be read`);
    const whole = await internalCommit(git, {tree: files, parents: [tip]});
    const {tree, conflicts} = await trialMerge(user, git, {base, tip: whole, squashed});
    if (conflicts) throw new Conflict(nameOf(checkout), into, conflicts);
    const differences = differencesIn(
      await git.run(['diff-tree', '-r', '-z', '--no-renames', '--ignore-submodules=none', base, tree]),
    );
    return {
      ...{checkout, into, holder, base, tip, squashed, commits, uncommitted, files},
      changes: await countChanges(git, base, tree),
      alreadyThere: holder ? await checkRoom(user.in(holder.path), differences) : [],
      movesSubmodules: differences.some(({to}) => isMode(to, MODES.submodule)),
      stranded: await strandedCommits(user, differences, [holder?.path ?? [], checkouts.git.folder].flat()),
    };
  });
}
