import {appendFileSync} from 'node:fs';
import {basename} from 'node:path';
import {AgentSandbox} from '../../support/agent-sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const STORE = '../.commandcode/projects/shop';
const rowOf = prompt => `${JSON.stringify({role: 'user', prompt})}\n`;
const conversations = async box => (await box.json('list')).map(({conversation}) => conversation);
const idHolding = (box, text) => basename(box.filesHolding(rowOf(text))[0], '.jsonl');

async function sendHeld(box, pane, prompt) {
  await box.run('send', '-t', pane, '--enter', prompt);
  await box.captured(pane, `waiting for ${prompt.split(' ').at(-1)}`);
}

test('two panes that were given the same prompt take neither conversation until a prompt tells them apart', async t => {
  const box = new AgentSandbox(t);
  const panes = [await box.open('command-code'), await box.open('command-code')];
  for (const pane of panes) await sendHeld(box, pane, 'same after go');
  box.write('go', '');
  for (const pane of panes) await box.answered(pane, 'go');
  t.deepEqual(await conversations(box), [null, null]);
  await box.say(panes[0], 'apple');
  await box.say(panes[1], 'brick');
  await box.crashAndRevive();
  t.is(await box.say(panes[0], 'again'), 'same after go, apple, again');
  t.is(await box.say(panes[1], 'again'), 'same after go, brick, again');
});

test('panes that switch and cannot be told apart keep the conversations that they had', async t => {
  const box = new AgentSandbox(t);
  const panes = [await box.open('droid'), await box.open('droid')];
  for (const [at, pane] of panes.entries()) await box.say(pane, `first ${at}`);
  const before = await conversations(box);
  for (const pane of panes) await box.enter(pane, '/new');
  for (const pane of panes) await sendHeld(box, pane, 'same after go');
  box.write('go', '');
  for (const pane of panes) await box.answered(pane, 'go');
  t.false(before.includes(null));
  t.deepEqual(await conversations(box), before);
});

test("a prompt that is part of another pane's does not claim that pane's conversation", async t => {
  const box = new AgentSandbox(t);
  const [short, long] = [await box.open('command-code'), await box.open('command-code')];
  await sendHeld(box, short, 'fix the tests after go');
  await box.say(long, 'fix the tests after go and lint');
  t.deepEqual(await conversations(box), [null, idHolding(box, 'fix the tests after go and lint')]);
});

test('a conversation that another pane has left is not taken for the same words', async t => {
  const box = new AgentSandbox(t);
  const [slow, quick] = [await box.open('command-code'), await box.open('command-code')];
  await box.say(quick, 'apple');
  await sendHeld(box, slow, 'fix the tests after go');
  await box.say(quick, 'fix the tests after go please');
  await box.listed(quick, ({conversation}) => conversation);
  await box.enter(quick, '/new');
  t.deepEqual(await conversations(box), [null, null]);
});

test('a conversation in use elsewhere is not taken for having had the same prompt earlier', async t => {
  const box = new AgentSandbox(t);
  const outside = box.write(`${STORE}/outside.jsonl`, rowOf('continue after go'));
  const pane = await box.open('command-code');
  await sendHeld(box, pane, 'continue after go');
  appendFileSync(outside, rowOf('something else'));
  t.deepEqual(await conversations(box), [null]);
});

test("a prompt that turns up in the pane's own conversation after all takes the pane back to it", async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('command-code');
  await box.say(pane, 'apple');
  const before = await conversations(box);
  await sendHeld(box, pane, 'continue after go');
  box.write(`${STORE}/outside.jsonl`, rowOf('continue after go'));
  await conversations(box);
  box.write('go', '');
  await box.answered(pane, 'go');
  t.deepEqual(await conversations(box), before);
});

test('a turn that is stored only at its end is found with nobody asking', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('command-code');
  await sendHeld(box, pane, 'slow after go');
  await conversations(box);
  box.write('go', '');
  await box.answered(pane, 'go');
  const id = idHolding(box, 'slow after go');
  await t.notThrowsAsync(until(() => box.filesHolding(id).some(path => path.startsWith(box.dataDir))));
});

test('/resume is followed, but not into the conversation of another pane', async t => {
  const box = new AgentSandbox(t);
  box.write(`${STORE}/older.jsonl`, rowOf('long ago'));
  const [one, two] = [await box.open('command-code'), await box.open('command-code')];
  await box.say(one, 'apple');
  await box.say(two, 'brick');
  const [, brick] = await conversations(box);
  await box.enter(one, '/resume older');
  await box.say(one, 'cloud');
  t.deepEqual(await conversations(box), ['older', brick]);
  await box.enter(two, '/resume older');
  await box.say(two, 'delta');
  t.deepEqual(await conversations(box), ['older', brick]);
});

const NESTING = {
  'is found in its store': {resume: {strategy: 'session-store', store: '.mine/{id}.jsonl'}},
  'reports its conversation': {args: ['--report'], resume: {strategy: 'reported-id'}},
};

for (const [how, {args, resume}] of Object.entries(NESTING)) {
  test(`an agent that ${how} keeps it while it runs another of its kind`, async t => {
    const box = new AgentSandbox(t);
    box.declare({mine: {command: 'mine', args, resume: {...resume, args: ['--resume', '{id}']}}});
    const pane = await box.open('mine');
    await box.say(pane, 'apple');
    await sendHeld(box, pane, 'delegate this after go');
    t.deepEqual(await conversations(box), [idHolding(box, 'apple')]);
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'apple, again');
  });
}

test('a conversation that is open outside Reprise gets no second writer, and is tried again', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  const [id] = await conversations(box);
  const outside = await box.crash().then(() => box.terminal(['claude', '--resume', id]));
  await outside.until(() =>
    box.files(box.path('../.claude/sessions')).some(path => path.endsWith(`/${outside.pid}.json`)),
  );
  await box.run('-d');
  t.deepEqual((await box.pane(pane)).launch, {
    outcome: 'fresh',
    reason: `conversation ${id} is open in process ${outside.pid}`,
  });
  await box.crashAndRevive(() => outside.close());
  t.is(await box.say(pane, 'again'), 'apple, again');
});
