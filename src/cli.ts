#!/usr/bin/env node
/** The `reprise` command. Most commands only talk to the server, and load nothing else, so that they start quickly. */
import {runQuick} from './client/quick.js';

const words = process.argv.slice(2);
void runQuick(words).then(async status => {
  process.exitCode = status ?? (await (await import('./client/larger.js')).runLarger(words));
});
