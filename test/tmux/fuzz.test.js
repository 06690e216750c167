import {execFileSync} from 'node:child_process';
import {join} from 'node:path';
import fc from 'fast-check';
import {parseScreenLine} from '../../dist/protocol/parse-command.js';
import {editConfig, readConfig} from '../../dist/settings/config-file.js';
import {needing} from '../support/needing.js';
import {SYSTEM_PATH} from '../support/sandbox.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {imported} from './importing.js';

const seed = Number(process.env.REPRISE_FUZZ_SEED ?? 1);
const numRuns = Number(process.env.REPRISE_FUZZ_RUNS ?? 150);

const joined = (pieces, separator, limits) => fc.array(pieces, limits).map(all => all.join(separator));

const START = fc.constantFrom(
  ...[
    'bind a',
    'bind -r C-i',
    'bind Tab',
    'bind -n M-x',
    'bind',
    'unbind',
    'unbind -a',
    'set -g',
    'set -g prefix',
  ],
  ...['%if', '%elif', '%else', '%endif', 'if -F', 'source', 'a=', 'set -g @plugin vim-tmux-navigator', ''],
);
const COMMAND = fc.constantFrom(
  ...['send-keys', 'splitw', 'neww', 'popup', 'selectw -t', 'resizep', 'renamew', 'if', 'run', 'confirm', ''],
);
const WORD = fc.oneof(
  fc.constantFrom(
    ...'a 1 - -- -h -c -n ; \\; zoom next { } " \' \\ \\\n # #{host} $a ${ ~ % %% * [z-a] \\u00 é __proto__'.split(
      ' ',
    ),
  ),
  fc.string({unit: 'binary', maxLength: 3}).map(text => text.replace(/[\0/]/g, '')),
);
const FILE = joined(
  fc.tuple(START, COMMAND, joined(WORD, ' ', {maxLength: 3})).map(parts => parts.join(' ')),
  '\n',
  {maxLength: 8},
);

test('any text imports to settings that load whole, and that a second import leaves alone', async t => {
  const home = scratchFolder(t);
  let [run, changed] = [0, 0];
  const property = fc.asyncProperty(FILE, async text => {
    const folder = join(home, `config-${run++}`);
    const {changes, preview} = imported(home, text);
    t.notRegex(preview.join(''), /\p{Cc}/u);
    await editConfig(folder, changes, parseScreenLine);
    const {settings, problem, skipped} = readConfig(folder, parseScreenLine);
    t.deepEqual([problem, skipped, imported(home, text, {settings}).changes], [undefined, [], []], text);
    changed += Math.sign(changes.length);
  });
  await fc.assert(property, {seed, numRuns});
  t.true(changed > numRuns / 5);
});

/** A name is never followed by a backslash, since tmux then reads the next characters out of order. */
const PLAIN = [
  'a',
  'B',
  '=',
  '-',
  '%',
  'a#',
  '{',
  '~x',
  '$V-',
  '${V}',
  '$NONE-',
  '$ ',
  '\\\n',
  '\\;',
  '\\\\',
  '\\s',
  '\\101',
  '\\$V',
];
const QUOTED = [...PLAIN, ' ', ';', '}', '\n  ', '\n # note\n'];
const VALUE = fc
  .tuple(
    fc.constantFrom('x', '~/', '"~/"', "'~/'"),
    joined(
      fc.oneof(
        fc.constantFrom(...PLAIN.filter(piece => !/[ ~]/.test(piece)), '\\ ', '\\"', "\\'"),
        joined(fc.constantFrom(...QUOTED, "'", '\\"'), '').map(text => `"x${text}x"`),
        joined(fc.constantFrom(...QUOTED, '"'), '').map(text => `'x${text}x'`),
      ),
      '',
      {maxLength: 4},
    ),
  )
  .map(parts => `${parts.join('')}.`);

needing('tmux')('quotes, escapes, variables and continued lines read as they do in tmux', t => {
  const home = scratchFolder(t);
  const values = fc.sample(VALUE, {seed, numRuns: 200});
  const text = `V='a b'\n${values.map((value, index) => `set -g @${index} ${value} # note`).join('\n')}\n`;
  const {reading} = imported(home, text);
  const shows = values.flatMap((_, index) => [';', 'show', '-gv', `@${index}`]);
  // With no session, the server exits after these commands.
  const printed = execFileSync(
    'tmux',
    [
      '-S',
      join(home, 'socket'),
      '-f',
      '/dev/null',
      'start',
      ';',
      'source',
      join(home, '.tmux.conf'),
      ...shows,
    ],
    {
      env: {HOME: home, PATH: SYSTEM_PATH, LANG: 'C.UTF-8'},
      encoding: 'utf8',
    },
  );
  t.is(reading.options.map(({value}) => `${value}\n`).join(''), printed);
});
