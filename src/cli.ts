#!/usr/bin/env node
/** The `reprise` command. Most commands only talk to the server, and load nothing else, so that they start quickly. */
import {readBundle, runBundle} from './base/precompiled.js';
import {runShellEntry} from './client/shell-entry.js';

void runShellEntry(process.argv.slice(2)).then(async outcome => {
  if (typeof outcome === 'number') process.exitCode = outcome;
  else await runBundle(readBundle(new URL(`client/${outcome}-entry.js`, import.meta.url)));
});
