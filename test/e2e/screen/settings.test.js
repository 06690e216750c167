import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

const save = (box, text) => box.write(join(box.configDir, 'config.json'), text);

test('a config.json that appears, as people save it, applies at once', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  const probe = await Probe.open(box);
  const lines = [
    '\ufeff{ // mine',
    '"prefix": "C-a",',
    '"keys": {"|": "split --right", "c": null,},',
    '"rootKeys": {"M-1": "select-tab 1"},',
    '"shell": "sh -c \'echo my shell; cat\'",',
    '"colors": {"accent": "#d97757"}, /* orange */',
    '}',
  ];
  save(box, lines.join('\r\n'));
  await terminal.shows('C-a ? help');
  t.is(await probe.receive(terminal, '\x02\x01\x01\x01c'), '\x02\x01');
  terminal.keys('M-1', 'C-a', '|');
  await terminal.shows('│my shell');
  t.is((await box.pane('%3')).tabNumber, 1);
  t.is(terminal.cells(5)[40].style, '38;2;217;119;87');
});

test('a mistake names the file, the place and the nearest key, and the last good settings stay', async t => {
  const box = new Sandbox(t);
  box.configure({prefix: 'C-a'});
  const terminal = await box.attach({cols: 200});
  save(box, '{\n  "prefx": "C-s"\n}');
  await terminal.shows(/config\.json:2:3.*"prefx".*"prefix"/);
  terminal.keys('C-a', 'c');
  await terminal.shows('2 shell');
  t.regex(terminal.bar, /C-a \? help/);
  // A bad binding is left out alone, so the rest of that file applies.
  save(box, '{\n  "prefix": "C-s", "keys": {"x": "splot", "e": "new-tab"}\n}');
  await terminal.shows(/config\.json:2:\d+: skipped "x" in keys.*"splot".*"split"/);
  terminal.keys('C-s', 'e');
  await terminal.shows('3 shell');
  box.configure({});
  await terminal.shows('C-b ? help');
});

test('a launch with a broken config.json says so, and gives a shell', async t => {
  const box = new Sandbox(t);
  save(box, '{"mouse": tru');
  const terminal = await box.attach({cols: 200});
  await terminal.shows(/config\.json:1:\d+/);
  terminal.keys('echo $((6 * 7))', 'Enter');
  t.regex(await box.captured('%1', '42'), /42/);
});

test('the settings overlay edits config.json and keeps its comments', async t => {
  const box = new Sandbox(t);
  const file = save(box, '{\n  // As in screen.\n  "prefix": "C-a", // since 1999\n}\n');
  const terminal = await box.attach();
  terminal.keys('C-a', 'S', 'mouse', 'Enter');
  await terminal.shows(/mouse +false/);
  terminal.keys('prefix', 'Enter', 'C-u', 'nonsense', 'Enter');
  await terminal.shows('is not a key');
  terminal.keys(
    'Enter',
    'C-u',
    'C-',
    's',
    'Enter',
    'rootKeys',
    'Enter',
    'F',
    '5',
    'Enter',
    'new-tab -n five',
    'Enter',
  );
  await terminal.shows(/rootKeys +1 set/);
  terminal.keys('C-c', 'F5');
  await terminal.shows(/2 five.*C-s \? help/);
  t.regex(readFileSync(file, 'utf8'), /\n {2}\/\/ As in screen\.\n {2}"prefix": "C-s", \/\/ since 1999\n/);
});
