import {isAlive, killFamily, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const ids = async box => (await box.json('list')).map(({id}) => id);

async function converse(box, agent) {
  const id = await box.run('new-tab', '--agent', agent);
  await box.prompt(id, 'apple');
  return box.pane(id);
}

test('a shell that the user ends closes its pane, whatever its status', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  for (const keys of [['exit 3', 'Enter'], ['C-d']]) {
    const pane = await box.run('split');
    await box.captured(pane, '$');
    terminal.keys(...keys);
    await until(async () => !(await box.pane(pane)));
  }
  t.deepEqual(await ids(box), ['%1']);
});

test('ending the last shell ends the workspace, its client and the server', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  const server = box.serverPid;
  terminal.keys('exit', 'Enter');
  t.deepEqual(await terminal.ended(), {code: 0, signal: 0});
  await until(() => !isAlive(server));
  t.deepEqual(await box.json('workspaces'), []);
});

for (const [line, how] of [
  ['kill -HUP $$', 'ended by SIGHUP'],
  ['kill -KILL $$', 'ended by SIGKILL'],
  ['exit 129', 'exited with status 129'],
  ['exit 137', 'exited with status 137'],
  ['exit 143', 'exited with status 143'],
]) {
  test(`a shell's pane outlasts "${line}" even just after input, and Enter relaunches it`, async t => {
    const box = new Sandbox(t);
    box.write('sub/.keep', '');
    const terminal = await box.attach();
    terminal.keys('cd sub; echo kept-$((6 * 7))', 'Enter');
    await until(async () => (await box.pane('%1')).cwd === box.path('sub'));
    terminal.keys(line, 'Enter');
    await terminal.shows(`${how} · Enter relaunches`);
    t.like(await box.pane('%1'), {status: 'exited', pid: null});
    terminal.keys('Enter', 'echo "in ${PWD##*/}"', 'Enter');
    await terminal.shows(/kept-42.*in sub/s);
  });
}

test('a command that finishes keeps its pane and all its output', async t => {
  const box = new Sandbox(t);
  const pane = await box.run('new-tab', '--', 'sh', '-c', 'read -r _; seq 20000; exit 7');
  await box.run('send-keys', 'Enter');
  await box.run('wait', '--status', 'exited');
  t.regex(await box.captured(pane, 'exited with'), /\n19999\n20000\n\[exited with status 7/);
});

for (const agent of ['claude', 'codex']) {
  test(`${agent}, left by the user, leaves a shell and is not resumed until C-b i asks`, async t => {
    const box = new Sandbox(t).installAgents();
    const {id, conversation} = await converse(box, agent);
    await box.enter(id, '/exit');
    await until(async () => (await box.pane(id)).agent === null);
    t.like(await box.reaches(id, 'unknown'), {conversation: null});
    await box.enter(id, 'echo shell-$((6 * 7))');
    await box.captured(id, /heard: apple.*shell-42/s);
    await box.crash();
    const terminal = await box.attach();
    t.like(await box.pane(id), {agent: null, status: 'unknown'});
    t.is(box.launches.length, 1);
    terminal.keys('C-b', 'i');
    await terminal.shows(conversation);
    terminal.keys('y');
    t.like(await box.reaches(id, 'idle'), {agent, conversation, launch: {outcome: 'resumed'}});
  });

  test(`${agent}, hung up on or killed just after input, keeps its handle, and Enter resumes it`, async t => {
    const box = new Sandbox(t).installAgents();
    const {id, conversation} = await converse(box, agent);
    for (const signal of ['SIGHUP', 'SIGTERM', 'SIGKILL', 'SIGABRT']) {
      await box.run('send-keys', 'x');
      process.kill((await box.pane(id)).pid, signal);
      t.like(await box.reaches(id, 'exited'), {agent, conversation}, signal);
      await box.run('send-keys', 'Enter');
      t.like(await box.reaches(id, 'idle'), {conversation, launch: {outcome: 'resumed'}}, signal);
    }
  });
}

test('an agent that fails as it starts keeps its pane, with its complaint', async t => {
  const box = new Sandbox(t);
  box.install('claude', '#!/bin/sh\necho not logged in; exit 1\n');
  const pane = await box.run('new-tab', '--agent', 'claude');
  t.regex(await box.captured(pane, 'exited with status 1'), /^not logged in/);
  t.like(await box.pane(pane), {agent: 'claude', status: 'exited'});
});

test('a shutdown that kills the panes before the server loses none of them', async t => {
  const box = new Sandbox(t).installAgents();
  await box.run('-d');
  const agents = [await converse(box, 'claude'), await converse(box, 'codex')];
  await box.enter('%1', 'echo kept-$((6 * 7))');
  await box.captured('%1', 'kept-42');
  for (const {id, pid} of await box.json('list')) {
    await (id === '%1' ? killFamily(pid) : process.kill(pid, 'SIGHUP'));
    await box.reaches(id, 'exited');
  }
  const server = box.serverPid;
  process.kill(server, 'SIGTERM');
  await until(() => !isAlive(server));

  await box.run('-d');
  for (const {id, conversation} of agents)
    t.like(await box.reaches(id, 'idle'), {conversation, launch: {outcome: 'resumed'}});
  await box.enter('%1', 'echo back-$((6 * 7))');
  await box.captured('%1', /kept-42.*back-42/s);
});
