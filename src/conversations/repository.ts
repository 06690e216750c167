import {readFileSync, statSync} from 'node:fs';
import {dirname, join, resolve} from 'node:path';
import {canonical} from '../storage/paths.js';
import {projectOf} from '../storage/project.js';

/** The same for every folder of a project, and for every worktree of its repository. */
export function repositoryOf(folder: string): string {
  const project = projectOf(canonical(folder));
  const git = join(project, '.git');
  if (!statSync(git, {throwIfNoEntry: false})?.isFile()) return project;
  // A worktree's .git is a file that points into the repository's; a submodule's points elsewhere.
  const common = /^gitdir: (.*)\/worktrees\/[^/]+\/?$/m.exec(readFileSync(git, 'utf8'))?.[1];
  return common === undefined
    ? project
    : canonical(common.endsWith('/.git') ? dirname(resolve(project, common)) : resolve(project, common));
}
