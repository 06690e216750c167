/** The commands that need much code in the client: attaching, `doctor` and `completions`. Each loads only its own. */
import {parseCommand} from '../protocol/parse-command.js';
import {failed} from './exit-status.js';
import {locate, type Location} from './local/location.js';
import {offeringRestart} from './local/one-shot.js';
import {greet} from './local/open-link.js';
import {isReloaded, reloadIfBehind} from './local/reload.js';

/** The server starts while the screen's code loads. */
async function attachScreen(location: Location, words: string[]): Promise<void> {
  const [, {attach}] = await Promise.all([
    greet(location, {start: !isReloaded, typed: true}),
    import('./local/attach.js'),
  ]);
  await attach(location, words);
}

async function run(words: string[]): Promise<void> {
  const invocation = parseCommand(words);
  if (invocation.name === 'completions')
    process.stdout.write((await import('./local/completions.js')).completions(invocation));
  else if (invocation.name === 'doctor') await (await import('./local/doctor/doctor.js')).doctor(invocation);
  else {
    const location = locate(invocation.flags);
    if (isReloaded) await reloadIfBehind(location, invocation.flags);
    await offeringRestart(location, () => attachScreen(location, words));
  }
}

/** Returns the exit status. */
export const runScreenEntry = (words: string[]): Promise<number> => run(words).then(() => 0, failed);
