import {basename, dirname} from 'node:path';
import {gitFileTarget} from '../storage/git-folder.js';
import {canonical} from '../storage/paths.js';
import {projectOf} from '../storage/project.js';

/** The same for every folder of a project, and for every worktree of its repository. */
export function repositoryOf(folder: string): string {
  const project = projectOf(canonical(folder));
  // A worktree's .git is a file that points into the repository's; a submodule's points elsewhere.
  const common = /^(.*)\/worktrees\/[^/]+\/?$/s.exec(gitFileTarget(project) ?? '')?.[1];
  if (common === undefined) return project;
  return canonical(basename(common) === '.git' ? dirname(common) : common);
}
