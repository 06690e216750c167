/**
 * The server's entry point: `main.js DATA-DIR CONFIG-DIR`. The client that starts it reads
 * descriptor 3 to the end: nothing there means that it may connect, and anything else is why it may not.
 */
import {closeSync, writeSync} from 'node:fs';
import {messageOf} from '../model/failure.js';
import {takeLock} from '../storage/server-lock.js';
import {log} from './log.js';
import type {Server} from './server.js';

/** Not stdout: a file that another thread opened could take its number, and libuv aborts on closing that. */
const VERDICT = 3;

const [dataDir = '', configDir = ''] = process.argv.slice(2);
let server: Server | undefined;

// Before the lock is taken, since a client sends this to whoever holds it.
process.on('SIGUSR2', () => server?.listenAgain());
// A log that cannot be written would otherwise log its own failure, for ever.
process.stderr.on('error', () => undefined);
// One fault must not end every pane.
process.on('uncaughtException', log);

try {
  const release = takeLock(dataDir);
  if (release) {
    const {Server} = await import('./server.js');
    server = await Server.start({dataDir, configDir, release});
    for (const signal of ['SIGTERM', 'SIGINT', 'SIGHUP'])
      process.on(signal, () => void server?.stopAll().catch(log));
  }
} catch (error) {
  writeSync(VERDICT, messageOf(error));
  process.exit(1);
}
closeSync(VERDICT);
