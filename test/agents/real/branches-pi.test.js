import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {storeIn} from '../../support/stored-conversations.js';
import {until} from '../../support/until.js';
import {appears, TOOLS} from '../support/agent-tools.js';
import {sentOnResume} from '../support/branches.js';
import {PIXEL} from '../support/pixel.js';
import {withRealAgents} from '../support/real-agents.js';

/** `/back` moves in the tree as `/tree` does, with no dialog to steer through. */
const EXTENSION = `export default pi => pi.registerCommand('back', {
  handler: async (_, context) => {
    const last = context.sessionManager.getBranch().findLast(entry => entry.message?.role === 'user');
    await context.navigateTree(last.id, {summarize: true});
    context.ui.setEditorText('');
    context.ui.notify('went back');
  },
});
`;

function setUp(box) {
  const change = (path, how) =>
    box.write(path, JSON.stringify(how(JSON.parse(readFileSync(box.path(path))))));
  change('../.pi/agent/settings.json', settings => ({...settings, compaction: {keepRecentTokens: 5}}));
  change('../.pi/agent/models.json', ({providers: {mock}}) => ({
    providers: {mock: {...mock, models: [{id: 'mock', input: ['text', 'image']}]}},
  }));
  box.write('../.pi/agent/extensions/back.js', EXTENSION);
  box.write(
    '../.pi/agent/skills/review/SKILL.md',
    '---\nname: review\ndescription: Reviews.\n---\nTake care.\n',
  );
  box.write('dot.png', PIXEL);
}

test('pi: a branch sends the model what a resume would, whole or cut on either side of a compaction', async t => {
  const agents = await withRealAgents(t, 'pi');
  const {box, model, hear, say, status} = agents;
  const {turnsOf, cutBefore} = storeIn(box.env, 'pi', {cwd: box.project});
  const {run, write} = TOOLS.pi;
  const waitFor = name => `until [ -e ${name} ]; do sleep 0.1; done`;
  setUp(box);
  model.scripts = {
    work: [[run(`${waitFor('second')}; sleep 0.2`), run('touch second; exit 3')], write('made.txt')],
    wait: [run(`touch waiting; ${waitFor('go')}`)],
    stall: [run(`touch stalled; ${waitFor('never')}`)],
  };

  let pane = await box.run('new-tab', '--agent', 'pi', '--', '@dot.png', 'apricot');
  const type = text => box.run('send', '-t', pane, '--enter', text);
  const shows = text => until(async () => (await box.run('capture', '-t', pane)).includes(text));
  await until(() => model.turn('apricot'));
  const id = await until(async () => (await box.pane(pane)).conversation);
  const ended = prompt =>
    until(async () => {
      const last = (await turnsOf(id)).at(-1);
      return last?.prompt.includes(prompt) && last.answer;
    });
  await ended('apricot');
  await say(pane, 'PLAY work');
  await type('!echo "by" hand');
  await shows('by hand');
  await type('/skill:review the cart');
  await ended('the cart');
  await hear(pane, 'PLAY wait');
  await appears(box, 'waiting');
  await type('steer left');
  await shows('Steering: steer left');
  await box.run('send', '-t', pane, 'then rest');
  await box.run('send-keys', '-t', pane, 'M-Enter');
  await shows('Follow-up: then rest');
  box.write('go', '');
  await ended('then rest');
  await hear(pane, 'PLAY stall');
  await appears(box, 'stalled');
  await box.run('send-keys', '-t', pane, 'Escape');
  await say(pane, 'undone');
  await type('/back');
  await shows('went back');
  await say(pane, 'cherry');
  await ended('cherry');
  await box.run('close', '-t', pane, '--yes');
  const uncompacted = await sentOnResume(agents, id);
  for (const part of ['image_url', 'by hand', 'Take care.', 'steer left', 'exited with code 3', 'branch'])
    t.true(JSON.stringify(uncompacted).includes(part), part);

  pane = await box.run('resume', '--yes', id);
  await status(pane, 'idle');
  await type('/compact');
  await until(async () => (await turnsOf(id)).at(-1).compacted);
  await box.run('close', '-t', pane, '--yes');
  const forked = await sentOnResume(agents, id, '--fork');
  const compacted = await sentOnResume(agents, id);
  t.deepEqual(forked, compacted);
  t.true(compacted.length < uncompacted.length);

  const turns = await turnsOf(id);
  t.like(turns, [
    {prompt: `@${box.path('dot.png')} apricot`},
    {tools: [{error: false}, {error: true}, {error: false}], written: [box.path('made.txt')]},
    {prompt: '/skill:review the cart'},
    {prompt: 'PLAY wait', interrupted: false},
    {prompt: 'steer left'},
    {prompt: 'then rest'},
    {prompt: 'PLAY stall', interrupted: true},
    {prompt: 'cherry'},
    {compacted: true},
    {compacted: false},
    undefined,
  ]);
  const sentBefore = async turn => sentOnResume(agents, await cutBefore(id, turn));
  t.deepEqual(await sentBefore(turns.at(-1)), compacted);
  t.deepEqual(await sentBefore(turns.at(-2)), uncompacted);
  const end = uncompacted.findIndex(({content}) => content?.[0]?.text === 'steer left');
  t.deepEqual(await sentBefore(turns.find(({prompt}) => prompt === 'steer left')), uncompacted.slice(0, end));
});
