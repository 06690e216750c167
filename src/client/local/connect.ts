/** Reaches the server's socket, starting a server if the command calls for one. */
import {once} from 'node:events';
import type {Socket} from 'node:net';
import {setTimeout as delay} from 'node:timers/promises';
import {elapsedMs} from '../../base/clock.js';
import {codeOf, Failure, messageOf} from '../../base/failure.js';
import {platform} from '../../platform/current.js';
import {directSocket} from '../../platform/direct-reading.js';
import {signalProcess} from '../../platform/signals.js';
import {type Holder, listensElsewhere, SILENCE_MS} from '../../storage/lock-holder.js';
import {logFile} from '../../storage/paths.js';
import {findHolder, lockHolder} from '../../storage/server-lock.js';
import type {Location} from './location.js';
import {startServer} from './start-server.js';

export const PATIENCE_MS = 15_000;
const POLL_MS = 25;
/** A server that starts may lose the lock to another, or serve another client and exit, before this one has connected. */
const MOST_STARTS = 10;
/** A server that holds the lock this long with no socket has lost it, and is told to listen again. */
const LOST_SOCKET_MS = 500;

/** These say that nothing listens at a path. Any other refusal says nothing of whether a server does. */
const NOBODY_LISTENS = ['ENOENT', 'ECONNREFUSED', 'ENOTSOCK'];
/** A server is there, and has too many connections waiting, or is closing its socket. */
const BUSY = ['EAGAIN', 'ECONNRESET'];

const UNSEEN_HOLDER = `the last server cannot be seen; waiting ${SILENCE_MS / 1000} s in case it still runs`;

export class NoServer extends Failure {
  constructor() {
    super('no server is running; "reprise" starts one');
  }
}

const holderAt = ({dataDir}: Location): number | undefined =>
  dataDir === undefined ? undefined : lockHolder(dataDir);

/** Explains a server's silence, if it is seen to have no descriptor left for a client. */
export function outOfDescriptors(location: Location): Failure | undefined {
  const holder = holderAt(location);
  if (holder === undefined || !platform.isOutOfDescriptors(holder)) return undefined;
  return new Failure(
    `the server, process ${holder}, is at its limit of open files, so it can neither answer nor save; do not end it, but close a pane from an attached client, detach one, or raise the limit with prlimit`,
  );
}

export function unanswered(location: Location): Failure {
  const holder = holderAt(location);
  const server = holder === undefined ? 'the server' : `the server, process ${holder},`;
  return (
    outOfDescriptors(location) ??
    new Failure(
      `${server} does not answer at ${location.socket}; it may be suspended, or out of open files. If it stays so, end it, which loses what it has not saved`,
    )
  );
}

function whereabouts({note}: Holder, dataDir: string): string {
  const own = platform.ownProcessView();
  if (note && note.host !== own.host) return `runs on the host or container ${note.host}`;
  if (note && note.boot !== own.boot) return 'runs on another system that shares the folder';
  if (note && note.dataDir !== dataDir) return `knows the folder as ${note.dataDir}`;
  return 'runs on the other side of a sandbox or a container, or as another user';
}

const outOfReach = (holder: Holder, dataDir: string): Failure =>
  new Failure(
    `the server of this data folder cannot be reached, because it ${whereabouts(holder, dataDir)}; run this there, stop it there with "reprise kill-server", or give another --data-dir`,
  );

/** Returns a check to repeat on a holder of the lock that cannot be seen. It throws at a sign of life. */
function silenceWatch(): (holder: Holder, dataDir: string) => boolean {
  let first: (Holder & {since: number}) | undefined;
  return (holder, dataDir) => {
    if (first?.claim !== holder.claim) first = {...holder, since: elapsedMs()};
    if (first.beatAt !== holder.beatAt) throw outOfReach(holder, dataDir);
    return elapsedMs() - first.since > SILENCE_MS;
  };
}

/** Throws if this process may not connect. */
async function tryConnect(path: string): Promise<Socket | 'nobody' | 'busy'> {
  const socket = directSocket().connect(path);
  try {
    await once(socket, 'connect');
    return socket;
  } catch (error) {
    const code = codeOf(error) ?? messageOf(error);
    if (NOBODY_LISTENS.includes(code)) return 'nobody';
    if (BUSY.includes(code)) return 'busy';
    throw new Failure(
      ['EPERM', 'EACCES'].includes(code)
        ? `the server cannot be reached, because a sandbox or the socket's permissions forbid connecting to ${path} (${code}); run this outside the sandbox, or have it allow that socket`
        : `cannot connect to ${path}: ${code}`,
    );
  }
}

/** Asks a server to listen again. If it has just ended, or may not be signalled, the next look or the end of the wait says so. */
function askToListen(pid: number): void {
  if (platform.listsOwnPids()) signalProcess(pid, 'SIGUSR2');
}

async function started(starting: Promise<string> | undefined): Promise<void> {
  const refusal = await starting;
  if (refusal) throw new Failure(refusal);
}

export interface Connecting {
  start: boolean;
  /** It is told once why there is a long wait. */
  waiting?: (notice: string) => void;
}

export async function connect(location: Location, {start, waiting}: Connecting): Promise<Socket> {
  const {socket: path, dataDir, configDir} = location;
  await started(location.serverStart);
  const began = elapsedMs();
  let remindedAt = began;
  const hasFallenSilent = silenceWatch();
  let isExplained = false;
  for (let starts = 0; ;) {
    const answer = await tryConnect(path);
    if (typeof answer === 'object') return answer;
    if (answer === 'nobody') {
      if (dataDir === undefined)
        throw new Failure(
          "this pane's server is gone, or a sandbox hides its socket; run this outside the sandbox, unset REPRISE_SOCKET, or give --data-dir",
        );
      const holder = findHolder(dataDir);
      if (!holder || (holder.pid === undefined && hasFallenSilent(holder, dataDir))) {
        if (!start) throw new NoServer();
        if (++starts > MOST_STARTS) throw new Failure(`the server does not start; see ${logFile(dataDir)}`);
        await started(startServer({dataDir, configDir, env: process.env, silent: holder?.claim}));
        continue;
      }
      if (holder.pid === undefined && !isExplained) {
        isExplained = true;
        waiting?.(UNSEEN_HOLDER);
      }
      if (holder.pid !== undefined && listensElsewhere(holder, dataDir)) throw outOfReach(holder, dataDir);
      if (holder.pid !== undefined && elapsedMs() - remindedAt > LOST_SOCKET_MS) {
        remindedAt = elapsedMs();
        askToListen(holder.pid);
      }
    }
    if (elapsedMs() - began > PATIENCE_MS) throw unanswered(location);
    await delay(POLL_MS);
  }
}
