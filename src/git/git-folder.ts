/**
 * What git takes for a repository, by the rules of gitrepository-layout(5) and of its own search. Nothing here
 * runs git, which need not be installed.
 */
import {accessSync, constants, existsSync, lstatSync, readFileSync, readlinkSync, statSync} from 'node:fs';
import {isAbsolute, join} from 'node:path';
import {canonical} from '../platform/paths.js';

/** Git reads no larger `.git` file. */
const MAX_POINTER_BYTES = 1024 * 1024;

/** Returns undefined for anything but a small plain file that can be read. Opening a pipe would wait for ever. */
export function textOf(path: string): string | undefined {
  try {
    const stats = statSync(path, {throwIfNoEntry: false});
    return stats?.isFile() && stats.size <= MAX_POINTER_BYTES
      ? readFileSync(path, 'utf8').replace(/[\r\n]+$/, '')
      : undefined;
  } catch {
    return undefined;
  }
}

const pathFrom = (folder: string, path: string): string => (isAbsolute(path) ? path : join(folder, path));

/** Where the `.git` file of a linked worktree or a submodule points, whether or not anything is there. */
export function gitFileTarget(folder: string): string | undefined {
  const target = /^gitdir: (.+)$/s.exec(textOf(join(folder, '.git')) ?? '')?.[1];
  return target === undefined ? undefined : pathFrom(folder, target);
}

/** Whether git takes `folder` for the top of a work tree. Something named `.git` is not enough. */
export function isWorkTreeTop(folder: string): boolean {
  const own = gitFileTarget(folder) ?? join(folder, '.git');
  const head = join(own, 'HEAD');
  if (!existsSync(own)) return false;
  try {
    const isHead = lstatSync(head).isSymbolicLink()
      ? readlinkSync(head).startsWith('refs/')
      : /^(ref:\s*refs\/|[\da-fA-F]{40})/.test(textOf(head) ?? '');
    const common = pathFrom(canonical(own), textOf(join(own, 'commondir')) ?? '.');
    for (const name of ['objects', 'refs']) accessSync(join(common, name), constants.X_OK);
    return isHead;
  } catch {
    return false; // Git too passes over one with a part that is missing or closed to the user.
  }
}
