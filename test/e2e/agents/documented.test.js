import {readFileSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {AgentSandbox} from '../../support/agent-sandbox.js';
import test from '../../support/serial.js';

const CASES = [
  {agent: 'aider', clear: '/clear'},
  {agent: 'vibe', clear: '/clear', version: 'vibe 2.18.4'},
  {agent: 'vibe', clear: '/clear', version: 'vibe 3.1.5'},
  {agent: 'command-code', clear: '/new'},
  {agent: 'term2', clear: '/clear'},
  {agent: 'codai'},
  {agent: 'antigravity', clear: '/new'},
  {agent: 'grok', clear: '/new'},
  {agent: 'cursor', clear: '/new'},
  {agent: 'amp', clear: '/new', onlyAtExit: true},
  {agent: 'droid', clear: '/new'},
  {agent: 'crush', clear: '/new', onlyAtExit: true},
  {agent: 'goose'},
  {agent: 'kilo', clear: '/new'},
  {agent: 'cline', clear: '/new'},
];

for (const {agent, clear, version, onlyAtExit} of CASES) {
  test(`${version ?? agent}: two panes in one folder return to the conversations that they last had`, async t => {
    const box = new AgentSandbox(t);
    if (version) box.reinstall(agent, {version});
    const [one, two] = [await box.open(agent, '--', '--model', 'big'), await box.open(agent)];
    await Promise.all([box.say(one, 'apple'), box.say(two, 'brick')]);
    if (clear) await box.enter(two, clear);
    await box.say(two, 'cloud');
    if (onlyAtExit) await box.run('stop').then(() => box.run('-d'));
    else await box.crashAndRevive();
    t.deepEqual(await Promise.all([box.say(one, 'again'), box.say(two, 'again')]), [
      'apple, again',
      `${clear ? '' : 'brick, '}cloud, again`,
    ]);
    const panes = await box.json('list');
    t.like(panes, Array(2).fill({launch: {outcome: 'resumed', reason: null}}));
    t.deepEqual(box.launches.find(({pid}) => pid === panes[0].pid).args.slice(-2), ['--model', 'big']);
  });
}

test('an agent that names its conversation only at exit is Fresh after a crash, and says why', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('amp');
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  t.is(await box.say(pane, 'again'), 'again');
  t.deepEqual((await box.pane(pane)).launch, {
    outcome: 'fresh',
    reason: 'Amp did not show which conversation this pane had',
  });
});

test('an agent that would start fresh in silence is not called Resumed once its transcript is gone', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('antigravity');
  await box.say(pane, 'apple');
  await box.crashAndRevive(() => rmSync(join(box.home, '.gemini'), {recursive: true}));
  const {launch} = await box.pane(pane);
  t.is(launch.outcome, 'fresh');
  t.regex(launch.reason, /no longer in Antigravity CLI's store/);
});

for (const agent of ['aider', 'term2']) {
  test(`${agent}: a conversation that was cleared does not return, though no prompt followed`, async t => {
    const box = new AgentSandbox(t);
    const pane = await box.open(agent);
    await box.say(pane, 'apple');
    await box.enter(pane, '/clear');
    await box.captured(pane, 'did /clear');
    await box.crashAndRevive();
    t.is(await box.say(pane, 'again'), 'again');
    t.is((await box.pane(pane)).launch.outcome, 'new');
  });
}

test('Aider keeps the files that it was given, and its history outlives the pane unaltered', async t => {
  const box = new AgentSandbox(t);
  await box.run('-d');
  const pane = await box.open('aider', '--', 'a.py', 'b.py');
  await box.say(pane, 'apple');
  await box.enter(pane, '/clear');
  await box.say(pane, 'brick');
  await box.crashAndRevive();
  await box.say(pane, 'again');
  await box.run('close', '-t', pane, '--yes');
  t.deepEqual(box.launches[1].args.slice(-2), ['a.py', 'b.py']);
  t.deepEqual(
    box.launches.map(({args}) => readFileSync(args[1], 'utf8')),
    ['#### apple\n#### /clear\n#### brick\n', '#### brick\n#### again\n'],
  );
});

test("each of Vibe 2's titles gives a status that ends with the title", async t => {
  const box = new AgentSandbox(t);
  box.install(
    'vibe',
    `#!/bin/sh\necho vibe 2.18.4 stand-in\nwhile read -r t; do printf '\\033]0;%s\\007' "$t"; done\ntrue`,
  );
  const pane = await box.open('vibe');
  for (const [title, status] of [
    ['Vibe - Action Required', 'blocked'],
    ['Vibe', 'unknown'],
    ['Vibe - Task Complete', 'done'],
    ['Vibe', 'unknown'],
    ['Vibe - Task Complete', 'done'],
  ]) {
    await box.enter(pane, title);
    t.like(await box.reaches(pane, status), {title: ''});
  }
});
