import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const AGENTS = [
  {
    agent: 'claude',
    other: 'codex',
    args: ['--permission-mode', 'default'],
    call: 'TOOL Bash {"command": "echo plum"}',
  },
  {agent: 'codex', other: 'claude', args: ['--yolo'], call: 'TOOL exec_command {"cmd": "echo plum"}'},
];

for (const {agent, other, args, call} of AGENTS) {
  test(`${agent}: fork, retry, retry --tool, rewind and handoff each give the model the right turns`, async t => {
    const {box, model, say, status, stored} = await withRealAgents(t, agent, other);
    const pane = await box.run('new-tab', '--agent', agent, '--', ...args);
    const lastTurn = () => model.requests.findLast(({isTurn}) => isTurn);
    for (const prompt of ['apricot', call, 'cherry']) await say(pane, prompt);
    const source = await stored(pane, 3);

    const {stdout: path} = await box.exec(['find', box.home, '-name', `*${source.id}.jsonl`]);
    const bytes = () => readFileSync(path.trim(), 'latin1');
    const whileRunning = bytes();

    const fork = await box.run('fork', '-t', pane, '--yes');
    t.deepEqual(await say(fork, 'damson'), ['apricot', call, 'cherry', 'damson']);
    await box.run('close', '-t', fork, '--yes');
    await box.exec([
      'sh',
      '-c',
      'git init -q && git -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m start',
    ]);
    const away = await box.run('fork', '-t', pane, '--worktree', 'side', '--yes');
    t.deepEqual(await say(away, 'grape'), ['apricot', call, 'cherry', 'grape']);
    t.regex((await box.json('show', (await box.pane(away)).conversation)).cwd, /worktrees.*side$/);
    await box.run('close', '-t', away, '--yes');

    await box.run('retry', '-t', pane, '--yes');
    // The agent itself adds a line or two as it ends, and from then on nothing may change.
    const left = bytes();
    t.true(left.startsWith(whileRunning));
    await status(pane, 'done');
    t.like(lastTurn(), {prompts: ['apricot', call, 'cherry'], results: 1});
    await stored(pane, 3);

    t.regex(
      (await box.attempt('retry', '-t', pane, '--tool', '--yes')).stderr,
      /may already exist.*echo plum/,
    );
    await status(pane, 'done');
    t.like(lastTurn(), {prompts: ['apricot', call, 'Continue from where you stopped.'], results: 0});
    await stored(pane, 3);

    await box.run('rewind', '-t', pane, '--turn', '2', '--yes');
    await until(async () => (await box.run('capture', '-t', pane)).includes('echo plum'));
    await box.run('send-keys', '-t', pane, 'C-u');
    t.deepEqual(await say(pane, 'elder'), ['apricot', 'elder']);
    await stored(pane, 2);
    t.true(bytes() === left);

    const asked = model.requests.length;
    const taker = await box.run('handoff', '-t', pane, '--to', other);
    t.false(model.requests.slice(asked).some(({isTurn}) => isTurn));
    t.regex((await say(taker, 'fig')).join(), /This is the latest answer of .*\s+ack: elder\s[^]*fig$/);
  });

  test(`${agent}: a goal is told after a crash, reminded of twice, and closed only by its check`, async t => {
    const {box, model, say, status} = await withRealAgents(t, agent);
    const pane = await box.run(
      'new-tab',
      '--agent',
      agent,
      '--goal',
      'peel the quince',
      '--goal-criteria',
      'no skin left',
    );
    await status(pane, 'idle');
    await box.crash();
    await box.run('revive');
    await say(pane, 'apricot');
    const turns = model.requests.filter(({isTurn}) => isTurn);
    t.regex(turns[0].body, /peel the quince.*no skin left.*goal_check/);
    t.is(turns.length, 3);
    t.like(await box.json('goal', '-t', pane), {state: 'active', lastCheck: 'missing'});
    await say(pane, 'banana THEN goal_check: blocked');
    t.like(await box.json('goal', '-t', pane), {state: 'active', lastCheck: 'blocked'});
    const {conversation} = await box.pane(pane);
    await box.run('send', '-t', pane, '--enter', '/clear');
    await until(async () => (await box.pane(pane)).conversation !== conversation);
    await say(pane, 'cherry THEN goal_check: achieved');
    t.regex(model.requests.findLast(({isTurn}) => isTurn).body, /peel the quince/);
    t.like(await box.json('goal', '-t', pane), {state: 'achieved'});
    const {turns: read} = await box.json('show', conversation);
    t.deepEqual(
      read.map(({prompt}) => prompt.split(' ')[0]),
      ['apricot', 'banana'],
    );
  });
}

test('codex: the permissions that a headless turn took are back at the next resume', async t => {
  const {box, say, recorded} = await withRealAgents(t, 'codex');
  const pane = await box.run('new-tab', '--agent', 'codex');
  await say(pane, 'apricot');
  const {conversation} = await box.pane(pane);
  await recorded(conversation, 1);
  await box.run('stop');
  await box.run('--resume', 'last', 'banana');
  await box.run('revive');
  t.deepEqual(await say(pane, 'cherry'), ['apricot', 'banana', 'cherry']);
  await recorded(conversation, 3);
  const {stdout} = await box.exec(['grep', '-rh', '"type":"turn_context"', `${box.home}/.codex/sessions`]);
  const policies = stdout
    .trim()
    .split('\n')
    .map(line => JSON.parse(line).payload)
    .map(({sandbox_policy, approval_policy}) => `${sandbox_policy.type} ${approval_policy}`);
  t.regex(policies[1], /^read-only/);
  t.not(policies[0], policies[1]);
  t.is(policies[2], policies[0]);
});
