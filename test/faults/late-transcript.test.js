// An agent whose transcript is behind its turn, which matters only where no hooks report its calls.
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import test from '../support/serial.js';

const NEVER = 600_000;
const COMMAND = 'run echo new > a.txt';

/** Takes a turn once its "before" is there, and resolves to that. */
async function turn(box, pane, steps, key) {
  await box.run('send', '-t', pane, '--enter', `do ${steps.join('; ')}`);
  await box.captured(pane, 'holding');
  const before = (await box.json('checkpoints', '-t', pane)).findLast(({when}) => when === 'before').id;
  if (key) await box.run('send-keys', '-t', pane, key);
  box.write('../go', '');
  await box.reaches(pane, 'done');
  return before;
}

test("a command's files are the turn's, though the transcript is seconds behind it", async t => {
  const box = new CheckpointSandbox(t, {hooks: false});
  const pane = await box.agent();
  const before = await turn(box, pane, ['hold ../go', 'lag 150', ...Array(8).fill('run true'), COMMAND]);
  t.deepEqual(await box.foreseen('-t', pane, before), {'a.txt': 'probable*'});
});

test('so they are if it stands still for seconds', async t => {
  const box = new CheckpointSandbox(t, {hooks: false});
  const pane = await box.agent();
  const before = await turn(box, pane, ['hold ../go', 'lag 3500', COMMAND]);
  t.deepEqual(await box.foreseen('-t', pane, before), {'a.txt': 'probable*'});
});

for (const hooks of ['none', 'turns']) {
  test(`what changed after a transcript stalled is not said to be yours, with hooks for ${hooks}`, async t => {
    const box = new CheckpointSandbox(t, {hooks: false});
    if (hooks === 'turns') {
      box.env.STAND_IN_HOOKS = hooks;
      box.write(`${box.configDir}/agents.json`, JSON.stringify({claude: {hooks: {turns: true}}}));
    }
    const pane = await box.agent();
    const before = await turn(box, pane, ['hold ../go', 'edit c.txt new', `lag ${NEVER}`, COMMAND], 'Escape');
    t.deepEqual(await box.foreseen('-t', pane, before), {'a.txt': 'unclear', 'c.txt': 'named*'});
  });
}

test('nor is what changed in a turn of which the transcript lacks even the prompt', async t => {
  const box = new CheckpointSandbox(t, {hooks: false});
  const pane = await box.agent('one');
  const first = await box.checkpoint(pane, 'before', 1);
  await turn(box, pane, [`lag ${NEVER}`, 'hold ../go', COMMAND]);
  t.deepEqual(await box.foreseen('-t', pane, first), {'a.txt': 'unclear'});
});

test('where hooks would have reported a call, what you save in a turn with no end stays yours', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('do edit c.txt new');
  await box.run('send', '-t', pane, '--enter', 'do hold ../go; quit');
  await box.captured(pane, 'holding');
  box.write('a.txt', 'mine');
  box.write('../go', '');
  await box.reaches(pane, 'idle');
  t.deepEqual(await box.foreseen('-t', pane, await box.checkpoint(pane, 'before', 1)), {'c.txt': 'named*'});
});
