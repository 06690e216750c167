/** A work tree's branch and changed lines. It is asked for by nobody's command, so it runs nothing that the repository names. */
import {totalOf} from '../base/amounts.js';
import {type Git, namesIn} from './git.js';
import type {UserGit} from './user-git.js';
import {uncommittedIn} from './working-tree.js';
import {baseOf, forkPoint, tipOfBase} from './worktrees/base.js';
import {Checkouts} from './worktrees/checkouts.js';
import {linkedRepository} from './worktrees/on-disk.js';
import {changesSince} from './worktrees/progress.js';

/** Each uncommitted file is read at each change, so with more than this the lines are not counted. */
const MOST_FILES = 1000;

/** Returns a git that fetches nothing, and runs none of the filters in the repository's own settings. */
export async function guardedGit({reader}: UserGit): Promise<Git> {
  const args = ['config', '-z', '--show-scope', '--name-only', '--get-regexp', '^filter\\.'];
  const fields = namesIn(await reader.text(args, {alsoFine: 1}));
  const keys = fields.filter((_, at) => at % 2 === 1 && ['local', 'worktree'].includes(fields[at - 1] ?? ''));
  // A filter's name may hold "=", which -c would take for the end of the key.
  const blanked = keys.flatMap((key, at): [string, string][] => [
    [`GIT_CONFIG_KEY_${at}`, key],
    [`GIT_CONFIG_VALUE_${at}`, ''],
  ]);
  return reader.with({
    env: {
      GIT_ALLOW_PROTOCOL: '',
      ...(keys.length > 0 && {GIT_CONFIG_COUNT: String(keys.length)}),
      ...Object.fromEntries(blanked),
    },
  });
}

async function startOfWork(user: UserGit): Promise<string | undefined> {
  if (linkedRepository(user.folder) === undefined) return undefined;
  const checkouts = await Checkouts.read(user.folder, user.access);
  const checkout = checkouts.at(user.folder);
  const base = checkout && (await baseOf(checkouts, checkout));
  return base && forkPoint(checkouts, checkout, await tipOfBase(checkouts, base));
}

/** In a linked worktree they are counted from its base, since all its work is to land. Elsewhere they are the uncommitted ones. */
export async function changedLines(user: UserGit, git: Git): Promise<{added: number; removed: number}> {
  const [uncommitted, start] = await Promise.all([uncommittedIn(git, {most: MOST_FILES}), startOfWork(user)]);
  if (uncommitted.length === 0 && start === undefined) return {added: 0, removed: 0};
  return totalOf(await changesSince(user, start ?? (await user.headOrNothing()), uncommitted, git));
}
