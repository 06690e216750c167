import {AgentSandbox} from '../../support/agent-sandbox.js';
import {isAlive} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

/** Types a command line in a shell, and waits until the agent that it starts is noticed and running. */
async function start(box, pane, agent, line = agent) {
  const banners = async () => (await box.run('capture', '-t', pane, '--history')).split('stand-in').length;
  const before = await banners();
  await box.enter(pane, line);
  await until(async () => (await banners()) > before);
  await box.listed(pane, listing => listing.agent === agent);
}

async function killAgent(box) {
  const {pid} = box.launches.at(-1);
  process.kill(pid, 'SIGKILL');
  await until(() => !isAlive(pid));
}

for (const agent of ['claude', 'term2']) {
  test(`${agent}, typed in a shell, is noticed, and revived with its options where it ran`, async t => {
    const box = new AgentSandbox(t);
    const pane = await box.run('new-tab', '--cwd', box.home);
    await start(box, pane, agent, `(cd shop && CLAUDE_CONFIG_DIR=~/work ${agent} --model big)`);
    await box.say(pane, 'apple');
    t.regex(await box.run('info', '-t', pane), /It will be resumed\. It was started by hand/);
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'apple, again');
    t.like(await box.pane(pane), {agent, cwd: box.project, launch: {outcome: 'resumed'}});
    const {args, cwd} = box.launches.at(-1);
    t.deepEqual([cwd, ...args.slice(-2)], [box.project, '--model', 'big']);
  });
}

test('the badge of an agent that was started by hand says what it lacks', async t => {
  const box = new AgentSandbox(t);
  const terminal = await box.attach({cols: 160});
  terminal.keys('aider', 'Enter');
  await terminal.until(() => terminal.bar.includes('Noticed'));
  terminal.keys('C-b', 'i');
  await terminal.shows('has no history file of its own');
  t.regex(terminal.text, /Its conversation is not known yet/);
});

test('an agent that the user ends leaves a shell, with its conversation on offer', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.run('new-tab');
  await start(box, pane, 'claude');
  await box.say(pane, 'apple');
  await box.enter(pane, '/exit');
  await box.listed(pane, ({agent}) => agent === null);
  await box.crashAndRevive();
  t.like(await box.pane(pane), {agent: null, conversation: null});
  await box.run('reopen', '-t', pane, '--yes');
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test('an agent that is killed is revived, unless the user has since used the shell', async t => {
  const box = new AgentSandbox(t);
  const [left, used] = [await box.run('new-tab'), await box.run('new-tab')];
  for (const pane of [left, used]) {
    await start(box, pane, 'claude');
    await box.say(pane, `apple ${pane}`);
    await box.listed(pane, ({conversation}) => conversation);
    await killAgent(box);
  }
  await box.enter(used, 'echo $((6 * 7))');
  await box.captured(used, /42$/m);
  await box.crashAndRevive();
  t.is(await box.say(left, 'again'), `apple ${left}, again`);
  t.is((await box.pane(used)).agent, null);
});

test("the farewell of one agent is not taken for the next one's in the same shell", async t => {
  const box = new AgentSandbox(t);
  const pane = await box.run('new-tab');
  await start(box, pane, 'term2');
  await box.say(pane, 'apple');
  await box.enter(pane, '/exit');
  await box.listed(pane, ({agent}) => agent === null);
  await start(box, pane, 'term2');
  await box.say(pane, 'brick');
  await killAgent(box);
  await box.crashAndRevive();
  t.is(await box.say(pane, 'again'), 'brick, again');
});

test('a run with no screen is not taken for an agent of the pane', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.run('new-tab');
  await box.enter(pane, 'command-code -p "apple after go"');
  await box.captured(pane, 'waiting for go');
  t.like(await box.pane(pane), {agent: null, conversation: null});
});
