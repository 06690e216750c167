import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

const report = (code, {x, y}, final = 'M') => `\x1b[<${code};${x + 1};${y + 1}${final}`;
const click = at => report(0, at) + report(0, at, 'm');
const drag = (from, to) => report(0, from) + report(32, to) + report(0, to, 'm');
const [WHEEL_UP, WHEEL_DOWN, ALT] = [64, 65, 8];
const LINES = Array.from({length: 100}, (_, at) => `line-${at + 1}.`).join('\r\n');

async function start(t) {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  return {box, terminal, probe: await Probe.open(box, ['split', '--right'])};
}

test('a click goes to a pane, by its text or its label, and to a tab', async t => {
  const {box, terminal, probe} = await start(t);
  terminal.keys(click({x: 5, y: 5}), 'echo in-$REPRISE_PANE', 'Enter');
  await terminal.shows('in-%1');
  t.is(await probe.receive(terminal, click({x: 60, y: 0})), '');
  await box.run('new-tab', '--name', 'other');
  await terminal.shows('2 other');
  t.is(await probe.receive(terminal, click(terminal.find('1 shell'))), '');
  terminal.type(report(WHEEL_DOWN, {x: 3, y: 23}));
  await terminal.hides('in-%1');
});

test('dragging a border moves it to the pointer, however fast the reports come', async t => {
  const {box, terminal} = await start(t);
  await box.run('split', '--down');
  await terminal.shows('├');
  const path = [35, 30, 25].map(x => report(32, {x, y: 6})).join('');
  terminal.type(report(0, {x: 40, y: 5}) + path + report(0, {x: 25, y: 6}, 'm'));
  await terminal.until(() => terminal.lines[12][25] === '├');
  terminal.type(drag({x: 60, y: 12}, {x: 60, y: 7}));
  await terminal.until(() => terminal.lines[7][25] === '├');
  t.like(await box.pane('%2'), {width: 54, height: 6});
});

test('the wheel scrolls history, and at the bottom gives the keys back', async t => {
  const {terminal, probe} = await start(t);
  await probe.ask(LINES);
  terminal.type(report(WHEEL_UP, {x: 50, y: 5}).repeat(4));
  await terminal.shows('line-67.');
  t.false(terminal.text.includes('line-100.'));
  t.is(await probe.receive(terminal, `${report(WHEEL_DOWN, {x: 50, y: 5}).repeat(4)}q`), 'q');
  await terminal.shows('line-100.');
});

test('the wheel scrolls a program on the alternate screen that has no mouse into history too', async t => {
  const {terminal, probe} = await start(t);
  await probe.ask(`${LINES}\x1b[?1049h\x1b[Hpager`);
  terminal.type(report(WHEEL_UP, {x: 50, y: 5}));
  await terminal.shows('line-100.');
  t.regex(terminal.text, /pager/);
});

test('a drag copies within its pane, a double click a word and a triple click a line', async t => {
  const {terminal, probe} = await start(t);
  probe.print('one two 日本\r\nthree four');
  await terminal.shows('three four');
  const at = terminal.find('two');
  terminal.type(drag(at, {x: 45, y: 2}));
  await terminal.until(() => terminal.copied.length === 1);
  terminal.type(click(terminal.find('four')).repeat(2));
  await terminal.until(() => terminal.copied.length === 2);
  terminal.type(click({x: 42, y: 1}).repeat(3));
  await terminal.until(() => terminal.copied.length === 4);
  t.deepEqual(
    terminal.copied.map(text => text.trimEnd()),
    ['two 日本\nthree', 'four', 'one', 'one two 日本'],
  );
  t.is(await probe.receive(terminal), '');
});

test("a program that asks gets the mouse in its own cells and encoding, and Alt-wheel stays Reprise's", async t => {
  const {terminal, probe} = await start(t);
  const [at, inPane] = [
    {x: 44, y: 3},
    {x: 3, y: 2},
  ];
  await probe.ask(`${LINES}\x1b[?1000h`);
  t.is(await probe.receive(terminal, drag(at, {x: 45, y: 3})), '\x1b[M $#\x1b[M#%#');
  await probe.ask('\x1b[?1002;1006h');
  t.is(await probe.receive(terminal, report(35, at) + drag(at, {x: 2, y: 3})), drag(inPane, {x: 0, y: 2}));
  await probe.ask('\x1b[?1003h');
  t.is(
    await probe.receive(terminal, report(35, at) + report(WHEEL_UP, at)),
    report(35, inPane) + report(WHEEL_UP, inPane),
  );
  terminal.type(report(WHEEL_UP + ALT, at));
  await terminal.shows('line-76.');
});

test("hovering over a revived agent's badge gives the details, until the pointer leaves", async t => {
  const box = new Sandbox(t);
  box.installAgents();
  await box.prompt(await box.run('new-tab', '--agent', 'claude'), 'hello');
  const {conversation} = await box.pane('%1');
  await box.run('stop');
  const terminal = await box.attach({cols: 140});
  await terminal.until(() => terminal.bar.includes('Resumed'));
  terminal.type(report(35, {x: terminal.bar.indexOf('Resumed') + 2, y: 23}));
  await terminal.until(() => terminal.lines[22].includes(conversation));
  terminal.type(report(35, {x: 5, y: 5}));
  await terminal.until(() => terminal.lines[22] === '');
  t.is(terminal.exit, undefined);
});

test('a click chooses from a list', async t => {
  const {terminal} = await start(t);
  terminal.type(click(terminal.find('? help')));
  await terminal.shows('Open a tab');
  terminal.type(click(terminal.find('C-b c')));
  await terminal.shows('2 shell');
  t.notRegex(terminal.text, /Keys and commands/);
});

test('with the mouse setting off, the terminal keeps the mouse', async t => {
  const {box, terminal} = await start(t);
  t.is(terminal.xterm.modes.mouseTrackingMode, 'any');
  await box.run('set', 'mouse', 'off');
  await terminal.until(() => terminal.xterm.modes.mouseTrackingMode === 'none');
});
