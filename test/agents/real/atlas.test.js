import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const shown = async (box, canvas) => JSON.parse(await box.ask('canvas', 'show', canvas, '--json'));
const cards = async (box, ...words) => JSON.parse(await box.ask('atlas', 'list', '--json', ...words));

test('a live Claude Code conversation is mirrored, edited and continued in Codex', async t => {
  const {box, model, say, status, recorded} = await withRealAgents(t, 'claude', 'codex');
  const pane = await box.run('new-tab', '--agent', 'claude');
  for (const prompt of ['apricot', 'banana']) await say(pane, prompt);
  const {conversation} = await box.pane(pane);
  await recorded(conversation, 2);
  const terminal = await box.attach({args: ['atlas', 'open', conversation]});
  await terminal.shows('ack: banana');
  await say(pane, 'cherry');
  await terminal.shows('ack: cherry');
  await box.ask('close', '-t', await box.ask('new-tab').then(() => pane), '--yes');
  const path = box.files(`${box.home}/.claude/projects`).find(file => file.endsWith(`${conversation}.jsonl`));
  await until(() => box.files(`${box.home}/.claude/sessions`).every(file => !file.endsWith('.json')));
  const transcript = readFileSync(path);

  terminal.keys('d', 'g', 'e', 'C-u', 'quince', 'C-s', 'E', 'C-u', 'a yellow fruit', 'C-s', 'G', 'c');
  await terminal.shows('Continue with this context of 2 nodes');
  terminal.keys('y', 'Codex', 'Enter');
  await terminal.shows(/Pasted Content|reprise-anchor/);
  t.is(model.turn('quince'), undefined, 'it waits unsent');
  const codex = JSON.parse(await box.ask('list', '--json')).find(({agent}) => agent === 'codex').id;
  await box.ask('send', '-t', codex, '--enter', 'damson');
  await status(codex, 'done');
  await say(codex, 'elder');
  const sent = model.requests.find(({prompts, isTurn}) => isTurn && prompts.at(-1).includes('damson')).body;
  t.regex(sent, /quince.*a yellow fruit.*cherry.*damson/);
  t.notRegex(sent, /apricot|banana/);

  terminal.keys('C-b', 'A');
  await terminal.shows('ack: elder');
  const {nodes, wires} = await shown(box, (await box.json('canvas', 'list'))[0].id);
  t.deepEqual(
    nodes.map(({agent, prompt}) => `${agent} ${prompt}`),
    ['claude quince', 'claude cherry', 'codex damson', 'codex elder'],
  );
  t.deepEqual(
    wires.map(({from, to}) => from + to),
    ['n1n3', 'n3n4', 'n4n5'],
  );
  t.deepEqual(readFileSync(path), transcript);
});

for (const [agent, command] of [
  ['claude', '/reprise'],
  ['codex', '$reprise'],
]) {
  for (const hooks of [true, false]) {
    test(`${agent}: ${command} opens Atlas ${hooks ? 'with' : 'without'} hooks, and its turn is left out`, async t => {
      const {box, model, say, status, recorded} = await withRealAgents(t, agent);
      box.configure({agents: {hooks}});
      await box.run('atlas', 'install', agent);
      const pane = await box.run('new-tab', '--agent', agent);
      const terminal = await box.attach();
      model.delayMs = hooks ? 0 : 1500;
      await say(pane, 'apricot');
      const [{id}] = await until(() => cards(box).then(all => all.length > 0 && all));
      await recorded(id, 1);
      // Without its hook, Codex's skill has the user type this.
      const line = agent === 'codex' && !hooks ? '!reprise atlas open $CODEX_THREAD_ID' : `${command} `;
      await box.ask('send', '-t', pane, '--enter', line);
      // On a starved machine Claude Code leaves the command for the model to run, which the mock does not do.
      await until(() => terminal.text.includes('1 of 1 node in context') || model.turn('run this first'));
      if (model.turn('run this first')) {
        await status(pane, 'done');
        await box.ask('send', '-t', pane, '--enter', line);
      }
      await terminal.shows('1 of 1 node in context');
      await status(pane, 'idle,done');
      await say(pane, 'banana');
      await terminal.shows('ack: banana');
      const [{canvas}] = await cards(box);
      t.deepEqual(
        (await shown(box, canvas)).nodes.map(({prompt}) => prompt),
        ['apricot', 'banana'],
      );
    });
  }
}

for (const agent of ['claude', 'codex', 'pi']) {
  test(`${agent} answers a follow-up with no tools, and leaves no conversation`, async t => {
    const {box, model, say, recorded} = await withRealAgents(t, agent);
    const pane = await box.run('new-tab', '--agent', agent);
    await say(pane, 'apricot');
    const {conversation} = await box.pane(pane);
    await recorded(conversation, 1);
    const canvas = await box.ask('atlas', 'open', conversation);
    const added = await box.ask('canvas', 'ask', canvas, 'n1', 'which fruit?');
    const {body, isTurn} = model.requests.findLast(({prompts}) => prompts.at(-1)?.includes('which fruit?'));
    // Codex cannot be rid of every tool.
    if (agent === 'codex') t.regex(body, /`sandbox_mode` is `read-only`/);
    else t.false(isTurn);
    const {nodes, wires} = await shown(box, canvas);
    t.like(nodes[1], {id: added, agent, conversation: null, prompt: 'which fruit?'});
    t.regex(nodes[1].answer, /ack: apricot/);
    t.deepEqual(wires, [{from: 'n1', to: added}]);
    t.like(await cards(box), {length: 1, 0: {turns: 1}});
  });
}

for (const {setUp, id = setUp, args = [], call} of [
  {
    setUp: 'claude',
    args: ['--permission-mode', 'acceptEdits'],
    call: ['Agent', {description: 'look', prompt: 'quince', subagent_type: 'general-purpose'}],
  },
  {
    setUp: 'codex',
    args: ['--yolo'],
    call: ['collaboration.spawn_agent', {task_name: 'look', message: 'quince', fork_turns: 'none'}],
  },
  {
    setUp: 'opencode1',
    id: 'opencode',
    call: ['task', {description: 'look', prompt: 'quince', subagent_type: 'general'}],
  },
]) {
  test(`${setUp}: a sub-thread is hidden until asked for, and opens as its own mirror`, async t => {
    const {box, model, say} = await withRealAgents(t, setUp);
    model.delayMs = id === 'opencode' ? 1500 : 0;
    const pane = await box.run('new-tab', '--agent', id, '--', ...args);
    await say(pane, `TOOL ${call[0]} ${JSON.stringify(call[1])}`);
    const sub = await until(
      async () => (await cards(box, '--subthreads')).find(({parent}) => parent),
      () => box.ask('capture', '-t', pane),
    );
    t.deepEqual(
      (await cards(box)).map(card => card.id),
      [sub.parent],
    );
    const canvas = await box.ask('atlas', 'open', sub.id);
    const {nodes} = await until(() => shown(box, canvas).then(all => all.nodes[0]?.answer && all));
    // Codex records the task's name, and not its text.
    t.regex(nodes[0].prompt, id === 'codex' ? /root\/look/ : /quince/);
    t.is(nodes.length, 1);
  });
}

for (const {agent, rewind} of [
  {
    agent: 'claude',
    rewind: [
      ['/rewind', 'Restore'],
      ['Enter', '(current)'],
      ['Up', '❯ HOLD banana'],
      ['Enter', 'Restore conversation'],
      ['Enter', /─\n❯\sHOLD banana/],
    ],
  },
  {
    agent: 'codex',
    rewind: [
      ['Escape', 'esc again'],
      ['Escape', /^(?![^]*esc again)/],
      ['Enter', 'Conversation reverted'],
    ],
  },
]) {
  test(`${agent}: a turn in progress is completed, and the agent's own rewind shows as a branch`, async t => {
    const {box, model, say, status, recorded} = await withRealAgents(t, agent);
    const pane = await box.run('new-tab', '--agent', agent);
    await say(pane, 'apricot');
    const {conversation} = await box.pane(pane);
    await recorded(conversation, 1);
    const terminal = await box.attach({args: ['atlas', 'open', conversation]});
    await box.ask('send', '-t', pane, '--enter', 'HOLD banana');
    await terminal.shows(/HOLD banana +unfinished/);
    await until(() => model.turn('banana'));
    model.release();
    await terminal.shows(/HOLD banana +n2\n.*ack: HOLD banana/);
    await status(pane, 'done');

    for (const [key, wanted] of rewind) {
      await box.ask('send-keys', '-t', pane, key);
      await box.captured(pane, wanted);
    }
    await box.ask('send-keys', '-t', pane, 'C-u');
    await say(pane, 'cherry');
    await terminal.shows('ack: cherry');
    const {wires} = await shown(box, (await box.json('canvas', 'list'))[0].id);
    t.deepEqual(
      wires.map(({from, to}) => from + to),
      ['n1n2', 'n1n3'],
    );
  });
}
