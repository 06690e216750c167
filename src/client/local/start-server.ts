import {spawn} from 'node:child_process';
import {closeSync, openSync, statSync} from 'node:fs';
import type {Socket} from 'node:net';
import {text} from 'node:stream/consumers';
import {serverFlags} from '../../base/server-flags.js';
import type {GlobalFlags} from '../../protocol/command-table.js';
import {FILE_MODE, logFile, makePrivateFolder} from '../../storage/paths.js';
import {isClaimed} from '../../storage/server-lock.js';
import {thisBuild} from '../../storage/version.js';
import {foldersOf} from './folders.js';

const MAX_LOG_BYTES = 1024 * 1024;

/** glibc would keep 2 MB for each of V8's compiler threads. Programs in panes get their client's variables, and not this one. */
const ONE_ARENA = {MALLOC_ARENA_MAX: '1'};

/** It is set for a client that follows a restart, which must start no server. */
export const RELOAD_VARIABLE = 'REPRISE_RELOAD_FD';

interface Start {
  dataDir: string;
  configDir: string;
  env: NodeJS.ProcessEnv;
  /** The claim on the lock that the new server may override. */
  silent?: string;
}

/** Returns undefined where nothing can be written. The server then runs with no log, and tells the user that it cannot save. */
function openLog(dataDir: string): number | undefined {
  try {
    makePrivateFolder(dataDir);
    const size = statSync(logFile(dataDir), {throwIfNoEntry: false})?.size ?? 0;
    return openSync(logFile(dataDir), size > MAX_LOG_BYTES ? 'w' : 'a', FILE_MODE);
  } catch {
    return undefined;
  }
}

/** Resolves to '' once the server listens or has found that another has the folder, and otherwise to why it cannot run. */
export function startServer({dataDir, configDir, env, silent}: Start): Promise<string> {
  const log = openLog(dataDir);
  const build = thisBuild();
  const args = [dataDir, configDir, ...(silent ? [silent] : [])];
  // In the root folder it keeps no project busy. The user's NODE_OPTIONS are for their own programs,
  // and with NODE_EXTRA_CA_CERTS Node 20 would take three times as long to start, for a process that opens no connection.
  const server = spawn(build.node, [...serverFlags(build.node), build.server, ...args], {
    cwd: '/',
    env: {...env, NODE_OPTIONS: undefined, NODE_EXTRA_CA_CERTS: undefined, ...ONE_ARENA},
    detached: true,
    stdio: ['ignore', 'ignore', log ?? 'ignore', 'pipe'],
  });
  if (log !== undefined) closeSync(log);
  server.unref();
  return text(server.stdio[3] as Socket);
}

/** Starts a server at once if the data folder plainly has none, so that it loads while the screen does. */
export function startAhead(flags: GlobalFlags): Promise<string> | undefined {
  const {env} = process;
  try {
    const {dataDir, configDir} = foldersOf(flags);
    if (env['REPRISE_SOCKET'] || env[RELOAD_VARIABLE] || isClaimed(dataDir)) return undefined;
    return startServer({dataDir, configDir, env});
  } catch {
    // The attach meets the same fault, and reports it.
    return undefined;
  }
}
