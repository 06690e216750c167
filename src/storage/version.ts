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
