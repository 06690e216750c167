/** Runs one command from a shell. */
import {elapsedMs} from '../../base/clock.js';
import {Failure, messageOf} from '../../base/failure.js';
import {COMMANDS} from '../../protocol/command-table.js';
import {ANY_PROTOCOL, type Request} from '../../protocol/messages.js';
import {type Invocation, parseCommand} from '../../protocol/parse-command.js';
import {runKeyCommand} from '../key-command.js';
import {Restarted} from '../../protocol/link.js';
import {confirm, noticePrinter, printing, standardInput, takesColors, tellWait} from '../shell-io.js';
import {callerAt, type Location} from './location.js';
import {greet, openLink, OtherProtocol} from './open-link.js';

/** `over` aborts when the command ends, which would otherwise leave this process waiting for input. */
async function answer(request: Request, over: AbortSignal): Promise<unknown> {
  switch (request.kind) {
    case 'confirm':
      return confirm(request.question, request.details, over);
    case 'key':
      return runKeyCommand(request.command);

    case 'edit':
      return (await import('../outside-programs.js')).editText(request.text);
    case 'edit-file':
      return (await import('../outside-programs.js')).editFile(request);
    case 'visit':
      return (await import('../outside-programs.js')).visit(request.target);
    case 'stdin':
      return standardInput(over);
    default:
      // Only a server of release 0.1.0 asks a shell for anything else, which is to add a worktree.
      throw new Failure(
        'the running server is older than this command; "reprise restart" loads the installed one',
      );
  }
}

async function runOn(location: Location, invocation: Invocation, words: string[]): Promise<void> {
  const {name} = invocation;
  const over = new AbortController();
  const link = await openLink(
    location,
    {
      start: COMMANDS[name].startsServer ?? false,
      waiting: tellWait,
      anyProtocol: ANY_PROTOCOL.includes(name),
      caller: () => ({...callerAt(location), colors: takesColors()}),
    },
    {notice: noticePrinter(), request: request => answer(request, over.signal)},
  );
  await printing(link, invocation, print => link.run(words, print)).finally(() => over.abort());
}

/** A `wait` that is run again has that much less time, and `events` is given what it missed while it reconnected. */
function remainder({name, flags}: Invocation, words: string[], spentMs: number): string[] {
  if (name === 'events' && !('since' in flags))
    return [...words, '--since', new Date(Date.now() - spentMs).toISOString()];
  const left = 'timeout' in flags && name === 'wait' ? Number(flags.timeout) - spentMs / 1000 : undefined;
  return left === undefined ? words : [...words, '--timeout', Math.max(0.001, left).toFixed(3)];
}

export async function runOnce(location: Location, invocation: Invocation, words: string[]): Promise<void> {
  const began = elapsedMs();
  try {
    await runOn(location, invocation, words);
  } catch (error) {
    if (!(error instanceof Restarted)) throw error;
    // A restart waits for every other command, so this one had either not begun, or was only waiting.
    if (invocation.name !== 'restart') {
      const again = remainder(invocation, words, elapsedMs() - began);
      return runOnce(location, parseCommand(again), again);
    }
    await greet(location, {start: false}).catch((cause: unknown) => {
      throw new Failure(
        `the new server does not answer (${messageOf(cause)}); "reprise revive --all" brings every workspace back`,
      );
    });
  }
}

/** On a terminal, a server of another protocol is restarted if the user agrees, and `work` is then done again. */
export async function offeringRestart(location: Location, work: () => Promise<void>): Promise<void> {
  try {
    await work();
  } catch (error) {
    const offers = error instanceof OtherProtocol && error.difference && callerAt(location).interactive;
    if (
      !offers ||
      !(await confirm(`reprise: ${error.difference}. Restart it, with every program still running?`))
    )
      throw error;
    await runOnce(location, parseCommand(['restart']), ['restart']);
    await work();
  }
}
