/** Attaches from this machine, and puts the terminal back however that ends. */
import {constants} from 'node:os';
import {afterStart} from '../../base/after-start.js';
import {collectInLulls, stopYoungSpaceGrowing} from '../../base/heap.js';
import {printable} from '../../base/printable.js';
import type {HostConnection} from '../../hosts/connection.js';
import {signalProcess} from '../../platform/signals.js';
import {Attachment} from '../attachment.js';
import type {Transport} from '../home-link.js';
import {Restarted} from '../../protocol/link.js';
import {holdScreen, passScreen} from './held-screen.js';
import {callerAt, type Location} from './location.js';
import {openLink} from './open-link.js';
import {ENDING_SIGNALS, exitWithFirstClient, isReloaded, reload} from './reload.js';
import {missedRestart} from './successor.js';

const transportTo = (location: Location): Transport => ({
  cwd: location.cwd,
  isReloaded,
  open: ({isReturning, screen}, events) =>
    openLink(
      location,
      {
        start: !isReturning,
        typed: true,
        caller: async () => ({...callerAt(location), ...(await screen()), reloaded: isReturning}),
      },
      events,
    ),
  missedRestart: (former, shown) => missedRestart(location, former, shown),
});

interface Attaching {
  /** It is to the host that the words name, if that has been reached already. */
  connection: HostConnection | undefined;
  /** It is called once the first screen has been drawn, while V8's flags are still at their defaults. */
  onStarted: () => void;
}

export async function attach(
  location: Location,
  words: string[],
  {connection, onStarted}: Attaching,
): Promise<void> {
  exitWithFirstClient();
  let current: Attachment | undefined;
  process.on('exit', () => current?.terminal.restore());
  for (const signal of ENDING_SIGNALS)
    process.on(
      signal,
      () => (signal === 'SIGINT' && current?.isLoggingIn) || process.exit(128 + constants.signals[signal]),
    );

  const ending = await new Promise<string>((detached, failed) => {
    const attachment = (current = new Attachment(transportTo(location), {detached, failed}));
    attachment.terminal.inheritsPicture = passScreen();
    process.on('uncaughtException', failed);
    process.on('SIGTSTP', () =>
      attachment.lendTerminal(() => signalProcess(process.pid, 'SIGSTOP'), {editing: false}),
    );
    attachment.start(words, connection).then(() => {
      afterStart(() => {
        onStarted();
        stopYoungSpaceGrowing();
        collectInLulls();
      });
    }, failed);
  }).catch((error: unknown) => ({error}));
  const error = typeof ending === 'string' ? undefined : ending.error;
  const {terminal, servers} = current ?? {};
  if (error instanceof Restarted) {
    terminal?.restore({forNextClient: true});
    holdScreen();
    const {host, view} = servers?.shown ?? {};
    const onHost = host ? {host, ...view?.state?.address, pane: view?.state?.focus} : {};
    await reload(location, {...error.news, ...onHost});
  }
  await terminal?.leave();
  terminal?.restore();
  // Timers and the socket would keep the process alive.
  setImmediate(() => process.exit());
  if (typeof ending !== 'string') throw ending.error;
  process.stdout.write(`[${printable(ending)}]\n`);
}
