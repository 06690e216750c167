/** Which folder a pane's checkpoints are of, and whether the user wants them. */
import {homedir} from 'node:os';
import type {Environment} from '../../base/environment.js';
import {isWorkTreeTop} from '../../git/git-folder.js';
import {projectOf} from '../../git/project.js';
import {isWithin} from '../../git/snapshots/names.js';
import {canonical} from '../../platform/paths.js';

export interface CheckpointFolder {
  root: string;
  /** Git is looked for on the PATH of this environment. */
  env: Environment;
  /** The user has switched checkpoints off here, by --no-checkpoints or its variable. */
  declined: boolean;
}

export const declinesCheckpoints = ({REPRISE_CHECKPOINTS: value = ''}: Environment): boolean =>
  /^(false|off|no|0)$/i.test(value.trim());

/** Whether the folder is the home folder or above it, where a snapshot would take in everything. */
export const holdsHome = (root: string, {HOME}: Environment): boolean =>
  isWithin(root, canonical(HOME ?? homedir()));

/** A repository of dotfiles in the home folder does not make everything below it one project. */
export function checkpointFolderAt(folder: string, env: Environment, project = folder): CheckpointFolder {
  const cwd = canonical(folder);
  const repository = [projectOf(cwd)].filter(isWorkTreeTop);
  const root = [...repository, project].find(root => isWithin(root, cwd) && !holdsHome(root, env)) ?? cwd;
  return {root, env, declined: declinesCheckpoints(env)};
}
