// A server with few descriptors left. It once signalled pids that were never set, so this runs only among its own.
import {execFileSync} from 'node:child_process';
import {readdirSync} from 'node:fs';
import {connect} from 'node:net';
import {socketPath} from '../../dist/storage/paths.js';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {inOwnPids, needing} from '../support/needing.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const starving = inOwnPids ? needing('prlimit', 'strace') : test.skip;

const limit = (pid, files) => execFileSync('prlimit', ['--pid', String(pid), `--nofile=${files}:`]);

starving(
  'when git cannot be spawned nothing is signalled, the cause is named, and checkpoints recover',
  async t => {
    const box = new CheckpointSandbox(t);
    const trace = box.path('../signals');
    // The tracer follows the server, and ends with it.
    void box.exec([
      'strace',
      '-f',
      '--seccomp-bpf',
      '-qq',
      '-e',
      'trace=kill',
      '-e',
      'signal=none',
      '-o',
      trace,
      'reprise',
      '-d',
    ]);
    await until(async () => (await box.attempt('list')).status === 0);
    await box.run('checkpoint', 'first');
    const [server, panes] = [box.serverPid, await box.json('list')];
    const problems = new Set();
    for (let spare = 2; spare <= 14; spare++) {
      box.write('a.txt', `${spare}\n`);
      limit(server, readdirSync(`/proc/${server}/fd`).length + spare);
      problems.add((await box.attempt('checkpoint')).stderr);
    }
    limit(server, 1024);
    t.is(box.read(trace), '');
    t.regex([...problems].join(''), /git could not be started: Reprise has too many files open/);
    t.deepEqual([box.serverPid, (await box.json('list'))[0].pid], [server, panes[0].pid]);
    await box.run('checkpoint', 'last');
    await box.run('restore', 'first', '--all', '--yes');
    t.is(box.read('a.txt'), 'old');
  },
);

(inOwnPids ? needing('prlimit') : test.skip)(
  'an inherited program is not taken for ended when no file can be opened',
  async t => {
    const box = new CheckpointSandbox(t);
    const terminal = await box.attach();
    await box.run('restart');
    await until(async () => (await box.json('status')).clients === 1);
    const [server, [{pid}]] = [box.serverPid, await box.json('list')];
    limit(server, 3);
    // An inherited program is looked at every two seconds.
    terminal.keys('sleep 3; echo awake$((1+1))', 'Enter');
    await terminal.shows('awake2');
    limit(server, 1024);
    t.like(await box.json('list'), [{pid}]);
  },
);

/** Node keeps one descriptor with which to turn clients away, which is of no use if its number is over the limit. */
for (const [outcome, limitFor] of Object.entries({
  'turns clients away': open => Math.max(...open) + 1,
  'leaves clients waiting': () => 3,
})) {
  (inOwnPids ? needing('prlimit') : test.skip)(
    `a command names the cause when a server with no descriptor ${outcome}`,
    async t => {
      const box = new CheckpointSandbox(t);
      await box.run('-d');
      const server = box.serverPid;
      const files = limitFor(readdirSync(`/proc/${server}/fd`).map(Number));
      limit(server, files);
      const idle = [];
      // Idle connections fill the gaps below the limit, and a save that ends may leave a new one.
      const stderr = await until(async () => {
        for (let count = 0; count < files; count++)
          idle.push(connect(socketPath(box.dataDir)).on('error', () => {}));
        return (await box.attempt('status')).stderr;
      });
      t.regex(stderr, new RegExp(`process ${server}, is at its limit of open files.*do not end it`));
      for (const socket of idle) socket.destroy();
      limit(server, 1024);
      t.like(await box.json('status'), {pid: server, panes: 1});
    },
  );
}
