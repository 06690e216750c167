import {existsSync, rmSync, statSync, symlinkSync} from 'node:fs';
import {randomBytes} from 'node:crypto';
import {join} from 'node:path';
import {CheckpointSandbox} from '../../support/checkpoint-sandbox.js';
import test from '../../support/serial.js';

test('every turn gets a before and an after, exact only where a hook held the agent', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.run('new-tab', '--agent', 'claude', '--goal', 'ship quince');
  await box.run('goal', '-t', pane, 'abandon');
  await box.prompt(pane, 'do edit a.txt marmalade');
  for (const [prompt, status] of [
    ['do edit b.txt half; quit', 'idle'],
    ['fail', 'error'],
  ]) {
    await box.run('send', '-t', pane, '--enter', prompt);
    await box.run('wait', '-t', pane, '--status', status, '--timeout', '60');
  }
  const {conversation} = await box.pane(pane);
  const listed = await box.json('checkpoints', '-t', pane);
  t.deepEqual(
    listed.map(({turn, when, approximate}) => [turn, when, approximate]),
    [
      [1, 'before', false],
      [1, 'after', false],
      [2, 'before', false],
      [2, 'after', true],
      [3, 'before', false],
      [3, 'after', true],
    ],
  );
  t.like(listed[2], {
    conversation,
    agent: 'claude',
    title: 'do edit a.txt marmalade',
    prompt: 'do edit b.txt half; quit',
    goal: {text: 'ship quince'},
  });
  t.deepEqual(await box.foreseen(listed[2].id), {'b.txt': 'named*'});
  for (const secret of ['marmalade', 'quince'])
    t.deepEqual(
      box.filesHolding(secret).filter(path => path.startsWith(box.dataDir)),
      [],
    );
});

test('with no hooks, a turn is seen by its status and marked approximate', async t => {
  const box = new CheckpointSandbox(t, {hooks: false});
  const pane = await box.agent();
  await box.run('send', '-t', pane, '--enter', 'do hold ../go; edit a.txt new');
  await box.captured(pane, 'holding');
  t.like(await box.json('checkpoints', '-t', pane), {
    length: 1,
    0: {turn: 1, when: 'before', approximate: true},
  });
  box.write('../go', '');
  await box.reaches(pane, 'done');
  t.regex(await box.run('checkpoints', '-t', pane), /1 +after \(approximate\)/);
  await box.run('restore', await box.checkpoint(pane, 'before', 1), '--yes');
  t.is(box.read('a.txt'), 'old');
});

test('a turn that a crash cut short gets its after on revival, and later edits are not taken for its own', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent();
  await box.run('send', '-t', pane, '--enter', 'do edit a.txt new; hold ../never');
  await box.captured(pane, 'holding');
  await box.crash();
  box.write('b.txt', 'mine');
  await box.run('revive');
  t.deepEqual(await box.listed(pane), ['before 1', 'after 1']);
  await box.run('restore', await box.checkpoint(pane, 'before', 1), '--yes');
  t.deepEqual(box.tree, {'a.txt': 'old', 'b.txt': 'mine'});
});

test('only the last turns are kept, with those taken by hand, and pruning frees the disk', async t => {
  const box = new CheckpointSandbox(t);
  box.configure({checkpoints: {keep: 2}});
  const pane = await box.agent();
  await box.run('checkpoint', '-t', pane, 'start');
  box.write('big.bin', randomBytes(2_000_000));
  await box.run('checkpoint', '-t', pane, 'big');
  await box.prompt(pane, 'do run rm big.bin');
  for (const prompt of ['two', 'three']) await box.prompt(pane, prompt);
  t.deepEqual(await box.listed(pane), ['start', 'big', 'before 2', 'after 2', 'before 3', 'after 3']);
  const {checkpoints, scrollback} = await box.json('storage');
  t.like(checkpoints, {count: 6, projects: [{project: box.project, turns: 2, named: 2, safety: 0}]});
  t.true(checkpoints.bytes > 2_000_000);
  t.is(scrollback.panes, 1);
  t.is((await box.attempt('checkpoint', '--delete', 'big')).status, 1);
  await box.run('checkpoint', '--delete', 'big', '--yes');
  const {stdout} = await box.exec(['du', '-sk', join(box.dataDir, 'checkpoints')]);
  t.true(parseInt(stdout) < 500);
  t.regex(
    await box.run('storage'),
    /^Checkpoints +[\d.]+ kB of 2 GB +5 checkpoints\n +~\/shop .* 2 turns, 1 by hand, 0 safety\nScrollback .* 1 pane$/,
  );
});

test('under the size cap the oldest turns go first', async t => {
  const box = new CheckpointSandbox(t);
  box.configure({checkpoints: {limitMB: 1}});
  const pane = await box.agent(...[1, 2, 3, 4].map(() => 'do run head -c 400000 /dev/urandom > data.bin'));
  await box.listed(pane);
  t.true((await box.json('storage')).checkpoints.bytes <= 1024 * 1024);
  t.deepEqual(await box.listed(pane), ['before 4', 'after 4']);
});

test('a turn that is over the size cap only in its middle gets its after', async t => {
  const box = new CheckpointSandbox(t);
  box.configure({checkpoints: {limitMB: 1}});
  box.write('data.bin', randomBytes(600_000));
  const pane = await box.agent();
  const steps = 'do run head -c 600000 /dev/urandom > data.bin; hold ../go; run rm data.bin';
  await box.run('send', '-t', pane, '--enter', steps);
  await box.captured(pane, 'holding');
  t.deepEqual(await box.listed(pane), ['before 1']);
  t.true((await box.json('storage')).checkpoints.bytes > 1024 * 1024);
  box.write('../go', '');
  await box.reaches(pane, 'done');
  t.deepEqual(await box.listed(pane), ['before 1', 'after 1']);
});

test('behind a named checkpoint the records level off, and still say who changed what', async t => {
  const box = new CheckpointSandbox(t);
  box.configure({checkpoints: {keep: 2}});
  const pane = await box.agent();
  await box.run('checkpoint', '-t', pane, 'start');
  const sizeAfter = async turns => {
    for (const turn of turns)
      await box.prompt(pane, `do edit a.txt ${turn}; edit b.txt ${turn}; edit c.txt ${turn}`);
    await box.listed(pane);
    await box.run('storage');
    return statSync(box.files(box.dataDir).find(path => path.endsWith('/checkpoints.json'))).size;
  };
  await sizeAfter([10, 11]);
  box.write('b.txt', 'mine');
  box.write('d.txt', 'mine');
  const early = await sizeAfter([12, 13, 14, 15, 16]);
  t.true((await sizeAfter([17, 18, 19, 20])) < early + 100);
  await box.crash();
  await box.run('revive');
  t.deepEqual(await box.foreseen('-t', pane, 'start'), {
    'a.txt': 'named*',
    'b.txt': 'both',
    'c.txt': 'named*',
  });
});

test('each switch stops capture, and deletes nothing', async t => {
  const box = new CheckpointSandbox(t);
  const first = await box.agent('one');
  const others = [
    await box.run('new-tab', '--agent', 'claude', '--no-checkpoints'),
    await box.run('new-tab', '--agent', 'claude', {env: {REPRISE_CHECKPOINTS: 'false'}}),
  ];
  for (const pane of others) await box.prompt(pane, 'unseen');
  await box.run('set', 'checkpoints.enabled', 'false');
  await box.prompt(first, 'two');
  t.regex((await box.attempt('checkpoint', '-t', first)).stderr, /switched off/);
  await box.run('set', 'checkpoints.enabled', 'true');
  await box.run('--no-checkpoints', '-d');
  await box.prompt(first, 'three');
  t.like(await box.json('checkpoints', '--all'), {length: 2, 0: {turn: 1, pane: first}});
});

test('--no-checkpoints at the prompt holds for that command alone', async t => {
  const box = new CheckpointSandbox(t);
  const screen = await box.attach();
  screen.keys('C-b', ':', 'new-tab --agent claude --no-checkpoints', 'Enter');
  screen.keys('C-b', ':', 'new-tab --agent claude', 'Enter');
  await screen.shows('3 claude');
  const [, first, second] = (await box.json('list')).map(({id}) => id);
  for (const pane of [first, second]) await box.prompt(pane, 'hello');
  t.deepEqual(
    (await box.json('checkpoints', '--all')).map(({pane}) => pane),
    [second, second],
  );

  const {conversation} = await box.pane(second);
  await box.run('resume', conversation, '--fork', '--no-checkpoints', 'unseen');
  t.is((await box.json('checkpoints', '--all')).length, 2);
});

test('what is past a limit is skipped with a note, and the turn goes on', async t => {
  const box = new CheckpointSandbox(t);
  box.configure({checkpoints: {maxFileMB: 0.01, maxFiles: 5}});
  box.write('video.bin', Buffer.alloc(20_000));
  const screen = await box.attach({cols: 140});
  const pane = await box.agent('do run rm video.bin');
  await screen.shows(/larger than checkpoints.maxFileMB: video.bin/);
  t.like(await box.json('checkpoints', '-t', pane), [{skipped: ['video.bin']}, {skipped: []}]);
  for (const name of 'cdefg') box.write(name, '');
  await box.prompt(pane, 'do edit a.txt new');
  t.regex(
    (await box.attempt('checkpoints', '-t', pane)).stderr,
    /No checkpoints are taken of ~\/shop: the project has more than 5 files/,
  );

  const atHome = await box.run('new-tab', '--agent', 'claude', '--cwd', box.home);
  await box.prompt(atHome, 'do edit note.txt new');
  t.like(await box.attempt('checkpoints', '-t', atHome), {status: 0, stdout: ''});
  t.regex((await box.attempt('checkpoint', '-t', atHome)).stderr, /a home or root folder/);
});

test('without git it says once that checkpoints are off, and a git that hangs holds a turn only for a while', async t => {
  const box = new CheckpointSandbox(t);
  symlinkSync('/usr/bin/unshare', join(box.bin, 'unshare'));
  const env = {PATH: box.bin};
  const {stdout, stderr} = await box.attempt('new-tab', '--agent', 'claude', {env});
  await box.prompt(stdout.trim(), 'one');
  const again = await box.attempt('new-tab', '--agent', 'claude', {env});
  t.is((stderr + again.stderr).match(/Checkpoints are off, because git is not on PATH/g).length, 1);
  t.false(existsSync(join(box.dataDir, 'checkpoints')));

  rmSync(join(box.bin, 'unshare'));
  box.install('git', '#!/bin/sh\nexec sleep 600\n');
  await box.agent('do edit a.txt new');
  t.is(box.read('a.txt'), 'new');
});

test('what a server stored just before its end is measured by the next', async t => {
  const box = new CheckpointSandbox(t);
  await box.run('-d');
  box.write('big.bin', randomBytes(1_000_000));
  await box.run('checkpoint');
  await box.crash();
  t.is(Math.floor((await box.json('storage')).checkpoints.bytes / 100_000), 10);
});
