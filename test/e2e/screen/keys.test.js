import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const prefixed = (...keys) => keys.flatMap(key => ['C-b', key]);

/** `press` types its keys in one burst, and resolves to the panes once the last has had its effect. */
async function start(t, options) {
  const box = new Sandbox(t);
  const terminal = await box.attach(options);
  let bursts = 0;
  const press = async (...keys) => {
    const name = `burst${++bursts}`;
    terminal.keys(...keys, 'C-b', ':', name, 'Enter');
    await terminal.shows(`unknown command "${name}"`);
    // The error has the bar's row until the next key.
    terminal.keys('C-b', 'r');
    await terminal.until(() => !/unknown command|C-b …/.test(terminal.bar));
    return box.json('list');
  };
  return {box, terminal, press};
}

const focus = panes => panes.find(({focused}) => focused).id;
const sizes = panes => panes.map(({id, width, height}) => `${id} ${width}x${height}`).join(', ');
const order = panes => panes.map(({id, tabNumber}) => `${tabNumber}${id}`).join(' ');

test('c opens tabs, and n, p, l and the digits go between them', async t => {
  const {press} = await start(t);
  t.is(focus(await press(...prefixed(...'ccccccccc'))), '%10');
  const steps = [
    ['n', 1],
    ['p', 10],
    ['p', 9],
    ['3', 3],
    ['l', 9],
    ['l', 3],
    ['0', 10],
    ['1', 1],
  ];
  for (const [key, tab] of steps) t.is(focus(await press('C-b', key)), `%${tab}`, key);
});

test('tabs are renamed, given an icon and moved, and the workspace is renamed', async t => {
  const {terminal, press} = await start(t);
  await press(...prefixed('c', 'c', ','), 'C-u', 'api', 'Enter', 'C-b', 'I', '🚀', 'Enter');
  t.regex(terminal.bar, /3 🚀 +api/);
  t.is(order(await press('C-b', '<')), '1%1 2%3 3%2');
  t.is(order(await press('C-b', '.', '1', 'Enter')), '1%3 2%1 3%2');
  t.is(order(await press('C-b', '>', '>')), '1%1 2%2 3%3');
  await press('C-b', ',', 'x', 'C-c');
  t.regex(terminal.bar, /3 🚀 +api /);
  terminal.keys('C-b', '$', 'C-u', 'fix', 'Enter');
  await terminal.shows(' shop/fix ');
});

test('% and " nest splits, and o, ;, q and the arrows move the focus', async t => {
  const {terminal, press} = await start(t);
  t.is(sizes(await press(...prefixed('%', '"'))), '%1 40x22, %2 39x11, %3 39x10');
  t.is(terminal.lines[12].slice(40, 46), '├ bash');
  const steps = [
    ['Up', 2],
    ['Left', 1],
    ['Right', 2],
    ['Down', 3],
    ['o', 1],
    [';', 3],
    [';', 1],
  ];
  for (const [key, pane] of steps) t.is(focus(await press('C-b', key)), `%${pane}`, key);
  t.is(focus(await press('C-b', 'q', '2')), '%2');
  terminal.keys('C-b', 'q');
  await terminal.shows('3  %3 39x10');
});

test('z zooms a pane and gives the tab back, as does going to another pane', async t => {
  const {terminal, press} = await start(t);
  t.is(sizes(await press(...prefixed('%', 'z'))), '%1 40x22, %2 80x23');
  t.true(terminal.bar.includes('[Z]'));
  t.is(sizes(await press('C-b', 'z')), '%1 40x22, %2 39x22');
  t.is(sizes(await press(...prefixed('z', 'Left'))), '%1 40x22, %2 39x22');
});

test('resizing repeats without the prefix, and any other key ends the repeat', async t => {
  const {box, press} = await start(t);
  await press(...prefixed('%', '"'));
  t.is(sizes(await press('C-b', 'C-Left', 'C-Left', 'M-Left', 'C-Up')), '%1 33x22, %2 46x10, %3 46x11');
  const after = await press(
    'C-b',
    'M-Right',
    'C-Right',
    'M-Down',
    'M-Up',
    'C-Down',
    'stty size',
    'C-Left',
    'Enter',
  );
  t.is(sizes(after), '%1 39x22, %2 40x11, %3 40x10');
  await box.captured('%3', '10 40');
});

test('panes are swapped, rotated, broken out and joined', async t => {
  const {press} = await start(t);
  const after = async (...keys) => {
    const panes = await press(...keys);
    return `${order(panes)} at ${focus(panes)}`;
  };
  t.is(await after(...prefixed('%', '"', '{')), '1%1 1%3 1%2 at %3');
  t.is(await after('C-b', '}'), '1%1 1%2 1%3 at %3');
  t.is(await after('C-b', 'C-o'), '1%2 1%3 1%1 at %1');
  t.is(await after('C-b', 'M-o'), '1%1 1%2 1%3 at %3');
  t.is(await after('C-b', '!'), '1%1 1%2 2%3 at %3');
  t.is(await after('C-b', '@', '%2', 'Enter'), '1%1 2%3 2%2 at %2');
});

test('Space cycles through the arrangements that M-1 to M-5 name', async t => {
  const {press} = await start(t);
  await press(...prefixed('%', '"'));
  const cycled = [];
  for (let step = 0; step < 6; step++) cycled.push(sizes(await press('C-b', 'Space')));
  t.is(cycled[0], '%1 26x22, %2 26x22, %3 26x22');
  t.is(new Set(cycled).size, 5);
  t.is(cycled[5], cycled[0]);
  for (const number of [5, 3, 1, 4, 2]) t.is(sizes(await press('C-b', `M-${number}`)), cycled[number - 1]);
});

test('x and & close a pane and a tab only on y', async t => {
  const {terminal, press} = await start(t);
  t.is(order(await press(...prefixed('c', '%', '%', 'x'), 'n', 'C-b', '&', 'Enter')), '1%1 2%2 2%3 2%4');
  t.is(order(await press('C-b', 'x', 'y')), '1%1 2%2 2%3');
  t.is(order(await press('C-b', '&', 'y')), '1%1');
  terminal.keys('C-b', 'x', 'y');
  t.is((await terminal.ended()).code, 0);
});

test('what is typed ahead in one burst, from before the first frame to d, reaches the pane it was for', async t => {
  const box = new Sandbox(t);
  const terminal = box.terminal(['sh', '-c', 'stty raw; echo ready; exec reprise']);
  await terminal.shows('ready');
  const say = word => [`echo ${word}-$REPRISE_PANE`, 'Enter'];
  terminal.keys(
    ...say('a'),
    'C-b',
    'c',
    ...say('b'),
    'C-b',
    '%',
    ...say('c'),
    'C-b',
    'p',
    ...say('d'),
    'C-b',
    'd',
  );
  t.is((await terminal.ended()).code, 0);
  for (const said of ['a-%1', 'b-%2', 'c-%3', 'd-%1']) await box.captured(said.slice(2), said);
});

test('a starts the agent that is picked, i describes a pane, and Tab goes to one that waits', async t => {
  const box = new Sandbox(t);
  for (const name of ['claude', 'codex'])
    box.install(
      name,
      `#!/bin/sh\n[ $# = 1 ] || { echo I am ${name}; read line; printf '\\033]7501;state=blocked\\a'; cat; }`,
    );
  const terminal = await box.attach();
  terminal.keys('C-b', 'a', 'codex', 'Enter');
  await terminal.shows('I am codex');
  terminal.keys('C-b', '1', 'C-b', 'i');
  await terminal.shows(/Pane +%1/);
  await box.run('send-keys', '-t', '%2', 'Enter');
  await terminal.shows('codex !');
  terminal.keys('q', 'C-b', 'Tab');
  await terminal.shows('needs you');
  t.is(focus(await box.json('list')), '%2');
});

test('the bar shows that the prefix is held, and an unbound key after it does nothing', async t => {
  const {box, terminal} = await start(t);
  terminal.keys('C-b');
  await terminal.shows('C-b …');
  terminal.keys('Y', 'echo $((6 * 7))', 'Enter');
  await until(() => terminal.bar.includes('C-b ? help'));
  t.notRegex(await box.captured('%1', '42'), /Y/);
});
