import {existsSync, statSync} from 'node:fs';
import {dirname, join} from 'node:path';

/** The top folder of the git work tree that holds `folder`, else `folder` itself. */
export function projectOf(folder: string): string {
  for (let at = folder; ; at = dirname(at)) {
    if (existsSync(join(at, '.git'))) return at;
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
