import {
  chmodSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  renameSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import {join} from 'node:path';
import * as v from 'valibot';
import {configFile, editConfig, readConfig} from '../../dist/settings/config-file.js';
import {defaultSettings, SETTINGS} from '../../dist/settings/table.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

function checkCommand(line) {
  if (!line.startsWith('split')) throw new Error(`unknown command "${line}"`);
}

function config(t, content) {
  const folder = scratchFolder(t);
  const path = configFile(folder);
  if (content !== undefined) writeFileSync(path, content);
  return {
    folder,
    path,
    read: () => readConfig(folder, checkCommand),
    edit: async change => (
      await editConfig(folder, [change].flat(), checkCommand),
      readFileSync(path, 'utf8')
    ),
  };
}

test('every default is a valid value', t => {
  for (const [name, setting] of Object.entries(SETTINGS))
    t.deepEqual(v.parse(setting.schema, setting.default), setting.default, name);
});

test('every choice of every setting can be written and read back', async t => {
  const {edit, read} = config(t);
  for (const [name, {choices = []}] of Object.entries(SETTINGS))
    for (const value of choices) {
      await edit({name, value});
      t.is(read().settings[name], value, name);
    }
});

test('a file that is missing, empty or all comments gives the defaults', t => {
  for (const content of [undefined, '', '\ufeff\r\n', '// later', '{"colors": {}}']) {
    t.deepEqual(config(t, content).read(), {settings: defaultSettings(), problem: undefined, skipped: []});
  }
});

const SAVED = {
  'nested names': '{"prefix": "C-a", "colors": {"accent": "red", "depth": "256"}}',
  'dotted names and a bare number': '{"prefix": "^A", "colors.accent": "Red", "colors.depth": 256}',
  'comments and trailing commas':
    '// mine\n{"prefix": "C-a", /* é */ "colors": {"accent": "red", "depth": "256",},} // end',
  'a byte-order mark and CRLF':
    '\ufeff{\r\n\t"$schema": "x",\r\n\t"prefix": "C-a", // why\r\n\t"colors": {"accent": "red", "depth": "256"}\r\n}\r\n',
};
for (const [name, content] of Object.entries(SAVED)) {
  test(`a file with ${name} is read`, t => {
    const settings = {...defaultSettings(), prefix: 'C-a', 'colors.accent': 'red', 'colors.depth': '256'};
    t.deepEqual(config(t, content).read(), {settings, problem: undefined, skipped: []});
  });
}

const MISTAKES = [
  ['{\r\n  "mouse": true,\r\n  "prefx": "C-a"\r\n}', '3:3: unknown setting "prefx"; did you mean "prefix"?'],
  ['{"colours": {"accent": "red"}}', '1:14: unknown setting "colours.accent"; did you mean "colors.accent"?'],
  [
    '{"scrollback": false}',
    '1:2: unknown setting "scrollback"; did you mean "scrollback.persist" or "scrollback.limitMB"?',
  ],
  ['{"mouse": "off"}', '1:2: mouse: expected true or false, not "off"'],
  ['{"scrollback": {"limitMB": 0}}', '1:17: limitMB: expected at least 0.01'],
  [
    '{"colors.accent": null}',
    '1:2: colors.accent: expected a colour such as cyan, bright-blue, 208 or #d97757, not null',
  ],
  [
    '{"colors.accent": 256}',
    '1:2: colors.accent: expected a colour such as cyan, bright-blue, 208 or #d97757, not "256"',
  ],
  ['{"copyMode.keys": "vim"}', '1:2: copyMode.keys: expected one of auto, vi, emacs, not "vim"'],
  [
    '{"prefix": "Ctrl+A"}',
    '1:2: prefix: "Ctrl+A" is not a key; write it as tmux does, such as C-a, M-Left or F5',
  ],
  ['{"keys": ["split"]}', '1:2: keys: expected an object, not a list'],
  ['{"mouse": true, "mouse": false}', '1:17: "mouse" is given twice; keep one'],
  ['{"colors": {"accent": 1}, "colors.accent": 2}', '1:27: "colors.accent" is given twice; keep one'],
  ['{\n"mouse": true\n"prefix": "C-a"}', '3:1: comma expected'],
  ['{“mouse”: true}', '1:2: invalid symbol; names and text go in straight double quotes'],
  ['{"mouse": True}', '1:11: invalid symbol; write true, in small letters'],
  ['# mine\n{}', '1:1: invalid symbol; a comment starts with //'],
  ['{\u00a0"mouse": true}', '1:2: invalid symbol; remove the invisible character U+00A0'],
  ['[]', '1:1: expected settings between { and }'],
];

test('a mistake names the file, the place and the way out', t => {
  const problems = MISTAKES.map(([content]) => {
    const {read, path} = config(t, content);
    return read().problem?.replace(`${path}:`, '');
  });
  t.deepEqual(
    problems,
    MISTAKES.map(([, problem]) => problem),
  );
});

test('the settings beside a mistake are still read', t => {
  t.like(config(t, '{"mouse": 1, "prefix": "C-a"}').read().settings, {mouse: true, prefix: 'C-a'});
});

for (const name of ['keys', 'repeatKeys', 'rootKeys'])
  test(`a bad binding in ${name} is named and left out, and stands in the way of nothing else`, async t => {
    const bindings =
      '"a": "split",\n"Hyper-x": "split",\n"b": "spilt",\n"c": 5,\n"C-d": null,\n"^d": "split"';
    const {read, edit, path} = config(t, `{"${name}": {${bindings}}}`);
    const {settings, problem, skipped} = read();
    t.deepEqual([settings[name], problem], [{a: 'split', 'C-d': null}, undefined]);
    t.deepEqual(skipped, [
      `${path}:2:1: skipped "Hyper-x" in ${name}: "Hyper-x" is not a key; write it as tmux does, such as C-a, M-Left or F5`,
      `${path}:3:1: skipped "b" in ${name}: unknown command "spilt"`,
      `${path}:4:1: skipped "c" in ${name}: expected a command in double quotes, or null`,
      `${path}:6:1: skipped "^d" in ${name}: C-d is given twice; keep one`,
    ]);
    await t.throwsAsync(edit({name, key: 'e', value: 'spilt'}), {message: 'unknown command "spilt"'});
    await t.throwsAsync(edit({name, key: 'Hyper-y', value: 'split'}), {message: /is not a key/});
    await edit([
      {name, key: 'b', value: 'split -h'},
      {name, key: 'Hyper-x', value: undefined},
    ]);
    t.deepEqual([read().settings[name].b, read().skipped.length], ['split -h', 2]);
  });

test('a file that cannot be read as text is reported', t => {
  t.regex(config(t, Buffer.from('\ufeff{}', 'utf16le')).read().problem, /config\.json: .*save it as UTF-8$/);
  t.regex(config(t, '['.repeat(200_000)).read().problem, /nested too deeply$/);
  const {path, read} = config(t);
  mkdirSync(path);
  t.regex(read().problem, /it is not a file$/);
});

const COMMENTED =
  '// mine\n{\n  "prefix": "C-a", // as in screen\n  /* dark */\n  "colors.accent": "red",\n  "mouse": true // for now\n}\n';

test('an edit changes a value where it stands, and nothing else', async t => {
  const {edit} = config(t, COMMENTED);
  await edit({name: 'mouse', value: false});
  t.is(
    await edit({name: 'colors.accent', value: 'blue'}),
    COMMENTED.replace('true', 'false').replace('red', 'blue'),
  );
});

test('a new setting keeps every comment with its own line', async t => {
  const content = '{\n  // as in screen\n  "prefix": "C-a" // really\n}\n';
  const edited = await config(t, content).edit({name: 'scrollback.persist', value: false});
  t.is(edited, content.replace('{\n', '{\n  "scrollback": {\n    "persist": false\n  },\n'));
});

test("an edit follows the file's tabs and line ends", async t => {
  const edited = await config(t, '\ufeff{\r\n\t"prefix": "C-a",\r\n}\r\n').edit({
    name: 'mouse',
    value: false,
  });
  t.is(edited, '{\r\n\t"mouse": false,\r\n\t"prefix": "C-a",\r\n}\r\n');
});

test('an edit works on a file with no settings yet, and keeps its comments', async t => {
  for (const content of [
    undefined,
    '',
    '// mine',
    '{ // mine\n}',
    '{\n  // mine\n}\n',
    '{"colors": {/* mine */}}',
  ]) {
    const {edit, read} = config(t, content);
    const edited = await edit({name: 'colors.accent', value: 'red'});
    t.is(edited.includes('mine'), Boolean(content));
    t.like(read(), {settings: {'colors.accent': 'red'}, problem: undefined});
  }
});

test('an edit finds a binding under any spelling of its key', async t => {
  const edited = await config(t, '{"keys": {"^a": "split"}}').edit({name: 'keys', key: 'C-a', value: null});
  t.is(edited, '{"keys": {"^a": null}}');
});

test('a wrong value, or a file with a mistake, is left unwritten', async t => {
  const good = config(t, COMMENTED);
  await t.throwsAsync(good.edit({name: 'mouse', value: 'x'}), {
    message: 'mouse: expected true or false, not "x"',
  });
  t.is(readFileSync(good.path, 'utf8'), COMMENTED);
  const bad = config(t, '{"mouse": ');
  await t.throwsAsync(bad.edit({name: 'mouse', value: true}), {message: /mend this first/});
  t.is(readFileSync(bad.path, 'utf8'), '{"mouse": ');
});

test('a config.json that is a link stays one, and its target keeps its mode', async t => {
  const {folder, path, edit} = config(t, COMMENTED);
  const target = join(folder, 'dotfile.json');
  renameSync(path, target);
  chmodSync(target, 0o664);
  symlinkSync(target, path);
  t.regex(await edit({name: 'mouse', value: false}), /"mouse": false/);
  t.deepEqual([lstatSync(path).isSymbolicLink(), statSync(target).mode & 0o777], [true, 0o664]);
});

test('a key that is bound in keys or repeatKeys leaves the other', async t => {
  const {edit, read} = config(t, '{"keys": {"^l": "split -h", "x": null}}');
  const tables = () => [read().settings.keys, read().settings.repeatKeys];
  await edit({name: 'repeatKeys', key: 'C-l', value: undefined});
  t.deepEqual(tables(), [{'C-l': 'split -h', x: null}, {}]);
  await edit({name: 'repeatKeys', key: 'C-l', value: 'split -v'});
  t.deepEqual(tables(), [{x: null}, {'C-l': 'split -v'}]);
  await t.throwsAsync(edit({name: 'repeatKeys', key: 'x', value: 'splot'}), {message: /unknown command/});
  await edit({name: 'keys', key: 'C-l', value: 'split'});
  t.deepEqual(tables(), [{'C-l': 'split', x: null}, {}]);
});

test('going back to the default of what was never set changes nothing', async t => {
  const text = '{"mouse": false}';
  const {edit} = config(t, text);
  t.is(await edit({name: 'keys', key: 'l', value: undefined}), text);
  t.is(await edit({name: 'colors.accent', value: undefined}), text);
});
