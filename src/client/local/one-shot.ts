/** Runs one command from a shell. Its output goes to stdout; questions and notices go to stderr. */
import {createInterface} from 'node:readline';
import {addAbortSignal} from 'node:stream';
import {sized} from '../../base/amounts.js';
import {Failure, messageOf} from '../../base/failure.js';
import {printable} from '../../base/printable.js';
import {MAX_INPUT_BYTES} from '../../protocol/channel.js';
import {COMMANDS} from '../../protocol/command-table.js';
import {ANY_PROTOCOL, type Request} from '../../protocol/messages.js';
import {type Invocation, isRerun, parseCommand} from '../../protocol/parse-command.js';
import {runKeyCommand} from '../key-command.js';
import {Restarted} from '../../protocol/link.js';
import {elapsedMs} from './connect.js';
import {callerAt, type Location} from './location.js';
import {greet, openLink, OtherProtocol} from './open-link.js';

/** Node keeps all that a pipe has not taken, so a command that prints without end stops reading past this. */
const MOST_UNREAD_BYTES = 1024 * 1024;

/** `over` withdraws the question. */
function confirm(
  question: string,
  details: readonly string[] = [],
  over?: AbortSignal,
): Promise<true | null> {
  for (const line of details) process.stderr.write(`  ${printable(line)}\n`);
  const lines = createInterface({input: process.stdin, output: process.stderr, signal: over});
  return new Promise(resolve => {
    lines.on('close', () => resolve(null));
    lines.question(`${printable(question)} (y/n) `, answer => {
      resolve(/^y(es)?$/i.test(answer.trim()) || null);
      lines.close();
    });
  });
}

async function standardInput(over: AbortSignal): Promise<Buffer> {
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const part of addAbortSignal(over, process.stdin) as AsyncIterable<Buffer>) {
    if ((bytes += part.length) > MAX_INPUT_BYTES)
      throw new Failure(`standard input may hold at most ${sized(MAX_INPUT_BYTES)}; nothing was done`);
    parts.push(part);
  }
  return Buffer.concat(parts);
}

/** JSON leaves these bare, and a terminal may act on them. */
const withoutControls = (json: string): string =>
  json.replace(/[\x7f-\x9f]/g, control => `\\u00${control.charCodeAt(0).toString(16)}`);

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
      return (await standardInput(over)).toString('base64');
    default:
      // Only a server of release 0.1.0 asks a shell for anything else, which is to add a worktree.
      throw new Failure(
        'the running server is older than this command; "reprise restart" loads the installed one',
      );
  }
}

async function runOn(location: Location, invocation: Invocation, words: string[]): Promise<void> {
  const {name, flags} = invocation;
  const isJson = 'json' in flags || isRerun(invocation);
  const told = new Set<string>();
  const notice = (text: string): void => {
    if (!told.has(text)) process.stderr.write(`reprise: ${printable(text)}\n`);
    told.add(text);
  };
  const over = new AbortController();
  const link = await openLink(
    location,
    {
      start: COMMANDS[name].startsServer ?? false,
      anyProtocol: ANY_PROTOCOL.includes(name),
      caller: () => ({...callerAt(location), colors: process.stdout.isTTY && !process.env['NO_COLOR']}),
    },
    {notice, request: request => answer(request, over.signal)},
  );
  const resume = (): void => link.resume();
  process.stdout.on('drain', resume);
  try {
    await link.run(words, text => {
      process.stdout.write(isJson ? withoutControls(text) : text);
      if (isRerun(invocation) && process.stdout.writableLength > MOST_UNREAD_BYTES) link.pause();
    });
  } finally {
    process.stdout.off('drain', resume);
    resume();
    link.close();
    over.abort();
  }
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
