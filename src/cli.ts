#!/usr/bin/env node
/** The `reprise` command. Each kind of command has a bundle of its own, so that it loads no more than it needs. */
import {isatty} from 'node:tty';
import {startAhead} from './client/local/start-server.js';
import {runEntry} from './client/run-entry.js';

const isPlainAttach = process.argv.length === 2 && !process.env['REPRISE_SOCKET'] && isatty(0) && isatty(1);
void (isPlainAttach ? runEntry('attach', {serverStart: startAhead({})}) : runEntry('shell'));
