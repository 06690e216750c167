import {existsSync} from 'node:fs';
import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

async function start(t, {command, ...options} = {}) {
  const box = new Sandbox(t);
  const terminal = await box.attach(options);
  return {box, terminal, probe: await Probe.open(box, command)};
}

const COLOURS = '\x1b[38;2;255;0;0;48;2;0;0;255mA\x1b[0;38;5;46mB\x1b[0;33mC\x1b[m';

for (const [depth, env, expected] of [
  ['24-bit colour', {}, ['38;2;255;0;0;48;2;0;0;255', '38;5;46', '33']],
  ['256 colours', {COLORTERM: ''}, ['38;5;196;48;5;21', '38;5;46', '33']],
  ['16 colours', {COLORTERM: '', TERM: 'xterm'}, ['91;44', '92', '33']],
]) {
  test(`a terminal with ${depth} gets the nearest colours that it has`, async t => {
    const {terminal, probe} = await start(t, {env});
    probe.print(COLOURS);
    await terminal.shows('ABC');
    t.deepEqual(
      terminal
        .cells(0)
        .slice(0, 3)
        .map(({style}) => style),
      expected,
    );
  });
}

test('NO_COLOR takes the colour from the chrome, and leaves the panes theirs', async t => {
  const {terminal, probe} = await start(t, {env: {NO_COLOR: '1'}, command: ['split', '--right']});
  probe.print('\x1b[33mC\x1b[m');
  await terminal.shows('│C');
  terminal.keys('C-b', 'x');
  await terminal.shows('Close pane');
  const cells = terminal.lines.flatMap((_, y) => terminal.cells(y));
  t.deepEqual(
    cells.filter(({style}) => /\d\d/.test(style)).map(({text}) => text),
    ['C'],
  );
  t.is(terminal.cells(23)[terminal.bar.indexOf('1 shell')].style, '1;7');
});

test('styles and links reach the terminal, and end where they ended', async t => {
  const {terminal, probe} = await start(t);
  await probe.receive(terminal, '\x1bP>|foot(1.16.2)\x1b\\');
  const styles = ['1', '2', '3', '4', '4:2', '4:3;58:2::1:2:3', '4:4', '4:5', '5', '7', '8', '9', '53'];
  probe.print(styles.map(style => `\x1b[${style}mx\x1b[m`).join(''));
  probe.print('.\r\n\x1b]8;id=1;https://example.com/a?b=c;d\x1b\\link\x1b]8;;\x1b\\!');
  await terminal.shows('link!');
  t.deepEqual(
    terminal.cells(0).map(({style}) => style),
    [...styles, ''],
  );
  t.deepEqual(
    terminal.cells(1).map(({link}) => link),
    [...Array(4).fill('https://example.com/a?b=c;d'), ''],
  );
});

test("the cursor has the focused pane's place, shape and visibility", async t => {
  const {terminal, probe} = await start(t, {command: ['split', '--right']});
  probe.print('\x1b[3;5H\x1b[5 q');
  await terminal.until(() => terminal.cursor.style === 'bar');
  t.deepEqual(terminal.cursor, {x: 45, y: 3, visible: true, style: 'bar'});
  probe.print('\x1b[?25l');
  await terminal.until(() => !terminal.cursor.visible);
  terminal.keys('C-b', 'Left');
  await terminal.until(() => terminal.cursor.visible && terminal.cursor.x === 2);
  t.deepEqual(terminal.cursor, {x: 2, y: 1, visible: true, style: undefined});
});

test("a pane's title is on its border and in the terminal's title, and its bell rings", async t => {
  const {terminal, probe} = await start(t, {command: ['split', '--right']});
  let rang = false;
  terminal.xterm.onBell(() => (rang = true));
  probe.print('\x1b]2;building 日本\x07\x07');
  await terminal.until(() => rang && terminal.lines[0].includes('building'));
  t.is(terminal.title, 'building 日本 · shell · shop');
});

test('a pane that asks is told when it gains and loses the focus', async t => {
  const {terminal, probe} = await start(t, {command: ['split', '--right']});
  t.is(await probe.receive(terminal, '\x1b[O\x1b[I'), '');
  await probe.ask('\x1b[?1004h');
  terminal.type('\x1b[O');
  t.is(await probe.readUntil('\x1b[O'), '');
  terminal.type('\x1b[I');
  t.is(await probe.readUntil('\x1b[I'), '');
  terminal.keys('C-b', 'o');
  t.is(await probe.readUntil('\x1b[O'), '');
  terminal.keys('C-b', 'o');
  t.is(await probe.readUntil('\x1b[I'), '');
  terminal.keys('C-b', 'd');
  t.is(await probe.readUntil('\x1b[O'), '');
});

test("wide characters and emoji at a split's edge never move the border", async t => {
  const {box, terminal, probe} = await start(t);
  const right = await Probe.open(box, ['split', '--right']);
  const samples = ['日', '🇯🇵', '👨‍👩‍👧', '❤️', '👍🏽', '1️⃣', 'e\u0301'];
  const lines = samples.flatMap(sample => [38, 39].map(cols => '.'.repeat(cols) + sample));
  right.print(Array(22).fill('R').join('\r\n'));
  probe.print(`${lines.join('\r\n')}\r\nend`);
  await terminal.until(() => terminal.text.includes('end') && terminal.lines[22].includes('R'));
  for (let y = 1; y < 23; y++) t.is(terminal.cell(40, y).getChars() + terminal.cell(41, y).getChars(), '│R');
  for (const sample of samples) t.is(terminal.text.split(sample).length - 1, 2, sample);
});

test('a synchronized frame that is never closed still paints', async t => {
  const {terminal, probe} = await start(t);
  probe.print('\x1b[?2026hleft open');
  await terminal.shows('left open');
  t.is(await probe.ask('\x1b[?2026$p'), '\x1b[?2026;2$y');
});

test('lines that leave a scroll region at the top reach history, however they were scrolled', async t => {
  const {box, probe} = await start(t);
  const scrolls = {newline: '\x1b[3H\n', index: '\x1b[3H\x1bD', up: '\x1b[S', deleted: '\x1b[H\x1b[M'};
  const steps = Object.entries(scrolls).map(([name, scroll]) => `\x1b[H${name}${scroll}`);
  await probe.ask(`\x1b[5Hfixed\x1b[1;3r${steps.join('')}`);
  const history = await box.run('capture', '-t', probe.id, '--history');
  t.deepEqual(history.trim().split(/\n+/), [...Object.keys(scrolls), 'fixed']);
});

test('names, titles and paths that hold braces or control characters stay text', async t => {
  const box = new Sandbox(t);
  const cwd = box.path('../{red-fg}\x1b[41m\x07p');
  box.write(`${cwd}/file`, '');
  const terminal = await box.attach({cwd, cols: 140});
  const probe = await Probe.open(box, ['split', '--right', '-C', cwd]);
  await box.run('rename-tab', '-C', cwd, '{/}{bold}\x1b[41m\u009b41m\n\u202ex');
  probe.print('\x1b]2;{/x}{|}\u202e{open}\x07');
  await terminal.shows('{/x}{|}{open}');
  t.regex(terminal.bar, /^ \{red-fg\}\[41mp {2}1 \{\/\}\{bold\}\[41m41m x /);
  for (const [key, title] of Object.entries({w: 'Workspaces', i: 'Folder', '&': 'Close tab'})) {
    terminal.keys('C-b', key);
    await terminal.shows(title);
    terminal.keys('C-c');
    await terminal.hides(title);
  }
  for (const unsafe of ['\x1b[41m', '\xc2\x9b', '\xe2\x80\xae']) t.false(terminal.raw.includes(unsafe));
});

test('an echo that the program takes back at once leaves nothing behind', async t => {
  const box = new Sandbox(t);
  const program = box.write(
    'erases.cjs',
    `const put = text => require('fs').writeSync(1, text);
    process.stdin.setRawMode(true).on('data', key => {
      put(key);
      for (const end = performance.now() + 1.5; performance.now() < end;);
      put('\\b\\x1b[K');
      require('fs').writeFileSync(String(key), '');
    });
    put('ready>');`,
  );
  const terminal = await box.attach();
  await box.run('new-tab', '--', 'node', program);
  await terminal.shows('ready>');
  for (const key of 'ABCDEFGHIJKLMNOP') {
    terminal.type(key);
    await terminal.until(() => existsSync(box.path(key)));
    await box.ask('capture');
    await terminal.until(() => terminal.lines[0] === 'ready>');
  }
  t.is(await box.run('capture'), 'ready>');
});

test("a shell's pane is named after the program that has its terminal", async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  await box.run('split', '--right');
  terminal.keys('/bin/cat -u', 'Enter');
  await terminal.shows(/^ bash ─+┬─? cat ─/);
  t.regex((await box.attempt('close')).stderr, /pane %2 \(cat\)/);
  terminal.keys('C-d');
  await terminal.shows(/^ bash ─+┬─? bash ─/);
});
