import {writeFileSync} from 'node:fs';
import {MATRIX} from './man/matrix.js';
import {PAGES} from './man/pages.js';

for (const {file, text} of [...PAGES, MATRIX]) writeFileSync(file, text);
