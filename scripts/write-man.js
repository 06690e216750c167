import {writeFileSync} from 'node:fs';
import {PAGES} from './man/pages.js';

for (const {file, text} of PAGES) writeFileSync(file, text);
