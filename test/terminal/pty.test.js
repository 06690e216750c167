import {createHash} from 'node:crypto';
import {existsSync, realpathSync, writeFileSync} from 'node:fs';
import {constants} from 'node:os';
import {join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {currentFolder, isInteractiveShell} from '../../dist/platform/processes.js';
import {Pty} from '../../dist/terminal/pty.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

function start(t, script, {cwd = '/'} = {}) {
  const chunks = [];
  let pty;
  const exited = new Promise(onExit => {
    pty = new Pty({
      file: '/bin/sh',
      args: ['-c', script],
      cwd,
      env: {PATH: '/usr/bin:/bin', TERM: 'xterm-256color', NODE: process.execPath},
      size: {cols: 80, rows: 24},
      onData: data => chunks.push(data),
      onExit,
    });
  });
  t.teardown(() => pty.end(0));
  const output = () => Buffer.concat(chunks).toString('latin1');
  return {pty, exited, output, printed: text => until(() => output().includes(text), output)};
}

test('the last output of a program is never lost at its exit', async t => {
  const cwd = scratchFolder(t);
  // Several reads' worth, which the kernel can hold at once.
  writeFileSync(join(cwd, 'text'), 'x'.repeat(10_000));
  for (let run = 0; run < 10; run++) {
    const {exited, output} = start(t, 'exec cat text', {cwd});
    // Blocking lets the program end with its output still unread.
    Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 50);
    await exited;
    t.is(output().length, 10_000);
  }
});

test('output can be read ahead of the event loop, and is still given out once', async t => {
  const cwd = scratchFolder(t);
  const {pty, output, printed} = start(t, 'printf before; : > said; read go; printf after; read go', {cwd});
  while (!existsSync(join(cwd, 'said'))) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
  const ahead = pty.readAhead();
  t.is(output() + ahead, 'before');
  pty.write(Buffer.from('\r'));
  await printed('after');
  t.is(output(), 'before\r\nafter');
});

test('a slow reader gets every byte of a large paste, in order', async t => {
  const cwd = scratchFolder(t);
  const pastes = [Buffer.from('line 😀 \x02\x03\x04\x13\r\n'.repeat(120_000)), Buffer.from('and a key')];
  const all = Buffer.concat(pastes);
  writeFileSync(
    join(cwd, 'reader.cjs'),
    `const hash = require('node:crypto').createHash('sha256');
    let left = ${all.length};
    process.stdin.setRawMode(true).on('data', data => {
      hash.update(data);
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
      if ((left -= data.length) <= 0) console.log(hash.digest('hex'), 'done');
    });
    console.log('ready');`,
  );
  const {pty, output, printed} = start(t, 'exec "$NODE" reader.cjs', {cwd});
  await printed('ready');
  for (const paste of pastes) pty.write(paste);
  await printed('done');
  t.true(output().includes(createHash('sha256').update(all).digest('hex')));
});

test('a paste that was never read is not typed into the next terminal', async t => {
  for (let run = 0; run < 5; run++) {
    const first = start(t, 'stty raw -echo; echo ready; exec sleep 600');
    await first.printed('ready');
    first.pty.write(Buffer.alloc(1_000_000, 'x'));
    await first.pty.end(1000);
    // It takes the descriptor that the first one had, and echoes whatever it is sent.
    const second = start(t, 'exec cat');
    first.pty.write(Buffer.from('late'));
    // Longer than the longest wait between two attempts to write.
    await delay(100);
    second.pty.write(Buffer.from('mine'));
    await second.printed('mine');
    t.is(second.output().slice(0, 100), 'mine');
  }
});

test('input for a program that never reads is refused once too much is waiting', async t => {
  const {pty, printed} = start(t, 'stty raw -echo; echo ready; exec sleep 600');
  await printed('ready');
  const paste = Buffer.alloc(50_000_000);
  pty.write(paste);
  pty.write(paste);
  t.throws(() => pty.write(paste), {message: /has not read its last 128 MB/});
});

test('output that is not UTF-8 arrives untouched, on a terminal set for UTF-8', async t => {
  const {exited, output} = start(t, String.raw`printf '\377\303(\n'; stty -a`);
  await exited;
  t.true(output().startsWith('\xff\xc3(\r\n'));
  t.regex(output(), /\siutf8/);
});

test('an exit status and a signal are told apart', async t => {
  t.deepEqual(await start(t, 'exit 3').exited, {code: 3, signal: 0});
  t.like(await start(t, 'kill -TERM $$').exited, {signal: constants.signals.SIGTERM});
});

test('a program that closes its terminal on its way out ends with its own status', async t => {
  const {exited, output} = start(t, 'printf last; exec <&- >&- 2>&-; sleep 0.1; exit 3');
  t.deepEqual(await exited, {code: 3, signal: 0});
  t.is(output(), 'last');
});

test('a resize reaches the program, and is harmless after its exit', async t => {
  const {pty, exited, output} = start(t, 'read line; stty size');
  pty.resize({cols: 33, rows: 7});
  pty.write(Buffer.from('\r'));
  await exited;
  t.regex(output(), /^7 33/m);
  t.notThrows(() => pty.resize({cols: 10, rows: 10}));
});

test('ending hangs up on the whole group', async t => {
  const cwd = scratchFolder(t);
  const child = `trap "touch hung-up; exit" HUP; echo ready; sleep 600 & wait`;
  const {pty, printed} = start(t, `trap : HUP; sh -c '${child}'; true`, {cwd});
  await printed('ready');
  await pty.end(20_000);
  t.true(existsSync(join(cwd, 'hung-up')));
});

test('a program that ignores the hang-up is killed', async t => {
  const {pty, exited, printed} = start(t, 'trap "" HUP; echo ready; exec sleep 600');
  await printed('ready');
  await pty.end(10);
  t.like(await exited, {signal: constants.signals.SIGKILL});
});

test("a program's folder is known while it runs", async t => {
  const {pty, printed} = start(t, 'cd /usr/bin; echo ready; read line');
  await printed('ready');
  t.is(await currentFolder(pty.pid), realpathSync('/usr/bin'));
  await pty.end(1000);
  t.is(await currentFolder(pty.pid), undefined);
});

test('a shell is interactive unless it is given something to run', t => {
  const lines = ['-bash', '/bin/zsh -l', 'bash -c make', 'sh build.sh', 'vim'];
  t.deepEqual(
    lines.map(line => isInteractiveShell(line.split(' '))),
    [true, true, false, false, false],
  );
});
