/** Reaches the server's socket, starting a server if the command calls for one. */
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {closeSync, openSync, statSync} from 'node:fs';
import type {Socket} from 'node:net';
import {text} from 'node:stream/consumers';
import {setTimeout as delay} from 'node:timers/promises';
import {Failure} from '../model/failure.js';
import {FILE_MODE, logFile, makePrivateFolder} from '../storage/paths.js';
import {lockHolder} from '../storage/server-lock.js';
import {SERVER_FLAGS, thisBuild} from '../storage/version.js';
import {directSocket} from '../terminal/direct-reading.js';
import type {Location} from './location.js';

export const PATIENCE_MS = 15_000;
const POLL_MS = 25;
/** A server that holds the lock this long with no socket has lost it, and is told to listen again. */
const LOST_SOCKET_MS = 500;
const MAX_LOG_BYTES = 1024 * 1024;

/** `performance` would take a one-shot command longer to load than this whole file. */
export const elapsedMs = (): number => process.uptime() * 1000;

/** Undefined where nothing can be written. The server then runs with no log, and tells the user that it cannot save. */
function openLog(dataDir: string): number | undefined {
  try {
    makePrivateFolder(dataDir);
    const size = statSync(logFile(dataDir), {throwIfNoEntry: false})?.size ?? 0;
    return openSync(logFile(dataDir), size > MAX_LOG_BYTES ? 'w' : 'a', FILE_MODE);
  } catch {
    return undefined;
  }
}

export function unanswered({socket, dataDir}: Location): Failure {
  const holder = dataDir === undefined ? undefined : lockHolder(dataDir);
  const server = holder === undefined ? 'the server' : `the server, process ${holder},`;
  return new Failure(`${server} does not answer at ${socket}; end it and try again`);
}

async function startServer(dataDir: string, configDir: string): Promise<void> {
  const log = openLog(dataDir);
  // In the root folder it keeps no project busy. The user's NODE_OPTIONS are for their own programs.
  const env = {...process.env, NODE_OPTIONS: undefined};
  const build = thisBuild();
  const server = spawn(build.node, [...SERVER_FLAGS, build.server, dataDir, configDir], {
    cwd: '/',
    env,
    detached: true,
    stdio: ['ignore', 'ignore', log ?? 'ignore', 'pipe'],
  });
  if (log !== undefined) closeSync(log);
  server.unref();
  const refusal = await text(server.stdio[3] as Socket);
  if (refusal) throw new Failure(refusal);
}

export async function connect(location: Location, {start}: {start: boolean}): Promise<Socket> {
  const {socket: path, dataDir, configDir} = location;
  const began = elapsedMs();
  let remindedAt = began;
  for (let starts = 0; ;) {
    const socket = directSocket().connect(path);
    if (await once(socket, 'connect').catch(() => undefined)) return socket;
    if (dataDir === undefined)
      throw new Failure("this pane's server is gone; unset REPRISE_SOCKET, or give --data-dir");
    const holder = lockHolder(dataDir);
    if (holder === undefined) {
      if (!start) throw new Failure('no server is running; "reprise" starts one');
      if (++starts > 3) throw new Failure(`the server does not start; see ${logFile(dataDir)}`);
      await startServer(dataDir, configDir);
      continue;
    }
    if (elapsedMs() - began > PATIENCE_MS) throw unanswered(location);
    if (elapsedMs() - remindedAt > LOST_SOCKET_MS) {
      remindedAt = elapsedMs();
      process.kill(holder, 'SIGUSR2');
    }
    await delay(POLL_MS);
  }
}
