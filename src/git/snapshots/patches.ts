/** The diff of each file of a plan, safe to print. */
import {spelledOut} from '../../base/printable.js';
import {listOf} from '../git.js';
import {textOf} from './names.js';
import {objectOf, type Difference, type Repository, type Version} from './repository.js';

const HEADER_DESCRIPTIONS: [RegExp, string][] = [
  [/^Binary files /, 'The content is binary, and differs'],
  [/^new mode 100755/, 'It becomes executable'],
  [/^new mode 100644/, 'It is no longer executable'],
  [/^new file mode 120000/, 'A symlink to:'],
  [/^deleted file mode 120000/, 'It is now a symlink to:'],
];

/** Git stops after `mostBytes`, and a file that it did not reach has no diff. */
export async function patchesOf(
  {git}: Repository,
  differences: readonly Difference[],
  mostBytes: number,
): Promise<(string[] | undefined)[]> {
  if (differences.length === 0) return [];
  // In these two trees a file's name is its place in the list, so no name has to be unquoted.
  const treeOf = async (side: (difference: Difference) => Version): Promise<string> => {
    const entries = differences
      .map(side)
      .flatMap((version, at) =>
        version
          ? `${version.split(' ')[0] ?? ''} blob ${objectOf(version)}\t${String(at).padStart(9, '0')}`
          : [],
      );
    return (await git.run(['mktree', '-z'], {input: listOf(entries)})).trim();
  };
  const trees = await Promise.all([treeOf(({from}) => from), treeOf(({to}) => to)]);
  const output = await git.run(['diff-tree', '-p', '--no-renames', ...trees], {most: {bytes: mostBytes}});
  const patches: (string[] | undefined)[] = differences.map(() => undefined);
  let [lines, inHunks] = [[] as string[], false];
  for (const line of textOf(output).split('\n').slice(0, -1)) {
    const [, number] = /^diff --git a\/(\d+) /.exec(line) ?? [];
    if (number !== undefined) [lines, inHunks] = [(patches[Number(number)] ??= []), false];
    else if ((inHunks ||= line.startsWith('@@'))) lines.push(line.split('\t').map(spelledOut).join('\t'));
    else lines.push(...HEADER_DESCRIPTIONS.flatMap(([pattern, words]) => (pattern.test(line) ? words : [])));
  }
  if (output.length > mostBytes) lines.push('The rest of this diff is too long to show');
  return patches;
}
