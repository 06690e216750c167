/** The git branch that a folder is on. It is read from HEAD, and git is run only where that file does not say. */
import {join} from 'node:path';
import type {Environment} from '../base/environment.js';
import {runBriefly} from '../platform/run-briefly.js';
import {findGit} from './find-git.js';
import {gitFileTarget, textOf} from './git-folder.js';
import {projectOf} from './project.js';

const ASKING_MS = 2000;

/** For each repository in the reftable format: its list of tables, which changes with any reference, and the branch then. */
const asked = new Map<string, {tables: string | undefined; branch: Promise<string | undefined>}>();

const branchIn = (reference: string): string | undefined => /^refs\/heads\/(.+)/.exec(reference)?.[1];

async function askGit(gitFolder: string, env: Environment): Promise<string | undefined> {
  const {program} = findGit(env);
  if (!program) return undefined;
  const args = ['--git-dir', gitFolder, 'symbolic-ref', '--quiet', 'HEAD'];
  return branchIn((await runBriefly(program, args, {env: {}, timeoutMs: ASKING_MS})).stdout);
}

/** Resolves to undefined outside a repository, and with a detached HEAD. */
export async function currentBranch(folder: string, env: Environment): Promise<string | undefined> {
  const project = projectOf(folder);
  const gitFolder = gitFileTarget(project) ?? join(project, '.git');
  const branch = branchIn(textOf(join(gitFolder, 'HEAD'))?.replace(/^ref:\s*/, '') ?? '');
  // The reftable format leaves this name in HEAD, which no branch can have.
  if (branch !== '.invalid') return branch;
  const tables = textOf(join(gitFolder, 'reftable/tables.list'));
  const known = asked.get(gitFolder);
  if (known && known.tables === tables) return known.branch;
  const asking = askGit(gitFolder, env);
  asked.set(gitFolder, {tables, branch: asking});
  return asking;
}
