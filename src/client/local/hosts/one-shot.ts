/** Runs one command on a host. Only a command that merely waits or watches is ever run again after a dropped link. */
import {setTimeout as delay} from 'node:timers/promises';
import {parseTime} from '../../../base/typed-time.js';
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
import {confirm, noticePrinter, printing, standardInput, takesColors} from '../../shell-io.js';
import {elapsedMs} from '../connect.js';
import {canAsk} from './foreground.js';
import {awaitRestart, linkOfferingRestart, reach} from './reach.js';

async function runOn(connection: HostConnection, invocation: Invocation, cursor: EventCursor): Promise<void> {
  const [{host}, {name}, {stdout}, over] = [connection, invocation, process, new AbortController()];
  const ask = async (question: string, details?: string[]): Promise<true | null> =>
    canAsk() ? confirm(question, details, over.signal) : null;
  const requests = new HostRequests(host, {
    lendTerminal: work => work(),
    confirm: ask,
    stdin: () => standardInput(over.signal),
  });
  const request = (asked: Request): Promise<unknown> =>
    asked.kind === 'confirm' ? ask(asked.question, asked.details) : requests.answer(asked);
  const size = stdout.isTTY && stdout.columns > 0 ? {cols: stdout.columns, rows: stdout.rows} : undefined;
  const link = await linkOfferingRestart(
    connection,
    {
      ifAbsent: COMMANDS[name].startsServer ? 'start' : 'fail',
      anyProtocol: ANY_PROTOCOL.includes(name),
      caller: {interactive: canAsk(), colors: takesColors(), size},
    },
    {notice: noticePrinter(), request},
  );
  const running = printing(link, invocation, print =>
    name === 'events'
      ? cursor.read(link, event => print(eventLine(resultOnHost(host, event) as EventListing)))
      : requests.during(invocation, () => link.run(wordsForHost(invocation), print)),
  ).finally(() => over.abort());
  await (name === 'restart' ? awaitRestart(connection, running) : running);
}

export async function runOnHost(host: string, invocation: Invocation): Promise<void> {
  const {target, since, timeout} = invocation.flags as Flags<'events'> & Flags<'wait'>;
  const cursor = new EventCursor({target, since: since === undefined ? undefined : parseTime(since, 0)});
  const [backoff, notice] = [new Backoff(), noticePrinter()];
  let connection = await reach(host, 'command');
  const deadline = elapsedMs() + Number(timeout ?? Infinity) * 1000;
  for (let again = invocation; ;) {
    try {
      if (connection.dropped)
        connection = await HostConnection.open(host, {
          env: process.env,
          role: 'command',
          avoidsMaster: backoff.avoidsMaster,
        });
      backoff.connected();
      await runOn(connection, again, cursor);
      break;
    } catch (error) {
      const isDown = error instanceof LinkDropped || error instanceof Unreachable;
      // A restart waits for every other command, so this one had either not begun, or was only waiting.
      const goesOn =
        error instanceof Restarted ||
        (isDown && isRerun(invocation) && !needsUser(error) && elapsedMs() < deadline);
      if (!goesOn) {
        connection.close();
        throw error;
      }
      if (isDown) notice(`the link to ${host} is down (${error.reason}); reconnecting`);
      if (isDown) await delay(Math.min(backoff.failed(error), deadline - elapsedMs()));
      const left = Math.max(0.001, (deadline - elapsedMs()) / 1000).toFixed(3);
      if (timeout !== undefined)
        again = {...invocation, flags: {...invocation.flags, timeout: left} as Flags<'wait'>};
    }
  }
  connection.close();
}
