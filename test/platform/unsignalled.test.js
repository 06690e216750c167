// A pane's program that this process may not signal, or cannot tell from another with its pid.
import {constants, openSync} from 'node:fs';
import {platform} from '../../dist/platform/current.js';
import {Pty} from '../../dist/terminal/pty.js';
import {isAlive, SYSTEM_PATH} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

/** As for sudo, which makes itself wholly root's. */
function forbidSignals(t) {
  const {kill} = process;
  process.kill = () => {
    throw Object.assign(new Error('kill EPERM'), {code: 'EPERM'});
  };
  t.teardown(() => (process.kill = kill));
}

async function start(t, script) {
  let output = '';
  const pty = new Pty({
    file: '/bin/sh',
    args: ['-c', `${script}; echo ready; exec sleep 600`],
    cwd: '/',
    env: {PATH: SYSTEM_PATH},
    size: {cols: 80, rows: 24},
    onData: data => void (output += data),
    onExit() {},
  });
  t.teardown(() => isAlive(pty.pid) && process.kill(pty.pid, 'SIGKILL'));
  await until(() => output.includes('ready'));
  return pty;
}

async function end(pty) {
  let isOver = false;
  void pty.end(50).then(() => (isOver = true));
  await until(() => isOver);
}

test('a program that may not be signalled is hung up on by closing its terminal', async t => {
  const pty = await start(t, ':');
  forbidSignals(t);
  await end(pty);
  await t.notThrowsAsync(until(() => !isAlive(pty.pid)));
});

test('a program that nothing ends is given up on', async t => {
  const pty = await start(t, `trap '' HUP`);
  forbidSignals(t);
  await end(pty);
  t.true(isAlive(pty.pid));
});

test('continuing an inherited program does not end its pane when the system cannot be asked about it', async t => {
  const {pid} = await start(t, ':');
  const exits = [];
  const fd = openSync('/dev/ptmx', constants.O_RDWR | constants.O_NOCTTY);
  const inherited = {pid, fd, unread: [], unshown: Buffer.alloc(0)};
  const pty = new Pty({inherited, onData() {}, onExit: exit => exits.push(exit)});
  t.teardown(() => pty.end(0));
  const {processIdentity} = platform;
  platform.processIdentity = () => undefined;
  pty.continue();
  platform.processIdentity = processIdentity;
  // A program that had been taken for ended would get no signal.
  await end(pty);
  await until(() => !isAlive(pid));
  t.is(exits.length, 1);
});
