/**
 * The server's process: `main.js DATA-DIR CONFIG-DIR [--inherit | SILENT-CLAIM]`. The client that starts it reads
 * descriptor 3 to the end: nothing there means that it may connect, and anything else is why it may not.
 */
import {closeSync, writeSync} from 'node:fs';
import {afterStart} from '../base/after-start.js';
import {systemClock} from '../base/clock.js';
import {Failure, messageOf} from '../base/failure.js';
import {log} from '../storage/log.js';
import type {Loader} from '../storage/precompiled.js';
import {takeLock} from '../storage/server-lock.js';
import {accept, decline, INHERIT, receiveHandover} from './restart/succession.js';
import type {Server} from './server.js';

declare const LOADER: Loader;

/** Stdout will not do: a file that another thread opened could take its number, and libuv aborts on closing that. */
const STARTUP_ERROR_FD = 3;
const LONGEST_TAKEOVER_MS = 30_000;

const [dataDir = '', configDir = '', mode] = process.argv.slice(2);
let server: Server | undefined;

const load = async (): Promise<Server> =>
  (await import('./server.js')).Server.load({dataDir, configDir, clock: systemClock});

/** Saving anything now would overwrite the other server's work. */
function lost(): void {
  log('another server took the data folder while this one was frozen');
  process.exit(1);
}

async function stop(): Promise<void> {
  await server?.stopAll().catch(log);
  await server?.exitIfIdle();
}

async function start(): Promise<void> {
  const lock = takeLock(dataDir, {silent: mode, lost});
  if (lock) {
    server = await load();
    await server.listener.open();
    afterStart(() => LOADER.keepBytecode());
    server.begin(lock);
  }
  closeSync(STARTUP_ERROR_FD);
}

async function inherit(): Promise<void> {
  const [former, handover] = [process.ppid, receiveHandover()];
  // The former server kills one that takes too long, unless it has died itself. The socket would then never answer.
  const givingUp = setTimeout(() => process.exit(1), LONGEST_TAKEOVER_MS);
  const {closeStrayMasters, prepareToInherit, reviveStopped} = await import('./restart/inheriting.js');
  closeStrayMasters(handover);
  server = await load();
  (await prepareToInherit(server, handover))();
  server.listener.inherit(handover.listener);
  clearTimeout(givingUp);
  accept();
  const lock = takeLock(dataDir, {despite: former, lost});
  if (!lock) throw new Failure('another server has the data folder');
  server.begin(lock);
  reviveStopped(server.mux, handover.stopped).catch(log);
}

// The handler is set before the lock is taken, since a client sends this signal to whoever holds it.
process.on('SIGUSR2', () => void server?.listener.reopenIfLost().catch(log));
// A log that cannot be written would otherwise log its own failure, for ever.
process.stderr.on('error', () => undefined);
// One fault must not end every pane.
process.on('uncaughtException', log);

try {
  await (mode === INHERIT ? inherit() : start());
  for (const signal of server ? ['SIGTERM', 'SIGINT', 'SIGHUP'] : []) process.on(signal, () => void stop());
} catch (error) {
  log(error);
  try {
    if (mode === INHERIT) decline(messageOf(error));
    else writeSync(STARTUP_ERROR_FD, messageOf(error));
  } finally {
    process.exit(1);
  }
}
