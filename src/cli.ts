#!/usr/bin/env node
/** The `reprise` command. Most commands only talk to the server, and load nothing else, so that they start quickly. */
import {Failure, messageOf} from './base/failure.js';
import {readBundle, runBundle} from './base/precompiled.js';
import {failed} from './client/exit-status.js';
import {runShellEntry} from './client/shell-entry.js';

/** An entry point reports its own failures, and sets the exit status. */
async function runEntry(name: string): Promise<void> {
  const path = `client/${name}-entry.js`;
  try {
    await runBundle(readBundle(new URL(path, import.meta.url)));
  } catch (error) {
    process.exitCode = failed(
      new Failure(`${path} cannot be loaded (${messageOf(error)}); install Reprise again`),
    );
  }
}

void runShellEntry(process.argv.slice(2)).then(async outcome => {
  if (typeof outcome === 'number') process.exitCode = outcome;
  else await runEntry(outcome);
});
