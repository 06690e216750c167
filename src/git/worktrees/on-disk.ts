/** Which repository a folder belongs to as the disk is now, and which worktrees git knows of. Nothing here runs git. */
import {readdirSync, statSync} from 'node:fs';
import {basename, dirname, join, resolve} from 'node:path';
import {canonical} from '../../platform/paths.js';
import {gitFileTarget, textOf} from '../git-folder.js';
import {projectOf} from '../project.js';

/** A folder, for the time that it was a linked worktree of a repository. Times are in milliseconds since 1970. */
export interface Worktree {
  folder: string;
  repository: string;
  since: number;
  /** Something else took the worktree's place at this time. Removal alone sets none, since its agent may have run on. */
  until?: number;
}

/** Returns undefined unless the folder is the top of a linked worktree. */
export function linkedRepository(folder: string): string | undefined {
  // A worktree's .git is a file that points into the repository's; a submodule's points elsewhere.
  const common = /^(.*)\/worktrees\/[^/]+\/?$/s.exec(gitFileTarget(folder) ?? '')?.[1];
  return common === undefined ? undefined : canonical(basename(common) === '.git' ? dirname(common) : common);
}

/** The result is the same for every folder of a project, and for every worktree of its repository. */
export function repositoryOf(folder: string): string {
  const project = projectOf(canonical(folder));
  return linkedRepository(project) ?? project;
}

/** Returns undefined if the path cannot be seen. `made` is 0 on a file system that does not keep that time. */
export function timesOf(path: string): {made: number; written: number} | undefined {
  try {
    const stats = statSync(path, {throwIfNoEntry: false});
    return stats && {made: stats.birthtimeMs, written: stats.mtimeMs};
  } catch {
    return undefined;
  }
}

/** The worktree whose top is `project`, if it is one. */
export function worktreeAt(project: string): Worktree | undefined {
  const repository = linkedRepository(project);
  const since = repository && timesOf(join(project, '.git'))?.written;
  return repository && since ? {folder: project, repository, since} : undefined;
}

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return []; // Most repositories have no worktrees, and many projects are no repository.
  }
}

/** The branches that a repository's linked worktrees have checked out. A repository in the reftable format shows none. */
export const worktreeBranches = (repository: string): string[] =>
  listedWorktrees(repository).flatMap(({folder}) => {
    const record = gitFileTarget(folder);
    return /^ref: refs\/heads\/([^.].*)/.exec((record && textOf(join(record, 'HEAD'))) ?? '')?.[1] ?? [];
  });

/** Git still lists a worktree whose folder was deleted by hand, until it is pruned. */
export function listedWorktrees(repository: string): Worktree[] {
  // A bare repository has its worktrees' records directly in `worktrees`.
  return [join(repository, '.git/worktrees'), join(repository, 'worktrees')].flatMap(records =>
    namesIn(records).flatMap(name => {
      const file = join(records, name, 'gitdir');
      const [target, since] = [textOf(file), timesOf(file)?.written];
      return target && since
        ? {folder: canonical(dirname(resolve(records, name, target))), repository, since}
        : [];
    }),
  );
}
