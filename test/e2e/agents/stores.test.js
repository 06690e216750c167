import {AgentSandbox} from '../../support/agent-sandbox.js';
import test from '../../support/serial.js';
import {writeLines} from '../../support/transcripts.js';

/** A value that starts with `~` is a path in the sandbox's home. */
const CASES = [
  {agent: 'cursor', env: {CURSOR_CONFIG_DIR: '~/moved'}},
  {agent: 'kilo', env: {KILO_DB: '~/moved/mine.db'}},
  {agent: 'kilo', env: {OPENCODE_DB: 'other.db'}, channel: 'rc'},
  {agent: 'cline', env: {CLINE_DIR: '~/moved'}},
  {agent: 'cline', args: ['--data-dir', '~/moved']},
];

for (const {agent, env = {}, args = [], channel} of CASES) {
  test(`${agent} with ${[...Object.keys(env), ...args].join(' ')} resumes, though the revival has no such variable`, async t => {
    const box = new AgentSandbox(t);
    const inHome = word => word.replace('~', box.home);
    if (channel) box.reinstall(agent, {channel});
    const pane = await box.open(agent, '--', ...args.map(inHome), {
      env: Object.fromEntries(Object.entries(env).map(([name, value]) => [name, inHome(value)])),
    });
    await box.say(pane, 'apple');
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'apple, again');
    t.like(await box.pane(pane), {launch: {outcome: 'resumed'}});
  });
}

test('an agent that is typed into a shell is revived with the variable and the flag that moved its store', async t => {
  const box = new AgentSandbox(t);
  const panes = [];
  for (const line of ['XDG_CONFIG_HOME=~/one cursor-agent', 'cline --config ~/two']) {
    const pane = await box.run('new-tab');
    await box.enter(pane, line);
    await box.captured(pane, 'stand-in');
    await box.listed(pane, ({agent}) => agent);
    await box.say(pane, 'apple');
    await box.listed(pane, ({conversation}) => conversation);
    panes.push(pane);
  }
  await box.crashAndRevive();
  for (const pane of panes) t.is(await box.say(pane, 'again'), 'apple, again');
});

test('a variable that is set only at the revival does not move the store from under a conversation', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('cline');
  await box.say(pane, 'apple');
  await box.crashAndRevive(() => (box.env.CLINE_DIR = `${box.home}/moved`));
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test("history and Atlas list the store that another project's settings name, once though two homes share it", async t => {
  const box = new AgentSandbox(t);
  box.install('pi', '#!/bin/sh\necho 1.10.0 stand-in\n[ "$1" = --version ] || exec cat\n');
  box.write('.pi/settings.json', JSON.stringify({sessionDir: '~/moved'}));
  writeLines(`${box.home}/moved/t_abc.jsonl`, [
    {type: 'session', id: 'abc', cwd: box.project},
    {type: 'message', id: '1', parentId: null, message: {role: 'user', content: 'apple'}},
  ]);
  await box.run('new-tab');
  t.like(await box.json('history', '--all', {cwd: box.home}), [{id: 'abc', agent: 'pi'}]);
  t.like(JSON.parse(await box.run('atlas', 'list', '--json')), [{id: 'abc'}]);
  const sources = JSON.parse(await box.run('atlas', 'sources', '--json'));
  t.is(sources.find(({id}) => id === 'pi').path, `${box.home}/moved`);

  await box.open('pi', '--', '--session', 'abc', {env: {PI_CODING_AGENT_DIR: `${box.home}/work`}});
  t.is((await box.json('history')).length, 1);
});
