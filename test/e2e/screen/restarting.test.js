// What the user's terminal shows across a restart.
import {readFileSync} from 'node:fs';
import {createXterm} from '../../../dist/terminal/xterm.js';
import {otherBuild} from '../../support/other-build.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const count = (text, part) => text.split(part).length - 1;

/** Attaches from a shell that has printed something, and that reports on the terminal afterwards. */
async function attachFromShell(box) {
  const script =
    'echo outer; stty -g > ../before; reprise; s=$?; stty -g > ../after; echo "ended $s"; exec cat';
  const terminal = box.terminal(['sh', '-c', script]);
  await terminal.shows('1 shell');
  return terminal;
}

function isPutBack(t, box, {xterm, cursor}) {
  t.like(xterm, {
    buffer: {active: {type: 'normal'}},
    modes: {bracketedPasteMode: false, mouseTrackingMode: 'none', sendFocusMode: false, wraparoundMode: true},
  });
  t.true(cursor.visible);
  t.is(readFileSync(box.path('../after'), 'utf8'), readFileSync(box.path('../before'), 'utf8'));
}

/** Plays bytes one sequence at a time, as a terminal without synchronized output may, and returns the blank moments. */
function blankMoments(raw, from) {
  const xterm = createXterm({cols: 80, rows: 24});
  const parse = text => xterm._core._inputHandler.parse(Buffer.from(text, 'latin1'));
  parse(raw.slice(0, from));
  return raw
    .slice(from)
    .split(/(?=\x1b)/)
    .flatMap(piece => {
      parse(piece);
      const {active} = xterm.buffer;
      const text = Array.from({length: 24}, (_, y) => active.getLine(y).translateToString(true)).join();
      return active.type === 'alternate' && /inner/.test(text) ? [] : text;
    });
}

test('the picture stays through restarts of every kind, and the terminal is put back once', async t => {
  const box = new Sandbox(t);
  const broken = otherBuild(box, (text, path) =>
    path.endsWith('server/main.js') ? `process.exit(1);\n${text}` : text,
  );
  const terminal = await attachFromShell(box);
  terminal.keys('echo inner$((1+1))', 'Enter');
  await terminal.shows('inner2');
  const written = terminal.raw.length;
  const restarts = [
    [0, 'reprise', 'restart'],
    [1, broken, 'restart'],
    [0, 'reprise', 'restart'],
    [0, 'reprise', 'restart', '--stop', '--yes'],
  ];
  for (const [round, [status, ...argv]] of restarts.entries()) {
    t.like(await box.exec(argv), {status});
    await until(async () => (await box.json('status')).clients === 1);
    terminal.keys(`echo round$((${round}))`, 'Enter');
    await terminal.shows(`round${round}`);
  }
  t.deepEqual(blankMoments(terminal.raw, written), []);

  terminal.keys('C-b', 'd');
  await terminal.shows(/^outer\n\[detached.*\nended 0/);
  isPutBack(t, box, terminal);
  for (const once of ['\x1b[?1049h', '\x1b[?1049l', '\x1b[22;0t', '\x1b[23;0t'])
    t.is(count(terminal.raw, once), 1);
  t.is(count(terminal.raw, '\x1b[>5u'), count(terminal.raw, '\x1b[<u'));
});

test('a new client that fails leaves the terminal as it was, and says so', async t => {
  const box = new Sandbox(t);
  const broken = otherBuild(box, (text, path) =>
    path.endsWith('client/attach-entry.js') ? `process.kill(process.pid, 'SIGKILL');\n${text}` : text,
  );
  const terminal = await attachFromShell(box);
  t.like(await box.exec([broken, 'restart']), {status: 0});
  await terminal.shows(/^outer\nreprise: the new client failed \(status 137\).*\nended 137/);
  isPutBack(t, box, terminal);
});

test('each client keeps its own tab', async t => {
  const box = new Sandbox(t);
  const first = await box.attach();
  first.keys('echo one-$((0 + 1))', 'Enter');
  await first.shows('one-1');
  const second = await box.attach();
  second.keys('C-b', 'c', 'echo two-$((1 + 1))', 'Enter');
  await second.shows('two-2');
  await box.run('restart');
  await until(async () => (await box.json('status')).clients === 2, 'both clients to be back');
  for (const terminal of [first, second]) terminal.keys('echo "in $REPRISE_PANE"', 'Enter');
  await first.shows(/one-1[^]*in %1/);
  await second.shows(/two-2[^]*in %2/);
  t.notRegex(first.text, /two-2/);
});
