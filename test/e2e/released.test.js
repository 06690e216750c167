// A running server of the released 0.1.0 hands over to this build. The other tests of restarts run this build on both
// sides, so they would pass after a change to the handover that no installed server could follow.
import {rmSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {processTable} from '../support/process-table.js';
import {hasReleasedCommit, releasedBuild} from '../support/released-build.js';
import {familiesOf, isAlive} from '../support/sandbox.js';
import serial from '../support/serial.js';
import {until} from '../support/until.js';

const test = hasReleasedCommit ? serial : serial.skip;
const CURRENT = fileURLToPath(new URL('../..', import.meta.url));

const runsFrom = (root, pid) =>
  processTable().some(row => row.pid === pid && row.args.includes(join(root, 'dist/')));

/** Its `reprise` is the released one until `upgrade`. */
class ReleasedSandbox extends CheckpointSandbox {
  constructor(t) {
    super(t, {program: join(releasedBuild(), 'dist/cli.js')});
  }

  /** This process has only the current build's client, which need not speak to the old server. */
  ask(...words) {
    return this.runProgram(...words);
  }

  /** Installs the current build and restarts. The paths of their scripts show which build each server runs. */
  async upgrade(t) {
    const old = await this.json('status');
    t.like(old, {version: '0.1.0', protocol: 2});
    t.true(runsFrom(releasedBuild(), old.pid));
    rmSync(join(this.bin, 'reprise'));
    symlinkSync(join(CURRENT, 'dist/cli.js'), join(this.bin, 'reprise'));
    t.like(await this.attempt('restart'), {status: 0, stderr: ''});
    const {pid, problems} = await this.json('status');
    t.true(runsFrom(CURRENT, pid));
    t.deepEqual(problems, []);
    await until(() => !isAlive(old.pid));
  }

  /** Runs an installation's hook as the first agent would, and resolves to what it prints. */
  async hook(root, what, event = {}) {
    const [{env}] = this.launches;
    const argv = [env.REPRISE_NODE, join(root, 'dist/hook.js'), what];
    return (await this.exec(argv, {env, input: JSON.stringify(event)})).stdout;
  }
}

test('a shell and an agent keep their pids, output and conversation, and still take input', async t => {
  const box = new ReleasedSandbox(t);
  const shell = await box.run('new-tab');
  await box.enter(shell, 'kept=42; seq -f line-%g 100');
  await box.captured(shell, /line-100\n\$/);
  const agent = await box.agent('apple');
  const seen = async () => ({
    panes: (await box.json('list')).map(({id, pid, agent, status, conversation}) => ({
      id,
      pid,
      agent,
      status,
      conversation,
    })),
    shell: await box.run('capture', '-t', shell, '--history'),
    agent: await box.run('capture', '-t', agent, '--history'),
  });
  const before = await seen();
  t.like(
    before.panes.find(({id}) => id === agent),
    {agent: 'claude', status: 'done'},
  );
  const {conversation} = await box.pane(agent);
  t.truthy(conversation);

  await box.upgrade(t);
  t.deepEqual(await seen(), before);
  await box.enter(shell, 'echo kept-$kept');
  await box.captured(shell, 'kept-42');
  await box.prompt(agent, 'banana');
  await box.captured(agent, 'heard: apple, banana');
  t.like(await box.pane(agent), {conversation});
  t.is(box.launches.length, 1);
});

test('a turn in progress keeps its status, goal and queue, and then ends and gets its checkpoint', async t => {
  const box = new ReleasedSandbox(t);
  const pane = await box.agent();
  await box.run('send', '-t', pane, '--enter', 'do edit a.txt before; hold ../go; edit b.txt after');
  await box.captured(pane, 'holding for ../go');
  await box.run('goal', '-t', pane, 'set', 'ship it');
  for (const text of ['second', 'third']) await box.run('queue', '-t', pane, 'add', text);
  const {pid, conversation} = await box.reaches(pane, 'working');
  const goal = await box.json('goal', '-t', pane);
  t.regex(JSON.stringify(goal), /ship it/);

  await box.upgrade(t);
  t.like(await box.pane(pane), {pid, conversation, status: 'working'});
  t.like(await box.json('goal', '-t', pane), goal);
  t.like(await box.json('queue', '-t', pane), [
    {text: 'second', held: false},
    {text: 'third', held: false},
  ]);

  await box.run('goal', '-t', pane, 'abandon');
  box.write('../go', '');
  await box.captured(pane, /heard: do edit[^]*, second, third/);
  await box.reaches(pane, 'done');
  t.deepEqual(await box.json('queue', '-t', pane), []);
  t.deepEqual(
    await box.listed(pane),
    [1, 2, 3].flatMap(turn => [`before ${turn}`, `after ${turn}`]),
  );
  const before = await box.checkpoint(pane, 'before', 1);
  t.deepEqual(await box.foreseen(before), {'a.txt': 'named*', 'b.txt': 'named*'});
  await box.run('restore', before, '--yes');
  t.deepEqual(box.tree, {'a.txt': 'old', 'b.txt': 'old'});
});

test('an attached client of the release comes back as this build, in its own workspace', async t => {
  const box = new ReleasedSandbox(t);
  const terminal = await box.attach({args: ['-w', 'side']});
  terminal.keys('echo before$((1+1))', 'Enter');
  await terminal.shows('before2');

  await box.upgrade(t);
  await until(async () => (await box.json('status')).clients === 1);
  t.true(familiesOf(terminal.pid).some(pid => runsFrom(CURRENT, pid)));
  terminal.keys('echo after$((1+2))', 'Enter');
  await terminal.shows(/before2[^]*after3/);
  t.regex(terminal.bar, /shop\/side/);
  // The released client is still the parent, and knows nothing of holding the screen.
  const written = terminal.raw.length;
  await box.run('restart');
  await until(async () => (await box.json('status')).clients === 1);
  terminal.keys('echo again$((2+2))', 'Enter');
  await terminal.shows('again4');
  t.false(terminal.raw.includes('\x1b[?1049', written));
  terminal.keys('C-b', 'd');
  await terminal.ended();
  t.like(terminal, {exit: {code: 0}, xterm: {buffer: {active: {type: 'normal'}}}});
});

test("this build's hook is heard by the released server, and the released hook by this one", async t => {
  const box = new ReleasedSandbox(t);
  delete box.env.STAND_IN_HOOKS;
  const pane = await box.agent();
  const {conversation} = await box.reaches(pane, 'idle');
  const takeTurn = async (root, goal) => {
    await box.run('goal', '-t', pane, 'set', goal);
    t.regex(await box.hook(root, 'turn-start', {session_id: conversation}), new RegExp(goal));
    t.regex(await box.hook(root, 'turn-end', {session_id: conversation}), new RegExp(goal));
  };
  await takeTurn(CURRENT, 'ship it');
  await box.upgrade(t);
  await takeTurn(releasedBuild(), 'sell it');
});

test("until the restart, this build's commands work on the released server, and its screen offers the restart", async t => {
  const box = new ReleasedSandbox(t);
  const pane = await box.run('new-tab');
  const {pid} = await box.pane(pane);
  const current = join(CURRENT, 'dist/cli.js');
  t.like(JSON.parse((await box.exec([current, 'list', '--json'])).stdout), [{id: pane, pid}]);
  t.regex((await box.exec([current, 'new-tab', '--worktree', 'side'])).stderr, /"reprise restart" loads/);
  const findings = JSON.parse((await box.exec([current, 'doctor', '--json'])).stdout);
  t.like(
    findings.find(({check}) => check === 'server'),
    {state: 'warning', remedy: 'reprise restart'},
  );

  const terminal = box.terminal([current]);
  await terminal.shows('(y/n)');
  terminal.keys('y', 'Enter');
  await terminal.until(() => / 1 shell/.test(terminal.bar));
  t.like(await box.pane(pane), {pid});
});
