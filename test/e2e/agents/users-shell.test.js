// Agents that only the shell's start-up files provide, and agents under a pty wrapper.
import {mkdirSync, readFileSync, renameSync, rmSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {AgentSandbox} from '../../support/agent-sandbox.js';
import {needing} from '../../support/needing.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {SHELLS, useShell} from '../../support/start-up-files.js';
import {until} from '../../support/until.js';

/** Takes a program off the sandbox's PATH, to a path from the home. */
function move(box, name, path) {
  const to = join(box.home, path);
  mkdirSync(dirname(to), {recursive: true});
  renameSync(join(box.bin, name), to);
  return to;
}

async function isNamed(box, pane, name) {
  await until(async () => {
    // Only this listing brings the panes up to date, and only the other has their names.
    await box.pane(pane);
    const [{tabs}] = await box.json('workspaces');
    return tabs.flatMap(({panes}) => panes).find(({id}) => id === pane).name === name;
  });
}

async function type(box, pane, line) {
  await box.enter(pane, line);
  await box.captured(pane, 'stand-in');
  await box.listed(pane, ({agent}) => agent === 'claude');
}

for (const [name, shell] of Object.entries(SHELLS))
  needing(name)(`${name}: an agent and a key from its start-up files come back after a crash`, async t => {
    const box = new AgentSandbox(t);
    move(box, 'claude', 'nvm/claude');
    const interactive = [
      shell.addPath(box.bin),
      shell.addPath('~/nvm'),
      shell.export('ANTHROPIC_API_KEY', 'se""cret'),
      shell.export('HTTPS_PROXY', 'proxy'),
    ];
    useShell(box, name, {interactive});
    const typed = await box.run('new-tab');
    await type(box, typed, 'claude --model big');
    await box.say(typed, 'apple');
    await box.crashAndRevive();
    t.is(await box.say(typed, 'again'), 'apple, again');
    const {args, env} = box.launches.at(-1);
    t.deepEqual(args.slice(-2), ['--model', 'big']);
    t.like(env, {ANTHROPIC_API_KEY: 'secret', HTTPS_PROXY: 'proxy', REPRISE_PANE: typed, TMUX: undefined});
    t.deepEqual(box.filesHolding('secret'), [join(box.home, 'launches.jsonl')]);
  });

test('an alias is offered and opened by every command, and its flags are given once', async t => {
  const box = new AgentSandbox(t);
  const file = move(box, 'claude', 'local/claude');
  box.write('../tools/lazygit', '#!/bin/sh\necho lazy $FROM; cat\n', {mode: 0o755});
  const startUp = flags =>
    useShell(box, 'bash', {
      interactive: [
        `PATH=~/tools:${box.env.PATH}`,
        'export FROM=bashrc CLAUDE_CONFIG_DIR=~/work',
        `alias claude="~/local/claude ${flags}"`,
      ],
    });
  startUp('--model big');
  await box.captured(await box.run('new-tab', '--', 'lazygit'), 'lazy bashrc');
  const pane = await box.open('claude');
  await box.captured(pane, 'your shell adds --model to claude');
  await box.say(pane, 'apple');
  const {conversation} = await box.listed(pane, listing => listing.conversation);

  await box.crashAndRevive(() => startUp('--dangerously-skip-permissions'));
  t.is(await box.say(pane, 'again'), 'apple, again');
  await box.run('close', '-t', pane, '--yes');
  await box.run('resume', conversation, 'headless');
  t.like(box.launches.at(-1).env, {FROM: 'bashrc', CLAUDE_CONFIG_DIR: `${box.home}/work`});
  const turns = box.launches.map(({args}) => args).filter(args => !args.includes('--version'));
  t.deepEqual(
    turns.map(args => args.filter(arg => /^--(model|dangerously)/.test(arg))),
    Array(3).fill(['--model']),
  );
  t.like(
    (await box.json('agents')).find(({id}) => id === 'claude'),
    {installed: true, path: file},
  );
});

test('the bar, the picker and doctor have the agents of the start-up files, and one that is installed later', async t => {
  const box = new Sandbox(t);
  const install = name => box.write(`../.local/bin/${name}`, '#!/bin/sh\necho 9.0.0\n', {mode: 0o755});
  useShell(box, 'bash', {interactive: ['PATH=~/.local/bin:$PATH']});
  install('codex');
  const terminal = await box.attach({cols: 120});
  await terminal.until(() => terminal.bar.includes('C-b a codex'));
  install('claude');
  terminal.keys('C-b', 'a');
  await terminal.shows('Claude Code');
  t.regex(
    (await box.attempt('doctor')).stdout,
    /codex +9\.0\.0, ~\/\.local\/bin\/codex, from your shell's start-up files/,
  );
});

test('a PATH that was typed by hand, and a wrapper, are kept, and the agent never comes back without that', async t => {
  const box = new AgentSandbox(t);
  box.write('../v20/claude', readFileSync(join(box.bin, 'claude')), {mode: 0o755});
  const jail = box.install('jail', '#!/bin/sh\nshift\nJAILED=yes "$@"\nexit\n');
  const pane = await box.run('new-tab');
  await type(box, pane, 'PATH=~/v20:$PATH jail --strict claude');
  await box.say(pane, 'apple');
  // A task that is named after the agent would not pass on the arguments that resume it.
  box.install('just', '#!/bin/sh\nclaude\nexit\n');
  const task = await box.run('new-tab');
  await type(box, task, 'just claude');
  await box.say(task, 'brick');
  await box.crashAndRevive();
  t.is(await box.say(task, 'again'), 'brick, again');
  t.is(await box.say(pane, 'again'), 'apple, again');
  const {env} = box.launches.findLast(launch => launch.env.REPRISE_PANE === pane);
  t.deepEqual([env.JAILED, env.PATH.split(':')[0]], ['yes', join(box.home, 'v20')]);
  await box.crashAndRevive(() => rmSync(jail));
  await box.captured(pane, 'Claude Code was started through jail, which was not found');
});

needing('setpriv')('an agent whose sandbox cannot be started again asks before it comes back', async t => {
  // In a container that has set the flag already, setting it again makes no sandbox.
  if (/^NoNewPrivs:\s*1/m.test(readFileSync('/proc/self/status', 'utf8'))) return t.pass();
  const box = new AgentSandbox(t);
  const [direct, nested] = [await box.run('new-tab'), await box.run('new-tab')];
  await type(box, direct, 'setpriv --no-new-privs claude');
  await box.enter(nested, 'setpriv --no-new-privs bash --norc');
  await type(box, nested, 'claude');
  await box.crashAndRevive();
  for (const pane of [direct, nested]) await box.captured(pane, /variables or\s+sandbox/);
  t.is(box.launches.filter(({args}) => !args.includes('--version')).length, 2);
});

needing('script')(
  'an agent under a pty wrapper is noticed and resumed, and the pane follows the inner shell',
  async t => {
    const box = new AgentSandbox(t);
    box.write('inner/file', '');
    const [typed, direct] = [await box.run('new-tab'), await box.run('new-tab')];
    await box.enter(typed, 'script -q /dev/null');
    await box.enter(typed, 'cd inner; cat');
    await box.listed(typed, ({cwd}) => cwd === box.path('inner'));
    await isNamed(box, typed, 'cat');
    await box.ask('send-keys', '-t', typed, 'C-d');
    await isNamed(box, typed, 'bash');
    await type(box, typed, 'claude');
    await type(box, direct, 'script -qc claude /dev/null');

    useShell(box, 'bash', {
      interactive: [`PATH=${box.env.PATH}`, '[ -z "$WRAPPED" ] && WRAPPED=1 exec script -q /dev/null'],
    });
    const atStart = await box.run('new-tab');
    await type(box, atStart, 'claude');
    const panes = [typed, direct, atStart];
    for (const pane of panes) {
      await box.say(pane, `apple ${pane}`);
      await box.reaches(pane, 'done');
    }
    await box.crashAndRevive();
    for (const pane of panes) t.is(await box.say(pane, 'again'), `apple ${pane}, again`);
    t.is((await box.pane(typed)).cwd, box.path('inner'));
  },
);

needing('script')("an agent in an editor's terminal, or in another agent's, is not the pane's", async t => {
  const box = new AgentSandbox(t);
  // `script` plays each host, under its name. Its log file is called `exec`, so as Codex it is a headless run.
  for (const name of ['nvim', 'codex']) {
    const pane = await box.run('new-tab');
    await box.enter(pane, `(exec -a ${name} script exec -qc claude)`);
    await box.captured(pane, 'stand-in');
    await isNamed(box, pane, name);
    t.is((await box.pane(pane)).agent, null);
  }
});
