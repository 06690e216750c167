import {existsSync, statSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {gitFileTarget, isWorkTreeTop} from './git-folder.js';

export {isWorkTreeTop};

/** The top folder of the git work tree that holds `folder`, else `folder` itself. */
export function projectOf(folder: string): string {
  for (let at = folder; ; at = dirname(at)) {
    // Git looks no higher than a worktree that has lost its repository, which `git worktree repair` can give back.
    if (isWorkTreeTop(at) || gitFileTarget(at) !== undefined) return at;
    if (at === dirname(at)) return folder;
  }
}

export function isFolder(path: string): boolean {
  return existsSync(join(path, '/')) && statSync(path).isDirectory();
}

/** Stays the same when a folder is renamed or moved within its file system. */
export function folderIdentity(path: string): string | undefined {
  if (!isFolder(path)) return undefined;
  const {ino, birthtimeNs} = statSync(path, {bigint: true});
  return `${String(ino)}:${String(birthtimeNs)}`;
}
