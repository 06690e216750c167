import {existsSync, rmSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import test from 'ava';
import {AgentSandbox} from '../support/agent-sandbox.js';
import {isAlive} from '../support/sandbox.js';
import {until} from '../support/until.js';

/** An agent that has had one turn, in a tab that is out of sight behind a shell's. */
async function afterOneTurn(t, {agent = 'claude', settings} = {}) {
  const box = new AgentSandbox(t);
  if (settings) box.configure(settings);
  await box.run('-d');
  const pane = await box.open(agent);
  await box.say(pane, 'apple');
  const before = await box.listed(pane, ({status, conversation}) => status === 'done' && conversation);
  await box.run('select-tab', '1');
  return {box, pane, before};
}

const asleep = (box, pane) => box.listed(pane, ({asleep, pid}) => asleep && pid === null);
const transcriptOf = (box, {conversation}) =>
  box.files(box.home).find(path => path.endsWith(`${conversation}.jsonl`));

async function refuses(t, box, pane, reason) {
  const {status, stderr} = await box.attempt('sleep', '-t', pane);
  t.is(status, 1);
  t.regex(stderr, new RegExp(`^reprise: pane ${pane} cannot sleep: ${reason}`));
  t.false((await box.pane(pane)).asleep);
}

for (const agent of ['claude', 'codex'])
  test(`${agent}: sleep ends the process and keeps the rest, and send wakes it in its conversation`, async t => {
    const {box, pane, before} = await afterOneTurn(t, {agent});
    const [screen, [row]] = [await box.run('capture', '-t', pane), await box.json('overview')];
    await box.run('sleep', '-t', pane);
    t.false(isAlive(before.pid));
    t.deepEqual(await box.pane(pane), {...before, focused: false, asleep: true, pid: null});
    t.is(await box.run('capture', '-t', pane), screen);
    t.deepEqual(await box.json('overview'), [{...row, asleep: true}]);
    await box.run('sleep', '-t', pane);
    t.regex((await box.attempt('resume', before.conversation, 'hello')).stderr, /is open in pane %2/);

    t.is(await box.say(pane, 'brick'), 'apple, brick');
    t.like(await box.pane(pane), {asleep: false, conversation: before.conversation});
    t.is(box.launches.length, 2);
  });

/** From now on Claude Code starts only once there is a file named `go`. */
async function slowDown(box) {
  const program = box.path(`${box.bin}/claude`);
  await box.exec(['mv', program, `${program}-itself`]);
  box.install(
    'claude',
    `#!/bin/sh\n[ "$1" = --version ] || until [ -e go ]; do sleep 0.05; done\nexec ${program}-itself "$@"\n`,
  );
}

test('words do not overtake each other when a start is slow enough to pass for a dialog', async t => {
  const {box, pane} = await afterOneTurn(t);
  await box.run('sleep', '-t', pane);
  await slowDown(box);
  await box.run('send-keys', '-t', pane, 'do not ');
  await delay(10_500);
  await box.run('send-keys', '-t', pane, 'delete it', 'Enter');
  box.write('go', '');
  t.is(await box.answered(pane, 'do not delete it'), 'apple, do not delete it');
});

test('the queue is held if a key has woken the agent into another conversation', async t => {
  const {box, pane, before} = await afterOneTurn(t);
  await box.run('sleep', '-t', pane);
  await slowDown(box);
  rmSync(transcriptOf(box, before));
  await box.run('send-keys', '-t', pane, 'Left');
  await box.run('queue', 'add', '-t', pane, 'go on');
  box.write('go', '');
  t.is(await until(async () => (await box.json('queue', '-t', pane))[0]?.heldBecause), 'conversation');
});

test('keys wake it and arrive once, in order, however slowly it starts', async t => {
  const {box, pane} = await afterOneTurn(t);
  await box.run('sleep', '-t', pane);
  const terminal = await box.attach({args: ['attach', '-t', pane]});
  await terminal.shows('Asleep');
  await slowDown(box);
  terminal.keys('two words', 'Enter', 'and a dra');
  await box.listed(pane, ({pid}) => pid);
  terminal.keys('ft');
  box.write('go', '');
  t.is(await box.answered(pane, 'two words'), 'apple, two words');
  await terminal.shows('and a draft');
  terminal.keys('Enter');
  t.is(await box.answered(pane, 'and a draft'), 'apple, two words, and a draft');
});

test('keys that come while it is still ending arrive too', async t => {
  const {box, pane} = await afterOneTurn(t);
  for (const word of ['brick', 'cedar']) {
    await box.reaches(pane, 'done');
    const sleeping = box.ask('sleep', '-t', pane);
    await until(async () => (await box.pane(pane)).asleep);
    await box.ask('send-keys', '-t', pane, word, 'Enter');
    await sleeping;
    await box.answered(pane, word);
  }
  t.is(await box.answered(pane, 'cedar'), 'apple, brick, cedar');
});

test('the queue, a review, wake and resume each wake it', async t => {
  const {box, pane, before} = await afterOneTurn(t);
  const sleep = async () => {
    await until(async () => (await box.attempt('sleep', '-t', pane)).status === 0);
    await asleep(box, pane);
  };
  await sleep();
  await box.run('queue', 'add', '-t', pane, 'brick');
  t.is(await box.answered(pane, 'brick'), 'apple, brick');

  for (const words of [
    ['wake', '-t', pane],
    ['resume', '-d', before.conversation],
  ]) {
    await sleep();
    await box.run(...words);
    t.like(await box.reaches(pane, 'idle'), {asleep: false, conversation: before.conversation});
  }
  await box.run('wake', '-t', pane);

  await sleep();
  box.write('notes.txt', 'one\n');
  await box.run('review', 'comment', '-t', pane, 'notes.txt:1', 'say two');
  await box.run('review', 'send', '-t', pane);
  await box.captured(pane, /heard: apple, brick, I reviewed/);
  t.is(box.launches.length, 5);
});

test('it says why an agent may not sleep', async t => {
  const {box, pane} = await afterOneTurn(t);
  await refuses(t, box, '%1', 'no agent runs in it');
  t.like(await box.attempt('wake', '-t', '%1'), {status: 1, stderr: 'reprise: no agent runs in pane %1\n'});
  const unused = await box.open('claude');
  await box.reaches(unused, 'idle');
  await refuses(t, box, unused, 'it has no conversation that is known to resume');

  await box.run('send', '-t', pane, 'hold go');
  await refuses(t, box, pane, 'it may have a draft');
  await box.run('send-keys', '-t', pane, 'Enter');
  await refuses(t, box, pane, 'it is working');
  box.write('go', '');
  await box.reaches(pane, 'done');
  await box.run('send', '-t', pane, '--enter', 'ask');
  await box.reaches(pane, 'blocked');
  await refuses(t, box, pane, 'it is asking something');
  await box.run('send-keys', '-t', pane, 'y');
  await box.reaches(pane, 'done');

  await box.run('queue', 'add', '-t', pane, '--at', '2099-01-01 12:00', 'later');
  await refuses(t, box, pane, 'it has queued prompts');
  await box.run('queue', 'drop', '-t', pane, '1');
  await box.run('goal', 'set', '-t', pane, 'pass the tests');
  await refuses(t, box, pane, 'it has a goal');
  await box.run('goal', 'abandon', '-t', pane);
  for (const [leaves, reason] of [
    ['work', 'it has work in the background'],
    ['wake-up', 'it has a wake-up scheduled'],
  ]) {
    await box.run('report', '-t', pane, '--facts', JSON.stringify({leaves}));
    await refuses(t, box, pane, reason);
  }
  await box.say(pane, 'brick');
  await box.run('send', '-t', pane, '--enter', '/rewind');
  await box.run('wait', '-t', pane, '--status', 'done');
  await refuses(t, box, pane, 'it may have been rewound');
  await box.say(pane, 'cedar');
  rmSync(transcriptOf(box, await box.reaches(pane, 'done')));
  await refuses(t, box, pane, 'it has no conversation that is known to resume');
});

test('one that was typed into a shell sleeps, unless that shell has another job', async t => {
  const box = new AgentSandbox(t);
  await box.run('-d');
  await box.enter('%1', 'until [ -e go ]; do sleep 0.1; done & OPTION=kept claude --model small');
  await box.reaches('%1', 'idle');
  await box.say('%1', 'apple');
  await box.reaches('%1', 'done');
  await refuses(t, box, '%1', 'it has work in the background \\(');
  box.write('go', '');
  await until(async () => (await box.attempt('sleep', '-t', '%1')).status === 0);
  t.false(isAlive(box.launches[0].pid));
  t.is(await box.say('%1', 'brick'), 'apple, brick');
  t.like(box.launches[1], {env: {OPTION: 'kept'}});
  t.deepEqual(box.launches[1].args.slice(-2), ['--model', 'small']);
});

test('nothing is sent to an agent that has woken in another conversation', async t => {
  for (const way of ['send', 'queue', 'keys']) {
    const {box, pane, before} = await afterOneTurn(t);
    await box.run('sleep', '-t', pane);
    rmSync(transcriptOf(box, before));
    if (way === 'send') {
      const {status, stderr} = await box.attempt('send', '-t', pane, '--enter', 'go on');
      t.is(status, 1);
      t.regex(stderr, /is in a fresh conversation, because the transcript .*; the text was not sent/);
    } else if (way === 'queue') {
      await box.run('queue', 'add', '-t', pane, 'go on');
      await until(async () => (await box.json('queue', '-t', pane))[0].heldBecause === 'conversation');
    } else {
      await box.run('send-keys', '-t', pane, 'go on', 'Enter');
      await box.captured(pane, /> go on$/m);
    }
    t.is(await box.say(pane, '!'), way === 'keys' ? 'go on!' : '!');
  }
});

test('a prompt that was typed for an agent that is gone is shown, and no shell runs it', async t => {
  const {box, pane} = await afterOneTurn(t);
  await box.run('sleep', '-t', pane);
  rmSync(`${box.bin}/claude`);
  await box.run('send-keys', '-t', pane, 'touch ran', 'Enter');
  await box.captured(pane, /this is a shell instead\]\n\[not sent: touch ran\]/);
  await box.enter(pane, 'echo $((6 * 7))');
  await box.captured(pane, /^42$/m);
  t.false(existsSync(box.path('ran')));
});

test('what was typed at a waking agent is not given to the conversation that takes its place', async t => {
  const {box, pane} = await afterOneTurn(t);
  await box.run('sleep', '-t', pane);
  await slowDown(box);
  await box.run('send-keys', '-t', pane, 'for the old one', 'Enter');
  await box.listed(pane, ({pid}) => pid);
  const renewing = box.run('new', '-t', pane, '--yes');
  await box.captured(pane, '[not sent: for the old one]');
  box.write('go', '');
  await renewing;
  await box.reaches(pane, 'idle');
  t.is(await box.say(pane, 'brick'), 'brick');
});

test('it stays asleep, with its row, through a restart and a crash', async t => {
  const {box, pane, before} = await afterOneTurn(t);
  await box.run('sleep', '-t', pane);
  const isAsItWas = () =>
    until(async () => {
      const [{status, asleep, task, detail}] = await box.json('overview');
      return [status, asleep, task, detail].join() === 'done,true,apple,done';
    });
  await box.run('restart');
  await isAsItWas();
  await box.captured(pane, 'heard: apple');
  await box.crashAndRevive();
  await isAsItWas();
  await box.captured(pane, /heard: apple\n[^]*restored from previous session/);
  t.is(box.launches.length, 1);
  t.is(await box.say(pane, 'brick'), 'apple, brick');
  await box.crashAndRevive();
  t.like(await box.reaches(pane, 'idle'), {asleep: false, conversation: before.conversation});
});

test('with sleep.afterMinutes, agents sleep once they are out of sight, and a revival leaves them so', async t => {
  const {box, pane} = await afterOneTurn(t);
  const others = {};
  for (const name of ['queued', 'shown']) {
    others[name] = await box.open('claude');
    await box.say(others[name], name);
  }
  await box.run('queue', 'add', '-t', others.queued, '--at', '2099-01-01 12:00', 'later');
  const terminal = await box.attach();
  await box.run('set', 'sleep.afterMinutes', '0.01');
  await asleep(box, pane);
  const sleepers = async () => (await box.json('list')).flatMap(({id, asleep}) => (asleep ? id : []));
  t.deepEqual(await sleepers(), [pane]);
  terminal.keys('C-b', '1');
  await asleep(box, others.shown);
  t.deepEqual(await sleepers(), [pane, others.shown]);

  await box.run('set', 'sleep.afterMinutes', '30');
  for (const id of [pane, others.shown]) await box.run('wake', '-t', id);
  await box.run('select-tab', '4');
  const launches = box.launches.length;
  await box.crashAndRevive();
  for (const id of Object.values(others)) await box.reaches(id, 'idle');
  t.deepEqual([await sleepers(), box.launches.length], [[pane], launches + 2]);
  t.is(await box.say(pane, 'brick'), 'apple, brick');
});
