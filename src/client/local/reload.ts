/**
 * After a restart an attached client runs the new build. Node 20 cannot replace its own process, so the first
 * client stays as the parent of the next, and starts each later one in that one's place. It also puts the
 * terminal back if a later one ends without having done so.
 */
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {writeSync} from 'node:fs';
import {Socket} from 'node:net';
import {constants} from 'node:os';
import type {Readable} from 'node:stream';
import {text} from 'node:stream/consumers';
import {Failure, messageOf} from '../../base/failure.js';
import {signalChild} from '../../platform/signals.js';
import type {Build} from '../../storage/version.js';
import {failed} from '../exit-status.js';
import {holdScreen, holdsScreen, passScreen, releaseScreen} from './held-screen.js';
import type {Location} from './location.js';
import {greet} from './open-link.js';
import {RELOAD_VARIABLE} from './start-server.js';

/** A reloaded client writes to this descriptor what its own successor is to run. */
const SUCCESSOR = 3;
/**
 * This variable says whether the reloaded client starts on a held screen. A parent of release 0.1.0 does not set it, and
 * understands neither of the answers below.
 */
const SCREEN_VARIABLE = 'REPRISE_RELOAD_SCREEN';
/** A client begins what it writes with one of these, to say how it leaves the screen. */
const [HELD, RELEASED] = ['H', 'R'];

export const ENDING_SIGNALS = ['SIGHUP', 'SIGINT', 'SIGQUIT', 'SIGTERM'] as const;

/** A reloaded client starts no server, or it would undo a stop that followed the restart. */
export const isReloaded = process.env[RELOAD_VARIABLE] !== undefined;
const screenAtStart = isReloaded ? process.env[SCREEN_VARIABLE] : undefined;
for (const name of [RELOAD_VARIABLE, SCREEN_VARIABLE]) Reflect.deleteProperty(process.env, name);
if (screenAtStart === HELD) holdScreen();
if (screenAtStart !== undefined) process.on('exit', sayReleased);

function sayReleased(): void {
  try {
    writeSync(SUCCESSOR, RELEASED);
  } catch {
    // The first client has been killed.
  }
}

/** If the first client is killed, its shell takes the terminal back, and this one must not go on drawing there. */
export function exitWithFirstClient(): void {
  const exit = (): never => process.exit(1);
  if (isReloaded)
    new Socket({fd: SUCCESSOR, writable: false}).on('close', exit).on('error', exit).resume().unref();
}

/** Runs a client to its end, and returns what it wrote and its exit status. */
async function runClient(
  command: string,
  screen: string,
): Promise<{said: string; status: number; error?: string}> {
  const [file = '', ...args] = JSON.parse(command) as string[];
  const child = spawn(file, args, {
    stdio: [0, 1, 2, 'pipe'],
    env: {...process.env, [RELOAD_VARIABLE]: String(SUCCESSOR), [SCREEN_VARIABLE]: screen},
  });
  for (const signal of ENDING_SIGNALS)
    process.removeAllListeners(signal).on(signal, () => signalChild(child, signal));
  try {
    const [[code, signal], said] = await Promise.all([
      once(child, 'exit') as Promise<[number | null, NodeJS.Signals]>,
      text(child.stdio[SUCCESSOR] as Readable),
    ]);
    return {said, status: code ?? 128 + constants.signals[signal]};
  } catch (error) {
    return {said: '', status: 1, error: messageOf(error)};
  }
}

/** Runs a client, and each that it names to follow it. Returns the last one's exit status. */
async function runClients(first: string): Promise<number> {
  for (let next = first; ;) {
    const {said, status, error} = await runClient(next, passScreen() ? HELD : RELEASED);
    if (said === '' || said.startsWith(HELD)) holdScreen();
    // A client of an earlier build writes only the command.
    next = said.startsWith('[') ? said : said.slice(1);
    if (next !== '') continue;
    releaseScreen();
    if (said === '' && status !== 0)
      failed(new Failure(`the new client failed (${error ?? `status ${status}`}); "reprise" attaches again`));
    return status;
  }
}

export async function reload(
  {dataDir, configDir, configNamed}: Location,
  {
    host,
    project,
    name,
    pane,
    build,
  }: {host?: string; project?: string; name?: string; pane?: string; build: Build},
): Promise<never> {
  const given = {
    '--data-dir': dataDir,
    '--config-dir': configNamed ? configDir : undefined,
    '--host': host,
    '--directory': project,
    '--workspace': name,
    '--target': pane,
  };
  const flags = Object.entries(given).flatMap(([flag, value]) =>
    value === undefined ? [] : `${flag}=${value}`,
  );
  const next = JSON.stringify([build.node, build.client, ...flags]);
  if (screenAtStart !== undefined) {
    process.off('exit', sayReleased);
    writeSync(SUCCESSOR, (passScreen() ? HELD : RELEASED) + next);
  } else if (isReloaded && !holdsScreen()) writeSync(SUCCESSOR, next);
  // A parent of release 0.1.0 cannot hold the screen, so this process then stays as a parent too.
  else process.exit(await runClients(next));
  process.exit(0);
}

/** The news that a reloaded client acts on may be old, and the server may since have restarted into another build. */
export async function reloadIfBehind(
  location: Location,
  {
    host,
    directory,
    workspace,
    target,
  }: {host?: string; directory?: string; workspace?: string; target?: string},
): Promise<void> {
  const build = (await greet(location, {start: false, anyProtocol: true}))?.build;
  // The next client is started by this very path, so it cannot find itself behind the same server.
  if (build && build.client !== process.argv[1])
    await reload(location, {host, project: directory, name: workspace, pane: target, build});
}
