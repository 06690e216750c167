// Takes a fresh clone to a built program.
import {fileURLToPath} from 'node:url';
import {install} from './install.js';

install(fileURLToPath(new URL('..', import.meta.url)), ['ci', '--ignore-scripts', '--include=dev']);
await import('./compile.js');
