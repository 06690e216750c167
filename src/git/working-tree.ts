/** What a work tree holds that is not committed, and all its files as a tree that git can compare and merge. */
import {cp} from 'node:fs/promises';
import {counted} from '../base/amounts.js';
import {codeOf, Failure} from '../base/failure.js';
import {type Git, listOf, namesIn} from './git.js';
import {inScratch, type Scratch} from './scratch.js';
import {inBatches, statIfSavable} from './snapshots/disk.js';
import type {UserGit} from './user-git.js';

export interface Uncommitted {
  path: string;
  /** A `repository` is one that lies in the work tree and is no submodule. Its path ends in a slash. */
  kind: 'file' | 'unmerged' | 'submodule' | 'repository';
  /** A submodule has uncommitted changes of its own. */
  isDirty: boolean;
}

export interface LeftOut {
  path: string;
  why: 'large' | 'unreadable' | 'repository';
}

/** Past this, a folder such as node_modules is probably missing from .gitignore. */
const MOST_FILES = 10_000;

/** How many fields come before the path, for each kind of line of `git status --porcelain=v2`. */
const FIELDS: Readonly<Record<string, number>> = {'1': 8, u: 10, '?': 1};

/** With `submodules`, it also looks at the files within those. */
export async function uncommittedIn(
  git: Git,
  {submodules = false, most = MOST_FILES} = {},
): Promise<Uncommitted[]> {
  const args = ['status', '--porcelain=v2', '-z', '--untracked-files=all', '--no-renames'];
  const lines = namesIn(
    await git.run([...args, `--ignore-submodules=${submodules ? 'none' : 'dirty'}`], {most: {names: most}}),
  );
  if (lines.length > most)
    throw new Failure(`more than ${counted(most, 'file')} are uncommitted; commit or ignore some`);
  const found = lines.flatMap((line): Uncommitted[] => {
    const fields = line.split(' ');
    const [type = '', , submodule = ''] = fields;
    if (FIELDS[type] === undefined) return [];
    const path = fields.slice(FIELDS[type]).join(' ');
    if (type === '?') return [{path, kind: path.endsWith('/') ? 'repository' : 'file', isDirty: false}];
    const kind = type === 'u' ? 'unmerged' : submodule.startsWith('S') ? 'submodule' : 'file';
    return [{path, kind, isDirty: /^S.(M.|.U)/.test(submodule)}];
  });
  // A file that was taken out of the index and left on the disk has two lines.
  return [...new Map(found.map(each => [each.path, each])).values()];
}

/** The files and folders that a rule matches, so `.env` is listed apart from a node_modules beside it. A folder ends in a slash. */
export async function ignoredIn(git: Git): Promise<string[]> {
  const args = [
    'status',
    '--porcelain',
    '-z',
    '--no-renames',
    '--ignore-submodules',
    '-uall',
    '--ignored=matching',
  ];
  return namesIn(await git.run(args)).flatMap(line => (line.startsWith('!! ') ? line.slice(3) : []));
}

/** The copy keeps the index's time, by which git tells that a file may have changed in the instant of its writing. */
export async function copyIndex(user: UserGit, to: string): Promise<void> {
  await cp(await user.gitPath('index'), to, {preserveTimestamps: true}).catch((error: unknown) => {
    if (codeOf(error) !== 'ENOENT') throw error;
  });
}

export async function inScratchOf<Result>(
  user: UserGit,
  work: (scratch: Scratch) => Promise<Result>,
  git = user.reader,
): Promise<Result> {
  return inScratch(git, {prefix: user.access.scratch, objects: await user.gitPath('objects')}, work);
}

/** The tree that `git add --all` would give, but for files over `mostBytes`, which stay as the index has them. */
export async function treeOfFiles(
  user: UserGit,
  {git, index}: Scratch,
  {uncommitted, mostBytes = Infinity}: {uncommitted: readonly Uncommitted[]; mostBytes?: number},
): Promise<{tree: string; leftOut: LeftOut[]}> {
  const [looks] = await Promise.all([
    inBatches(uncommitted, async ({path, kind}) => ({
      path,
      kind,
      found: kind === 'repository' ? kind : await statIfSavable(user.folder, path, mostBytes),
    })),
    copyIndex(user, index),
  ]);
  const [present, gone, leftOut] = [[] as string[], [] as string[], [] as LeftOut[]];
  for (const {path, kind, found} of looks) {
    if (found === 'large' || found === 'unreadable' || found === 'repository')
      leftOut.push({path, why: found});
    else if (typeof found !== 'string' || (found === 'folder' && kind !== 'file')) present.push(path);
    else gone.push(path);
  }
  // A path that now leads through a symlink still looks present, and git refuses to add it.
  const links = new Set(
    looks.flatMap(({path, found}) => (typeof found !== 'string' && found.isSymbolicLink() ? `${path}/` : [])),
  );
  const isBehindLink = (path: string): boolean => [...links].some(link => path.startsWith(link));
  const update = async (options: string[], paths: string[]): Promise<void> => {
    if (paths.length > 0)
      await git.run(['update-index', ...options, '-z', '--stdin'], {input: listOf(paths)});
  };
  await update(['--force-remove'], [...gone, ...present.filter(isBehindLink)]);
  await update(
    ['--add', '--remove', '--replace'],
    present.filter(path => !isBehindLink(path)),
  );
  return {tree: await git.text(['write-tree']), leftOut};
}
