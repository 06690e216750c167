import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

async function withAgent(t, ...options) {
  const box = new Sandbox(t).installAgents();
  const pane = await box.run('new-tab', '--agent', 'claude', ...options);
  await box.reaches(pane, 'idle');
  return {box, pane, queued: async () => (await box.json('queue')).map(({text}) => text)};
}

test('prompts go one at a time, never into a dialog or onto a draft', async t => {
  const {box, pane, queued} = await withAgent(t);
  await box.enter(pane, 'hold go');
  await box.reaches(pane, 'working');
  for (const text of ['wrong', 'dropped']) t.is(await box.run('queue', 'add', text), '');
  const terminal = await box.attach();
  terminal.keys('C-b', ':', 'queue add banana', 'Enter');
  await terminal.shows("Queued as 3. It waits until the agent's turn ends.");
  await box.run('queue', 'edit', '1', 'ask');
  await box.run('queue', 'drop', '2');
  box.write('go', '');
  await box.reaches(pane, 'blocked');
  t.is(await box.run('queue'), '1  banana\nThese wait until you have answered what the pane asks.');

  await box.run('queue', 'hold');
  await box.run('restart');
  t.regex(await box.run('queue'), /These are held, since you held the queue; "queue release" sends them/);
  await box.run('send-keys', 'y');
  await box.reaches(pane, 'done');
  await box.run('send-keys', 'half');
  await box.run('queue', 'release');
  t.regex(await box.run('queue'), /wait until the draft/);
  await box.run('send-keys', 'Enter');
  await box.captured(pane, 'heard: hold go, ask, half, banana');
  t.deepEqual(await queued(), []);
});

test('after a crash the queue is held and the goal is kept, and neither was stored in the clear', async t => {
  const {box, pane} = await withAgent(t, '--goal', 'peel the quince');
  await box.enter(pane, 'hold never');
  await box.reaches(pane, 'working');
  await box.run('queue', 'add', 'banana');
  await box.crash();
  t.is((await box.exec(['grep', '-rlE', 'banana|quince', box.dataDir])).stdout, '');
  const terminal = await box.attach({cols: 120});
  await terminal.shows('1 held: from before · Goal: peel the quince');
  await box.prompt(pane, 'apricot');
  t.deepEqual(await box.json('queue'), [
    {number: 1, text: 'banana', held: true, at: null, waitsFor: 'release', heldBecause: 'revival'},
  ]);
  await box.run('queue', 'release');
  await box.captured(pane, 'apricot, banana');

  await box.reaches(pane, 'done');
  const fork = await box.run('fork', '--yes');
  await box.run('new', '-t', pane, '--yes');
  await box.run('goal', 'abandon', '-t', fork);
  t.like(
    [await box.json('goal', '-t', pane), await box.json('goal', '-t', fork)],
    [
      {text: 'peel the quince', state: 'active'},
      {text: 'peel the quince', state: 'abandoned'},
    ],
  );
});
