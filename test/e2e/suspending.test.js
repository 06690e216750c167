import {existsSync} from 'node:fs';
import {needing} from '../support/needing.js';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

/** Suspends itself as agents do: it gives up the terminal, signals its group, and waits for SIGCONT. */
const PROGRAM = `
const [signal, modes = '', gate] = process.argv.slice(2);
let count = 0;
function listen() {
  process.stdin.setRawMode(true).resume();
  console.log(modes + '\\x1b[?2004hlistening ' + ++count);
}
function suspend() {
  if (gate && !require('fs').existsSync(gate)) return setTimeout(suspend, 10);
  process.stdin.setRawMode(false).pause();
  process.stdout.write('\\x1b[?2004l');
  process.once('SIGCONT', listen);
  process.kill(0, signal);
}
process.stdin.on('data', data => (/\\x1a|122/.test(data) ? suspend() : console.log('heard ' + data)));
process.on('SIGCONT', () => require('fs').writeFileSync('continued', '') || gate && console.log('signalled'));
setInterval(() => {}, 1000);
listen();
`;

async function running(t, ...args) {
  const box = new Sandbox(t);
  const pane = await box.run('new-tab', '--', 'node', box.write('program.cjs', PROGRAM), ...args);
  await box.captured(pane, 'listening 1');
  return {box, pane};
}

async function goesOn(t, {box, pane}, count) {
  await box.ask('send-keys', '-t', pane, 'C-z');
  await box.captured(pane, `listening ${count}`);
  await box.ask('send-keys', '-t', pane, String(count));
  t.regex(await box.captured(pane, `heard ${count}`), new RegExp(`listening ${count}\nheard`));
}

for (const [what, ...args] of [
  ['waits for SIGCONT without ever stopping', 'SIGTSTP'],
  ['really stops', 'SIGSTOP'],
  ["uses kitty's keys", 'SIGTSTP', '\x1b[>1u'],
  ['uses modifyOtherKeys', 'SIGTSTP', '\x1b[>4;2m'],
]) {
  test(`a program that ${what} goes on after C-z, also once it is inherited`, async t => {
    const program = await running(t, ...args);
    await goesOn(t, program, 2);
    await program.box.run('restart');
    await goesOn(t, program, 3);
  });
}

test('a program that is too busy to suspend itself before the first signal gets another', async t => {
  const {box, pane} = await running(t, 'SIGTSTP', '', 'gate');
  await box.ask('send-keys', '-t', pane, 'C-z');
  await box.captured(pane, 'signalled');
  box.write('gate', '');
  t.regex(await box.captured(pane, 'listening 2'), /signalled.*listening 2/s);
});

test("a shell's job stays suspended until fg, and a program that took the shell's place goes on", async t => {
  const {box, pane: other} = await running(t, 'SIGTSTP', '', 'gate');
  box.write('job/.keep', '');
  const pane = await box.run('new-tab', '--cwd', 'job');
  await box.enter(pane, 'node ../program.cjs SIGTSTP');
  await box.captured(pane, 'listening 1');
  await box.ask('send-keys', '-t', pane, 'C-z');
  await box.captured(pane, 'Stopped');
  // The other pane's signal is one of the later ones, so this pane has been looked at several times by then.
  await box.ask('send-keys', '-t', other, 'C-z');
  await box.captured(other, 'signalled');
  t.false(existsSync(box.path('job/continued')));
  await box.enter(pane, 'fg');
  await box.captured(pane, 'listening 2');

  const replaced = await box.run('new-tab');
  await box.enter(replaced, 'exec node program.cjs SIGTSTP');
  await box.captured(replaced, 'listening 1');
  await goesOn(t, {box, pane: replaced}, 2);
});

needing('vim')('vim goes on after C-z', async t => {
  const box = new Sandbox(t);
  const pane = await box.run('new-tab', '--', 'vim', '-u', 'NONE', '-N', box.write('file', 'first\n'));
  await box.captured(pane, 'first');
  await box.ask('send-keys', '-t', pane, 'C-z');
  await box.enter(pane, ':echo 6 * 7');
  t.regex(await box.captured(pane, /^42/m), /^first$/m);
});
