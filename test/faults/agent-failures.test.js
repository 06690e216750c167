import {cpSync, mkdirSync, renameSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import {AgentSandbox} from '../support/agent-sandbox.js';
import test from '../support/serial.js';

async function afterFailedResume(t) {
  const box = new AgentSandbox(t);
  const pane = await box.open('droid');
  await box.say(pane, 'apple');
  const {conversation} = await box.pane(pane);
  await box.crashAndRevive(() => box.reinstall('droid', {refuses: true}));
  const {launch} = await box.listed(
    pane,
    ({launch, status}) => launch.outcome === 'fresh' && status === 'unknown',
  );
  box.reinstall('droid');
  return {box, pane, conversation, launch};
}

test('a failed resume starts Fresh, says why, and is tried again while nothing has replaced it', async t => {
  const {box, pane, conversation, launch} = await afterFailedResume(t);
  t.is(
    launch.reason,
    `conversation ${conversation} could not be resumed: it exited with status 1, saying: Error: the conversation is damaged`,
  );
  await box.crashAndRevive();
  t.is(await box.say(pane, 'again'), 'apple, again');
  t.notRegex(await box.run('info', '-t', pane), /Set aside/);
});

test('once the fresh conversation has a turn it is the one that returns, and C-b i offers the old', async t => {
  const {box, pane, conversation} = await afterFailedResume(t);
  await box.say(pane, 'brick');
  await box.crashAndRevive();
  t.is(await box.say(pane, 'cloud'), 'brick, cloud');
  const terminal = await box.attach({cols: 120});
  terminal.keys('C-b', 'i');
  await terminal.shows(new RegExp(`Set aside +Droid conversation ${conversation}`));
  terminal.keys('y');
  await box.listed(pane, listing => listing.conversation === conversation);
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test('a conversation that was set aside does not return after the user has moved on and cleared', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('codex');
  await box.say(pane, 'apple');
  const [store, away] = [box.path('../.codex/sessions'), box.path('../away')];
  await box.crashAndRevive(() => renameSync(store, away));
  await box.say(pane, 'brick');
  const {conversation} = await box.pane(pane);
  await box.enter(pane, '/clear');
  await box.listed(pane, listing => listing.conversation !== conversation);
  await box.crashAndRevive(() => cpSync(away, store, {recursive: true}));
  t.is(await box.say(pane, 'again'), 'again');
});

test('keys typed ahead of a resume that fails do not hide the failure', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('droid');
  await box.say(pane, 'apple');
  const gated = 'if [ $# = 0 ]; then exec cat; fi\nuntil [ -e go ]; do sleep 0.05; done\nexit 1\n';
  await box.crashAndRevive(() => box.install('droid', `#!/bin/sh\n${gated}`));
  await box.run('send-keys', '-t', pane, 'early');
  box.write('go', '');
  const {agent, launch} = await box.listed(pane, ({launch}) => launch.outcome !== 'resumed');
  t.deepEqual([agent, launch.outcome], ['droid', 'fresh']);
});

test('a folder that is gone gives a shell and the reason, and the conversation returns with the folder', async t => {
  const box = new AgentSandbox(t);
  mkdirSync(box.path('api'));
  const pane = await box.open('claude', '--cwd', 'api');
  await box.say(pane, 'apple');
  const {conversation} = await box.pane(pane);
  await box.crashAndRevive(() => renameSync(box.path('api'), box.path('moved')));
  await box.enter(pane, 'echo $((6 * 7))');
  await box.captured(pane, /42$/m);
  t.like(await box.pane(pane), {
    conversation,
    launch: {outcome: 'fresh', reason: 'the folder ~/shop/api is gone'},
  });
  await box.crashAndRevive(() => renameSync(box.path('moved'), box.path('api')));
  t.is(await box.say(pane, 'again'), 'apple, again');
  t.is(box.launches.at(-1).cwd, box.path('api'));
});

test("an agent's options and home outlast two revivals, and its first prompt is sent once", async t => {
  const box = new AgentSandbox(t);
  const env = {CODEX_HOME: box.path('../work')};
  mkdirSync(env.CODEX_HOME);
  const pane = await box.open('codex', '--', '--search', 'first prompt', '-m', 'big', {env});
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  await box.say(pane, 'brick');
  await box.crash();
  await box.run('-d', {env: {CODEX_HOME: box.home}});
  t.is(await box.say(pane, 'again'), 'apple, brick, again');
  t.deepEqual(
    box.launches.map(({args}) => args.includes('first prompt')),
    [true, false, false],
  );
  t.deepEqual(box.launches.at(-1).args.slice(-3), ['--search', '-m', 'big']);
  t.like(box.launches.at(-1).env, env);
});

test('a tool call with no result is named on the badge', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  const content = [{type: 'tool_use', id: 'a', name: 'Bash', input: {command: 'git push'}}];
  const [transcript] = box.files(box.path('../.claude/projects'));
  await box.crashAndRevive(() =>
    box.write(transcript, `${JSON.stringify({type: 'assistant', message: {content}})}\n`, {flag: 'a'}),
  );
  const terminal = await box.attach({cols: 120});
  await terminal.until(() => terminal.bar.includes('Resumed, Bash unfinished'));
  t.regex((await box.pane(pane)).launch.reason, /a call of Bash \(git push\) with no result/);
});

test('with resume set to ask, each pane waits for its own answer, even through another crash', async t => {
  const box = new AgentSandbox(t);
  box.configure({resume: 'ask'});
  const [yes, no, empty] = [await box.open('claude'), await box.open('claude'), await box.open('claude')];
  await Promise.all([box.say(yes, 'apple'), box.say(no, 'brick')]);
  await box.crashAndRevive();
  await box.crashAndRevive();
  await box.captured(yes, /Resume Conversation\s+2\. Start Fresh/);
  const asking = {pid: null, status: 'blocked', launch: {outcome: 'asking'}};
  t.like(await box.json('list'), [asking, asking, {id: empty, launch: {outcome: 'new'}}]);
  const terminal = await box.attach();
  terminal.keys('C-b', 'Tab');
  await terminal.shows('Start Fresh');
  await box.run('select-pane', '-t', yes);
  // After a jump, keys count for a question only once it has been in view for a moment.
  await delay(600);
  terminal.keys('Enter');
  await box.run('send-keys', '-t', no, 'Down', 'Enter');
  await box.reaches(yes, 'idle');
  t.deepEqual([await box.say(yes, 'again'), await box.say(no, 'again')], ['apple, again', 'again']);
  t.deepEqual((await box.pane(no)).launch, {outcome: 'fresh', reason: 'you chose to start fresh'});
});

test('with resume set to never, a pane is Fresh and its conversation stays on offer', async t => {
  const box = new AgentSandbox(t);
  box.configure({resume: 'never'});
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  t.deepEqual((await box.pane(pane)).launch, {outcome: 'fresh', reason: 'the resume setting is "never"'});
  await box.crashAndRevive();
  await box.run('reopen', '-t', pane, '--yes');
  t.is(await box.say(pane, 'again'), 'apple, again');
});
