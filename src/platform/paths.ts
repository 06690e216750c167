/** Paths as users type and read them, and what they lead to. */
import {existsSync, realpathSync, statSync} from 'node:fs';
import {createRequire} from 'node:module';
import {homedir} from 'node:os';
import {basename, dirname, join, resolve} from 'node:path';
import type Which from 'which';

/** Resolves symlinks as far as the path exists, so that two names for one folder compare equal. */
export function canonical(path: string): string {
  const absolute = resolve(path);
  return existsSync(absolute)
    ? realpathSync(absolute)
    : join(canonical(dirname(absolute)), basename(absolute));
}

export function expandHome(path: string, home: string = homedir()): string {
  return path === '~' || path.startsWith('~/') ? join(home, path.slice(1)) : path;
}

export function abbreviateHome(path: string, home: string = homedir()): string {
  return path === home || path.startsWith(`${home}/`) ? `~${path.slice(home.length)}` : path;
}

export function isFolder(path: string): boolean {
  return existsSync(join(path, '/')) && statSync(path).isDirectory();
}

/** The identity stays the same when a folder is renamed or moved within its file system. */
export function folderIdentity(path: string): string | undefined {
  if (!isFolder(path)) return undefined;
  const {ino, birthtimeNs} = statSync(path, {bigint: true});
  return `${String(ino)}:${String(birthtimeNs)}`;
}

/** The path of a program, looked up as a shell with this environment would in `cwd`. */
export function findProgram(command: string, env: Record<string, string>, cwd = '/'): string | undefined {
  const named = expandHome(command, env['HOME']);
  const path = named.includes('/') && !named.startsWith('/') ? join(cwd, named) : named;
  // It is loaded only now, since a client starts the server before it has any program to find.
  const which = createRequire(import.meta.url)('which') as typeof Which;
  return which.sync(path, {path: env['PATH'] || '/usr/bin:/bin', nothrow: true}) ?? undefined;
}

/** The shell of an environment's user. */
export const userShell = (env: Record<string, string>): string =>
  findProgram(env['SHELL'] || 'sh', env) ?? '/bin/sh';
