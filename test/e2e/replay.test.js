import {setTimeout as delay} from 'node:timers/promises';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

const DIVIDER = /── restored from previous session · \d{1,2} [A-Z][a-z]{2} \d\d:\d\d/g;
const dividersIn = text => text.match(DIVIDER)?.length ?? 0;

/** Prints text in the first pane, stops the workspace and attaches again. */
async function replaying(box, text, {before, after} = {}) {
  box.write('text', `${text}\nthe end\n`);
  const terminal = await box.attach(before);
  terminal.keys('cat text; sleep 999', 'Enter');
  await terminal.shows('the end');
  await box.run('stop');
  return box.attach(after);
}

test('a marker printed a second before kill -9 replays, and is in no file that Reprise wrote', async t => {
  const box = new Sandbox(t);
  const before = await box.attach();
  before.keys("echo early-$((6 * 7))-marker; seq 5000; printf '\\e]0;title-%s-marker\\a' 42", 'Enter');
  await box.run('new-tab', '-d', '--', 'echo', 'argument-42-marker');
  before.keys('echo late-$((6 * 7))-marker', 'Enter');
  await before.shows('late-42-marker');
  // The promise is about this second.
  await delay(1000);
  await box.crash();
  t.deepEqual(box.filesHolding('42-marker'), []);

  const after = await box.attach();
  await after.shows(/^late-42-marker\n\$\n── restored from previous session .*\n\$$/m);
  const numbers = Array.from({length: 5000}, (_, at) => at + 1).join('\n');
  t.true((await box.run('capture', '--history')).includes(`early-42-marker\n${numbers}\n`));
  await box.run('stop');
  t.deepEqual(box.filesHolding('42-marker'), []);
});

test('kill -9 in the middle of a flood neither doubles nor skips a line', async t => {
  const box = new Sandbox(t);
  const count = 'i=0; while :; do echo $((i += 1)); [ $((i % 500)) = 0 ] && sleep 0.05; done';
  const pane = await box.run('new-tab', '--', 'sh', '-c', count);
  await box.captured(pane, /^20000$/m);
  await box.crash();
  await box.run('-d');
  const text = await box.run('capture', '--history');
  // The last line may have been cut short.
  const lines = text.slice(0, text.search(DIVIDER)).split('\n').slice(0, -2);
  t.true(lines.length > 0);
  t.is(
    lines.find((line, at) => line !== String(at + 1)),
    undefined,
  );
});

test('colours, styles and wide characters replay as they were', async t => {
  const text = '\x1b[1;31mred\x1b[m \x1b[3;38;2;1;2;3;48;5;200mrgb\x1b[m 日本👩‍👩‍👧é|';
  const terminal = await replaying(new Sandbox(t), text);
  const {y} = terminal.find('red rgb');
  const [red, rgb] = [terminal.cell(0, y), terminal.cell(4, y)];
  t.deepEqual([red.getFgColor(), Boolean(red.isBold())], [1, true]);
  t.deepEqual([rgb.getFgColor(), rgb.getBgColor(), Boolean(rgb.isItalic())], [0x010203, 200, true]);
  t.deepEqual(
    [8, 10, 12, 14, 15].map(x => terminal.cell(x, y).getChars()),
    ['日', '本', '👩‍👩‍👧', 'é', '|'],
  );
});

for (const [from, to] of [
  [60, 110],
  [110, 60],
]) {
  test(`output from ${from} columns is rewrapped to ${to}`, async t => {
    const line = '0123456789'.repeat(15);
    const terminal = await replaying(new Sandbox(t), line, {before: {cols: from}, after: {cols: to}});
    t.deepEqual(
      terminal.lines.filter(row => /^\d+$/.test(row)),
      line.match(new RegExp(`.{1,${to}}`, 'g')),
    );
  });
}

test('five relaunches with no activity leave one divider, and activity earns another', async t => {
  const box = new Sandbox(t).installAgents();
  await box.run('-d');
  await box.enter('%1', 'echo once-$((6 * 7))');
  await box.captured('%1', 'once-42');
  const command = await box.run('split', '--', 'echo', 'ran');
  const agents = [];
  for (const agent of ['claude', 'codex']) agents.push(await box.run('new-tab', '-d', '--agent', agent));
  for (const pane of agents) await box.prompt(pane, 'apple');
  await box.run('stop');
  for (let round = 0; round < 5; round++) {
    const terminal = await box.attach({cols: 80 + round});
    await terminal.shows(/restored.*\n\$$/m);
    for (const pane of agents) await box.reaches(pane, 'idle');
    await (round % 2 ? box.crash() : box.run('stop'));
  }
  await box.run('-d');
  for (const pane of ['%1', command, ...agents]) t.is(dividersIn(await box.captured(pane, 'restored')), 1);

  await box.enter('%1', 'echo twice-$((6 * 7))');
  await box.captured('%1', 'twice-42');
  await box.run('stop');
  await box.run('-d');
  t.regex(await box.captured('%1', 'restored'), /once-42.*restored.*twice-42.*restored/s);
});

test('replay sends nothing to the new process, and arms no mode', async t => {
  const box = new Sandbox(t);
  // Its first run asks questions and sets modes. Its second shows all that it is sent.
  const noisy =
    '\x1b[c\x1b[6n\x1b]11;?\x07\x1b]52;c;aGk=\x07\x1b[?1;1000;1004;1006;2004h\x1b[>1u\x1b[?25l\x1b[31m';
  box.write('noisy', `${noisy}\x1b[?1049hlast frame`);
  const script =
    'stty raw -echo; if [ -e noisy ]; then cat noisy; rm noisy; sleep 999; fi; printf "got:"; cat -v';
  const layout = box.write('layout.json', JSON.stringify({tabs: [{command: script}]}));
  await box.run('-d', '--layout', layout);
  await box.captured('%1', 'last frame');
  await box.run('stop');

  const terminal = await box.attach();
  await terminal.shows(/last frame\n── restored.*\ngot:/);
  terminal.type('\x1b[O\x1b[I\x1b[<0;5;5M\x1b[<0;5;5m\x1b[200~pasted\x1b[201~');
  terminal.keys('Up', 'C-a', '.');
  await terminal.shows(/^got:.*\.$/m);
  t.regex(terminal.text, /^got:pasted\^\[\[A\^A\.$/m);
  const {x, y} = terminal.find('got:');
  t.true(terminal.cell(x, y).isFgDefault());
  t.false(terminal.raw.includes('\x1b]52;'));
});

test('nothing that a program prints erases what is above the divider', async t => {
  const box = new Sandbox(t);
  await replaying(box, 'precious');
  const erasers = [
    '\\e[H\\e[2J\\e[3J',
    '\\e[?3J',
    '\\ec',
    '\\e[!p\\e[99T',
    '\\e[?1049h\\e[2J\\e[3J',
    '\\e[?1049l',
  ];
  for (const [at, eraser] of erasers.entries()) {
    await box.enter('%1', `seq 300; printf '${eraser}'; echo done-$((${at}))`);
    t.regex(await box.captured('%1', `done-${at}`), /^precious\nthe end\n── restored/m, eraser);
  }
  await box.run('stop');
  await box.run('-d');
  t.regex(await box.captured('%1', 'done-5'), /^precious\nthe end\n── restored/m);
});

test('a resize of inline Codex leaves the replay, and one copy of the conversation below it', async t => {
  const box = new Sandbox(t).installAgents();
  const pane = await box.run('new-tab', '--agent', 'codex');
  await box.prompt(pane, 'apple');
  await box.run('stop');
  const terminal = await box.attach();
  await box.reaches(pane, 'idle');
  terminal.resize(100, 30);
  await terminal.until(async () => (await box.pane(pane)).width === 100);
  await box.prompt(pane, 'brick');
  t.regex(
    await box.run('capture', '--history'),
    /heard: apple\n> ?\n── restored.*\ncodex stand-in\nearlier: apple\n> brick\n/,
  );
});

const SCROLLERS = {
  'C-b [': terminal => terminal.keys('C-b', '[', ...Array(10).fill('PageUp')),
  'the wheel': terminal => terminal.type('\x1b[<64;5;5M'.repeat(200)),
  'Alt-wheel, over a program that has the mouse,': async terminal => {
    terminal.keys("printf '\\e[?1049h\\e[?1000;1006h%s' $((6 * 7))-full; cat", 'Enter');
    await terminal.shows('42-full');
    terminal.type('\x1b[<72;5;5M'.repeat(200));
  },
};

for (const [way, scroll] of Object.entries(SCROLLERS)) {
  test(`${way} scrolls back through the replay`, async t => {
    const terminal = await replaying(new Sandbox(t), `oldest line\n${'filler\n'.repeat(100)}`);
    t.false(terminal.text.includes('oldest line'));
    await scroll(terminal);
    await terminal.shows('oldest line');
  });
}
