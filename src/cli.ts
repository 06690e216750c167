#!/usr/bin/env node
import {main} from './client/main.js';

process.exitCode = await main(process.argv.slice(2));
