import test from 'ava';
import {secondLineOf} from '../../dist/client/overview/sidebar.js';
import {dueTime} from '../../dist/features/limits/plan.js';
import {GO_ON} from '../../dist/features/limits/reset-watch.js';
import {HOUR, puppetInProcess} from '../support/puppet-in-process.js';
import {until} from '../support/until.js';

const ALWAYS = {limits: {continue: 'always'}};
const PROMISE = 'Continuing automatically at 9pm · esc to cancel';
/** This is longer than any timer that looks at a limit. */
const A_WHILE = 15;

async function atLimit(t, settings) {
  const play = await puppetInProcess(t, settings);
  await play.begin();
  return Object.assign(play, {resetsAt: await play.hitLimit()});
}

async function sleepPastReset(play) {
  play.clock.suspend(2 * HOUR);
  await play.pass(A_WHILE);
}

test('with always, an agent goes on once, not before its reset, and though the machine slept through that', async t => {
  const play = await atLimit(t, ALWAYS);
  t.like(await play.row(), {status: 'error', limit: {resetsAt: play.resetsAt, plan: 'continue'}});
  t.regex(play.pane.caption.tags.join(), /^limit until \d\d:\d\d$/);
  play.clock.suspend(HOUR - 20_000);
  await play.pass(A_WHILE);
  t.deepEqual(play.heard(), []);
  play.clock.suspend(HOUR);
  t.deepEqual(await play.hears(1), [GO_ON]);
  await play.pass(A_WHILE);
  await play.reboot(HOUR);
  await play.pass(A_WHILE);
  t.deepEqual([play.heard(), (await play.row()).limit, play.pane.caption.tags], [[GO_ON], null, []]);
});

for (const setting of ['ask', 'never'])
  test(`with ${setting}, it goes on only when told to, and that outlasts a reboot`, async t => {
    const play = await atLimit(t, {limits: {continue: setting}});
    await sleepPastReset(play);
    t.deepEqual(play.heard(), []);
    t.like(await play.row(), {detail: 'Usage limit has reset', limit: null});
    await play.begin();
    const resetsAt = await play.hitLimit();
    await play.run('limit', 'continue');
    await play.reboot(1000);
    t.like(await play.row(), {status: 'idle', limit: {resetsAt, plan: 'continue'}});
    await play.reboot(2 * HOUR);
    t.deepEqual(await play.hears(1), [GO_ON]);
  });

test('a choice that is made on the screen is confirmed there', async t => {
  const play = await atLimit(t);
  const notices = [];
  const screen = {viewer: {workspace: play.pane.workspace}, notice: text => notices.push(text)};
  for (const choice of ['continue', 'stay'])
    for await (const result of play.stream(['limit', '-t', play.pane.id, choice], undefined, screen))
      t.falsy(result);
  t.regex(notices.join('\n'), /^Usage limit until \S+; goes on then\nUsage limit until \S+; stays stopped$/);
});

test('the sidebar has room for the time of a reset, and says whether the agent goes on then', async t => {
  const play = await atLimit(t);
  const line = async () => secondLineOf(await play.row(), play.clock.wall());
  t.regex(await line(), /^Limit until \d\d:\d\d$/);
  await play.run('limit', 'continue');
  t.regex(await line(), /^Goes on at \d\d:\d\d$/);
  play.pane.input.text('half a');
  t.regex(await line(), /^Limit until \d\d:\d\d$/);
});

test("it waits for the user's draft and for the agent's menu, and says so", async t => {
  const play = await atLimit(t, ALWAYS);
  play.pane.input.text('half a');
  await sleepPastReset(play);
  t.is((await play.row()).detail, 'Usage limit has reset; goes on once your draft is cleared (C-u)');
  play.pane.input.key({name: 'u', mods: 4});
  play.report('blocked');
  await play.pass(A_WHILE);
  t.is((await play.row()).detail, 'Usage limit has reset; goes on once its dialog is answered');
  t.deepEqual(play.heard(), []);
  play.report('error');
  t.deepEqual(await play.hears(1), [GO_ON]);
});

test('an agent that goes on by itself is left to, also behind a dialog, and its queue follows that turn', async t => {
  const play = await puppetInProcess(t, ALWAYS);
  await play.begin();
  await play.run('queue', 'add', 'next');
  await play.hitLimit();
  await play.footer(PROMISE);
  t.regex((await play.row()).detail, /^Usage limit until .*; goes on by itself$/);
  play.print('\x1b[H\x1b[2JSelect a model');
  await sleepPastReset(play);
  t.deepEqual(play.heard(), []);
  await play.begin();
  await play.finish();
  t.deepEqual(await play.hears(1), ['next']);
});

test("once the user has called off the agent's own retry, Reprise makes none either", async t => {
  const play = await atLimit(t, ALWAYS);
  await play.footer(PROMISE);
  play.pane.input.key({name: 'Escape', mods: 0});
  await play.footer('automatic continue cancelled');
  await sleepPastReset(play);
  t.deepEqual(play.heard(), []);
});

test('a promise to go on does not outlive the process that made it', async t => {
  const play = await atLimit(t, ALWAYS);
  await play.footer(PROMISE);
  await play.reboot(2 * HOUR);
  t.deepEqual(await play.hears(1), [GO_ON]);
});

test('a conversation that went on while its workspace was stopped is not told to go on', async t => {
  const play = await atLimit(t, ALWAYS);
  await play.clock.advance(10);
  play.record({type: 'user', turnOrigin: 'human', message: {content: 'from another terminal'}});
  await play.reboot(2 * HOUR);
  await play.pass(A_WHILE);
  t.deepEqual([play.heard(), (await play.row()).detail], [[], null]);
});

test('a conversation that is opened at a limit does not start by itself', async t => {
  const play = await atLimit(t, ALWAYS);
  play.mux.store.update(play.pane.record, {limit: undefined});
  await play.reboot(1000);
  t.like(await play.row(), {limit: {plan: 'stay'}});
  await sleepPastReset(play);
  t.deepEqual(play.heard(), []);
});

test('a conversation that was opened at a limit goes on like any other once the user has prompted it', async t => {
  const play = await atLimit(t, ALWAYS);
  play.mux.store.update(play.pane.record, {limit: undefined});
  await play.reboot(1000);
  await play.prompt('try it again');
  await play.hitLimit(Date.parse(play.resetsAt) - play.clock.wall());
  await sleepPastReset(play);
  t.deepEqual(await play.hears(2), ['try it again', GO_ON]);
});

test('text that a menu did not take is not the one time, and it is told again once that is cleared', async t => {
  const play = await atLimit(t, ALWAYS);
  play.pane.print = () => {};
  await sleepPastReset(play);
  t.is((await play.row()).detail, 'Usage limit has reset; goes on once your draft is cleared (C-u)');
  delete play.pane.print;
  play.pane.input.key({name: 'u', mods: 4});
  t.deepEqual(await play.hears(1), [GO_ON]);
});

for (const [cause, hold] of [
  ['an interruption', play => (play.report('idle'), play.begin())],
  ['an earlier failure', play => (play.report('error'), play.begin())],
  ['a revival', async play => (await play.reboot(1000), play.begin())],
])
  test(`going on does not release prompts that ${cause} has held`, async t => {
    const play = await puppetInProcess(t, ALWAYS);
    await play.begin();
    await play.run('queue', 'add', 'deploy');
    await hold(play);
    await play.hitLimit();
    await sleepPastReset(play);
    await play.begin();
    await play.finish();
    await play.pass(A_WHILE);
    t.deepEqual(play.heard(), [GO_ON]);
  });

test('a limit that awaits a choice stays ahead of those at work, though its agent is idle', async t => {
  const play = await atLimit(t);
  play.report('idle');
  const other = await play.open({kind: 'agent', agent: 'puppet'});
  await until(async () => (await play.clock.advance(1), other.program?.lastOutput.includes('started')));
  other.setStatus('working');
  play.pane.attention.setPresence({inView: true, watched: true, focused: false});
  t.like(await play.run('overview'), [{status: 'idle', unseen: false}, {status: 'working'}]);
});

test('a refusal just after the reset is tried again a minute later, and one with a reset long past is not', t => {
  t.is(dueTime({at: 10_000, resetsAt: 5000}), 70_000);
  t.is(dueTime({at: HOUR, resetsAt: 5000}), undefined);
  t.is(dueTime({at: HOUR, resetsAt: null}), undefined);
});

test('a prompt for the reset is sent once, after a reboot too, while those with no time stay held', async t => {
  const play = await puppetInProcess(t);
  await play.begin();
  await play.run('queue', 'add', 'untimed');
  const resetsAt = await play.hitLimit();
  await play.run('queue', 'add', '--at', 'reset', 'timed');
  await play.reboot(1000);
  await play.pass(A_WHILE);
  t.deepEqual((await play.run('queue')).prompts, [
    {text: 'untimed', held: true, at: null, waitsFor: 'release', heldBecause: 'revival'},
    {text: 'timed', held: false, at: resetsAt, waitsFor: 'time', heldBecause: null},
  ]);
  await play.reboot(2 * HOUR);
  t.deepEqual(await play.hears(1), ['timed']);
  await play.reboot(1000);
  await play.pass(A_WHILE);
  t.deepEqual(play.heard(), ['timed']);
});

test('a prompt with a time lets later ones pass, and waits for a hold that the user made before a reboot', async t => {
  const play = await puppetInProcess(t);
  await play.begin();
  await play.finish();
  await play.run('queue', 'add', '--at', '1h', 'later');
  await play.run('queue', 'add', 'now');
  t.deepEqual(await play.hears(1), ['now']);
  await play.run('queue', 'hold');
  await play.reboot(2 * HOUR);
  await play.pass(A_WHILE);
  t.deepEqual(play.heard(), ['now']);
  await play.run('queue', 'release');
  t.deepEqual(await play.hears(2), ['now', 'later']);
});

test('a prompt with a time is held if the pane has gone to another conversation', async t => {
  const play = await puppetInProcess(t);
  await play.begin();
  await play.finish();
  await play.run('queue', 'add', '--at', '1h', 'later');
  await play.pane.watch.hook({conversation: 'another'});
  await sleepPastReset(play);
  t.deepEqual([play.heard(), play.pane.caption.tags], [[], ['1 held: other conversation']]);
});

test('a prompt with a time for another conversation does not take earlier ones there', async t => {
  const play = await puppetInProcess(t);
  await play.begin();
  await play.finish();
  await play.run('queue', 'add', '--at', '1h', 'for the first');
  await play.pane.watch.hook({conversation: 'another'});
  await play.run('queue', 'add', '--at', '5h', 'for the second');
  await sleepPastReset(play);
  t.deepEqual([play.heard(), play.pane.caption.tags], [[], ['2 held: other conversation']]);
});

test('a time that has gone by, and a reset that is not known, are refused', async t => {
  const play = await puppetInProcess(t);
  await t.throwsAsync(play.run('queue', 'add', '--at', '2020-01-01 09:00', 'x'), {message: /has gone by/});
  await t.throwsAsync(play.run('queue', 'add', '--at', 'reset', 'x'), {message: /has not said when/});
  await t.throwsAsync(play.run('limit', 'continue'), {message: /not at a usage limit/});
  t.deepEqual((await play.run('queue')).prompts, []);
});
