/** Where tmux's files are. */
import {existsSync, readdirSync} from 'node:fs';
import {homedir} from 'node:os';
import {join} from 'node:path';
import type {Environment} from '../../base/environment.js';
import {isFolder} from '../../platform/paths.js';

export const SYSTEM_FILE = '/etc/tmux.conf';
export const MAX_FILES = 100;

export const homeOf = (env: Environment): string => env['HOME'] || homedir();

/** tmux reads every one of these that exists, in this order, after the system's. */
export function userFiles(env: Environment): string[] {
  const folders = [env['XDG_CONFIG_HOME'] || [], join(homeOf(env), '.config')].flat();
  return [
    ...new Set([join(homeOf(env), '.tmux.conf'), ...folders.map(folder => join(folder, 'tmux/tmux.conf'))]),
  ];
}

/** As in a shell, a wildcard does not match the dot that begins a name. */
function wildcardPattern(part: string): RegExp {
  const source = part.replace(/\[([!^]?)([\w.-]+)\]|\*+|\W/gu, (token, not?: string, members?: string) => {
    if (members !== undefined) return `[${not ? '^' : ''}${members}]`;
    return token.startsWith('*')
      ? '.*'
      : token === '?'
        ? '.'
        : `\\u{${(token.codePointAt(0) ?? 0).toString(16)}}`;
  });
  return new RegExp(`^${part.startsWith('.') ? '' : '(?!\\.)'}${source}$`, 'u');
}

/** The paths that an absolute one with wildcards stands for, in order. */
export function expandWildcards(path: string): string[] {
  if (existsSync(path)) return [path];
  let found = ['/'];
  for (const part of path.split('/')) {
    const pattern = /[*?[]/.test(part) ? wildcardPattern(part) : undefined;
    const namesIn = (folder: string): string[] =>
      pattern
        ? readdirSync(folder)
            .filter(name => pattern.test(name))
            .sort()
        : [part];
    found = found
      .filter(isFolder)
      .slice(0, MAX_FILES)
      .flatMap(folder => namesIn(folder).map(name => join(folder, name)));
  }
  return found.filter(each => existsSync(each));
}
