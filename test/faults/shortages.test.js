// The system runs out of ptys, descriptors or processes. Each limit is the test's own, never the machine's.
import {execFileSync, spawnSync} from 'node:child_process';
import {readdirSync, readFileSync, rmSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {AgentSandbox} from '../support/agent-sandbox.js';
import {untilSaved} from '../support/history-files.js';
import {needing} from '../support/needing.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const ownPtys = most => [
  ...['unshare', '--mount', 'sh', '-c'],
  `mount -t devpts -o newinstance,ptmxmode=666,max=${most} devpts /dev/pts && mount --bind /dev/pts/ptmx /dev/ptmx && exec "$@"`,
  'sh',
];
const withOwnPtys = spawnSync('env', [...ownPtys(1), 'true']).status === 0 ? test : test.skip;
const NO_PTY = /the system has no pseudo-terminal \(pty\) left/;
const NO_DESCRIPTOR = /the server is at its limit of open files/;

const limitFiles = (pid, most) => execFileSync('prlimit', ['--pid', String(pid), `--nofile=${most}:`]);
const openFiles = pid => readdirSync(`/proc/${pid}/fd`).length;

async function checkFails(t, box, args, cause) {
  const {status, stdout, stderr} = await box.attempt(...args);
  t.deepEqual([status, stdout], [1, '']);
  t.regex(stderr, cause);
}

/** Two shells and an agent, stopped. Resolves to the agent's conversation. */
async function stored(box) {
  for (const pane of [await box.run('new-tab'), await box.run('new-tab')]) {
    await box.enter(pane, 'echo old-$((6 * 7))');
    await box.captured(pane, 'old-42');
  }
  await box.say(await box.open('claude'), 'first');
  const {conversation} = await box.pane('%3');
  await box.run('select-tab', '1');
  await box.run('stop');
  return conversation;
}

withOwnPtys(
  'with no pty left, new-tab and split say so, from a shell and on the screen, and add nothing',
  async t => {
    const box = new AgentSandbox(t);
    t.like(await box.exec([...ownPtys(1), 'reprise', '-d']), {status: 0});
    for (const args of [['new-tab'], ['split'], ['new-tab', '--agent', 'claude'], ['new-tab', '-w', 'other']])
      await checkFails(t, box, args, NO_PTY);
    const terminal = await box.attach({cols: 160});
    terminal.keys('C-b', 'c');
    await terminal.shows(NO_PTY);
    t.like(await box.json('workspaces'), [{name: 'main'}]);
    t.is((await box.json('list')).length, 1);
  },
);

withOwnPtys(
  'a revival that runs out of ptys fails, loses nothing, and is finished once some are free',
  async t => {
    const box = new AgentSandbox(t);
    const conversation = await stored(box);
    const {status, stderr} = await box.exec([...ownPtys(2), 'reprise', '-d']);
    t.is(status, 1);
    t.regex(stderr, NO_PTY);
    t.like(await box.reaches('%3', 'exited'), {conversation});
    await box.captured('%3', /heard: first.*could not start: the system has no/s);
    for (const args of [['revive'], ['send-keys', '-t', '%3', 'Enter'], ['resume', conversation]])
      await checkFails(t, box, args, NO_PTY);

    await box.run('close', '-t', '%2', '--yes');
    await box.run('revive');
    t.like(await box.reaches('%3', 'idle'), {conversation});
    t.regex(await box.say('%3', 'second'), /first.*second/);
  },
);

withOwnPtys(
  'a screen is told of panes out of sight that found no pty, and the next revival has them whole',
  async t => {
    const box = new AgentSandbox(t);
    const conversation = await stored(box);
    await box.exec([...ownPtys(1), 'reprise', '-d', '-w', 'other']);
    const terminal = await box.attach({cols: 160});
    await terminal.shows(/old-42.*could not start: the system has no/s);
    await terminal.shows('Not every pane could start: the system has no');
    await box.crash();
    await box.run('-d');
    await box.captured('%2', 'old-42');
    t.like(await box.reaches('%3', 'idle'), {conversation});
  },
);

const withPrlimit = needing('prlimit');

withPrlimit('panes leave the server descriptors enough to save and to answer', async t => {
  const box = new AgentSandbox(t);
  await box.run('-d');
  limitFiles(box.serverPid, openFiles(box.serverPid) + 22);
  const refusal = await until(async () => {
    const result = await box.attempt('new-tab');
    return result.status !== 0 && result;
  });
  t.is(refusal.status, 1);
  t.regex(refusal.stderr, NO_DESCRIPTOR);
  await box.run('rename-tab', '-t', '%1', 'renamed');
  await box.crash();
  t.regex(readFileSync(join(box.dataDir, 'workspaces.json'), 'utf8'), /renamed/);
});

withPrlimit(
  'with no descriptor at all, the screen is told, and saves and scrollback recover afterwards',
  async t => {
    const box = new AgentSandbox(t);
    const terminal = await box.attach({cols: 200});
    // A failure to save is told once, perhaps for a save that was due already, and any key clears it. This screen gets no key.
    const onlooker = await box.attach({cols: 200});
    await box.enter('%1', 'seq -f line-%g 100');
    await untilSaved(box, '%1', 'line-100');
    const pid = box.serverPid;
    limitFiles(pid, 3);
    const change = async () => {
      terminal.keys('C-b', 'c');
      await terminal.shows(NO_DESCRIPTOR);
      terminal.keys('echo new-$((6 * 7))', 'Enter');
      terminal.keys('C-b', ':', 'rename-tab renamed', 'Enter');
      await terminal.until(() => / \d+ renamed/.test(terminal.bar));
    };
    await Promise.all([
      change(),
      onlooker.shows(/Scrollback cannot be saved.*EMFILE/),
      onlooker.shows(/Workspaces cannot be saved.*EMFILE/),
    ]);
    terminal.keys('C-b', '[', 'g');
    await terminal.shows('could not be read');
    terminal.keys('q');

    limitFiles(pid, 1024);
    await until(async () => JSON.parse(await box.ask('status', '--json')).problems.length === 0);
    await box.captured('%1', 'line-1\n');
    await box.crash();
    await box.run('-d');
    t.like(await box.pane('%1'), {tab: 'renamed'});
    t.regex(await box.run('capture', '--history'), /line-1\n.*new-42/s);
  },
);

/** Root is exempt from the limit on processes, so it runs the server as another user. */
const OTHER_USER = process.getuid() === 0 ? 54321 : undefined;
const AS_USER = OTHER_USER ? ['setpriv', `--reuid=${OTHER_USER}`] : [];
const mayRunThis =
  spawnSync('env', [...AS_USER, process.execPath, '--check', fileURLToPath(import.meta.url)]).status === 0;
const withProcessLimit = mayRunThis ? withPrlimit : test.skip;

withProcessLimit('an agent for which no process can be made says so, and keeps its first prompt', async t => {
  const box = new AgentSandbox(t);
  if (OTHER_USER) execFileSync('chown', ['-hR', String(OTHER_USER), box.root]);
  const run = (...args) => box.exec([...AS_USER, ...args]);
  await run('reprise', '-d');
  const {pid, socket} = JSON.parse((await run('reprise', 'status', '--json')).stdout);
  t.teardown(async () => {
    await run('reprise', 'kill-server');
    if (OTHER_USER) rmSync(dirname(socket), {recursive: true});
  });
  const limit = most => run('prlimit', '--pid', String(pid), `--nproc=${most}:`);
  const captured = async () => (await run('reprise', 'capture', '-t', '%3')).stdout;
  await limit(1);
  const {status, stderr} = await run('reprise', 'split');
  t.is(status, 1);
  t.regex(stderr, /pane %2 could not start: the system would not make another process/);
  await run('reprise', 'new-tab', '--agent', 'claude', '--', 'my first prompt');
  await until(async () => /would not make another process/.test(await captured()), captured);
  await limit(
    execFileSync('prlimit', ['--nproc', '--noheadings', '--output=SOFT'], {encoding: 'utf8'}).trim(),
  );
  t.like(await run('reprise', 'revive'), {status: 0, stderr: ''});
  await until(async () => /stand-in/.test(await captured()), captured);
  t.true(box.launches.at(-1).args.includes('my first prompt'));
});

(OTHER_USER ? withProcessLimit : test.skip)(
  'a server with room for a process and not for its thread lives on',
  async t => {
    const box = new AgentSandbox(t);
    // Only one user's tasks can be counted exactly, and a client's own must not be among them.
    execFileSync('chown', ['-hR', String(OTHER_USER), box.root]);
    const run = (...args) => box.exec([...AS_USER, ...args]);
    await run('reprise', '-d');
    const {pid, socket} = JSON.parse((await run('reprise', 'status', '--json')).stdout);
    t.teardown(() => rmSync(dirname(socket), {recursive: true}));
    const asRoot = (...args) => box.attempt(...args, {env: {REPRISE_SOCKET: socket}});
    await until(async () => (await asRoot('capture')).stdout.startsWith('$'));
    const tasks = execFileSync('ps', ['-L', '-u', String(OTHER_USER), '-o', 'pid='], {encoding: 'utf8'});
    await run('prlimit', '--pid', String(pid), `--nproc=${tasks.trim().split('\n').length + 1}:`);
    t.regex((await asRoot('split')).stderr, /would not make another process/);
    t.like(JSON.parse((await asRoot('status', '--json')).stdout), {pid});
  },
);
