// A restart in which a server dies, a client stands still, or the system treats descriptors as macOS does.
import {execFileSync} from 'node:child_process';
import {existsSync, readdirSync, readFileSync, readlinkSync} from 'node:fs';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {GatedGit} from '../support/gated-git.js';
import {needing} from '../support/needing.js';
import {otherBuild, otherProtocol} from '../support/other-build.js';
import {isAlive, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const pids = async box => (await box.json('list')).map(({pid}) => pid);

/** A build whose server runs a script before anything else. */
const buildThatFirst = (box, script) =>
  otherBuild(box, (text, path) => (path.endsWith('server/main.js') ? `${script}\n${text}` : text));

test('if the old server is killed while the new one loads, the new one carries on', async t => {
  const box = new Sandbox(t);
  const [loading, go] = [box.path('../loading'), box.path('../go')];
  const newer = buildThatFirst(
    box,
    `{
      const fs = require('node:fs');
      fs.writeFileSync('${loading}', '');
      while (!fs.existsSync('${go}')) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 10);
    }`,
  );
  const terminal = await box.attach();
  const [old, before] = [box.serverPid, await pids(box)];
  const restarting = box.exec([newer, 'restart']);
  await until(() => existsSync(loading));
  process.kill(old, 'SIGKILL');
  await until(() => !isAlive(old));
  box.write(go, '');
  t.like(await restarting, {status: 0, stderr: ''});
  t.like(await box.json('status'), {version: '9.9.9'});
  t.deepEqual(await pids(box), before);
  terminal.keys('echo still$((1+1))', 'Enter');
  await terminal.shows('still2');
});

test('a reloaded client ends when the client that started it is killed', async t => {
  const box = new Sandbox(t);
  // The shell outlives the client, so the terminal hangs up on nobody.
  const terminal = box.terminal(['sh', '-c', 'exec 3<&0; reprise <&3 & echo $! > ../client; sleep 600']);
  await terminal.shows('1 shell');
  await box.run('restart');
  const clients = count => until(async () => (await box.json('status')).clients === count);
  await clients(1);
  process.kill(Number(readFileSync(box.path('../client'), 'utf8')), 'SIGKILL');
  await clients(0);
  await terminal.hides('1 shell');
  t.like(await box.json('status'), {workspaces: 1});
});

/** A client in a workspace that is not the default, whose terminal has stopped taking output. */
async function stalledClient(t) {
  const box = new Sandbox(t);
  const terminal = box.terminal(['sh', '-c', 'tty > ../tty; exec reprise -w side']);
  await terminal.shows('shop/side');
  const tty = readFileSync(box.path('../tty'), 'utf8').trim();
  const flow = action =>
    execFileSync('perl', [
      '-MPOSIX',
      '-e',
      `open T, '+<', '${tty}' and tcflow(fileno T, ${action}) or die $!`,
    ]);
  flow('TCOOFF');
  const [{id: pane}] = await box.json('list', '-w', 'side');
  await box.enter(pane, 'echo over$((1+1))');
  await box.captured(pane, 'over2');
  return {box, terminal, pane, resume: () => flow('TCOON')};
}

needing('perl')(
  'a client whose terminal is not being read reloads when it is, however many restarts it missed',
  async t => {
    const {box, terminal, pane, resume} = await stalledClient(t);
    const newer = otherBuild(box, text => text.replaceAll('Keys and commands', 'Keys of the new build'));
    await box.run('restart');
    t.like(await box.exec([newer, 'restart']), {status: 0});
    await box.enter(pane, 'echo later$((1+2))');
    resume();
    await terminal.shows(/over2[^]*later3/);
    t.regex(terminal.bar, /shop\/side/);
    t.like(await box.json('status'), {clients: 1, workspaces: 1});
    terminal.keys('C-b', '?');
    await terminal.shows('Keys of the new build');
  },
);

needing('perl')('such a client also reloads into a build of another protocol', async t => {
  const {box, terminal, resume} = await stalledClient(t);
  const newer = otherBuild(box, otherProtocol, text =>
    text.replaceAll('Keys and commands', 'Keys of the new build'),
  );
  t.like(await box.exec([newer, 'restart']), {status: 0});
  resume();
  await terminal.shows('over2');
  await until(async () => JSON.parse((await box.exec([newer, 'status', '--json'])).stdout).clients === 1);
  terminal.keys('C-b', '?');
  await terminal.shows('Keys of the new build');
});

needing('perl')('such a client does not revive a workspace that was stopped after the restart', async t => {
  const {box, terminal, resume} = await stalledClient(t);
  await box.run('-d');
  await box.run('restart');
  await box.run('stop', '-w', 'side');
  resume();
  await terminal.ended();
  t.like(await box.json('status'), {clients: 0, workspaces: 1});
});

/** A client that has heard of a restart, and whose successor loads only after `resume`. */
async function slowClient(t) {
  const box = new Sandbox(t);
  const terminal = box.terminal(['reprise', '-w', 'side']);
  await terminal.shows('shop/side');
  await box.run('-d');
  const [loading, go] = [box.path('../loading'), box.path('../go')];
  const wait = `: > '${loading}'; until [ -e '${go}' ]; do sleep 0.02; done`;
  const gate = `if (process.env.REPRISE_RELOAD_FD) require('node:child_process').execSync(${JSON.stringify(wait)});`;
  const other = otherBuild(
    box,
    (text, path) =>
      path.endsWith('dist/cli.js') ? text.replace(/^'use strict';/m, start => start + gate) : text,
    otherProtocol,
    text => text.replaceAll('Keys and commands', 'Keys of the other build'),
  );
  t.like(await box.exec([other, 'restart']), {status: 0});
  await until(() => existsSync(loading));
  return {box, terminal, other, resume: () => box.write('../go', '')};
}

for (const [command, left] of [
  [['stop'], ['side']],
  [['delete', '--yes'], []],
])
  test(`a client that is slow to reload does not undo a ${command[0]} that followed the restart`, async t => {
    const {box, terminal, other, resume} = await slowClient(t);
    t.like(await box.exec([other, ...command, '-w', 'side']), {status: 0});
    resume();
    await terminal.ended();
    t.regex(terminal.text, /workspace has stopped/);
    const workspaces = JSON.parse((await box.exec([other, 'workspaces', '--json'])).stdout);
    const names = running => workspaces.filter(each => each.running === running).map(({name}) => name);
    t.deepEqual([names(true), names(false)], [['main'], left]);
  });

test('a client that is slow to reload goes on to the build of a later restart', async t => {
  const {box, terminal, resume} = await slowClient(t);
  await box.run('restart');
  resume();
  await until(async () => (await box.json('status')).clients === 1);
  terminal.keys('C-b', '?');
  await terminal.shows('Keys and commands');
  t.regex(terminal.bar, /shop\/side/);
});

const mastersOf = pid =>
  readdirSync(`/proc/${pid}/fd`).filter(fd => {
    try {
      return readlinkSync(`/proc/${pid}/fd/${fd}`).endsWith('/ptmx');
    } catch {
      return false; // It was closed meanwhile.
    }
  });

const onLinux = process.platform === 'linux' ? test : test.skip;

onLinux('after restarts the server holds each pty once, and closing a pane frees it', async t => {
  const box = new Sandbox(t);
  await box.run('new-tab');
  const pane = await box.run('new-tab');
  for (let round = 0; round < 2; round++) await box.run('restart');
  t.is(mastersOf(box.serverPid).length, 2);
  await box.run('close', '-t', pane, '--yes');
  t.is(mastersOf(box.serverPid).length, 1);
});

// On macOS libuv makes every descriptor blocking that it gives to a child. On Linux it does so for the first three.
const AS_MACOS = `{
  const {spawnSync} = require('node:child_process');
  for (const fd of [3, 4]) spawnSync('/bin/sh', ['-c', ':'], {stdio: [fd, 'ignore', 'ignore']});
}`;

for (const [outcome, status, script] of [
  ['succeeds', 0, AS_MACOS],
  ['fails', 1, `${AS_MACOS} process.exit(1);`],
]) {
  test(`a large paste into a program that echoes it goes through after a restart that ${outcome}`, async t => {
    const box = new Sandbox(t);
    const pane = await box.run('new-tab', '--', 'sh', '-c', 'stty raw -echo; echo ready; exec cat');
    await box.captured(pane, 'ready');
    t.is((await box.exec([buildThatFirst(box, script), 'restart'])).status, status);
    await box.run('send', '-t', pane, '--stdin', {input: `${'x'.repeat(1_000_000)}\r\nall through`});
    await until(async () => (await box.ask('capture', '-t', pane)).includes('all through'));
  });
}

test('Ctrl-C on a restart that is still waiting calls it off', async t => {
  const box = new Sandbox(t);
  const git = new GatedGit(box);
  await box.run('-d');
  const server = box.serverPid;
  git.holdAt('ls-files');
  const taking = box.attempt('checkpoint');
  await git.held();
  const terminals = [box.terminal(['reprise', 'restart']), box.terminal(['reprise', 'restart'])];
  // The refusal of one shows that the other has begun to wait.
  const refused = await until(() => terminals.find(({text}) => text.includes('in progress already')));
  const waiting = terminals.find(terminal => terminal !== refused);
  waiting.keys('C-c');
  await waiting.ended();
  await box.run('list');
  git.release();
  t.like(await taking, {status: 0});
  // A restart that was still waiting would go ahead between these.
  for (let asked = 0; asked < 3; asked++)
    t.is(JSON.parse(await box.runProgram('status', '--json')).pid, server);
});

for (const [given, args, taken] of [
  ['the focused pane', ['new-tab', '--no-checkpoints'], ['before 1', 'after 1']],
  ['the running workspace', ['-d', '--no-checkpoints'], []],
]) {
  test(`restart --stop keeps a workspace's checkpoints as they were, after --no-checkpoints for ${given}`, async t => {
    const box = new CheckpointSandbox(t);
    await box.run('-d');
    await box.run(...args);
    await box.run('restart', '--stop', '--yes');
    t.deepEqual(await box.listed(await box.agent('do edit a.txt new')), taken);
  });
}
