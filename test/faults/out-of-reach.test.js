// A server and a command that share a data folder and little else, as across a sandbox, a container or NFS.
import {spawnSync} from 'node:child_process';
import {randomUUID} from 'node:crypto';
import {chmodSync, existsSync, lstatSync, readdirSync, readFileSync, renameSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {socketPath} from '../../dist/storage/paths.js';
import {isAlive, killFamily, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const OWN_PIDS = ['--pid', '--fork', '--mount-proc', '--kill-child'];
const hasNamespaces = spawnSync('unshare', ['--uts', ...OWN_PIDS, 'true']).status === 0;
const isolated = hasNamespaces ? test : test.skip;

/** Each returns the words that run a command there. */
function apart(flags, setUp = () => 'true') {
  return box => ['unshare', ...flags, 'sh', '-c', `${setUp(box)} && "$@"`, 'sh'];
}
const ownTmp = box => `mount -t tmpfs -o mode=700 none ${dirname(socketPath(box.dataDir))}`;
const otherPids = apart(OWN_PIDS);
const container = apart(OWN_PIDS, ownTmp);
const otherHost = apart(['--uts', ...OWN_PIDS], box => {
  const boot = box.write('../boot', randomUUID());
  return `${ownTmp(box)} && hostname far && mount --bind ${boot} /proc/sys/kernel/random/boot_id`;
});

const lockOf = box => readdirSync(join(box.dataDir, 'lock'));
const traces = box => [lockOf(box), lstatSync(socketPath(box.dataDir), {throwIfNoEntry: false})?.ino];

/** Leaves a server running there. It ends with the terminal. */
async function serveFrom(box, place) {
  const script = 'reprise new-tab --name kept && echo up && exec cat';
  const terminal = box.terminal([...place(box), 'sh', '-c', script]);
  await terminal.shows('up');
  return terminal;
}

async function checkRefused(t, box, words, cause) {
  const before = traces(box);
  const run = (...args) => box.exec([...words, 'reprise', ...args]);
  for (const command of ['split', 'kill-server']) {
    const {status, stderr} = await run(command);
    t.is(status, 1);
    t.regex(stderr, cause);
  }
  const server = JSON.parse((await run('doctor', '--json')).stdout).find(({check}) => check === 'server');
  t.is(server.state, 'failed');
  t.regex(`${server.detail}; ${server.remedy}`, cause);
  t.like(await run('completions', 'bash', '--', 'send', '-t', '%'), {status: 0, stdout: '%1\n', stderr: ''});
  t.deepEqual(traces(box), before);
}

const WITHOUT_PRIVILEGE = ['setpriv', '--bounding-set=-all', '--inh-caps=-all'];

for (const [where, place, cause] of [
  ['a container', container, /other side of a sandbox or a container.*--data-dir/],
  ['a sandbox with its own /tmp', apart(['--mount'], ownTmp), /other side of a sandbox/],
  ['another host', otherHost, /runs on the host or container .*"reprise kill-server"/],
]) {
  isolated(`a command in ${where} says why it cannot reach the server, and leaves it alone`, async t => {
    const box = new Sandbox(t);
    await box.run('-d');
    await checkRefused(t, box, place(box), cause);
    t.like(await box.json('status'), {pid: box.serverPid, panes: 1});
  });
}

isolated('a command that may neither see the server nor connect says so, and leaves it alone', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  chmodSync(socketPath(box.dataDir), 0);
  await checkRefused(t, box, [...otherPids(box), ...WITHOUT_PRIVILEGE], /forbid connecting.*EACCES.*outside/);
});

isolated('a command that cannot see the server, and can connect, acts for its own pane', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  await box.run('new-tab');
  const env = {REPRISE_SOCKET: socketPath(box.dataDir), REPRISE_PANE: '%1'};
  t.like(await box.exec([...otherPids(box), 'reprise', 'split'], {env}), {status: 0, stdout: '%3\n'});
  t.like(await box.pane('%3'), {tabNumber: 1});
});

for (const [where, place, next, cause] of [
  ['in a container', container, container, /other side of a sandbox or a container/],
  ['on another host', otherHost, () => [], /runs on the host or container far;/],
]) {
  isolated(`a server ${where} keeps its data folder while it lives, and no longer`, async t => {
    const box = new Sandbox(t);
    const terminal = await serveFrom(box, place);
    await checkRefused(t, box, [], cause);
    // While this one runs, the next container cannot get the same namespace, which would settle the matter at once.
    const script = 'echo ready; read line; reprise -d && reprise list; echo "status $?"; exec cat';
    const later = box.terminal([...next(box), 'sh', '-c', script]);
    await later.shows('ready');
    await killFamily(terminal.pid);
    later.keys('Enter');
    await later.shows('waiting 7 s in case it still runs');
    await later.shows(/status \d/);
    t.regex(later.text, /kept.*status 0/s);
  });
}

isolated('an attach says why it waits for a server that has died out of its sight', async t => {
  const box = new Sandbox(t);
  await killFamily((await serveFrom(box, otherHost)).pid);
  const terminal = box.terminal(['reprise']);
  await terminal.shows('waiting 7 s in case it still runs');
  await terminal.shows('1 kept');
  t.pass();
});

isolated('a server that was frozen until another host took its data folder ends without saving', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const pid = box.serverPid;
  process.kill(pid, 'SIGSTOP');
  t.teardown(() => isAlive(pid) && killFamily(pid));
  await serveFrom(box, otherHost);
  process.kill(pid, 'SIGCONT');
  await until(() => !isAlive(pid));
  t.regex(readFileSync(join(box.dataDir, 'server.log'), 'utf8'), /another server took the data folder/);
  t.regex(readFileSync(join(box.dataDir, 'workspaces.json'), 'utf8'), /"kept"/);
});

test('a copy of a data folder in use opens beside the original', async t => {
  const box = new Sandbox(t);
  await box.run('new-tab', '--name', 'kept');
  const [pid, copy] = [box.serverPid, join(box.root, 'copy')];
  box.dataDirs.push(copy);
  await box.exec(['cp', '-a', box.dataDir, copy]);
  t.true(existsSync(join(copy, 'lock.json')));
  await box.run('-d', '--data-dir', copy);
  t.like(await box.json('list', '--data-dir', copy), [{tab: 'kept'}]);
  t.not((await box.json('status', '--data-dir', copy)).pid, pid);
  t.like(await box.json('status'), {pid});
});

test('a data folder that is moved while in use gets no second server', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const moved = join(box.root, 'moved');
  box.dataDirs.push(moved);
  // Once the server has made its folder again, the moved one is only a copy.
  process.kill(box.serverPid, 'SIGSTOP');
  renameSync(box.dataDir, moved);
  const {status, stderr} = await box.attempt('-d', '--data-dir', moved);
  t.is(status, 1);
  t.true(stderr.includes(`knows the folder as ${box.dataDir};`));
});
