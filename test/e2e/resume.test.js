import {readdirSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

const AGENTS = ['claude', 'codex'];

async function converse(box, agent, prompt, ...args) {
  const pane = await box.run('new-tab', '--agent', agent, ...args);
  await box.prompt(pane, prompt);
  return pane;
}

async function crashAndRevive(box, options = {}) {
  await box.crash();
  await box.run('-d', options);
}

/** The prompts of the conversation that a pane has open. */
async function heard(box, pane) {
  await box.prompt(pane, 'again');
  return [...(await box.run('capture', '-t', pane, '--history')).matchAll(/^heard: (.*)/gm)].at(-1)[1];
}

test('after kill -9 each of four agents in one folder is back in its own conversation', async t => {
  const box = new Sandbox(t).installAgents();
  const words = new Map();
  for (const [at, word] of ['apple', 'brick', 'cloud', 'delta'].entries())
    words.set(await converse(box, AGENTS[at % 2], word), word);
  const before = await box.json('list');
  await crashAndRevive(box);
  for (const [pane, word] of words) t.is(await heard(box, pane), `${word}, again`);
  t.like(
    await box.json('list'),
    before.map(({id, conversation}) => ({id, conversation, launch: {outcome: 'resumed', reason: null}})),
  );
});

for (const agent of AGENTS) {
  test(`${agent} comes back in the conversation that /clear started`, async t => {
    const box = new Sandbox(t).installAgents();
    const pane = await converse(box, agent, 'old');
    await box.enter(pane, '/clear');
    await box.prompt(pane, 'new');
    await crashAndRevive(box);
    t.is(await heard(box, pane), 'new, again');
  });

  test(`${agent} with no turn comes back as new, and works`, async t => {
    const box = new Sandbox(t).installAgents();
    const pane = await box.run('new-tab', '--agent', agent);
    await box.reaches(pane, 'idle');
    await crashAndRevive(box);
    t.is(await heard(box, pane), 'again');
    t.deepEqual((await box.pane(pane)).launch, {outcome: 'new', reason: null});
  });

  test(`${agent} whose transcript was deleted comes back fresh, and says why`, async t => {
    const box = new Sandbox(t).installAgents();
    const pane = await converse(box, agent, 'lost');
    const {conversation} = await box.pane(pane);
    await box.crash();
    const home = join(box.home, `.${agent}`);
    rmSync(
      join(
        home,
        readdirSync(home, {recursive: true}).find(path => path.endsWith(`${conversation}.jsonl`)),
      ),
    );
    const terminal = await box.attach({cols: 160});
    await terminal.until(() => terminal.bar.includes('Fresh'));
    await terminal.shows(/a fresh conversation, because the transcript .* is no longer in/);
    t.is(await heard(box, pane), 'again');
    const {launch} = await box.pane(pane);
    t.is(launch.outcome, 'fresh');
    t.true(launch.reason.includes(conversation));
    terminal.keys('C-b', 'i');
    await terminal.shows(/Launch +Fresh, because the transcript/);
  });
}

test('a resumed pane is badged, and C-b i and hovering name its conversation', async t => {
  const box = new Sandbox(t).installAgents();
  const pane = await converse(box, 'claude', 'apple');
  await box.run('split', '-d', '--right');
  const {conversation} = await box.pane(pane);
  await box.crash();
  const terminal = await box.attach({cols: 100});
  await terminal.shows(/claude +· Resumed/);
  t.false(terminal.text.includes(conversation));
  const {x, y} = terminal.find('Resumed');
  terminal.type(`\x1b[<35;${x + 2};${y + 1}M`);
  await terminal.shows(`Resumed conversation ${conversation}`);
  terminal.type('\x1b[<35;5;12M');
  await terminal.hides(conversation);
  terminal.keys('C-b', 'i');
  await terminal.shows(new RegExp(`Conversation +${conversation}`));
});

test('a missing program leaves a shell that says so, and the conversation resumes once it is back', async t => {
  const box = new Sandbox(t).installAgents();
  const pane = await converse(box, 'codex', 'apple');
  rmSync(join(box.bin, 'codex'));
  await crashAndRevive(box);
  await box.enter(pane, 'echo $((6 * 7))');
  t.regex(await box.captured(pane, /42$/m), /Codex is not installed: "codex" is not on PATH/);
  t.is((await box.pane(pane)).launch.outcome, 'fresh');
  await crashAndRevive(box.installAgents());
  t.is(await heard(box, pane), 'apple, again');
});

test('an agent keeps its options and its store, and is not given its first prompt again', async t => {
  const box = new Sandbox(t).installAgents();
  const env = {CLAUDE_CONFIG_DIR: box.path('../work-account')};
  const pane = await converse(box, 'claude', 'apple', '--', '--model', 'opus', 'first prompt', {env});
  await crashAndRevive(box);
  t.is(await heard(box, pane), 'apple, again');
  const {args, env: given} = box.launches.at(-1);
  t.deepEqual(args.slice(-2), ['--model', 'opus']);
  t.like(given, {...env, CLAUDE_CODE_DISABLE_ALTERNATE_SCREEN: '1', REPRISE_PANE: pane});
});

test('two panes that were given one conversation do not both resume it', async t => {
  const box = new Sandbox(t).installAgents();
  const first = await converse(box, 'claude', 'apple');
  const {conversation} = await box.pane(first);
  const second = await box.run('new-tab', '--agent', 'claude', '--', '--resume', conversation);
  await box.reaches(second, 'idle');
  await crashAndRevive(box);
  t.deepEqual([await heard(box, first), await heard(box, second)], ['apple, again', 'again']);
});

test('C-b a opens a tab with the agent that is picked', async t => {
  const box = new Sandbox(t).installAgents();
  const terminal = await box.attach();
  terminal.keys('C-b', 'a');
  await terminal.shows('Claude Code');
  terminal.keys('codex', 'Enter');
  await terminal.shows('codex stand-in');
  t.like(await box.json('list'), [{agent: null}, {agent: 'codex', tab: 'codex', focused: true}]);
});
