import {existsSync, rmSync} from 'node:fs';
import {isAlive, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const LEAVINGS = {
  detaching: terminal => terminal.keys('C-b', 'd'),
  'closing the terminal': terminal => terminal.close(),
  'kill -9 of the client': terminal => process.kill(terminal.pid, 'SIGKILL'),
};

for (const [way, leave] of Object.entries(LEAVINGS)) {
  test(`${way} leaves everything running`, async t => {
    const box = new Sandbox(t);
    const before = await box.attach();
    before.keys('echo begun-$((6 * 7)); until [ -e go ]; do sleep 0.1; done; echo alone-$((6 * 7))', 'Enter');
    await before.shows('begun-42');
    const {pid} = await box.pane('%1');
    await leave(before);
    await before.ended();
    await until(async () => (await box.json('status')).clients === 0);
    box.write('go', '');
    await box.captured('%1', 'alone-42');
    const after = await box.attach();
    await after.shows('begun-42\nalone-42');
    t.is((await box.pane('%1')).pid, pid);
  });
}

test('launches at the same moment share one server and one workspace, first and after kill -9', async t => {
  const box = new Sandbox(t);
  for (const round of [1, 2]) {
    const [one, other] = await Promise.all([
      box.attach(),
      box.attach(),
      box.runProgram('-d'),
      box.runProgram('workspaces'),
    ]);
    one.keys(`echo round-$((${round}))`, 'Enter');
    await other.shows(`round-${round}`);
    t.like(await box.json('status'), {pid: box.serverPid, workspaces: 1, panes: 1, clients: 2});
    await box.crash();
  }
});

test('commands that race with a server on its way out all succeed', async t => {
  const box = new Sandbox(t);
  const lookThenOpen = async looks => {
    for (let look = 0; look < looks; look++) await box.runProgram('workspaces');
    return box.runProgram('new-tab');
  };
  t.deepEqual((await Promise.all([2, 2, 3].map(lookThenOpen))).sort(), ['%1', '%2', '%3']);
  t.is((await box.json('list')).length, 3);
});

test('the socket that a killed server left is no obstacle', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const {socket, pid} = await box.json('status');
  await box.crash();
  t.true(existsSync(socket));
  t.like(await box.attempt('status', '--json'), {status: 1, stdout: ''});
  await box.attach();
  t.not((await box.json('status')).pid, pid);
});

test('a server whose socket was removed is reached again, and keeps its clients', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  const {socket, pid} = await box.json('status');
  rmSync(socket);
  t.like(await box.json('status'), {pid, clients: 1});
  terminal.keys('echo still-$((6 * 7))', 'Enter');
  await terminal.shows('still-42');
});

test('a server that has hung is named, and not replaced', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const pid = box.serverPid;
  process.kill(pid, 'SIGSTOP');
  const {status, stderr} = await box.attempt('new-tab');
  t.is(status, 1);
  t.regex(stderr, new RegExp(`process ${pid}, does not answer`));
  process.kill(pid, 'SIGCONT');
  t.like(await box.json('status'), {pid, panes: 1});
});

test('a client whose server is killed says how to come back', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  await box.crash();
  t.is((await terminal.ended()).code, 1);
  t.regex(terminal.text, /the server has gone; "reprise" brings the workspace back/);
});

test('a terminal that inherited the variables of a pane can revive its workspace', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const env = {REPRISE_SOCKET: (await box.json('status')).socket, REPRISE_PANE: '%1'};
  await box.crash();
  await box.attach({env});
  t.like(await box.json('status'), {clients: 1});
});

test('the server stays for its last workspace, and kill-server stops them all', async t => {
  const box = new Sandbox(t);
  for (const name of ['main', 'a', 'b']) await box.run('-d', '-w', name);
  const pids = [box.serverPid, (await box.pane('%1')).pid];
  await box.run('stop', '-w', 'a');
  t.like(await box.json('status'), {pid: pids[0], workspaces: 2});
  await box.run('kill-server');
  t.is((await box.attempt('status')).status, 1);
  await until(() => !pids.some(isAlive));
  t.like(await box.json('workspaces'), Array(3).fill({running: false}));
});

test('stop ends a program that ignores the hang-up', async t => {
  const box = new Sandbox(t);
  const pane = await box.run('new-tab', '--', 'sh', '-c', 'trap "" HUP; echo deaf; exec sleep 999');
  await box.captured(pane, 'deaf');
  const {pid} = await box.pane(pane);
  await box.run('stop');
  t.false(isAlive(pid));
});
