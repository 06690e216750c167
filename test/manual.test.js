import {spawnSync} from 'node:child_process';
import {readFileSync} from 'node:fs';
import {fileURLToPath} from 'node:url';
import {AGENT_KEYS} from '../dist/agents/registry.js';
import {COMMANDS} from '../dist/protocol/command-table.js';
import {synopsis} from '../dist/protocol/help.js';
import {MATRIX} from '../scripts/man/matrix.js';
import {PAGES} from '../scripts/man/pages.js';
import {needing} from './support/needing.js';
import test from './support/serial.js';

test('the man pages and the support matrix are what the tables give; "npm run man" writes them', t => {
  for (const {file, text} of [...PAGES, MATRIX]) t.is(readFileSync(file, 'utf8'), text);
});

test("each command's whole synopsis is the term of its entry", t => {
  const terms = PAGES[0].text.match(/(?<=^\.TP\n).*/gm).map(term => term.replace(/\\(f.)?/g, ''));
  for (const name of Object.keys(COMMANDS)) t.true(terms.includes(`${name} ${synopsis(name)}`.trim()), name);
});

test('reprise.5 explains every key of agents.json', t => {
  const section = PAGES[1].text.split('.SH AGENTS')[1];
  t.deepEqual(
    AGENT_KEYS.filter(key => !new RegExp(`^\\.TP\\n\\.BR? .*\\b${key}\\b`, 'm').test(section)),
    [],
  );
});

needing('mandoc')('the man pages pass mandoc -T lint', t => {
  const {status, stdout} = spawnSync(
    'mandoc',
    ['-T', 'lint', ...PAGES.map(({file}) => fileURLToPath(file))],
    {encoding: 'utf8'},
  );
  t.deepEqual({status, stdout}, {status: 0, stdout: ''});
});
