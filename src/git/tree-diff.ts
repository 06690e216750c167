/** What differs between two trees. Paths and text are bytes, one to a character. */
import {type Git, listOf} from './git.js';
import {isMode, MODES, type Version, versionOf} from './snapshots/repository.js';

export interface ChangeCount {
  path: string;
  /** Both are null for a binary file. */
  added: number | null;
  removed: number | null;
}

export interface FileDiff {
  path: string;
  /** The file was renamed from this path. */
  oldPath: string | undefined;
  from: Version;
  to: Version;
  isBinary: boolean;
  /** The hunks of a unified diff. They are undefined if git was stopped before it got to this file. */
  hunks: string | undefined;
}

/** Git takes a larger file for binary, and so never holds it whole. */
export const MOST_TEXT_BYTES = 8 * 1024 * 1024;
const MOST_DIFF_BYTES = 64 * 1024 * 1024;

const OPTIONS = ['diff-tree', '-r', '-z', '--ignore-submodules=none'];
const SETTINGS = ['diff.suppressBlankEmpty=false', `core.bigFileThreshold=${MOST_TEXT_BYTES}`];
const FILE_START = '\ndiff --git ';

/** Makes a tree of these files. `git` must have an index of its own, which this replaces. */
export async function treeOf(git: Git, files: readonly {path: string; version: Version}[]): Promise<string> {
  const lines = files.flatMap(({path, version}) => (version ? `${version}\t${path}` : []));
  await git.run(['update-index', '-z', '--index-info'], {input: listOf(lines)});
  return git.text(['write-tree']);
}

export async function countChanges(git: Git, from: string, to: string): Promise<ChangeCount[]> {
  const output = await git.with({settings: SETTINGS}).run([...OPTIONS, '-M', '--numstat', from, to]);
  const count = (text = ''): number | null => (text === '-' ? null : Number(text));
  return Array.from(output.matchAll(/([\d-]+)\t([\d-]+)\t(?:\0[^\0]+\0)?([^\0]+)\0/g), match => ({
    path: match[3] ?? '',
    added: count(match[1]),
    removed: count(match[2]),
  }));
}

/** Git writes two patches for a file that changes its type: one deletes it, and one creates it. */
const changesType = ({from, to}: Pick<FileDiff, 'from' | 'to'>): boolean =>
  from !== null &&
  to !== null &&
  [MODES.link, MODES.submodule].some(mode => isMode(from, mode) !== isMode(to, mode));

export async function diffTrees(
  git: Git,
  [from, to]: readonly [string, string],
  {context = 3, renames = true} = {},
): Promise<FileDiff[]> {
  const options = [renames ? '-M' : '--no-renames', '--raw', '-p', `-U${context}`];
  const output = await git
    .with({settings: SETTINGS})
    .run([...OPTIONS, ...options, from, to], {most: {bytes: MOST_DIFF_BYTES}});
  const entry = /:(\d+) (\d+) (\w+) (\w+) (?:R\d+\0([^\0]+)|\w)\0([^\0]+)\0/y;
  const files: Omit<FileDiff, 'isBinary' | 'hunks'>[] = [];
  let end = 0;
  for (let match; (match = entry.exec(output)); end = entry.lastIndex) {
    const [, oldMode, newMode, oldId, newId, oldPath, path = ''] = match;
    files.push({path, oldPath, from: versionOf(oldMode, oldId), to: versionOf(newMode, newId)});
  }
  // Every line of a file's content has a sign before it, so none can pass for the start of a patch.
  const patches = output.slice(end + 1, -1).split(FILE_START);
  if (output.length > MOST_DIFF_BYTES) patches.pop();
  let next = 0;
  return files.map(file => {
    const own = patches.slice(next, (next += changesType(file) ? 2 : 1));
    const parts = own.map(patch => {
      const start = patch.indexOf('\n@@ ');
      return start < 0
        ? {isBinary: patch.includes('\nBinary files ')}
        : {hunks: `${patch.slice(start + 1)}\n`};
    });
    return {
      ...file,
      isBinary: parts.some(({isBinary}) => isBinary),
      hunks: own.length > 0 ? parts.map(({hunks = ''}) => hunks).join('') : undefined,
    };
  });
}
