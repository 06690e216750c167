import {AgentSandbox} from '../../support/agent-sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const notifications = ({raw}) =>
  raw
    .split('\x1b]9;')
    .slice(1)
    .map(rest => Buffer.from(rest.split('\x1b')[0], 'latin1').toString());
const osc = body => `printf '\\033]${body}\\007'`;

/** A shell that passes for an agent, so that the test can give each sign by hand. */
function puppetBox(t, entry = {}) {
  const box = new AgentSandbox(t);
  box.install('puppet', '#!/bin/sh\necho stand-in\nexec bash\n');
  box.declare({puppet: {command: 'puppet', ...entry}});
  return box;
}

const FILE_STATES = {working: 'busy', blocked: 'waiting', done: 'idle'};
const SOURCES = {
  'OSC 7501': {line: status => osc(`7501;state=${status}:app=puppet`)},
  'a hook': {line: status => `reprise report --status ${status}`},
  'a status file': {
    entry: {driver: 'claude', home: {default: '~/.puppet'}},
    line: status =>
      `mkdir -p ~/.puppet/sessions; echo '{"sessionId":"a","status":"${FILE_STATES[status]}"}' > ~/.puppet/sessions/$$.json`,
  },
  'the title': {
    entry: {title: {working: '^busy', blocked: '^waiting', idle: '^idle', hide: '.*'}},
    line: status => osc(`0;${FILE_STATES[status]}`),
  },
};

for (const [source, {entry, line}] of Object.entries(SOURCES)) {
  test(`status from ${source} shows on the border and the tab`, async t => {
    const box = puppetBox(t, entry);
    const pane = await box.open('puppet');
    await box.run('split', '--right');
    const terminal = await box.attach({cols: 120});
    for (const [status, words, mark] of [
      ['working', 'working', '●'],
      ['blocked', 'needs you', '!'],
      ['working', 'working', '●'],
    ]) {
      await box.enter(pane, line(status));
      await terminal.until(
        () => terminal.lines[0].includes(words) && terminal.bar.includes(`puppet ${mark}`),
      );
    }
    await box.run('new-tab');
    await box.enter(pane, line('done'));
    await terminal.until(() => terminal.bar.includes('puppet ✓'));
    t.like(await box.pane(pane), {status: 'done', unseen: true});
  });
}

test('once an agent has sent OSC 7501, its hooks, title and subagents do not change its status', async t => {
  const box = puppetBox(t, SOURCES['the title'].entry);
  const pane = await box.open('puppet');
  const lines = [
    osc('7501;state=error'),
    'reprise report --status done',
    osc('0;busy'),
    osc('7501;state=working:id=sub'),
  ];
  await box.enter(pane, `${lines.join('; ')}; echo $((6 * 7))`);
  await box.captured(pane, /42$/m);
  t.is((await box.pane(pane)).status, 'error');
});

test('what a blocked agent asks is in its notification, its listing and its info, and on no disk', async t => {
  const box = puppetBox(t);
  const pane = await box.open('puppet');
  await box.run('new-tab');
  const terminal = await box.attach();
  const report = (fields, text) => osc(`7501;${fields}:msg=${Buffer.from(text).toString('base64')}`);
  t.is((await box.pane(pane)).detail, null);

  await box.enter(pane, report('state=blocked:kind=permission', 'Run\n`make quince`?\x07'));
  const detail = 'permission: Run `make quince`?';
  t.like(await box.reaches(pane, 'blocked'), {detail});
  await terminal.until(() => notifications(terminal).some(text => text.endsWith(`needs you (${detail})`)));
  t.regex(await box.run('info', '-t', pane), /^Detail +permission: Run `make quince`\?$/m);
  await box.run('restart');
  t.like(await box.pane(pane), {status: 'blocked', detail});
  t.deepEqual(box.filesHolding('make quince'), []);

  await box.enter(
    pane,
    `${report('state=blocked:id=sub', 'not mine')}; ${osc('7501;state=blocked:kind=question')}`,
  );
  await box.listed(pane, ({detail}) => detail === 'question');
  await box.enter(pane, report('state=working', 'Compiling'));
  t.like(await box.reaches(pane, 'working'), {detail: null});
});

test('a detail does not come back with a later status that says none', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.run('new-tab');
  await box.enter(pane, osc('7501;state=blocked:kind=question'));
  t.like(await box.reaches(pane, 'blocked'), {detail: 'question'});
  for (const status of ['working', 'blocked']) await box.run('report', '-t', pane, '--status', status);
  t.like(await box.pane(pane), {status: 'blocked', detail: null});
});

test('a turn that fails is an error and has its closing checkpoint, though no status showed it begin', async t => {
  const box = puppetBox(t);
  const pane = await box.open('puppet');
  for (const event of ['turn-start', 'turn-fail']) await box.run('report', '-t', pane, '--event', event);
  t.like(await box.pane(pane), {status: 'error'});
  await until(async () => (await box.json('checkpoints', '-t', pane)).some(({when}) => when === 'after'));
});

test('the tree shows the most urgent status of each tab and workspace', async t => {
  const box = new AgentSandbox(t);
  const [busy, asking] = [
    await box.open('claude', '--name', 'busy'),
    await box.open('claude', '--name', 'asking'),
  ];
  await box.run('send', '-t', busy, '--enter', 'hold go');
  await box.run('send', '-t', asking, '--enter', 'ask');
  await Promise.all([box.reaches(busy, 'working'), box.reaches(asking, 'blocked')]);
  t.like(await box.json('workspaces'), [
    {status: 'blocked', tabs: [{status: 'working'}, {status: 'blocked'}]},
  ]);
  const terminal = await box.attach({cols: 120});
  terminal.keys('C-b', 'w');
  const shown = pattern => terminal.lines.slice(0, -1).some(line => pattern.test(line));
  await terminal.until(() =>
    [/shop.*(!|needs you)/, /busy.*(●|working)/, /asking.*(!|needs you)/].every(shown),
  );
});

test('a finished turn is marked, through a detach, until it is seen', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('claude');
  await box.run('new-tab');
  const first = await box.attach();
  await box.prompt(pane, 'apple');
  await first.until(() => first.bar.includes('claude ✓'));
  first.keys('C-b', 'd');
  await first.ended();
  t.deepEqual(notifications(first), ['Reprise: shop · claude · claude: finished']);

  const second = await box.attach();
  await second.until(() => second.bar.includes('claude ✓'));
  second.keys('C-b', '1');
  await second.shows('heard: apple');
  await box.prompt(pane, 'brick');
  second.keys('C-b', '2');
  await second.hides('heard');
  t.false(second.bar.includes('✓'));
  t.like(await box.pane(pane), {status: 'done', unseen: false});
  t.deepEqual(notifications(second), []);
});

test('an agent whose only report is the end of a turn is marked at each one', async t => {
  const box = puppetBox(t);
  const pane = await box.open('puppet');
  const terminal = await box.attach();
  await box.run('report', '-t', pane, '--status', 'done');
  await box.run('new-tab');
  await box.run('report', '-t', pane, '--status', 'done');
  await terminal.until(() => terminal.bar.includes('puppet ✓'));
  t.true((await box.pane(pane)).unseen);
});

const CALLS = [
  ['BEL', "printf '\\007'", 'rang the bell'],
  ['OSC 9', osc('9;build over'), 'build over'],
  ['OSC 777', osc('777;notify;make;build over'), 'build over'],
];

for (const [name, line, news] of CALLS) {
  test(`${name} from a pane out of sight marks it, and notifies the terminal once until it is seen`, async t => {
    const box = new AgentSandbox(t);
    const pane = await box.run('new-tab', '--name', 'build');
    await box.run('new-tab');
    const terminal = await box.attach();
    await box.enter(pane, `${line}; ${line}; echo $((6 * 7))`);
    await terminal.until(() => terminal.bar.includes('build *'));
    await box.captured(pane, /42$/m);
    terminal.keys('C-b', '1');
    await terminal.shows(/42$/m);
    t.is(notifications(terminal).length, 1);
    t.regex(notifications(terminal)[0], new RegExp(`^Reprise: shop · build · bash: .*${news}$`));
    t.false(terminal.bar.includes('*'));
    await box.run('select-tab', '2');
    await box.enter(pane, line);
    await terminal.until(() => notifications(terminal).length === 2);
  });
}

test('C-b Tab goes to the pane that has waited longest, in any project', async t => {
  const box = new AgentSandbox(t);
  const there = {cwd: box.write('../blog/file', '').replace(/\/file$/, '')};
  const far = await box.run('new-tab', '--agent', 'claude', there);
  const near = await box.open('claude');
  await box.run('new-tab');
  const terminal = await box.attach();
  await box.prompt(far, 'far away');
  await box.prompt(near, 'close by');
  terminal.keys('C-b', 'Tab');
  await terminal.shows('heard: far away');
  t.regex(terminal.bar, /blog/);
  terminal.keys('C-b', 'Tab');
  await terminal.shows('heard: close by');
  terminal.keys('C-b', 'Tab');
  await terminal.shows('No pane is waiting for you');
});

test('C-b Tab returns to a question that was left unanswered, until its agent is gone', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.open('claude');
  const terminal = await box.attach();
  await box.run('send', '-t', pane, '--enter', 'ask');
  const {pid} = await box.reaches(pane, 'blocked');
  await box.run('new-tab');
  await terminal.hides('stand-in');
  terminal.keys('C-b', 'Tab');
  await terminal.shows('stand-in');
  await box.run('select-tab', '2');
  process.kill(pid, 'SIGKILL');
  await box.reaches(pane, 'exited');
  terminal.keys('C-b', 'Tab');
  await t.notThrowsAsync(terminal.shows('No pane is waiting for you'));
});

test('turn-fail sets the status of a program that is no known agent too', async t => {
  const box = new AgentSandbox(t);
  const pane = await box.run('new-tab', '--', 'cat');
  await box.reaches(pane, 'unknown');
  await box.run('report', '-t', pane, '--event', 'turn-fail');
  t.like(await box.pane(pane), {status: 'error'});
});
