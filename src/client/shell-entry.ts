/** The commands that need little code here: help, and all that the server runs for a shell. The others have entry points of their own. */
import {isatty} from 'node:tty';
import {Failure} from '../base/failure.js';
import {COMMANDS} from '../protocol/command-table.js';
import {helpFor} from '../protocol/help.js';
import {hostOf} from '../protocol/on-host.js';
import {type Invocation, parseCommand, usageError} from '../protocol/parse-command.js';
import {VERSION} from '../storage/version.js';
import {exitWhenOutputCloses, failed} from './exit-status.js';
import {locate} from './local/location.js';
import {offeringRestart, runOnce} from './local/one-shot.js';
import {startAhead} from './local/start-server.js';
import {runEntry} from './run-entry.js';

/** Besides `attach`, these attach when there is a terminal. */
function opensOnScreen({name, operands: [first, second], flags}: Invocation): boolean {
  if (name === 'atlas') return first === undefined || first === 'open';
  return name === 'resume' && first !== 'ls' && second === undefined && !('json' in flags);
}

const hasTerminal = (): boolean => isatty(0) && isatty(1);

async function run(words: string[]): Promise<void> {
  const invocation = parseCommand(words);
  const {name, flags} = invocation;
  const host = hostOf(flags);
  const text = flags.version ? `${VERSION}\n` : helpFor(invocation);
  if (text !== undefined) process.stdout.write(text);
  else if (COMMANDS[name].only === 'screen')
    throw usageError(name, `${name} works only on the screen, from a key or the prompt`);
  else if (name === 'completions' || name === 'relay') await runEntry(name);
  else if (name === 'doctor') await runEntry(host === undefined ? name : 'host');
  else if (name === 'install' && host === undefined) throw usageError(name, 'install needs --host');
  else {
    const location = locate(flags);
    const opens = opensOnScreen(invocation) && hasTerminal();
    const isOneShot = (name !== 'attach' && !opens) || 'detached' in flags;
    // An attach that is typed in a pane goes to that pane's server, which sends its screen to the host.
    if (host !== undefined && (isOneShot || (opens && location.pane !== undefined))) await runEntry('host');
    else if (isOneShot || location.pane !== undefined)
      await offeringRestart(location, () => runOnce(location, invocation, words));
    else if (hasTerminal()) await runEntry('attach', {serverStart: startAhead(flags)});
    else throw new Failure('attaching needs a terminal; "reprise -d" starts the workspace without one');
  }
}

exitWhenOutputCloses();
await run(process.argv.slice(2)).catch((error: unknown) => (process.exitCode = failed(error)));
