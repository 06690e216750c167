/** Runs one command on a host. Only a command that merely waits or watches is ever run again after a dropped link. */
import {elapsedMs} from '../../../base/clock.js';
import {setTimeout as delay} from 'node:timers/promises';
import {Failure} from '../../../base/failure.js';
import {parseTime} from '../../../base/typed-time.js';
import {unlessAborted} from '../../../base/within.js';
import {Backoff, needsUser} from '../../../hosts/backoff.js';
import {HostConnection} from '../../../hosts/connection.js';
import {EventCursor} from '../../../hosts/event-cursor.js';
import {LinkDropped, Unreachable} from '../../../hosts/failures.js';
import {COMMANDS, type Flags} from '../../../protocol/command-table.js';
import {Restarted} from '../../../protocol/link.js';
import {ANY_PROTOCOL, type Request} from '../../../protocol/messages.js';
import {resultOnHost, wordsForHost} from '../../../protocol/on-host.js';
import {type Invocation, isRerun} from '../../../protocol/parse-command.js';
import {eventLine, type EventListing} from '../../../protocol/results/overview.js';
import {HostRequests} from '../../hosts/requests.js';
import {
  canAsk,
  confirm,
  noticePrinter,
  printing,
  standardInput,
  takesColors,
  terminalSize,
} from '../../shell-io.js';
import {awaitRestart, linkOfferingRestart, reach} from './reach.js';

/** The server ends a `wait` on time. If it cannot be heard, this process does, this much later. */
const OVERRUN_MS = 2000;
/** A server restarts only when it is told to, so one that says so again and again is not believed. */
const MOST_RESTARTS = 3;

async function runOn(connection: HostConnection, invocation: Invocation, cursor: EventCursor): Promise<void> {
  const [{host}, {name}, over] = [connection, invocation, new AbortController()];
  const ask = async (question: string, details?: string[]): Promise<true | null> =>
    canAsk() ? confirm(question, details, over.signal) : null;
  const requests = new HostRequests(host, {
    lendTerminal: work => work(),
    confirm: ask,
    stdin: () => standardInput(over.signal),
  });
  const request = (asked: Request): Promise<unknown> =>
    asked.kind === 'confirm' ? ask(asked.question, asked.details) : requests.answer(asked);
  const link = await linkOfferingRestart(
    connection,
    {
      ifAbsent: COMMANDS[name].startsServer ? 'start' : 'fail',
      anyProtocol: ANY_PROTOCOL.includes(name),
      caller: {interactive: canAsk(), colors: takesColors(), size: terminalSize()},
    },
    {notice: noticePrinter(), request},
  );
  const running = printing(link, invocation, print =>
    name === 'events'
      ? cursor.read(link, event => print(eventLine(resultOnHost(host, event) as EventListing)))
      : requests.during(invocation, () => link.run(wordsForHost(invocation), print)),
  )
    .catch((error: unknown) => {
      if (!(error instanceof Restarted) || !requests.hasAnswered) throw error;
      throw new Failure(`the server on ${host} restarted in the middle of the command`);
    })
    .finally(() => over.abort());
  await (name === 'restart' ? awaitRestart(connection, running) : running);
}

export async function runOnHost(host: string, invocation: Invocation): Promise<void> {
  const {target, since, timeout} = invocation.flags as Flags<'events'> & Flags<'wait'>;
  const cursor = new EventCursor({target, since: since === undefined ? undefined : parseTime(since, 0)});
  const [backoff, notice, late] = [new Backoff(), noticePrinter(), new AbortController()];
  let connection = await reach(host, 'command');
  const deadline = elapsedMs() + Number(timeout ?? Infinity) * 1000;
  const watch = setInterval(() => {
    if (elapsedMs() > deadline + OVERRUN_MS)
      late.abort(new Failure(`timed out, with no answer from ${host}`));
  }, OVERRUN_MS / 10);
  let failures = 0;
  const attempt = async (): Promise<void> => {
    const options = {env: process.env, role: 'command', avoidsMaster: backoff.avoidsMaster} as const;
    if (connection.dropped) connection = await HostConnection.open(host, options, late.signal);
    backoff.connected();
    const left = Math.max(0.001, (deadline - elapsedMs()) / 1000).toFixed(3);
    const isAgain = timeout !== undefined && failures > 0;
    const flags = isAgain ? {...invocation.flags, timeout: left} : invocation.flags;
    await runOn(connection, {...invocation, flags}, cursor);
  };
  try {
    for (; ; failures++) {
      const error = await unlessAborted(late.signal, attempt()).catch((cause: unknown) => cause as Error);
      if (!error) return;
      const isDown = error instanceof LinkDropped || error instanceof Unreachable;
      // A restart waits for every other command, so this one had either not begun, or was only waiting.
      const goesOn = isRerun(invocation)
        ? error instanceof Restarted || (isDown && !needsUser(error))
        : error instanceof Restarted && failures < MOST_RESTARTS;
      if (!goesOn) throw error;
      if (isDown) notice(`the link to ${host} is down (${error.reason}); reconnecting`);
      await delay(Math.min(backoff.failed(error), Math.max(OVERRUN_MS, deadline - elapsedMs())));
    }
  } finally {
    clearInterval(watch);
    connection.close();
  }
}
