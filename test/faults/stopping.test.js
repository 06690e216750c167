// Long work that is interrupted, or whose server stops or dies.
import {randomUUID} from 'node:crypto';
import {mkdirSync, readFileSync, rmSync} from 'node:fs';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {GatedGit} from '../support/gated-git.js';
import {isAlive} from '../support/sandbox.js';
import test from '../support/serial.js';
import {claudeConversation} from '../support/transcripts.js';
import {until} from '../support/until.js';

const STOPS = {
  'kill-server': box => box.attempt('kill-server'),
  SIGTERM: async box => {
    const server = box.serverPid;
    process.kill(server, 'SIGTERM');
    await until(() => !isAlive(server));
    return {status: 0};
  },
};

/** A restore that is held between deleting `new.txt` and putting back the other two files. */
async function halfRestored(t, scope) {
  const box = new CheckpointSandbox(t);
  const git = new GatedGit(box);
  const pane = await box.agent('hello', 'do edit a.txt new; edit b.txt new; edit new.txt new');
  const terminal = await box.attach();
  const [before, edited] = [await box.checkpoint(pane, 'before', 2), box.tree];
  git.holdAt('cat-file', `[ ! -e '${box.path('new.txt')}' ]`);
  const restoring = box.attempt('restore', '-t', pane, before, '--scope', scope, '--yes');
  await git.held();
  return {box, git, pane, terminal, edited, restoring};
}

for (const [how, stop] of Object.entries(STOPS)) {
  for (const scope of ['files', 'both']) {
    test(`${how} waits for a restore of ${scope}, which can then be undone`, async t => {
      const {box, git, pane, terminal, edited, restoring} = await halfRestored(t, scope);
      const server = box.serverPid;
      const stopping = stop(box);
      await terminal.ended();
      t.is(box.serverPid, server);
      git.release();
      t.like(await restoring, {status: 0, stderr: ''});
      const {status, stderr} = await stopping;
      t.is(status, 0);
      if (how === 'kill-server') t.is(stderr, 'reprise: Waiting, because a restore is in progress\n');
      t.deepEqual([box.serverPid, box.tree], [undefined, {'a.txt': 'old', 'b.txt': 'old'}]);

      await box.run('-d');
      await box.prompt(pane, 'again');
      await box.captured(pane, scope === 'both' ? 'heard: hello, again' : /heard: hello, do edit[^>]*again/);
      await box.run('restore', '--undo', '--yes');
      t.deepEqual(box.tree, edited);
      t.is(readFileSync(`${box.dataDir}/server.log`, 'utf8'), '');
    });
  }
}

test('pruning that a stop cuts short is logged as no fault', async t => {
  const box = new CheckpointSandbox(t);
  const git = new GatedGit(box);
  git.holdAt('prune');
  await box.agent('do edit a.txt new');
  await git.held();
  await box.run('kill-server');
  t.is(readFileSync(`${box.dataDir}/server.log`, 'utf8'), '');
});

test('a restore that is interrupted before it has begun to write never does', async t => {
  const box = new CheckpointSandbox(t);
  const git = new GatedGit(box);
  const pane = await box.agent('do edit a.txt new');
  const before = await box.checkpoint(pane, 'before', 1);
  git.holdAt('diff-files');
  const terminal = box.terminal(['reprise', 'restore', before, '--yes']);
  await git.held();
  terminal.keys('C-c');
  await terminal.ended();
  await box.run('list');
  git.release();
  // A restart waits for every command.
  await box.run('restart');
  t.is(box.read('a.txt'), 'new');
});

test('kill-server withdraws a question, and what was asked about is not done', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('do edit a.txt new');
  const terminal = box.terminal(['reprise', 'restore', await box.checkpoint(pane, 'before', 1)]);
  await terminal.shows('(y/n)');
  await box.run('kill-server');
  t.like(await terminal.ended(), {code: 1});
  t.regex(terminal.text, /the server stopped/);
  t.is(box.read('a.txt'), 'new');
});

test('Ctrl-C while send reads its input presses no Enter', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent();
  await box.run('send', '-t', pane, 'draft');
  // This is more than a pipe holds, so it is through only once the command is reading.
  const input = 'head -c 1000000 /dev/zero; echo reading >&2; sleep 600';
  const terminal = box.terminal(['sh', '-c', `(${input}) | reprise send -t ${pane} --stdin --enter`]);
  await terminal.shows('reading');
  terminal.keys('C-c');
  await terminal.ended();
  await box.prompt(pane, ' finished');
  t.regex(await box.captured(pane, 'heard'), /heard: draft finished$/m);
});

for (const [how, stop] of Object.entries({
  ...STOPS,
  'kill -9': box => process.kill(box.serverPid, 'SIGKILL'),
})) {
  test(`${how} during a snapshot leaves no git behind`, async t => {
    const box = new CheckpointSandbox(t);
    const git = new GatedGit(box);
    git.holdAt('update-index');
    await box.agent();
    const held = await git.held();
    await stop(box);
    await until(() => !isAlive(held));
    git.release();
    await box.run('-d');
    await box.run('checkpoint', 'after');
    t.like(await box.json('checkpoints'), [{name: 'after'}]);
  });
}

function withConversation(t) {
  const box = new CheckpointSandbox(t);
  const id = randomUUID();
  claudeConversation(box.home, {id, cwd: box.project, prompts: ['hello']});
  return {box, git: new GatedGit(box), id};
}

for (const isAlone of [true, false]) {
  test(`Ctrl-C during a headless turn's first snapshot keeps it from running, ${isAlone ? 'with no workspace' : 'beside a workspace'}`, async t => {
    const {box, git, id} = withConversation(t);
    if (!isAlone) await box.run('-d');
    git.holdAt('update-index');
    const terminal = box.terminal(['reprise', 'resume', id, '--auto-approve', 'do edit a.txt unwanted']);
    await git.held();
    terminal.keys('C-c');
    await terminal.ended();
    await box.attempt('status');
    git.release();
    t.is(await box.run('resume', id, 'wanted'), 'done');
    t.deepEqual([box.read('a.txt'), box.launches.length], ['old', 1]);
    t.deepEqual(
      (await box.json('checkpoints')).map(({when, turn}) => `${when} ${turn}`),
      ['before 2', 'after 2'],
    );
  });
}

/** The agent has written a file, and is running a command, in a session of its own, that does not end when it is asked to. */
async function inHeadlessTurn(t) {
  const {box, id} = withConversation(t);
  box.write('../stubborn.sh', `trap '' HUP TERM; echo $$ > ../stubborn.pid; while :; do sleep 1; done`);
  box.write('../detach.cjs', `require('child_process').spawn('sh', ['../stubborn.sh'], {detached: true})`);
  const prompt = 'do edit a.txt new; run node ../detach.cjs; edit b.txt unwanted';
  const terminal = box.terminal(['reprise', 'resume', id, '--auto-approve', prompt]);
  const command = Number(await until(() => box.read('../stubborn.pid')));
  rmSync(box.path('../stubborn.pid'));
  return {box, id, terminal, pids: [box.launches[0].pid, command]};
}

async function checkGoesOn(t, {box, id}) {
  t.is(await box.run('resume', id, 'next'), 'done');
  t.deepEqual(box.tree, {'a.txt': 'new', 'b.txt': 'old'});
  const before = (await box.json('checkpoints')).find(({when, turn}) => when === 'before' && turn === 2);
  t.deepEqual(await box.foreseen(before.id), {'a.txt': 'named*'});
}

for (const [how, stop] of Object.entries(STOPS)) {
  test(`${how} ends a headless turn's agent first, and takes its checkpoint`, async t => {
    const turn = await inHeadlessTurn(t);
    const {box, terminal, pids} = turn;
    t.like(await stop(box), {status: 0});
    t.deepEqual(pids.filter(isAlive), []);
    t.like(await terminal.ended(), {code: 1});
    t.regex(terminal.text, /the server stopped/);
    t.is((await box.json('checkpoints')).length, 2);
    await checkGoesOn(t, turn);
  });
}

test("kill -9 of the server ends a headless turn's agent", async t => {
  const turn = await inHeadlessTurn(t);
  process.kill(turn.box.serverPid, 'SIGKILL');
  await until(() => !turn.pids.some(isAlive));
  await checkGoesOn(t, turn);
});

test('a conversation can be resumed straight after Ctrl-C on its headless turn', async t => {
  const turn = await inHeadlessTurn(t);
  turn.terminal.keys('C-c');
  await turn.terminal.ended();
  await checkGoesOn(t, turn);
  t.deepEqual(turn.pids.filter(isAlive), []);
});

test('kill-server says so if a canvas could not be saved', async t => {
  const {box, id} = withConversation(t);
  await box.run('-d');
  const canvas = await box.run('atlas', 'open', id);
  const file = box.files(box.dataDir).find(path => path.endsWith(`/${canvas}`));
  rmSync(file);
  mkdirSync(file);
  t.regex((await box.attempt('canvas', 'note', canvas, 'unsaved')).stderr, /cannot be saved/);
  const {status, stderr} = await box.attempt('kill-server');
  t.deepEqual([status, box.serverPid], [1, undefined]);
  t.regex(stderr, /stopped, but the latest changes to a canvas are not saved/);
});
