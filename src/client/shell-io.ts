/** What a command that is typed in a shell reads, asks and prints. Its output goes to stdout; questions and notices go to stderr. */
import {createInterface} from 'node:readline';
import {addAbortSignal} from 'node:stream';
import {isatty} from 'node:tty';
import {sized} from '../base/amounts.js';
import {Failure} from '../base/failure.js';
import type {Size} from '../base/geometry.js';
import {printable} from '../base/printable.js';
import {MAX_INPUT_BYTES} from '../protocol/channel.js';
import type {Link} from '../protocol/link.js';
import {type Invocation, isRerun} from '../protocol/parse-command.js';

/** Node keeps all that a pipe has not taken, so a command that prints without end stops reading past this. */
const MOST_UNREAD_BYTES = 1024 * 1024;

/** `over` withdraws the question. */
export function confirm(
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

/** Resolves to all of it, in base64. */
export async function standardInput(over: AbortSignal): Promise<string> {
  const parts: Buffer[] = [];
  let bytes = 0;
  for await (const part of addAbortSignal(over, process.stdin) as AsyncIterable<Buffer>) {
    if ((bytes += part.length) > MAX_INPUT_BYTES)
      throw new Failure(`standard input may hold at most ${sized(MAX_INPUT_BYTES)}; nothing was done`);
    parts.push(part);
  }
  return Buffer.concat(parts).toString('base64');
}

/** JSON leaves these bare, and a terminal may act on them. */
const withoutControls = (json: string): string =>
  json.replace(/[\x7f-\x9f]/g, control => `\\u00${control.charCodeAt(0).toString(16)}`);

/** There is someone to answer a question. */
export const canAsk = (): boolean => isatty(0) && isatty(2);

export function terminalSize(): Size | undefined {
  const {isTTY, columns: cols, rows} = process.stdout;
  return isTTY && cols > 0 ? {cols, rows} : undefined;
}

export const takesColors = (): boolean => process.stdout.isTTY && !process.env['NO_COLOR'];

/** Returns what prints each notice of one command, once. */
export function noticePrinter(): (text: string) => void {
  const told = new Set<string>();
  return text => {
    if (!told.has(text)) process.stderr.write(`reprise: ${printable(text)}\n`);
    told.add(text);
  };
}

/** Only a person needs to know why nothing happens yet. */
export function tellWait(text: string): void {
  if (isatty(2)) process.stderr.write(`reprise: ${text}\n`);
}

/** Prints what `run` gives it of a command's output, and then closes the link. */
export async function printing(
  link: Link,
  invocation: Invocation,
  run: (print: (text: string) => void) => Promise<unknown>,
): Promise<void> {
  const isJson = 'json' in invocation.flags || isRerun(invocation);
  const resume = (): void => link.resume();
  process.stdout.on('drain', resume);
  try {
    await run(text => {
      process.stdout.write(isJson ? withoutControls(text) : text);
      if (isRerun(invocation) && process.stdout.writableLength > MOST_UNREAD_BYTES) link.pause();
    });
  } finally {
    process.stdout.off('drain', resume);
    resume();
    link.close();
  }
}
