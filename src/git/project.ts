import {existsSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {gitFileTarget, isWorkTreeTop} from './git-folder.js';

/** A folder and those that hold it, nearest first. */
const upFrom = (folder: string): string[] =>
  folder === dirname(folder) ? [folder] : [folder, ...upFrom(dirname(folder))];

/** The top folder of the git work tree that holds `folder`, else `folder` itself. */
export function projectOf(folder: string): string {
  // Git looks no higher than a worktree that has lost its repository, which `git worktree repair` can give back.
  return upFrom(folder).find(at => isWorkTreeTop(at) || gitFileTarget(at) !== undefined) ?? folder;
}

/** Finding a stored workspace takes only these of its fields. */
interface Stored {
  project: string;
  panes: readonly {cwd: string}[];
}

/** The workspaces above `folder` that 0.1.0 opened from it, since it took anything named `.git` for a repository. */
export function workspacesOfMistakenProject(folder: string, stored: readonly Stored[]): Stored[] {
  const top = upFrom(folder).find(at => existsSync(join(at, '.git')));
  return top === undefined || top === folder || top === projectOf(folder)
    ? []
    : stored.filter(({project}) => project === top);
}

/**
 * Returns the project whose workspaces a command in `folder` means. A folder that has a workspace stays a project
 * when a repository appears around it. One that 0.1.0 mistook for a repository still counts where one of its panes
 * works.
 */
export function projectAmong(folder: string, stored: readonly Stored[]): string {
  const top = projectOf(folder);
  const nearest = upFrom(folder).find(
    at => at.length >= top.length && stored.some(({project}) => project === at),
  );
  const former = workspacesOfMistakenProject(folder, stored).find(({panes}) =>
    panes.some(({cwd}) => upFrom(cwd).includes(folder)),
  );
  return nearest ?? former?.project ?? top;
}
