/** Runs a command that attaches. It is a bundle of its own, so that the other commands do not load the screen. */
import {parseCommand} from '../protocol/parse-command.js';
import {hostOf} from '../protocol/on-host.js';
import {failed} from './exit-status.js';
import {attach} from './local/attach.js';
import {releaseScreen} from './local/held-screen.js';
import {locate} from './local/location.js';
import {offeringRestart} from './local/one-shot.js';
import {greet} from './local/open-link.js';
import {isReloaded, reloadIfBehind} from './local/reload.js';

/** What is said of a failure would be lost with the alternate screen. */
function onNormalScreen(error: unknown): never {
  releaseScreen();
  throw error;
}

async function run(words: string[]): Promise<void> {
  const {flags} = parseCommand(words);
  const location = locate(flags);
  if (isReloaded) await reloadIfBehind(location, flags);
  await offeringRestart(location, async () => {
    // A server that cannot start, or that must restart, says so before the terminal is taken over.
    await greet(location, {start: !isReloaded, typed: true}).catch(onNormalScreen);
    const host = hostOf(flags);
    const reach = host === undefined || isReloaded ? undefined : await import('./local/hosts/reach.js');
    await attach(location, words, await reach?.reachServer(host ?? ''));
  });
}

process.exitCode = await run(process.argv.slice(2))
  .catch(onNormalScreen)
  .then(() => 0, failed);
