import {fileURLToPath} from 'node:url';
import {AgentSandbox} from '../../support/agent-sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const HOOK = fileURLToPath(new URL('../../../dist/hook.js', import.meta.url));
const args = ['--resume', '{id}'];
const STRATEGIES = [
  {resume: {strategy: 'assigned-id', start: ['--id', '{id}'], args}},
  {resume: {strategy: 'reported-id', args}, args: ['--report']},
  {resume: {strategy: 'session-store', store: '~/.mine/{id}.jsonl', args}},
  {resume: {strategy: 'history-file', args: ['--log', '{file}']}},
];

for (const entry of STRATEGIES) {
  test(`a user's agent with the ${entry.resume.strategy} strategy resumes in each pane`, async t => {
    const box = new AgentSandbox(t);
    box.declare({mine: {command: 'mine', ...entry}});
    const [one, two, empty] = [await box.open('mine'), await box.open('mine'), await box.open('mine')];
    await Promise.all([box.say(one, 'apple'), box.say(two, 'brick')]);
    await box.crashAndRevive();
    t.deepEqual(await Promise.all([one, two, empty].map(pane => box.say(pane, 'again'))), [
      'apple, again',
      'brick, again',
      'again',
    ]);
    t.deepEqual(
      (await box.json('list')).map(({launch}) => launch.outcome),
      ['resumed', 'resumed', 'new'],
    );
  });
}

test("a user's agent with only a command never resumes, and its badge says why", async t => {
  const box = new AgentSandbox(t);
  box.declare({mine: {command: 'mine'}});
  const pane = await box.open('mine');
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  t.is(await box.say(pane, 'again'), 'again');
  const terminal = await box.attach({cols: 120});
  await terminal.until(() => terminal.bar.includes('Fresh'));
  terminal.keys('C-b', 'i');
  await terminal.shows(/Launch +Fresh, because agents.json gives mine no resume strategy/);
});

test('a conversation that is first reported at the end of a turn is resumed', async t => {
  const box = new AgentSandbox(t);
  box.declare({mine: {command: 'mine', resume: {strategy: 'reported-id', args}}});
  box.write('../.mine/told.jsonl', '{"prompt":"apple"}\n');
  const pane = await box.open('mine');
  await box.run('report', '-t', pane, '--status', 'done', '--conversation', 'told');
  await box.crash();
  await box.run('-d');
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test('send --enter waits until an agent shows the text, whatever else it draws', async t => {
  const box = new AgentSandbox(t);
  box.install(
    'slow',
    `#!/usr/bin/env node
let [draft, shown] = ['', false];
process.stdin.setRawMode(true);
console.log('stand-in');
process.stdin.on('data', data => {
  if (String(data).includes('\\r')) return console.log(shown ? 'heard: ' + draft : 'too early');
  draft += data;
  console.log('a spinner');
  setTimeout(() => (shown = !console.log(draft)), 500);
});`,
  );
  box.declare({slow: {command: 'slow', enterDelayMs: 1}});
  t.is(await box.say(await box.open('slow'), 'apple'), 'apple');
});

test('reprise report refuses what it cannot use', async t => {
  const box = new AgentSandbox(t);
  await box.run('-d');
  for (const [words, status, message] of [
    [[], 2, /needs --status or --conversation/],
    [['--status', 'dnoe'], 2, /unknown status "dnoe"/],
    [['--conversation', '../up'], 2, /a conversation's id is/],
    [['--conversation', 'abc'], 1, /no agent runs in pane %\d+/],
  ]) {
    const result = await box.attempt('report', ...words);
    t.is(result.status, status);
    t.regex(result.stderr, message);
  }
});

test("the hook that Reprise injects reports the agent's status and conversation", async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('copilot');
  const [{args, env}] = box.launches;
  t.true(args.includes('--plugin-dir'));
  box.write('../.copilot/session-state/next/events.jsonl', '');
  const hook = (event, ...words) =>
    box.exec([env.REPRISE_NODE, env.REPRISE_HOOK, ...words], {env, input: JSON.stringify(event)});
  await box.reaches(pane, 'idle');
  await hook({sessionId: 'a-subagent'}, 'working');
  await hook({sessionId: 'next', type: 'other'}, 'blocked', 'type=permission');
  t.like(await box.pane(pane), {conversation: args[1], status: 'idle'});
  // The hook gives up after a second, which a busy machine can take.
  await until(async () => {
    await hook({sessionId: 'next', type: 'permission'}, 'blocked', 'type=permission');
    return (await box.pane(pane)).status === 'blocked';
  });
  t.is((await box.pane(pane)).conversation, 'next');
});

test('with agents.hooks off no hook is injected, and the agent still resumes', async t => {
  const box = new AgentSandbox(t);
  box.configure({'agents.hooks': false});
  const pane = await box.open('copilot');
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  t.is(await box.say(pane, 'again'), 'apple, again');
  t.false(box.launches.some(({args, env}) => args.includes('--plugin-dir') || env.REPRISE_HOOK));
});

test('the hook succeeds in silence with no server, or with an event that it cannot read', async t => {
  const box = new AgentSandbox(t);
  const gone = {REPRISE_SOCKET: box.path('gone.sock'), REPRISE_PANE: '%1'};
  for (const [env, input] of [
    [gone, '{"sessionId":"a"}'],
    [{}, '{}'],
    [gone, 'not JSON'],
    [gone, 'null'],
  ])
    t.deepEqual(await box.exec(['node', HOOK, 'done'], {env, input}), {status: 0, stdout: '', stderr: ''});
  t.is(box.serverPid, undefined);
});
