/** Which folder a pane's checkpoints are of, and whether the user wants them. */
import {homedir} from 'node:os';
import {isWithin} from '../../checkpoints/names.js';
import {canonical} from '../../storage/paths.js';
import {isWorkTreeTop, projectOf} from '../../storage/project.js';
import type {Environment} from '../environment.js';
import type {Pane} from '../pane/pane.js';

export interface Site {
  root: string;
  /** Where git is looked for. */
  env: Environment;
  /** By the flag or the variable. */
  declined: boolean;
}

export const declinesCheckpoints = ({REPRISE_CHECKPOINTS: value = ''}: Environment): boolean =>
  /^(false|off|no|0)$/i.test(value.trim());

/** True of the root folder too. */
export const holdsHome = (root: string, {HOME}: Environment): boolean =>
  isWithin(root, canonical(HOME ?? homedir()));

/** A repository of dotfiles in the home folder does not make everything below it one project. */
export function siteAt(folder: string, env: Environment, project = folder): Site {
  const cwd = canonical(folder);
  const repository = [projectOf(cwd)].filter(isWorkTreeTop);
  const root = [...repository, project].find(root => isWithin(root, cwd) && !holdsHome(root, env)) ?? cwd;
  return {root, env, declined: declinesCheckpoints(env)};
}

export function siteOf({watch, launcher, record, workspace}: Pane): Site {
  const site = siteAt(
    watch?.run.origin.cwd ?? record.cwd,
    watch?.run.place.env ?? launcher.env,
    workspace.record.project,
  );
  return {...site, declined: site.declined || workspace.declinesCheckpoints};
}
