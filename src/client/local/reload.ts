/**
 * After a restart an attached client runs the new build. Node 20 cannot replace its own process, so the first
 * client stays as the parent of the next, and starts each later one in that one's place.
 */
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {writeSync} from 'node:fs';
import {Socket} from 'node:net';
import {constants} from 'node:os';
import type {Readable} from 'node:stream';
import {text} from 'node:stream/consumers';
import {signalChild} from '../../platform/signals.js';
import type {Build} from '../../storage/version.js';
import type {Location} from './location.js';
import {greet} from './open-link.js';

/** This variable is set for a reloaded client, which writes to this descriptor what its own successor is to run. */
const VARIABLE = 'REPRISE_RELOAD_FD';
const SUCCESSOR = 3;

export const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** A reloaded client starts no server, or it would undo a stop that followed the restart. */
export const isReloaded = process.env[VARIABLE] !== undefined;
Reflect.deleteProperty(process.env, VARIABLE);

/** If the first client is killed, its shell takes the terminal back, and this one must not go on drawing there. */
export function exitWithFirstClient(): void {
  const exit = (): never => process.exit(1);
  if (isReloaded)
    new Socket({fd: SUCCESSOR, writable: false}).on('close', exit).on('error', exit).resume().unref();
}

export async function reload(
  {dataDir, configDir, configNamed}: Location,
  {project, name, build}: {project?: string; name?: string; build: Build},
): Promise<never> {
  const given = {
    '--data-dir': dataDir,
    '--config-dir': configNamed ? configDir : undefined,
    '--directory': project,
    '--workspace': name,
  };
  const flags = Object.entries(given).flatMap(([flag, value]) =>
    value === undefined ? [] : `${flag}=${value}`,
  );
  let next = JSON.stringify([build.node, build.client, ...flags]);
  if (isReloaded) writeSync(SUCCESSOR, next);
  let status = 0;
  while (!isReloaded && next !== '') {
    const [file = '', ...args] = JSON.parse(next) as string[];
    const child = spawn(file, args, {
      stdio: [0, 1, 2, 'pipe'],
      env: {...process.env, [VARIABLE]: String(SUCCESSOR)},
    });
    for (const signal of ENDING_SIGNALS)
      process.removeAllListeners(signal).on(signal, () => signalChild(child, signal));
    const [said, [code, signal]] = await Promise.all([
      text(child.stdio[SUCCESSOR] as Readable),
      once(child, 'exit') as Promise<[number | null, NodeJS.Signals]>,
    ]);
    [next, status] = [said, code ?? 128 + constants.signals[signal]];
  }
  process.exit(status);
}

/** The news that a reloaded client acts on may be old, and the server may since have restarted into another build. */
export async function reloadIfBehind(
  location: Location,
  {directory, workspace}: {directory?: string; workspace?: string},
): Promise<void> {
  const build = (await greet(location, {start: false, anyProtocol: true}))?.build;
  // The next client is started by this very path, so it cannot find itself behind the same server.
  if (build && build.client !== process.argv[1])
    await reload(location, {project: directory, name: workspace, build});
}
