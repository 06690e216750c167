import {spawn} from 'node:child_process';
import {closeSync, openSync, statSync} from 'node:fs';
import type {Socket} from 'node:net';
import {text} from 'node:stream/consumers';
import {Failure} from '../../base/failure.js';
import {FILE_MODE, logFile, makePrivateFolder} from '../../storage/paths.js';
import {SERVER_FLAGS, thisBuild} from '../../storage/version.js';

const MAX_LOG_BYTES = 1024 * 1024;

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

/** Resolves once the server listens, or has found that another has the folder. */
export async function startServer({dataDir, configDir, env, silent}: Start): Promise<void> {
  const log = openLog(dataDir);
  const build = thisBuild();
  const args = [dataDir, configDir, ...(silent ? [silent] : [])];
  // In the root folder it keeps no project busy. The user's NODE_OPTIONS are for their own programs.
  const server = spawn(build.node, [...SERVER_FLAGS, build.server, ...args], {
    cwd: '/',
    env: {...env, NODE_OPTIONS: undefined},
    detached: true,
    stdio: ['ignore', 'ignore', log ?? 'ignore', 'pipe'],
  });
  if (log !== undefined) closeSync(log);
  server.unref();
  const refusal = await text(server.stdio[3] as Socket);
  if (refusal) throw new Failure(refusal);
}
