import {readFileSync} from 'node:fs';
import {packaged} from './paths.js';

export const VERSION = (JSON.parse(readFileSync(packaged('package.json'), 'utf8')) as {version: string})
  .version;
