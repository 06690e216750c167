import {beginWait} from '../support/begin-wait.js';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

async function withAgent(t, agent) {
  const box = new Sandbox(t).installAgents();
  await box.run('new-tab', '--agent', agent);
  return box;
}

/** Runs `send --enter` and `wait` back to back, as a script does, and resolves to the status of `wait`. */
async function sendThenWait(box, text, ...flags) {
  const script = 'reprise send --enter "$0" && exec reprise wait "$@"';
  return (await box.exec(['sh', '-c', script, text, ...flags])).status;
}

for (const agent of ['claude', 'codex']) {
  test(`wait follows ${agent} through every status that it reports`, async t => {
    const box = await withAgent(t, agent);
    for (const [text, status] of [
      ['fail', 'error'],
      ['ask', 'blocked'],
    ]) {
      t.is(await sendThenWait(box, text, '--status', `done,${status}`), 0);
      t.is((await box.pane('%1')).status, status);
    }
    await box.run('send-keys', 'y');
    await box.run('wait', '--status', 'done');
    t.is(await sendThenWait(box, 'hold go', '--status', 'working'), 0);
    t.is((await box.pane('%1')).status, 'working');
  });

  test(`the status that ${agent} had before a send does not end the wait`, async t => {
    const box = await withAgent(t, agent);
    await box.prompt('%1', 'apple');
    t.is(await sendThenWait(box, 'late go', '--status', 'idle,done', '--timeout', '0.2'), 1);
    box.write('go', '');
    await box.run('wait', '--status', 'done');
    t.regex(await box.run('capture'), /heard: apple, late go/);
  });
}

test('the earlier status counts again once three seconds pass with no turn', async t => {
  const box = await withAgent(t, 'claude');
  await box.prompt('%1', 'apple');
  const began = performance.now();
  t.is(await sendThenWait(box, '/help', '--status', 'done', '--timeout', '60'), 0);
  t.true(performance.now() - began >= 3000);
});

test('a prompt sent during a turn is waited for, and not the turn that it met', async t => {
  const box = await withAgent(t, 'claude');
  await sendThenWait(box, 'hold first', '--status', 'working');
  await box.run('send', '--enter', 'hold second');
  box.write('first', '');
  await box.captured('%1', 'heard: hold first');
  t.is((await box.attempt('wait', '--status', 'done', '--timeout', '0.2')).status, 1);
  box.write('second', '');
  await box.run('wait', '--status', 'done');
  t.regex(await box.run('capture'), /heard: hold first, hold second/);
});

test('a prompt of several lines, sent as the agent starts, is one turn', async t => {
  const box = new Sandbox(t).installAgents();
  await box.exec(['sh', '-c', 'reprise new-tab --agent codex && reprise send --enter "$0"', 'one\ntwo']);
  await box.run('wait', '--status', 'done');
  t.deepEqual((await box.run('capture')).match(/heard: .*\n.*/g), ['heard: one\ntwo']);
});

test('a prompt waits for an agent that is queued behind others', async t => {
  const box = new Sandbox(t).installAgents();
  // The first eight never say that they are ready, so each keeps its place for as long as it may.
  box.install('claude', '#!/bin/sh\n[ $REPRISE_PANE = %9 ] && exec codex --no-alt-screen\nexec sleep 999\n');
  const tabs = Array(9).fill({agent: 'claude'});
  await box.run('-d', '--layout', box.write('layout.json', JSON.stringify({tabs})));
  await box.prompt('%9', 'one\ntwo');
  t.regex(await box.run('capture', '-t', '%9'), /heard: one\ntwo/);
});

test('a status from before a relaunch never counts', async t => {
  const box = await withAgent(t, 'claude');
  await box.prompt('%1', 'apple');
  await box.crash();
  await box.run('-d');
  const {status, stderr} = await box.attempt('wait', '--status', 'done', '--timeout', '0.5');
  t.is(status, 1);
  t.regex(stderr, /^reprise: timed out after 0.5 s; the status of pane %1 is (starting|idle)\n$/);
});

const ENDED = 'the program in pane %1 has ended';

for (const [end, cause, message] of [
  ['is killed', async box => process.kill((await box.pane('%1')).pid, 'SIGKILL'), ENDED],
  ['is closed', box => box.run('close', '--yes'), ENDED],
  ['loses its server', box => box.crash(), 'the server has gone; "reprise" brings the workspace back'],
]) {
  test(`wait exits 1 when the pane ${end}`, async t => {
    const box = await withAgent(t, 'claude');
    await sendThenWait(box, 'hold never', '--status', 'working');
    const wait = await beginWait(box, '-t', '%1', '--status', 'done');
    t.false(wait.hasEnded);
    await cause(box);
    t.like(await wait.outcome, {status: 1, stderr: `reprise: ${message}\n`});
  });
}

test('wait exits 1 once the agent has been left, though a shell runs in its place', async t => {
  const box = await withAgent(t, 'claude');
  await box.prompt('%1', 'apple');
  await box.run('send', '--enter', '/exit');
  await box.reaches('%1', 'unknown');
  const {status, stderr} = await box.attempt('wait', '--status', 'done', '--timeout', '20');
  t.is(status, 1);
  t.regex(stderr, /has ended/);
});

test('an agent that was started by hand in a shell is waited for with no race either', async t => {
  const box = new Sandbox(t).installAgents();
  await box.run('-d');
  await box.enter('%1', 'codex');
  await box.run('wait', '--status', 'idle');
  t.is(await sendThenWait(box, 'late go', '--status', 'idle,done', '--timeout', '0.2'), 1);
  box.write('go', '');
  await box.run('wait', '--status', 'done');
});

test('text is refused by a pane in which nothing runs, with the way to relaunch it', async t => {
  const box = new Sandbox(t);
  await box.run('new-tab', '--', 'true');
  await box.run('wait', '--status', 'exited');
  t.like(await box.attempt('send', '--enter', 'text'), {
    status: 1,
    stderr: 'reprise: nothing runs in pane %1; "reprise send-keys -t %1 Enter" relaunches it\n',
  });
});
