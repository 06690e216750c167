/** Attaches to a server on this machine, and puts the terminal back however that ends. */
import {constants} from 'node:os';
import {collectInLulls, stopYoungSpaceGrowing} from '../../base/heap.js';
import {printable} from '../../base/printable.js';
import {signalProcess} from '../../platform/signals.js';
import {Attachment, type Transport} from '../attachment.js';
import {Restarted} from '../../protocol/link.js';
import type {OuterTerminal} from '../ui/outer-terminal.js';
import {holdScreen, passScreen} from './held-screen.js';
import {callerAt, type Location} from './location.js';
import {openLink} from './open-link.js';
import {ENDING_SIGNALS, exitWithFirstClient, isReloaded, reload} from './reload.js';
import {missedRestart} from './successor.js';

const transportTo = (location: Location): Transport => ({
  cwd: location.cwd,
  open: (screen, events) =>
    openLink(
      location,
      {
        start: !isReloaded,
        typed: true,
        caller: async () => ({...callerAt(location), ...(await screen()), reloaded: isReloaded}),
      },
      events,
    ),
  missedRestart: (former, shown) => missedRestart(location, former, shown),
});

export async function attach(location: Location, words: string[]): Promise<void> {
  stopYoungSpaceGrowing();
  collectInLulls();
  exitWithFirstClient();
  let terminal: OuterTerminal | undefined;
  process.on('exit', () => terminal?.restore());
  for (const signal of ENDING_SIGNALS)
    process.on(signal, () => process.exit(128 + constants.signals[signal]));

  const ending = await new Promise<string>((detached, failed) => {
    const attachment = new Attachment(transportTo(location), {detached, failed});
    ({terminal} = attachment);
    terminal.inheritsPicture = passScreen();
    process.on('uncaughtException', failed);
    process.on('SIGTSTP', () =>
      attachment.lendTerminal(() => signalProcess(process.pid, 'SIGSTOP'), {editing: false}),
    );
    attachment.start(words).catch(failed);
  }).catch((error: unknown) => ({error}));
  const error = typeof ending === 'string' ? undefined : ending.error;
  if (error instanceof Restarted) {
    terminal?.restore({forNextClient: true});
    holdScreen();
    await reload(location, error.news);
  }
  await terminal?.leave();
  terminal?.restore();
  // Timers and the socket would keep the process alive.
  setImmediate(() => process.exit());
  if (typeof ending !== 'string') throw ending.error;
  process.stdout.write(`[${printable(ending)}]\n`);
}
