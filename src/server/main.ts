/**
 * The server's entry point: `main.js DATA-DIR CONFIG-DIR`. The client that starts it reads its
 * stdout to the end: nothing there means that it may connect, and anything else is why it may not.
 */
import {closeSync, openSync, writeSync} from 'node:fs';
import {messageOf} from '../model/failure.js';
import {takeLock} from '../storage/server-lock.js';
import {log} from './log.js';
import type {Server} from './server.js';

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
  writeSync(1, messageOf(error));
  process.exit(1);
}
closeSync(1);
// Takes the number that was just freed, so that no file or pty can become stdout.
openSync('/dev/null', 'w');
