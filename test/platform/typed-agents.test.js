// An agent that is typed into a shell comes back exactly as it was started, or asks first.
import {readFileSync, renameSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {AgentSandbox} from '../support/agent-sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';
import {asDarwin, testAsDarwin} from './support/darwin-sandbox.js';

const UNREAD = /options, variables or sandbox that it was typed with could not be read/;

async function typed(box, agent, line) {
  const pane = await box.run('new-tab');
  await box.enter(pane, line);
  await box.captured(pane, 'stand-in');
  await box.listed(pane, listing => listing.agent === agent);
  await box.say(pane, 'apple');
  await box.listed(pane, ({conversation}) => conversation);
  return pane;
}

/** Types a line for a Claude that writes a title over its arguments. The server is stopped until they are gone. */
async function typedUnseen(box, line) {
  const script = readFileSync(join(box.bin, 'claude'), 'utf8');
  box.install('claude', script.replace('\n', "\nprocess.title = 'claude';\n"));
  const launched = 'until [ -e ~/launches.jsonl ]; do sleep 0.05; done';
  return typed(box, 'claude', `kill -STOP $PPID; ({ ${launched}; kill -CONT $PPID; } &); ${line}`);
}

for (const [system, check, sandbox] of [
  ['here', test, t => new AgentSandbox(t)],
  ['as on macOS', testAsDarwin, t => asDarwin(new AgentSandbox(t))],
]) {
  check(`${system}, options with spaces, empty ones and the home variable come back whole`, async t => {
    const box = sandbox(t);
    const folder = join(box.root, 'My Tools');
    box.write(join(folder, 'claude'), '');
    renameSync(join(box.bin, 'claude'), join(folder, 'claude'));
    symlinkSync(join(folder, 'claude'), join(box.bin, 'claude'));
    box.write('café/file', '');
    const options = `--append-system-prompt 'never use -p  here' --tools ''`;
    const pane = await typed(
      box,
      'claude',
      `cd caf*; CLAUDE_CONFIG_DIR=~/'my work' '${folder}/claude' ${options}`,
    );
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'apple, again');
    const {args, env, cwd} = box.launches.at(-1);
    t.deepEqual(args.slice(-4), ['--append-system-prompt', 'never use -p  here', '--tools', '']);
    t.deepEqual([env.CLAUDE_CONFIG_DIR, cwd], [join(box.home, 'my work'), box.path('café')]);
  });

  check(`${system}, an agent whose title hid its options asks before it starts without them`, async t => {
    const box = sandbox(t);
    const pane = await typedUnseen(box, 'claude --permission-mode plan');
    await box.crashAndRevive();
    t.regex((await box.listed(pane, ({launch}) => launch?.outcome === 'asking')).launch.reason, UNREAD);
    t.is(box.launches.length, 1);

    await box.run('send-keys', '-t', pane, '1');
    await box.reaches(pane, 'idle');
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'apple, again');
  });

  check(`${system}, one whose title hid no option is resumed unasked`, async t => {
    const box = sandbox(t);
    const pane = await typedUnseen(box, 'claude');
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'apple, again');
  });
}

testAsDarwin(
  "as on macOS, a wrapper script's variables are read from the program that it starts",
  async t => {
    const box = asDarwin(new AgentSandbox(t));
    renameSync(join(box.bin, 'claude'), join(box.bin, 'inner'));
    box.install('claude', '#!/bin/sh\ninner "$@"\nexit\n');
    const pane = await typed(box, 'claude', 'CLAUDE_CONFIG_DIR=~/work claude --model big');
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'apple, again');
    t.is(box.launches.at(-1).env.CLAUDE_CONFIG_DIR, join(box.home, 'work'));
  },
);

testAsDarwin('as on a macOS with no perl, no option is guessed from ps, and the pane asks', async t => {
  const box = asDarwin(new AgentSandbox(t));
  box.write(join(box.system, 'no-perl'), '');
  const pane = await typed(
    box,
    'claude',
    `claude --append-system-prompt 'avoid --dangerously-skip-permissions'`,
  );
  await box.crashAndRevive();
  t.regex((await box.listed(pane, ({launch}) => launch?.outcome === 'asking')).launch.reason, UNREAD);
  await box.run('send-keys', '-t', pane, '1');
  await box.reaches(pane, 'idle');
  t.is(await box.say(pane, 'again'), 'apple, again');
  t.notRegex(box.launches.at(-1).args.join(' '), /append|avoid|dangerously/);
});

testAsDarwin('as on macOS, the line that starts an agent is not taken for its first prompt', async t => {
  const box = asDarwin(new AgentSandbox(t));
  const pane = await box.run('new-tab');
  await box.captured(pane, '$');
  // Late in a second, which is when ps puts a start furthest back.
  await until(() => Date.now() % 1000 > 400 && Date.now() % 1000 < 700);
  await box.enter(pane, 'term2');
  await box.listed(pane, ({agent}) => agent === 'term2');
  await box.crashAndRevive();
  t.like((await box.listed(pane, ({status}) => status !== 'starting')).launch, {outcome: 'new'});
});
