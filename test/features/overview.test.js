import {execFileSync} from 'node:child_process';
import {join} from 'node:path';
import test from 'ava';
import {currentBranch} from '../../dist/git/current-branch.js';
import {badgeOf} from '../../dist/mux/pane/description.js';
import {HOUR, puppetInProcess} from '../support/puppet-in-process.js';
import {scratchFolder} from '../support/scratch-folder.js';

const git = (cwd, ...args) =>
  execFileSync('git', ['-c', 'user.name=a', '-c', 'user.email=a@b', ...args], {
    cwd,
    env: {PATH: process.env.PATH, HOME: cwd},
    stdio: 'pipe',
  });

test('the task is the title, else the last prompt, and a row says what the agent is at', async t => {
  const play = await puppetInProcess(t);
  await play.begin('first');
  await play.finish();
  await play.begin('second\nline');
  const call = {type: 'tool_use', id: 'a', name: 'Bash', input: {command: 'make'}};
  play.record({type: 'assistant', message: {content: [call], usage: {input_tokens: 500}}});
  t.like(await play.row(), {
    task: 'second line',
    detail: null,
    doing: 'Running `make`',
    context: {used: 500, size: null},
  });
  play.report('blocked');
  play.print('\x1b]0;A title\x07');
  t.like(await play.row(), {
    task: 'A title',
    detail: 'Allow `make`?',
    since: new Date(play.clock.wall()).toISOString(),
  });
});

test("after a revival a row has its task, its answer and its context's size, and its badge goes with the next turn", async t => {
  const play = await puppetInProcess(t);
  await play.begin('add a retry');
  play.pane.recap.tell({contextSize: 1000});
  play.record({type: 'assistant', message: {content: 'It retries', usage: {input_tokens: 620}}});
  await play.finish('It retries');
  await play.reboot(HOUR);
  t.like(await play.row(), {
    status: 'idle',
    task: 'add a retry',
    detail: 'It retries',
    context: {used: 620, size: 1000},
  });
  t.is(badgeOf(play.pane).label, 'Resumed');
  await play.begin();
  t.is(badgeOf(play.pane), undefined);
});

test("a question's mark goes with the question, and a finished turn's stays until it is seen", async t => {
  const play = await puppetInProcess(t);
  await play.begin();
  play.report('blocked');
  t.true(play.pane.attention.unseen);
  play.report('idle');
  t.false(play.pane.attention.unseen);
  await play.begin();
  await play.finish();
  play.report('idle');
  t.true(play.pane.attention.unseen);
});

test('a quota outlasts its pane, an idle pane cannot put an old one back, and a window goes when it resets', async t => {
  const play = await puppetInProcess(t);
  const {mux, clock} = play;
  const quotas = usedPercent => [
    {window: '5h', usedPercent, resetsAt: 1000 * Math.ceil(clock.wall() / 1000) + HOUR},
  ];
  const [old, shown] = [
    quotas(12),
    async () => (await play.run('usage')).quotas.map(({usedPercent}) => usedPercent),
  ];
  play.pane.recap.tell({quotas: old});
  await clock.advance(1000);
  const [account] = mux.store.state.quotas;
  mux.store.update(mux.store.state, {quotas: [{...account, at: clock.wall(), windows: quotas(50)}]});
  await clock.advance(1000);
  play.pane.recap.tell({quotas: old, answer: 'anything new'});
  t.deepEqual(await shown(), [50]);
  await play.reboot(1000);
  t.deepEqual(await shown(), [50]);
  clock.suspend(2 * HOUR);
  t.deepEqual(await shown(), []);
});

test('a watch sends the rows that changed, and sets no timer while none does', async t => {
  const play = await puppetInProcess(t);
  const over = new AbortController();
  t.teardown(() => over.abort());
  const updates = play.stream(['overview', '--watch'], over.signal);
  t.like((await updates.next()).value, {order: ['%1'], changed: [{status: 'idle'}]});
  const next = updates.next();
  await play.pass(15);
  t.is(play.clock.pending, 0);
  play.report('working');
  t.like((await next).value, {order: ['%1'], changed: [{status: 'working'}]});
});

test('the git branch is that of the nearest work tree, and there is none with a detached HEAD', async t => {
  const folder = scratchFolder(t);
  t.is(await currentBranch(folder, {}), undefined);
  git(folder, 'init', '-b', 'fix/über');
  t.is(await currentBranch(join(folder, 'src'), {}), 'fix/über');
  git(folder, 'commit', '--allow-empty', '-m', 'first');
  git(folder, 'worktree', 'add', 'inner', '-b', 'other');
  git(folder, 'checkout', '--detach');
  t.deepEqual(
    [await currentBranch(folder, {}), await currentBranch(join(folder, 'inner'), {})],
    [undefined, 'other'],
  );
});
