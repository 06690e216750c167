/** The `reprise` command. What only a screen needs is loaded only for one, to keep the other commands quick. */
import {codeOf, Failure, messageOf} from '../model/failure.js';
import {printable} from '../model/printable.js';
import {COMMANDS} from '../protocol/command-table.js';
import {helpFor} from '../protocol/help.js';
import {type Invocation, parseCommand, usageError} from '../protocol/parse-command.js';
import {VERSION} from '../storage/version.js';
import {Link} from './link.js';
import {locate, type Location} from './location.js';
import {offeringRestart, runOnce} from './one-shot.js';
import {isReloaded} from './reload.js';

/** The server starts while the screen's code loads. */
async function attachScreen(location: Location, words: string[]): Promise<void> {
  const [{attach}] = await Promise.all([import('./attach.js'), Link.greet(location, {start: !isReloaded})]);
  await attach(location, words);
}

/** Besides `attach`, these attach when there is a terminal. */
function opensOnScreen({name, operands: [first, second], flags}: Invocation): boolean {
  if (name === 'atlas') return first === undefined || first === 'open';
  return name === 'resume' && first !== 'ls' && second === undefined && !('json' in flags);
}

async function run(words: string[]): Promise<void> {
  const invocation = parseCommand(words);
  const {name, flags} = invocation;
  const text = flags.version ? `${VERSION}\n` : helpFor(invocation);
  if (text !== undefined) process.stdout.write(text);
  else if (COMMANDS[name].only === 'screen')
    throw usageError(name, `${name} works only on the screen, from a key or the prompt`);
  else if (name === 'completions')
    process.stdout.write((await import('./completions.js')).completions(invocation));
  else if (name === 'doctor') await (await import('./doctor/doctor.js')).doctor(invocation);
  else {
    const location = locate(flags);
    const opens = opensOnScreen(invocation) && process.stdin.isTTY && process.stdout.isTTY;
    if ((name !== 'attach' && !opens) || 'detached' in flags || location.pane !== undefined)
      await offeringRestart(location, () => runOnce(location, invocation, words));
    else if (process.stdin.isTTY && process.stdout.isTTY)
      await offeringRestart(location, () => attachScreen(location, words));
    else throw new Failure('attaching needs a terminal; "reprise -d" starts the workspace without one');
  }
}

/** Returns the exit status. */
export async function main(words: string[]): Promise<number> {
  // A reader that has had enough, such as head, is no fault. Nor is a terminal that has closed.
  process.stdout.on('error', error => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));
  try {
    await run(words);
    return 0;
  } catch (error) {
    process.stderr.write(`reprise: ${printable(messageOf(error))}\n`);
    return error instanceof Failure ? error.exitCode : 1;
  }
}
