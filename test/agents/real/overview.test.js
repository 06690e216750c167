import {execFileSync} from 'node:child_process';
import {existsSync, mkdirSync, readFileSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents, withSubscription} from '../support/real-agents.js';

/** Keys count for a question only once it has been in view for a moment. The agents have such a rule too. */
const read = () => delay(1000);

test('claude and codex are answered from the overview, in another project, and prompted from there', async t => {
  const {box, model, hear, status} = await withRealAgents(t, 'claude', 'codex');
  execFileSync('git', ['init', '--quiet', '-b', 'fix/retry'], {cwd: box.project, env: box.env});
  box.configure({on: {blocked: 'cat >> "$HOME/asked"'}});
  const claude = await box.run('new-tab', '--agent', 'claude', '--', '--permission-mode', 'default');
  const codex = await box.run('new-tab', '--agent', 'codex', '--', '-a', 'on-request', '-s', 'read-only');
  await hear(claude, 'TOOL Bash {"command": "touch quince"}');
  await status(claude, 'blocked');
  await hear(
    codex,
    'TOOL exec_command {"cmd":"touch plum","sandbox_permissions":"require_escalated","justification":"x"}',
  );
  await status(codex, 'blocked');
  mkdirSync(box.path('../blog'));
  const terminal = await box.attach({cwd: box.path('../blog')});
  await terminal.until(() => terminal.bar.includes('! 2 elsewhere'));

  terminal.keys('C-b', 'g');
  await terminal.shows(
    /! shop · claude .*fix\/retry.*\n +Allow `touch quince`\?\n ! shop · codex .*\n +Allow `touch plum`\?/,
  );
  await terminal.shows('❯ 1. Yes');
  await read();
  terminal.keys('Tab', 'Enter', 'Tab', 'Enter');
  await terminal.shows('Yes, proceed (y)');
  await status(claude, 'done');
  await read();
  t.deepEqual([existsSync(box.path('quince')), (await box.json('overview'))[0].status], [true, 'blocked']);
  terminal.keys('Tab', 'y');
  await status(codex, 'done');
  await terminal.shows('Tab answer here');
  t.true(existsSync(box.path('plum')));

  await read();
  terminal.keys('codex');
  await terminal.shows('1/2');
  await read();
  terminal.keys('Tab', 'and a pear');
  await terminal.shows('› and a pear');
  await read();
  terminal.keys('Enter');
  await until(() => model.turn('and a pear'));
  await terminal.shows('Tab answer here');
  t.regex(terminal.bar, /^ blog/);
  t.deepEqual(
    readFileSync(box.path('../asked'), 'utf8')
      .trim()
      .split('\n')
      .map(line => JSON.parse(line).detail),
    ['Allow `touch quince`?', 'Allow `touch plum`?'],
  );
});

test('claude: a turn that leaves a shell running is done, so its goal is checked and its queue goes on', async t => {
  const {box, model, hear, status, row} = await withRealAgents(t, 'claude');
  const pane = await box.run(
    'new-tab',
    '--agent',
    'claude',
    '--goal',
    'serve it',
    '--',
    '--allowedTools',
    'Bash',
  );
  await status(pane, 'idle');
  await box.run('queue', '-t', pane, 'hold');
  await box.run('queue', '-t', pane, 'add', 'next');
  await hear(pane, 'TOOL Bash {"command": "sleep 600", "run_in_background": true} THEN goal_check: achieved');
  await status(pane, 'done');
  t.like(await box.json('goal', '-t', pane), {state: 'achieved'});
  await box.run('queue', '-t', pane, 'release');
  await until(() => model.turn('next'));
  t.like(await row(pane, ({detail}) => detail === 'ack: next'), {status: 'done', task: 'serve it'});
});

test("claude: its quota is learned through a status line, and the pane looks as it does with the user's own or with none", async t => {
  const {box, say, status} = await withRealAgents(t, 'claude');
  withSubscription(box);
  const footerWith = async statusLine => {
    box.configure({agents: {statusLine}});
    await until(async () =>
      (await box.json('settings')).some(
        ({name, value}) => name === 'agents.statusLine' && value === statusLine,
      ),
    );
    const pane = await box.run('new-tab', '--agent', 'claude');
    await status(pane, 'idle');
    await say(pane, `TOKENS 40000 ${pane}`);
    await read();
    const screen = await box.ask('capture', '-t', pane);
    // The hint at the end of the last line is one that Claude Code leaves out under any status line.
    return screen.slice(screen.lastIndexOf('──\n')).replace(/ on\b.*/, '');
  };
  const bare = await footerWith(false);
  t.deepEqual((await box.json('usage')).quotas, []);
  t.is(await footerWith(true), bare);
  t.like((await box.json('usage')).quotas, [
    {agent: 'claude', window: '5h', usedPercent: 12},
    {agent: 'claude', window: '7d', usedPercent: 34},
  ]);

  const command = `node -p '"\\x1b[32mmine " + JSON.parse(fs.readFileSync(0)).context_window.total_input_tokens + "\\nsecond"'`;
  box.write('.claude/settings.json', JSON.stringify({statusLine: {type: 'command', command, padding: 5}}));
  const own = await footerWith(false);
  t.regex(own, /\n {7}mine 40000.*\n +second\n/);
  t.is(await footerWith(true), own);
});

for (const agent of ['claude', 'codex'])
  test(`${agent}: a request counts once, also through a fork and a crash, and the border shows the context`, async t => {
    const {box, say, stored, status, crashAndRevive} = await withRealAgents(t, agent);
    const pane = await box.run('new-tab', '--agent', agent);
    await say(pane, 'TOKENS 40000');
    await say(pane, 'TOKENS 60000');
    await stored(pane, 2);
    const fork = await box.run('fork', '-t', pane, '--yes');
    await say(fork, 'TOKENS 190000');
    await stored(fork, 3);
    await crashAndRevive();
    for (const each of [pane, fork]) await status(each, 'idle');
    const own = {id: fork, tokens: {input: 190_000, cached: 95_000, output: 50}};
    t.like((await box.json('usage')).panes, [
      {id: pane, tokens: {input: 100_000, cached: 50_000, output: 100}},
      own,
    ]);
    const terminal = await box.attach({cols: 160});
    await terminal.shows(
      agent === 'claude' ? /Resumed · 6% [^]*Resumed · 19% / : /Resumed · 13% [^]*Resumed · 40% /,
    );
    await box.run('close', '--yes', '-t', pane);
    t.like((await box.json('usage')).panes, [own]);
  });

test('gemini: a question that takes the place of another starts a new wait, and takes no Enter that was meant for the first', async t => {
  const {box, model, hear, row} = await withRealAgents(t, 'gemini');
  model.scripts.two = [['first', 'second'].map(name => ['run_shell_command', {command: `touch ${name}`}])];
  const pane = await box.run('new-tab', '--agent', 'gemini');
  await box.run('new-tab');
  await hear(pane, 'PLAY two');
  const first = await row(pane, ({detail}) => detail === 'Allow `touch first`?');
  const terminal = await box.attach();
  terminal.keys('C-b', 'g');
  await terminal.shows('NEEDS YOU');
  await read();
  terminal.keys('Tab', 'Enter', 'Enter');
  await terminal.shows('were not sent');
  const second = await row(pane, ({detail}) => detail === 'Allow `touch second`?');
  t.like(second, {status: 'blocked'});
  t.true(second.since > first.since);
});
