/** A branch's own git worktree, outside the project. Reprise adds these and never removes one. */
import {execFile} from 'node:child_process';
import {existsSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {Failure} from '../base/failure.js';
import {canonical} from '../platform/paths.js';
import {makePrivateFolder, worktreesDir, worktreesName} from '../storage/paths.js';
import {findGit} from './find-git.js';

function git(project: string, args: string[]): Promise<string> {
  const failure = (reason = ''): Failure => new Failure(`cannot add a worktree: ${reason}`);
  const {program, obstacle = 'git is not installed'} = findGit(process.env);
  if (!program) throw failure(obstacle);
  return new Promise((resolve, reject) => {
    execFile(program, ['-C', project, ...args], (error, stdout, stderr) => {
      if (error)
        reject(failure(/^(?:fatal|error): (.*)/m.exec(stderr)?.[1] ?? (stderr.trim() || error.message)));
      else resolve(stdout);
    });
  });
}

export async function ensureWorktree({project, branch}: {project: string; branch: string}): Promise<string> {
  const listed = (await git(project, ['worktree', 'list', '--porcelain']))
    .split('\n\n')
    .map(entry => entry.split('\n'));
  const folderOf = (entry: string[] | undefined): string | undefined => entry?.[0]?.slice('worktree '.length);
  const repository = folderOf(listed[0]) ?? project;
  // This also refuses a name that git would read as an option, or expand to another branch's.
  if ((await git(project, ['check-ref-format', '--branch', branch])).trim() !== branch)
    throw new Failure(`"${branch}" is not a branch's own name`);

  const existing = folderOf(listed.find(entry => entry.includes(`branch refs/heads/${branch}`)));
  if (existing === project) throw new Failure(`${branch} is the branch of the project itself; give another`);
  if (existing !== undefined && existsSync(existing)) return canonical(existing);

  const folder = join(worktreesDir(), worktreesName(repository), branch);
  makePrivateFolder(dirname(folder));
  const refs = (
    await git(project, ['for-each-ref', '--format=%(refname)', 'refs/heads', 'refs/remotes'])
  ).split('\n');
  const isKnown = refs.some(ref => ref.replace(/^refs\/(heads|remotes\/[^/]+)\//, '') === branch);
  // git still lists a worktree whose folder was removed by hand.
  const again = existing === canonical(folder) ? ['--force'] : [];
  await git(project, ['worktree', 'add', ...again, ...(isKnown ? [folder, branch] : ['-b', branch, folder])]);
  return canonical(folder);
}
