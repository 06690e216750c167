/** Tells whether something else has deleted a project's snapshots, and clears the way for new ones. */
import {createHash} from 'node:crypto';
import {readdirSync, renameSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {isGone} from '../../storage/inventory.js';

/** Git knows the empty tree without a file. Its id depends on the repository's hash. */
const EMPTY_TREES = ['sha1', 'sha256'].map(hash => createHash(hash).update('tree 0\0').digest('hex'));

export const recordsFile = (folder: string): string => join(folder, 'checkpoints.json');
export const repositoryFolder = (folder: string): string => join(folder, 'git');

/** Reprise makes no pack, but a user's `git gc` does. */
function mayHavePack(objects: string): boolean {
  const packs = join(objects, 'pack');
  try {
    return readdirSync(packs).some(name => name.endsWith('.pack'));
  } catch {
    return !isGone(packs);
  }
}

/** Whether the repository surely has none of the trees. Returns false for an empty list. */
export function lacksAll(folder: string, trees: readonly string[]): boolean {
  const objects = join(repositoryFolder(folder), 'objects');
  const isMissing = (tree: string): boolean =>
    isGone(EMPTY_TREES.includes(tree) ? objects : join(objects, tree.slice(0, 2), tree.slice(2)));
  return trees.length > 0 && trees.every(isMissing) && !mayHavePack(objects);
}

/** The records are kept under another name, since the snapshots may only have been moved, or be on a disk that is away. */
export function setRecordsAside(folder: string): void {
  const records = recordsFile(folder);
  // The previous records and the index name objects that are gone, and would be read in the place of what is missing.
  for (const file of [`${records}.previous`, join(repositoryFolder(folder), 'index')])
    if (!isGone(file)) rmSync(file, {force: true});
  if (!isGone(records)) renameSync(records, `${records}.lost-${Date.now()}`);
}
