import {execFileSync} from 'node:child_process';
import {existsSync, renameSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {AgentSandbox} from '../../support/agent-sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const SECRET = 'https://gateway.example/secret-path';
const asking = reason => ({pid: null, status: 'blocked', launch: {outcome: 'asking', reason}});

/** A pane that had a turn under one environment, revived under another. */
async function revivedUnder(t, before, after) {
  const box = new AgentSandbox(t);
  const {env} = box;
  box.env = {...env, ...before};
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  const {conversation} = await box.pane(pane);
  await box.crashAndRevive(() => (box.env = {...env, ...after}));
  return {box, pane, conversation};
}

/** A program that logs its launch and waits, as a packaged agent. `script` runs first. */
function installScript(box, name, script = '') {
  box.install(
    name,
    `#!/bin/sh\nprintf '%s|' "$PWD" "$@" >> ~/launched; echo >> ~/launched\n${script}\necho stand-in; exec cat\n`,
  );
  return async count => {
    const lines = async () => (await box.exec(['cat', '../launched'])).stdout.split('\n').filter(Boolean);
    await until(async () => (await lines()).length >= count);
    return (await lines()).map(line => line.replaceAll(box.project, '.'));
  };
}

for (const [before, after, reason] of [
  [{ANTHROPIC_BASE_URL: SECRET}, {}, 'ANTHROPIC_BASE_URL was set, and now is not'],
  [{}, {CLAUDE_CODE_USE_BEDROCK: '1'}, 'CLAUDE_CODE_USE_BEDROCK is set now, and was not'],
  [{ANTHROPIC_API_KEY: SECRET}, {ANTHROPIC_API_KEY: 'another'}, 'ANTHROPIC_API_KEY had another value'],
]) {
  test(`a revival asks first when ${reason}`, async t => {
    const {box, pane} = await revivedUnder(t, before, after);
    await box.captured(pane, reason);
    await box.crashAndRevive();
    t.like(await box.pane(pane), asking(reason));
    t.is(box.launches.length, 1);
    t.deepEqual(
      box.filesHolding(SECRET),
      Object.keys(before).length ? [join(box.home, 'launches.jsonl')] : [],
    );
    await box.run('send-keys', '-t', pane, '1');
    t.is(await box.say(pane, 'again'), 'apple, again');
    await box.crashAndRevive();
    t.is(await box.say(pane, 'more'), 'apple, again, more');
  });
}

test('a revival asks nothing about the same provider, an empty variable or an unrelated one', async t => {
  const same = {ANTHROPIC_BASE_URL: SECRET};
  const {box, pane} = await revivedUnder(
    t,
    {...same, AWS_PROFILE: 'one'},
    {...same, AWS_PROFILE: 'two', ANTHROPIC_MODEL: ''},
  );
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test('Enter at that question opens a shell, from which the conversation resumes with its provider', async t => {
  const {box, pane, conversation} = await revivedUnder(t, {ANTHROPIC_BASE_URL: SECRET}, {});
  await box.run('send-keys', '-t', pane, 'Enter');
  await box.captured(pane, /a shell instead[^]*\$/);
  t.regex((await box.attempt('send', '-t', pane, ' ')).stderr, /a shell in place of its agent/);
  await box.enter(pane, `ANTHROPIC_BASE_URL=${SECRET} reprise resume ${conversation}`);
  await box.reaches(pane, 'idle');
  t.is(await box.say(pane, 'again'), 'apple, again');
  await box.run('restart');
  await box.run('new', '-t', pane, '--yes');
  await box.reaches(pane, 'idle');
  t.deepEqual(
    box.launches.map(({env}) => env.ANTHROPIC_BASE_URL),
    [SECRET, SECRET, SECRET],
  );
});

test('a conversation that was left for a fresh one keeps its own provider', async t => {
  const {box, pane} = await revivedUnder(t, {ANTHROPIC_BASE_URL: SECRET}, {});
  await box.run('send-keys', '-t', pane, '2');
  t.is(await box.say(pane, 'brick'), 'brick');
  await box.run('reopen', '-t', pane, '--yes');
  t.like(await box.pane(pane), asking('ANTHROPIC_BASE_URL was set, and now is not'));
});

test('history gives a conversation its options after its pane has closed, and asks about its provider', async t => {
  const box = new AgentSandbox(t);
  await box.run('-d');
  const pane = await box.open('claude', '--', '--disallowedTools', 'Bash(secret-tool)');
  await box.say(pane, 'apple');
  const {conversation} = await box.pane(pane);
  await box.run('close', '-t', pane, '--yes');
  await box.run('kill-server');
  t.deepEqual(box.filesHolding('secret-tool'), [join(box.home, 'launches.jsonl')]);
  const env = {ANTHROPIC_BASE_URL: SECRET};
  const headless = await box.attempt('resume', conversation, 'brick', {env});
  t.is(headless.status, 1);
  t.regex(headless.stderr, /ANTHROPIC_BASE_URL is set now.*--yes/);
  const reopened = await box.run('resume', conversation, '-d', {env});
  t.like(await box.pane(reopened), asking('ANTHROPIC_BASE_URL is set now, and was not'));
  t.is(await box.run('resume', conversation, '-d'), reopened);
  t.is(await box.say(reopened, 'again'), 'apple, again');
  t.deepEqual(
    box.launches.map(({args}) => args.slice(-2)),
    Array(2).fill(['--disallowedTools', 'Bash(secret-tool)']),
  );
});

test('a headless turn costs a stopped pane none of its options, though its conversation has no setup stored', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('claude', '--', '--disallowedTools', 'Bash');
  await box.say(pane, 'apple');
  const {conversation} = await box.pane(pane);
  await box.run('kill-server');
  rmSync(join(box.dataDir, 'setups'), {recursive: true});
  await box.run('resume', conversation, 'brick');
  await box.run('-d');
  t.is(await box.say(pane, 'again'), 'apple, brick, again');
  t.deepEqual(
    box.launches.map(({args}) => args.join(' ').includes('--disallowedTools Bash')),
    [true, true, true],
  );
});

test('a revival does not open a conversation in which a headless turn is under way', async t => {
  const box = new AgentSandbox(t);
  await box.run('-w', 'other', '-d');
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  const {conversation} = await box.pane(pane);
  await box.run('stop');
  const interactive = box.write('../interactive', (await box.exec(['cat', join(box.bin, 'claude')])).stdout, {
    mode: 0o755,
  });
  box.install(
    'claude',
    `#!/bin/sh\n[ "$1" = -p ] || exec ${interactive} "$@"\ntouch began; while [ ! -e over ]; do sleep 0.05; done\n`,
  );
  const headless = box.attempt('resume', conversation, 'brick');
  await until(() => existsSync(box.path('began')));
  await box.run('-d');
  t.deepEqual((await box.pane(pane)).launch, {
    outcome: 'fresh',
    reason: `conversation ${conversation} is open in a headless turn`,
  });
  box.write('over', '');
  await headless;
});

test('text that is sent or typed to an asking pane answers nothing', async t => {
  const box = new AgentSandbox(t);
  box.configure({resume: 'ask'});
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  for (const command of [
    ['send', '--enter', 'do it'],
    ['send', 'do it'],
    ['send-keys', 'fix it', 'Enter'],
    ['send-keys', 'x', 'Enter'],
  ]) {
    const {status, stderr} = await box.attempt(command[0], '-t', pane, ...command.slice(1));
    t.is(status, 1);
    t.regex(stderr, /is asking whether to resume/);
  }
  await box.run('queue', '-t', pane, 'add', 'brick');
  const terminal = await box.attach();
  await terminal.shows('Start Fresh');
  terminal.keys(...'fix-1-for-jk', 'Enter');
  await terminal.shows('Typing is ignored');
  terminal.keys('Down');
  await terminal.shows('› 2. Start Fresh');
  t.like(await box.pane(pane), asking(null));
  terminal.keys('Up', 'Enter');
  t.is(await box.answered(pane, 'brick'), 'apple, brick');
});

for (const {args, again} of [
  {args: ['--force', 'fix it'], again: '--force|'},
  {args: ['--unlisted', 'fix it', '--model', 'big'], again: '--model|big|--unlisted|'},
  {args: ['--unlisted', 'continue'], again: '--unlisted|'},
  {args: ['--unlisted', 'value', 'fix it'], again: '--unlisted|value|'},
  {args: ['--unlisted=a value'], again: '--unlisted=a value|'},
]) {
  test(`after cursor-agent ${args.join(' ')}, a revival and a saved layout send no prompt`, async t => {
    const box = new AgentSandbox(t);
    const launches = installScript(box, 'cursor-agent');
    await box.open('cursor', '--', ...args);
    await box.crashAndRevive();
    t.deepEqual(await launches(2), [`.|${args.join('|')}|`, `.|${again}`]);
    await box.run('save-layout', 'mine', '--yes');
    await box.run('-w', 'copy', '--layout', 'mine', '-d');
    t.is((await launches(3))[2], `.|${again}`);
  });
}

test('a word that was left out comes back, for good, once the agent asks for its value', async t => {
  const box = new AgentSandbox(t);
  const needsValue = `[ $# = 2 ] || { echo "error: option '--rules <text>' argument missing"; exit 1; }`;
  const launches = installScript(box, 'cursor-agent', needsValue);
  const pane = await box.open('cursor', '--', '--rules', 'be brief');
  await box.crashAndRevive();
  await launches(3);
  await box.captured(pane, /"be brief" is left out[^]*stand-in/);
  await box.crashAndRevive();
  t.deepEqual(await launches(4), [
    '.|--rules|be brief|',
    '.|--rules|',
    '.|--rules|be brief|',
    '.|--rules|be brief|',
  ]);
});

for (const [prompt, kept] of [
  ['fix it', ['--unlisted']],
  ['something else', ['--unlisted', 'fix it']],
]) {
  test(`a conversation whose prompt was "${prompt}" settles what followed an unlisted flag`, async t => {
    const box = new AgentSandbox(t);
    const pane = await box.open('claude', '--', '--unlisted', 'fix it');
    // The stand-in takes no prompt from its arguments, so it is typed.
    await box.prompt(pane, prompt);
    await box.run('new', '-t', pane, '--yes');
    await box.reaches(pane, 'idle');
    const {args} = box.launches.at(-1);
    t.deepEqual(args.slice(args.indexOf('--unlisted')), kept);
  });
}

test('an agent that went to a worktree of its own comes back there, and asks once that is gone', async t => {
  const box = new AgentSandbox(t);
  const git = (...args) =>
    execFileSync('git', ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args], {
      cwd: box.project,
      env: box.env,
    });
  git('init', '-q');
  git('commit', '-q', '--allow-empty', '-m', 'start');
  const launches = installScript(box, 'cursor-agent', '[ "$1" = -w ] && git worktree add -q side && cd side');
  const pane = await box.open('cursor', '--', '-w', '--add-dir', '..');
  await box.listed(pane, ({cwd}) => cwd === box.path('side'));
  await box.crashAndRevive();
  t.is((await launches(2))[1], `./side|--add-dir|${box.home}|`);
  await box.crashAndRevive(() => rmSync(box.path('side'), {recursive: true}));
  t.like(await box.pane(pane), asking('~/shop/side is gone, so it would work in ~/shop'));
  await box.run('send-keys', '-t', pane, '1');
  t.is((await launches(3))[2], `.|--add-dir|${box.home}|`);
});

test('a conversation follows its project to a new folder, after a headless turn too', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  const {conversation} = await box.pane(pane);
  await box.run('stop');
  await box.run('resume', conversation, 'brick');
  const former = box.project;
  renameSync(former, (box.project = join(box.home, 'store')));
  await box.run('adopt', former);
  await box.run('-d');
  t.is(await box.say(pane, 'again'), 'apple, brick, again');
  t.is(box.launches.at(-1).cwd, box.project);
});

test('a worktree that was never seen is found again by its name, or else asked about', async t => {
  const box = new AgentSandbox(t);
  const launches = installScript(box, 'cursor-agent');
  const unnamed = await box.open('cursor', '--', '--worktree');
  await box.open('cursor', '--', '--worktree', 'side');
  await box.crashAndRevive();
  t.like(await box.pane(unnamed), asking('its worktree is not known, so it would work in ~/shop'));
  t.is((await launches(3))[2], '.|--worktree|side|');
});
