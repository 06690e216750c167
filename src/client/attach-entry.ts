/** Runs a command that attaches. It is a bundle of its own, so that the other commands do not load the screen. */
import {parseCommand} from '../protocol/parse-command.js';
import {hostOf} from '../protocol/on-host.js';
import type {Loader} from '../storage/precompiled.js';
import {exitWhenOutputCloses, failed} from './exit-status.js';
import {attach} from './local/attach.js';
import {releaseScreen} from './local/held-screen.js';
import {locate} from './local/location.js';
import {offeringRestart} from './local/one-shot.js';
import {greet} from './local/open-link.js';
import {isReloaded, reloadIfBehind} from './local/reload.js';
import {tellWait} from './shell-io.js';

declare const LOADER: Loader;

/** What is said of a failure would be lost with the alternate screen. */
function onNormalScreen(error: unknown): never {
  releaseScreen();
  throw error;
}

async function run(words: string[]): Promise<void> {
  const {flags} = parseCommand(words);
  const location = {...locate(flags), serverStart: LOADER.serverStart};
  const host = hostOf(flags);
  if (isReloaded) await reloadIfBehind(location, flags);
  await offeringRestart(location, async () => {
    // A server that must restart says so before the terminal is taken over. One that is just starting need not.
    if (!location.serverStart || host !== undefined)
      await greet(location, {
        start: !isReloaded,
        waiting: isReloaded ? undefined : tellWait,
        typed: true,
      }).catch(onNormalScreen);
    const reach = host === undefined || isReloaded ? undefined : await import('./local/hosts/reach.js');
    const connection = await reach?.reachServer(host ?? '');
    await attach(location, words, {connection, onStarted: () => LOADER.keepBytecode()});
  });
}

exitWhenOutputCloses();
process.exitCode = await run(process.argv.slice(2))
  .catch(onNormalScreen)
  .then(() => 0, failed);
