/**
 * Most of a first snapshot is small files, and making and syncing an object for each would take four times as long as
 * `git add` does. So many such files at once go into packs. A pack cannot be pruned in place, and the packs are written
 * again once enough in them is unwanted.
 */
import {createInterface} from 'node:readline';
import {Readable} from 'node:stream';
import type {Git} from '../git.js';

/**
 * Fewer than `leastFiles` stay loose. Git reads up to `fileBytes` in one call, and would not notice a larger file
 * changing as it goes into a pack. It takes time in the square of the files in one pack.
 */
const PACKED = {leastFiles: 1000, fileBytes: 16 * 1024, mostFiles: 5000};
const MOST_UNWANTED_SHARE = 1 / 8;

/** This has update-index stream every file into one pack. Before git 2.37 it would make a pack for each. */
export const INTO_A_PACK = ['-c', 'core.bigFileThreshold=1'];

/** Splits files into those that stay loose, and the groups that each make a pack. */
export function groupForPacks(files: readonly {path: string; size: number}[]): {
  loose: string[];
  packs: string[][];
} {
  const small = files.flatMap(({path, size}) => (size <= PACKED.fileBytes ? path : []));
  if (small.length < PACKED.leastFiles) return {loose: files.map(({path}) => path), packs: []};
  return {
    loose: files.flatMap(({path, size}) => (size > PACKED.fileBytes ? path : [])),
    packs: Array.from({length: Math.ceil(small.length / PACKED.mostFiles)}, (_, at) =>
      small.slice(at * PACKED.mostFiles, (at + 1) * PACKED.mostFiles),
    ),
  };
}

/** The lines are taken as they come, since all of a large project's at once would hold up keys. */
const linesFrom = (git: Git, args: string[]): AsyncIterable<string> =>
  createInterface(Readable.from(git.stream(args)));

/** Call this after `git prune`, when only packs still hold unwanted objects. With `wholly`, none of those is left. */
export async function prunePacks(git: Git, {wholly}: {wholly: boolean}): Promise<void> {
  const [wanted, bytes] = [new Set<string>(), {all: 0, unwanted: 0}];
  for await (const id of linesFrom(git, [
    'rev-list',
    '--objects',
    '--no-object-names',
    '--all',
    '--indexed-objects',
  ]))
    wanted.add(id);
  for await (const line of linesFrom(git, [
    'cat-file',
    '--batch-all-objects',
    '--batch-check=%(objectname) %(objectsize:disk)',
  ])) {
    const [id = '', size] = line.split(' ');
    bytes.all += Number(size);
    if (!wanted.has(id)) bytes.unwanted += Number(size);
  }
  if (bytes.unwanted > (wholly ? 0 : bytes.all * MOST_UNWANTED_SHARE))
    await git.run(['-c', 'repack.writeBitmaps=false', 'repack', '-a', '-d', '-n', '-q', '--window=0']);
}
