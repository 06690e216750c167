import {writeFileSync} from 'node:fs';
import {join} from 'node:path';
import test from 'ava';
import {Linter} from 'eslint';
import typescript from 'typescript-eslint';
import {noImportCycle} from '../scripts/lint/no-import-cycle.js';
import {scratchFolder} from './support/scratch-folder.js';

test('the linter names a ring of imports, whatever kind of import closes it', t => {
  const cwd = scratchFolder(t);
  writeFileSync(join(cwd, 'b.ts'), "import './leaf.js';\nimport type {C} from './c.js';\n");
  writeFileSync(join(cwd, 'c.ts'), "export const load = () => import('./a.js');\n");
  writeFileSync(join(cwd, 'leaf.ts'), "import 'node:fs';\n");
  const config = {
    files: ['*.ts'],
    languageOptions: {parser: typescript.parser},
    plugins: {reprise: {rules: {cycle: noImportCycle}}},
    rules: {'reprise/cycle': 'error'},
  };
  const complaints = line =>
    new Linter({cwd})
      .verify(`import './leaf.js';\n${line}`, config, join(cwd, 'a.ts'))
      .map(({message}) => message);
  t.deepEqual(complaints(''), []);
  for (const line of [
    "import type {B} from './b.js';",
    "export {b} from './b.js';",
    "await import('./b.js');",
    "type B = import('./b.js').B;",
  ])
    t.deepEqual(complaints(line), ['This import leads back here: b.ts → c.ts → a.ts'], line);
});
