import {deserialize, serialize} from 'node:v8';
import test from 'ava';
import {parseKey} from '../../dist/base/input.js';
import {toCells} from '../../dist/base/styled-text.js';
import {CopyMode} from '../../dist/scrollback/copy-mode.js';
import {CopyView} from '../../dist/scrollback/copy-view.js';
import {History} from '../../dist/scrollback/history.js';
import {historyFiles} from '../support/history-files.js';
import {linesOf, numbered, PrintedPane} from '../support/printed-pane.js';

/** `{A}` stands for the mark. */
const marked = text => text.replaceAll(/\{(.*?)\}/g, '\x1b]133;$1\x07');
const printed = (text, options) => new PrintedPane(options).print(marked(text));

/** Opens copy mode, and presses each key once the last has done its work. */
async function press({output}, keys, style = 'vi') {
  const view = new CopyView(output.textToViewBottom(), output.emulator.size, output.view().cursor);
  const result = {};
  let settled;
  const mode = new CopyMode(view, style, {
    changed() {},
    left: copied => (result.copied = copied),
    unused: () => settled(),
  });
  for (const name of keys.split(' ')) {
    const looked = new Promise(resolve => (settled = resolve));
    mode.key(parseKey(name));
    if (/^([[\]OY]|M-[pnoO])$/.test(name)) await looked;
  }
  return {...result, place: `${view.cursor.line}:${view.cursor.cell}`, notice: mode.status.notice};
}

const SESSION = [
  'welcome',
  '{A}$ {B}ls',
  '{C}one',
  'a line that is long enough to wrap, 漢字',
  '{D;0}{A}$ {B}true',
  '{C}{D;0}{A}$ {B}printf x',
  '{C}x{D;0}{A}$ {B}',
  '{D}{A}$ {B}typing',
].join('\n');
const LS = 'one\na line that is long enough to wrap, 漢字';

async function knowsSession(t, pane, back = '') {
  t.like(await press(pane, `${back}[`), {place: '6:1'});
  t.like(await press(pane, 'g ] ]'), {place: '4:0'});
  t.like(await press(pane, 'g ] Y'), {copied: LS});
  t.like(await press(pane, 'Y'), {copied: 'x'});
}

test('keys jump between prompts, and select or copy the output of the command at the cursor', async t => {
  const pane = printed(SESSION);
  await knowsSession(t, pane);
  const table = {
    '3 [': {place: '4:0'},
    '9 [': {place: '1:0', notice: undefined},
    '9 [ [': {place: '1:0', notice: 'no earlier prompt'},
    ']': {notice: 'no later prompt'},
    '] k': {notice: undefined},
    'g j j j O O y': {copied: LS},
    '3 [ Y': {copied: undefined, notice: 'no output'},
    'g Y': {copied: undefined, notice: 'no command here'},
    'g ] V ] k y': {copied: `$ ls\n${LS}\n`},
  };
  for (const [keys, result] of Object.entries(table)) t.like(await press(pane, keys), result, keys);
  t.like(await press(pane, 'M-< M-n M-n M-p M-o M-w', 'emacs'), {copied: LS});
  t.like(await press(pane, 'M-O', 'emacs'), {copied: 'x'});
});

test('with no marks, copy mode says so, however long the history', async t => {
  const pane = printed(numbered(30_000).join('\n'));
  for (const key of '[]OY') t.like(await press(pane, key), {notice: 'no prompts are marked'});
});

const VARIANTS = {
  parameters: '{A;cl=m;aid=1}$ {B}c\n{C;cmdline=c}out\n{D;0;aid=1}{A;cl=m}$ {B}',
  'doubled marks': '{A}{A}$ {B}{B}c\n{C}{C}out\n{D}{A}{D}{A}$ {B}',
  'only A': '{A}$ c\nout\n{A}$ \n{A}$ ',
  'no C': '{A}path\n$ {B}c\nout\n{D}{A}path\n$ {B}',
  'continuation prompts': '{A}$ c\n{A;k=s}> d\n{P;k=s}> e\nout\n{A}$ ',
  'a right prompt': '{P;k=i}$ {B}\x1b[15G{P;k=r}time{B}\x1b[3Gc\n{C}out\n{D}{N}$ {I}',
  'a blank line before each prompt': '{A}\n{P;k=i}$ c\n{C}out\n{A}\n{P;k=i}$ ',
  'C before the newline': '{A}$ {B}c{C}\nout\n{D}{A}$ ',
  'a prompt that is drawn again higher up': '\n{A}$ \r\x1b[K\x1b[A{A}$ c\n{C}out\n{D}{A}$ ',
  "zsh's sign for an unfinished line": `{A}$ c\n{C}out\x1b[1;7m%\x1b[m${' '.repeat(19)}\r \r{D}{A}\r\x1b[J$ `,
  'a command that still runs': '{A}$ c\n{C}out\n',
  'marks on the alternate screen': '{A}$ c\n{C}\x1b[?1049h{A}$ {D}\x1b[?1049lout\n{D}{A}$ ',
};
for (const [name, text] of Object.entries(VARIANTS)) {
  test(`a command's output is found with ${name}`, async t => {
    t.like(await press(printed(text), 'Y'), {copied: 'out'});
    const {place} = await press(printed(text), '9 [');
    t.regex(printed(text).lines[parseInt(place, 10)], /^(\$ c|path)/);
  });
}

test('marks outlast resizes, a restart and a crash', async t => {
  const {files} = await historyFiles(t);
  const pane = printed(SESSION, {history: new History(files)});
  for (const [cols, rows] of [
    [3, 2],
    [60, 20],
    [9, 5],
  ]) {
    pane.output.resize({cols, rows});
    await knowsSession(t, pane);
  }
  const restarted = new PrintedPane({cols: 9, rows: 5, history: new History(files)});
  restarted.output.inherit(deserialize(serialize(pane.output.handOver())));
  await knowsSession(t, restarted);
  await restarted.output.history.save(restarted.output.tailLines(), false);
  const history = new History(files);
  history.replay('restored');
  await knowsSession(t, printed('{A}$ {B}', {history}), '[ ');
});

test('marks change nothing that is shown or captured, and are all reported', t => {
  const reports = [];
  const [plain, pane] = [printed(SESSION.replaceAll(/\{.*?\}/g, '')), printed(SESSION)];
  const seen = ({output}) => [output.view(), output.capture(), linesOf(output.text()).map(toCells)];
  t.deepEqual(seen(pane), seen(plain));
  t.deepEqual(pane.lines, plain.lines);
  printed('{A;k=s}{Z}\x1b[?1049h{D;1}', {shellMark: report => reports.push(report)});
  t.deepEqual(reports, ['A;k=s', 'Z', 'D;1']);
});

test('a row that is cleared or used again has no marks', async t => {
  t.like(await press(printed('{A}$ \x1b[H\x1b[2Ja\nb'), '['), {notice: 'no prompts are marked'});
  t.like(await press(printed(`{A}$\n${numbered(20).join('\n')}`), '['), {place: '0:0'});
});
