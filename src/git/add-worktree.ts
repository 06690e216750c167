/** A branch's own git worktree, outside the project. Reprise adds these and never removes one. */
import {existsSync} from 'node:fs';
import {dirname, join} from 'node:path';
import type {Environment} from '../base/environment.js';
import {Failure} from '../base/failure.js';
import {canonical} from '../platform/paths.js';
import {runBriefly} from '../platform/run-briefly.js';
import {makePrivateFolder, worktreesDir, worktreesName} from '../storage/paths.js';
import {findGit} from './find-git.js';

interface GitOptions {
  /** Git gets the user's environment, so that it finds their settings and their hooks find their programs. */
  env: Environment;
  signal: AbortSignal;
}

async function runGit(args: string[], {env, signal}: GitOptions): Promise<string> {
  const failure = (reason: string): Failure => new Failure(`cannot add a worktree: ${reason}`);
  const {program, obstacle = 'git is not installed'} = findGit(env);
  if (!program) throw failure(obstacle);
  const {status, stdout, stderr} = await runBriefly(program, args, {env, signal, maxLength: Infinity});
  if (status === 0) return stdout;
  throw failure(
    /^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ??
      (stderr.trim() || `git ended with ${status ?? 'a signal'}`),
  );
}

export async function ensureWorktree(
  {project, branch}: {project: string; branch: string},
  options: GitOptions,
): Promise<string> {
  const git = (args: string[]): Promise<string> => runGit(['-C', project, ...args], options);
  const listed = (await git(['worktree', 'list', '--porcelain']))
    .split('\n\n')
    .map(entry => entry.split('\n'));
  const folderOf = (entry: string[] | undefined): string | undefined => entry?.[0]?.slice('worktree '.length);
  const repository = folderOf(listed[0]) ?? project;
  // This also refuses a name that git would read as an option, or expand to another branch's.
  if ((await git(['check-ref-format', '--branch', branch])).trim() !== branch)
    throw new Failure(`"${branch}" is not a branch's own name`);

  const existing = folderOf(listed.find(entry => entry.includes(`branch refs/heads/${branch}`)));
  if (existing === project) throw new Failure(`${branch} is the branch of the project itself; give another`);
  if (existing !== undefined && existsSync(existing)) return canonical(existing);

  const folder = join(worktreesDir(options.env), worktreesName(repository), branch);
  makePrivateFolder(dirname(folder));
  const refs = (await git(['for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes'])).split('\n');
  const isKnown = refs.some(ref => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') === branch);
  // git still lists a worktree whose folder was removed by hand.
  const again = existing === canonical(folder) ? ['--force'] : [];
  await git(['worktree', 'add', ...again, ...(isKnown ? [folder, branch] : ['-b', branch, folder])]);
  return canonical(folder);
}
