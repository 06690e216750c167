import {createHash} from 'node:crypto';
import {lstatSync, mkdirSync, readdirSync} from 'node:fs';
import {homedir} from 'node:os';
import {basename, isAbsolute, join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {Failure, messageOf} from '../base/failure.js';

export const FOLDER_MODE = 0o700;
export const FILE_MODE = 0o600;

/** A file that ships in the package, such as `agents.json`. */
export function packaged(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

function xdgFolder(variable: string, fallback: string, env: NodeJS.ProcessEnv = process.env): string {
  const value = env[variable];
  return join(value && isAbsolute(value) ? value : join(env['HOME'] || homedir(), fallback), 'reprise');
}

export const defaultConfigDir = (): string => xdgFolder('XDG_CONFIG_HOME', '.config');
export const defaultDataDir = (): string => xdgFolder('XDG_STATE_HOME', '.local/state');
export const cacheDir = (): string => xdgFolder('XDG_CACHE_HOME', '.cache');
export const keyFile = (): string => join(xdgFolder('XDG_DATA_HOME', '.local/share'), 'key');
export const worktreesDir = (env?: NodeJS.ProcessEnv): string =>
  join(xdgFolder('XDG_DATA_HOME', '.local/share', env), 'worktrees');
/** The name, in that folder, of the one that holds a repository's worktrees. */
export const worktreesName = (repository: string): string =>
  `${basename(repository)}-${shortHash(repository).slice(0, 8)}`;
export const historiesDir = (): string => join(xdgFolder('XDG_DATA_HOME', '.local/share'), 'histories');
export const stateFile = (dataDir: string): string => join(dataDir, 'workspaces.json');
export const logFile = (dataDir: string): string => join(dataDir, 'server.log');
/** This server moves to such a folder once another server has taken its data folder. */
export const rescuedFolder = (dataDir: string): string => join(dataDir, `rescued-${process.pid}`);
/** Files that something put in the place of a running server's own are moved to such a folder. */
export const replacedFolder = (dataDir: string): string => join(dataDir, `replaced-${Date.now()}`);

/** Lists the rescued or the replaced folders inside a data folder, or none if it cannot be read. */
export function innerFolders(dataDir: string, kind: 'rescued' | 'replaced'): string[] {
  try {
    return readdirSync(dataDir).flatMap(name => (name.startsWith(`${kind}-`) ? join(dataDir, name) : []));
  } catch {
    return [];
  }
}

export function makePrivateFolder(path: string): void {
  mkdirSync(path, {recursive: true, mode: FOLDER_MODE});
}

export function shortHash(text: string): string {
  return createHash('sha256').update(text).digest('hex').slice(0, 16);
}

/**
 * The socket of the server for a data folder. It lies under /tmp whatever TMPDIR and
 * XDG_RUNTIME_DIR say: those differ between a desktop and an ssh login, and a socket's
 * path may not pass 103 bytes.
 */
export function socketPath(dataDir: string): string {
  const uid = process.getuid?.() ?? 0;
  const folder = `/tmp/reprise-${uid}`;
  try {
    makePrivateFolder(folder);
  } catch (error) {
    throw new Failure(
      `the folder for the server's socket cannot be made (${messageOf(error)}); run this outside any sandbox, where /tmp can be written`,
    );
  }
  const stats = lstatSync(folder);
  if (!stats.isDirectory() || stats.uid !== uid || stats.mode & 0o022) {
    throw new Failure(`${folder} is not a folder that only you can write; remove it and try again`);
  }
  return join(folder, `${shortHash(dataDir)}.sock`);
}
