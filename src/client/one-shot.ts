/** Runs one command from a shell. Its output goes to stdout; questions and notices go to stderr. */
import {createInterface} from 'node:readline';
import {buffer} from 'node:stream/consumers';
import {printable} from '../model/printable.js';
import {COMMANDS} from '../protocol/command-table.js';
import type {Request} from '../protocol/messages.js';
import type {Invocation} from '../protocol/parse-command.js';
import {runKeyCommand} from './key-command.js';
import {Link} from './link.js';
import {callerAt, type Location} from './location.js';
import {ensureWorktree} from './worktree.js';

function confirm(question: string, details: readonly string[] = []): Promise<true | null> {
  for (const line of details) process.stderr.write(`  ${printable(line)}\n`);
  const lines = createInterface({input: process.stdin, output: process.stderr});
  return new Promise(resolve => {
    lines.on('close', () => resolve(null));
    lines.question(`${printable(question)} (y/n) `, answer => {
      resolve(/^y(es)?$/i.test(answer.trim()) || null);
      lines.close();
    });
  });
}

async function answer(request: Request): Promise<unknown> {
  switch (request.kind) {
    case 'confirm':
      return confirm(request.question, request.details);
    case 'key':
      return runKeyCommand(request.command);
    case 'worktree':
      return ensureWorktree(request);
    case 'edit':
      return (await import('./outside-programs.js')).editText(request.text);
    case 'visit':
      return (await import('./outside-programs.js')).visit(request.target);
    case 'stdin':
      return (await buffer(process.stdin)).toString('base64');
    default:
      return null;
  }
}

export async function runOnce(location: Location, {name}: Invocation, words: string[]): Promise<void> {
  const told = new Set<string>();
  const notice = (text: string): void => {
    if (!told.has(text)) process.stderr.write(`reprise: ${printable(text)}\n`);
    told.add(text);
  };
  const link = await Link.open(
    location,
    {
      start: COMMANDS[name].startsServer ?? false,
      caller: () => ({...callerAt(location), colors: process.stdout.isTTY && !process.env['NO_COLOR']}),
    },
    {notice, request: answer},
  );
  try {
    await link.run(words, text => process.stdout.write(text));
  } finally {
    link.close();
  }
}
