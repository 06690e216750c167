import {readFileSync} from 'node:fs';
import {packaged} from './paths.js';

const manifest = JSON.parse(readFileSync(packaged('package.json'), 'utf8')) as {
  version: string;
  engines: {node: string};
};

export const VERSION = manifest.version;
export const NODE_RANGE = manifest.engines.node;

/** These paths say how to run an installation's client and server. */
export interface Build {
  node: string;
  client: string;
  server: string;
}

export const thisBuild = (): Build => ({
  node: process.execPath,
  client: packaged('dist/cli.js'),
  server: packaged('dist/server/main.js'),
});

/** V8 would let the space for new objects grow to 32 MB in a flood. One megabyte also stays in the processor's cache. */
export const SERVER_FLAGS = ['--max-semi-space-size=1'];
