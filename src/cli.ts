#!/usr/bin/env node
/** The `reprise` command. Most commands only talk to the server, and load nothing else, so that they start quickly. */
import {runShellEntry} from './client/shell-entry.js';

const words = process.argv.slice(2);
void runShellEntry(words).then(async status => {
  process.exitCode = status ?? (await (await import('./client/screen-entry.js')).runScreenEntry(words));
});
