import {readFileSync} from 'node:fs';
import {packaged} from './paths.js';

export const VERSION = (JSON.parse(readFileSync(packaged('package.json'), 'utf8')) as {version: string})
  .version;

/** What runs an installation. */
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
