/** Lets git build trees and try merges without writing to a repository: new objects and the index go to a temporary folder. */
import {mkdir, mkdtemp, readdir, rm, symlink, writeFile} from 'node:fs/promises';
import {basename, dirname, join} from 'node:path';
import type {Git} from './git.js';

export interface Scratch {
  /** It reads the repository's objects, and starts with no index. */
  git: Git;
  folder: string;
  index: string;
}

/** `prefix` is how the folder's path starts. The folder is removed once `work` has ended, and nobody waits for that. */
export async function inTemporaryFolder<Result>(
  prefix: string,
  work: (folder: string) => Promise<Result>,
): Promise<Result> {
  const folder = await mkdtemp(prefix);
  return work(folder).finally(() => void rm(folder, {recursive: true, force: true}).catch(() => undefined));
}

export function inScratch<Result>(
  git: Git,
  {prefix, objects}: {prefix: string; objects: string},
  work: (scratch: Scratch) => Promise<Result>,
): Promise<Result> {
  return inTemporaryFolder(prefix, async folder => {
    const [own, index] = [join(folder, 'objects'), join(folder, 'index')];
    await mkdir(join(own, 'info'), {recursive: true});
    // Through a link, the repository's path needs no quoting, whatever it holds.
    await symlink(objects, join(folder, 'borrowed'));
    await writeFile(join(own, 'info/alternates'), '../borrowed\n');
    const inside = git.with({
      env: {GIT_OBJECT_DIRECTORY: own, GIT_INDEX_FILE: index},
      // A split index would put its shared part in the repository.
      settings: ['core.splitIndex=false', 'core.fsync=none', 'core.looseCompression=0'],
    });
    return work({git: inside, folder, index});
  });
}

/** Removes the temporary folders that a crash left. Call it before any is made. */
export async function removeLeftovers(prefix: string): Promise<void> {
  const names = await readdir(dirname(prefix));
  for (const name of names.filter(name => name.startsWith(basename(prefix))))
    await rm(join(dirname(prefix), name), {recursive: true, force: true});
}
