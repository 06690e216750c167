/**
 * Removes a worktree so that it can be recovered. Nothing of it is touched until its archive is whole. Its folder is
 * then renamed, which is the one step that decides: after a crash, `settleRemovals` drops the archive of a worktree
 * that still has its name, and finishes the removal of one that has not.
 */
import {existsSync} from 'node:fs';
import {rename, rmdir} from 'node:fs/promises';
import {dirname, join} from 'node:path';
import {Failure, messageOf} from '../../base/failure.js';
import {abbreviateHome, canonical} from '../../platform/paths.js';
import {writeDurably} from '../../storage/durable-file.js';
import {makePrivateFolder, shortHash, worktreesDir} from '../../storage/paths.js';
import {gitFileTarget, textOf as textOfFile} from '../git-folder.js';
import {listOf, namesIn} from '../git.js';
import {isWithin, textOf} from '../snapshots/names.js';
import {internalCommit, type UserGit} from '../user-git.js';
import {Archive, KEPT_DAYS, type Removed} from './archive.js';
import {baseOf} from './base.js';
import {type Checkout, type Checkouts, gitFolderOf, isPresent, NOTES, whyAbsent} from './checkouts.js';
import {keepTree, removeTree, type TooBig, unchangedFiles} from './kept-files.js';
import {settleRecovery} from './recover.js';

export interface Removal {
  checkout: Checkout;
  how: Removed['how'];
  /** Only what the user was told of is left out. */
  tooBig: readonly TooBig[];
  keepsBranch: boolean;
}

/** Git makes these anew, or they name objects that nothing keeps. */
const REMADE = /^(HEAD|gitdir|commondir|locked|logs|refs|reftable|[^/]*\.lock|fsmonitor.*)$/;

/** Tells this server's archives from those of one with another data folder, which may be at work on them. */
const ownerOf = ({access}: UserGit): string => shortHash(access.scratch).slice(0, 6);

const asideOf = ({id}: Archive, {path}: Removed): string => join(dirname(path), `.reprise-removing-${id}`);

/** Refuses what would take something else with it. */
export function checkRemovable(checkouts: Checkouts, checkout: Checkout): void {
  const {path} = checkout;
  const inner = checkouts.all.find(
    other => other !== checkout && isWithin(path, other.path) && isPresent(other),
  );
  if (inner)
    throw new Failure(`the worktree ${abbreviateHome(inner.path)} lies within it; remove that first`);
  if (existsSync(path) && !isPresent(checkout)) throw new Failure(whyAbsent(checkout));
}

/** A tree that holds every object that the index names. An index with a conflict has no tree of its own. */
async function treeOfIndex({reader}: UserGit): Promise<string> {
  const own = await reader.text(['write-tree']).catch(() => undefined);
  if (own !== undefined) return own;
  const blobs = namesIn(await reader.run(['ls-files', '-z', '--stage'])).flatMap(
    line => /^(?!16)\d+ (\w+)/.exec(line)?.[1] ?? [],
  );
  const input = listOf([...new Set(blobs)].map(id => `100644 blob ${id}\t${id}`));
  return reader.text(['mktree', '-z', '--missing'], {input});
}

/** A rebase or a merge that is under way needs these, and may have put the uncommitted work in one. */
async function commitsInUse(user: UserGit): Promise<string[]> {
  const own = gitFolderOf({path: user.folder});
  const files = ['rebase-merge', 'rebase-apply'].flatMap(folder =>
    ['autostash', 'orig-head', 'onto'].map(name => join(own, folder, name)),
  );
  const ids = [
    ...files,
    ...['MERGE_HEAD', 'MERGE_AUTOSTASH', 'CHERRY_PICK_HEAD'].map(name => join(own, name)),
  ].flatMap(file => textOfFile(file)?.split('\n') ?? []);
  return (await Promise.all(ids.map(id => user.commitOf(id)))).flatMap(id => id ?? []);
}

async function fill(archive: Archive, {checkout, how, tooBig}: Removal): Promise<string | undefined> {
  const {path, head, branch = path} = checkout;
  const user = isPresent(checkout) ? archive.git.in(path) : undefined;
  const tree = await (user ? treeOfIndex(user) : archive.git.reader.text(['mktree'], {input: ''}));
  const parents = [...new Set([head ?? [], user ? await commitsInUse(user) : []].flat())];
  const pin = await internalCommit(archive.git.reader, {
    tree,
    parents,
    message: `${branch}, as it was ${how}`,
  });
  await archive.git.change(['update-ref', archive.ref, pin]);
  const gitFolder = user && gitFileTarget(path);
  if (!user || gitFolder === undefined) return undefined;
  const unchanged = await unchangedFiles(user);
  const skipped = new Set([
    '.git',
    ...unchanged.map(file => file.path),
    ...tooBig.map(big => big.path.replace(/\/$/, '')),
  ]);
  await keepTree(path, archive.part('files'), file => skipped.has(file));
  await keepTree(gitFolder, archive.part('git'), file => REMADE.test(file));
  await writeDurably(archive.part('unchanged.json'), JSON.stringify(unchanged));
  return canonical(gitFolder);
}

/** Every step can be run again. */
async function finish(checkouts: Checkouts, archive: Archive, removed: Removed): Promise<void> {
  const {git} = checkouts;
  const {path, branch, head, settings} = removed;
  const listed = checkouts.at(path);
  if (listed && !existsSync(path)) await git.change(['worktree', 'remove', '--force', '--force', path]);
  const isInUse = checkouts.all.some(each => each.branch === branch && existsSync(each.path));
  try {
    if (
      settings &&
      branch !== undefined &&
      checkouts.tipOf(branch) === head &&
      head !== undefined &&
      !isInUse
    )
      await git.change(['branch', '--quiet', '-D', '--', branch]);
  } finally {
    // A branch that git will not delete is reported once. To try again would fail every later command, `recover` too.
    await archive.write({...removed, isRemoving: false});
  }
}

async function clearAway(archive: Archive, removed: Removed): Promise<void> {
  const aside = asideOf(archive, removed);
  await removeTree(aside).catch((error: unknown) => {
    throw new Failure(`${abbreviateHome(aside)} is left over, and can be deleted: ${messageOf(error)}`);
  });
  // A branch named fix/retry leaves a folder fix, which would be in the way of a branch named fix.
  const own = canonical(worktreesDir(archive.git.access.env));
  for (let folder = dirname(aside); folder !== own && isWithin(own, folder); folder = dirname(folder))
    await rmdir(folder).catch(() => undefined);
}

export async function removeWorktree(checkouts: Checkouts, removal: Removal): Promise<void> {
  const {git} = checkouts;
  const {checkout, how, tooBig, keepsBranch} = removal;
  const {path, branch, head} = checkout;
  const time = Date.now();
  const id = `${time}-${ownerOf(git)}`;
  const archive = new Archive(git, id, join(await Archive.folderOf(git), id));
  // A base that was inferred from the branch's reflog would be lost with that.
  const base = checkouts.noted(branch, 'base') === undefined ? await baseOf(checkouts, checkout) : undefined;
  const inferred: [string, string][] = base ? [[NOTES.base, base.name]] : [];
  const removed: Removed = {
    ...{version: 1, how, time, path, branch, head, isRemoving: true},
    settings:
      branch === undefined || keepsBranch ? undefined : [...checkouts.settingsOf(branch), ...inferred],
    notKept: tooBig.map(big => textOf(big.path)),
  };
  try {
    makePrivateFolder(archive.folder);
    removed.gitFolder = await fill(archive, removal);
    await archive.write(removed);
    if (removed.gitFolder !== undefined) await rename(path, asideOf(archive, removed));
  } catch (error) {
    await archive.delete().catch(() => undefined);
    throw new Failure(`the worktree stays, since it could not be put away safely: ${messageOf(error)}`);
  }
  await finish(checkouts, archive, removed);
  await clearAway(archive, removed);
  for (const old of await Archive.all(git))
    if (old.removed && old.removed.time < time - KEPT_DAYS * 86_400_000) await old.archive.delete();
}

/** Deals with the removals and recoveries that a crash cut short. Resolves to whether that changed the repository's worktrees. */
export async function settleRemovals(checkouts: Checkouts): Promise<boolean> {
  let hasFinished = false;
  for (const {archive, removed} of await Archive.all(checkouts.git)) {
    if (!archive.id.endsWith(ownerOf(checkouts.git))) continue;
    if (removed?.recovery) {
      await settleRecovery(await checkouts.again(), archive, removed);
      hasFinished = true;
      continue;
    }
    const isAside = removed !== undefined && existsSync(asideOf(archive, removed));
    if (!removed || (removed.isRemoving && !isAside && removed.gitFolder && existsSync(removed.path))) {
      await archive.delete();
      continue;
    }
    if (removed.isRemoving) await finish(checkouts, archive, removed);
    hasFinished ||= removed.isRemoving;
    // What could not be deleted has been reported once, and must not fail every later command.
    if (isAside) await clearAway(archive, removed).catch(() => undefined);
  }
  return hasFinished;
}
