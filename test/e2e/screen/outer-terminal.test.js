// What the outer terminal says of itself, and what follows from that for panes and for drawing.
import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const COLOURS =
  '\x1b]10;rgb:ee/ee/ee\x07\x1b]11;rgb:11/11/11\x07' +
  Array.from({length: 16}, (_, index) => `\x1b]4;${index};rgb:${index.toString(16)}/0/0\x1b\\`).join('');

/** Attaches from a terminal that answers each query for a size in pixels with `font[query]`, if there is one. */
async function attachWithFont(box, font) {
  const terminal = box.terminal(['reprise']);
  terminal.xterm.parser.registerCsiHandler({final: 't'}, ([query]) => {
    if (font[query]) terminal.type(font[query]);
    return false;
  });
  await terminal.until(() => / \d+ \S/.test(terminal.bar));
  return terminal;
}

test('a pane is told the colours and the cell of the terminal, in order, and still after a detach and a restart', async t => {
  const box = new Sandbox(t);
  const terminal = await attachWithFont(box, {16: '\x1b[6;19;9t', 14: '\x1b[4;999;999t'});
  t.true(terminal.raw.includes('\x1b]4;15;?'));
  const probe = await Probe.open(box);
  t.is(await probe.receive(terminal, COLOURS), '');
  const queries = '\x1b[16t\x1b[c\x1b]4;2;?\x07\x1b[14t';
  const expected = `\x1b[6;19;9t\x1b[?1;2c\x1b]4;2;rgb:2/0/0\x1b\\\x1b[4;${23 * 19};${80 * 9}t`;
  t.is(await probe.ask(queries), expected);
  terminal.keys('C-b', 'd');
  await terminal.ended();
  t.is(await probe.ask(queries), expected);
  await box.run('restart');
  t.is(await probe.ask(queries), expected);
});

test('a new font changes the cell, whether or not it changes the rows and columns', async t => {
  const box = new Sandbox(t);
  // This terminal tells only its whole area, and zeros for a cell.
  const font = {16: '\x1b[6;0;0t', 14: '\x1b[4;480;800t'};
  const terminal = await attachWithFont(box, font);
  const probe = await Probe.open(box);
  const isTold = reply => until(async () => (await probe.ask('\x1b[16t')) === reply);
  await isTold('\x1b[6;20;10t');
  terminal.resize(40, 12);
  await isTold('\x1b[6;40;20t');
  font[14] = '\x1b[4;240;400t';
  process.kill(terminal.pid, 'SIGWINCH');
  await isTold('\x1b[6;20;10t');
  t.is(await probe.receive(terminal), '');
});

test('a silent terminal holds up no program, and its late answers are heeded and never typed', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach({answers: false});
  const probe = await Probe.open(box);
  const queries = '\x1b]4;2;?\x07\x1b[16t';
  t.is(await probe.ask(queries), '\x1b[6;32;16t');
  t.is(await probe.receive(terminal, `a${COLOURS}b\x1b[6;19;9tc\x1bP>|foot(1.16.2)\x1b\\\x1b[?62c`), 'abc');
  t.is(await probe.ask(queries), '\x1b]4;2;rgb:2/0/0\x1b\\\x1b[6;19;9t');
});

test('answers that are still on their way at a detach are not typed into the shell', async t => {
  const box = new Sandbox(t);
  const terminal = box.terminal(['sh', '-c', 'reprise; read line; echo "read <$line>"; cat'], {
    answers: false,
  });
  const answers = '\x1b[6;19;9t\x1b[?62c';
  await terminal.until(() => / \d+ \S/.test(terminal.bar));
  const probe = await Probe.open(box);
  await probe.receive(terminal, answers);
  const asked = terminal.raw.length;
  terminal.resize(60, 20);
  await terminal.until(() => terminal.raw.includes('\x1b[16t', asked));
  terminal.keys('C-b', 'd');
  await until(async () => JSON.parse(await box.ask('workspaces', '--json'))[0].clients === 0);
  terminal.type(answers);
  await terminal.shows('[detached');
  terminal.keys('mine', 'Enter');
  await terminal.shows('read <');
  t.regex(terminal.raw, /read <mine>/);
});

const UNDERLINED = '\x1b[4:3;58:2::1:2:3mcurly\x1b[m \x1b[21;58;5;9;38:2::1:2:3mdouble\x1b[m\r\n';
const withColons = ({raw}) => raw.match(/\x1b\[[\d;]*:[\d;:]*m/g) ?? [];

for (const depth of ['truecolor', '256', '16']) {
  test(`Terminal.app is sent no colon in a style, live, in copy mode, in a preview or replayed, at depth ${depth}`, async t => {
    const box = new Sandbox(t);
    box.configure({'colors.depth': depth});
    box.write('underlined', UNDERLINED);
    const env = {TERM_PROGRAM: 'Apple_Terminal'};
    const live = await box.attach({env});
    live.keys('cat underlined', 'Enter');
    await live.shows('curly double');
    t.is(live.cells(live.find('curly').y)[0].style, '4');
    live.keys('C-b', '[', 'C-Space', 'Up', 'Up');
    await live.until(() => live.cells(live.find('curly').y)[0].style.includes('7'));
    live.keys('q', 'C-b', 'c');
    await live.hides('curly');
    live.keys('C-b', 'w', 'Up');
    await live.shows('curly double');
    await box.run('kill-server');

    const revived = await box.attach({env});
    revived.keys('C-b', 'p');
    await revived.shows('curly double');
    t.deepEqual([live, revived].flatMap(withColons), []);
  });
}

test('underlines are plain until the terminal names itself, and are then drawn again', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach({env: {TERM: 'xterm-unlisted'}});
  (await Probe.open(box)).print(UNDERLINED);
  await terminal.shows('curly double');
  t.deepEqual(withColons(terminal), []);
  t.true(terminal.raw.includes('\x1b[>q'));
  terminal.type('\x1bP>|kitty(0.36.4)\x1b\\');
  await terminal.until(() => terminal.cells(0)[0]?.style === '4:3;58:2::1:2:3');
});
