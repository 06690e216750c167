import {readFileSync, rmSync, writeFileSync} from 'node:fs';
import {CheckpointSandbox} from '../../support/checkpoint-sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

test("only the conversation's own changes go back, and the rest is listed or kept", async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent();
  const other = await box.agent();
  await box.run(
    'send',
    '-t',
    pane,
    '--enter',
    'do edit a.txt new; edit shared.txt agent; run touch built.txt; hold ../go; edit late.txt agent',
  );
  await box.captured(pane, 'holding');
  for (const name of ['notes.md', 'shared.txt', 'late.txt']) box.write(name, 'mine');
  await box.prompt(other, 'do edit b.txt theirs; run touch vague.txt');
  const before = await box.checkpoint(pane, 'before', 1);
  t.regex(
    await box.run('restore', before, '--dry-run'),
    new RegExp(`Warning: the agent in pane ${pane} is working in this folder`),
  );
  box.write('../go', '');
  await box.reaches(pane, 'done');

  t.deepEqual(await box.foreseen(before), {
    'a.txt': 'named*',
    'built.txt': 'probable*',
    'late.txt': 'both',
    'shared.txt': 'both',
  });
  t.deepEqual(await box.foreseen(await box.checkpoint(other, 'before', 1)), {
    'b.txt': 'named*',
    'vague.txt': 'unclear',
  });
  t.regex(
    await box.run('diff', '-t', pane),
    /^change {2}a.txt\n--- a\/a.txt\n\+\+\+ b\/a.txt\n@@ .*\n-new\n\+old\n/,
  );
  const edited = box.tree;
  t.regex((await box.attempt('restore', before)).stderr, /add --yes/);
  t.is((await box.attempt('restore', before, '--auto-approve')).status, 2);
  t.deepEqual(box.tree, edited);

  t.regex(
    await box.run('restore', '-t', pane, before, '--scope', 'files', '--yes'),
    /delete {2}built.txt {2}\(probable\)[^]*shared.txt {2}\(also changed by others\)[^]*Restored 2 files/,
  );
  const {'built.txt': built, ...rest} = edited;
  t.deepEqual([built, box.tree], ['', {...rest, 'a.txt': 'old'}]);
  await box.run('restore', '--undo', '--yes');
  t.deepEqual(box.tree, edited);
  await box.run('restore', before, 'shared.txt', '--yes');
  t.deepEqual([box.read('shared.txt'), box.read('a.txt')], [undefined, 'new']);
  await box.run('restore', before, '--all', '--yes');
  t.deepEqual(box.tree, {'a.txt': 'old', 'b.txt': 'old'});
});

test('each scope moves only its own part, and a branch inherits the checkpoints that it kept', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('do edit a.txt one', 'do edit a.txt two');
  const source = (await box.pane(pane)).conversation;
  const [transcript] = box.files(box.path('../.claude/projects'));
  await box.run('goal', '-t', pane, 'set', 'a later goal');
  await box.run('goal', '-t', pane, 'achieved');
  writeFileSync(transcript, '{"type":"custom-title","customTitle":"Named by hand"}\n', {flag: 'a'});
  await box.prompt(pane, 'do edit a.txt three');
  const bytes = readFileSync(transcript);

  await box.run(
    'restore',
    '-t',
    pane,
    await box.checkpoint(pane, 'after', 3),
    '--scope',
    'conversation',
    '--yes',
  );
  const copy = (await box.pane(pane)).conversation;
  t.like(
    (await box.json('history')).find(({id}) => id === copy),
    {title: 'Named by hand', turns: 3},
  );
  t.like(await box.json('goal', '-t', pane), {text: 'a later goal'});

  await box.run(
    'restore',
    '-t',
    pane,
    await box.checkpoint(pane, 'before', 3),
    '--scope',
    'conversation',
    '--yes',
  );
  t.is(box.read('a.txt'), 'three');
  t.deepEqual(await box.listed(pane), ['before 1', 'after 1', 'before 2', 'after 2']);
  const branch = (await box.pane(pane)).conversation;

  await box.run('rewind', '-t', pane, '--turn', '2', '--scope', 'both', '--yes');
  t.is(box.read('a.txt'), 'one');
  t.is(await box.json('goal', '-t', pane), null);
  await box.prompt(pane, ' again');
  await box.captured(pane, 'heard: do edit a.txt one, do edit a.txt two again');
  t.deepEqual(await box.listed(pane), ['before 1', 'after 1', 'before 2', 'after 2']);

  await box.run('restore', '--undo', '--yes');
  t.deepEqual([box.read('a.txt'), (await box.pane(pane)).conversation], ['three', branch]);
  t.like(await box.json('goal', '-t', pane), {text: 'a later goal'});
  t.not(branch, source);
  t.deepEqual(readFileSync(transcript), bytes);
});

test('both does neither if the conversation cannot go back, or its agent cannot open the branch', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('one', 'do edit a.txt new');
  const {conversation} = await box.pane(pane);
  const before = await box.checkpoint(pane, 'before', 2);
  const launcher = readFileSync(`${box.bin}/claude`, 'utf8');
  box.install(
    'claude',
    launcher.replace(
      '\n',
      `\ncase "$*" in *--resume\\ ${conversation}*) ;; *--resume*) echo error: refused; exit 1;; esac\n`,
    ),
  );
  t.regex(
    (await box.attempt('restore', before, '--scope', 'both', '--yes')).stderr,
    /the restore was taken back.*refused/,
  );
  t.deepEqual([box.read('a.txt'), (await box.reaches(pane, 'idle')).conversation], ['new', conversation]);

  rmSync(box.path('../.claude/projects'), {recursive: true});
  t.regex((await box.attempt('restore', before, '--scope', 'both', '--yes')).stderr, /offers files only/);
  t.is(box.read('a.txt'), 'new');
});

test("a checkpoint of a shell's pane offers files only, and is restored with no server running", async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.run('new-tab');
  const id = await box.run('checkpoint', '-t', pane, 'clean');
  t.like(await box.json('checkpoints', '-t', pane), [{id, name: 'clean', turn: null, scopes: ['files']}]);
  await box.run('kill-server');
  box.write('a.txt', 'new');
  t.regex(
    (await box.attempt('restore', 'clean', '--scope', 'conversation', '--yes')).stderr,
    /offers files only/,
  );
  t.regex(
    await box.run('restore', 'clean', '--yes'),
    /a.txt {2}\(author unclear\)\n.*--all.\nNothing was restored/,
  );
  await box.run('restore', id.slice(0, 5), '--all', '--yes');
  t.is(box.read('a.txt'), 'old');
  t.regex((await box.attempt('restore', 'nothing', '--yes')).stderr, /no checkpoint "nothing"/);
  t.is((await box.attempt('restore', id, '--scope', 'all')).status, 2);
});

test('a file that changes after the preview is previewed again', async t => {
  const box = new CheckpointSandbox(t);
  await box.run('checkpoint', 'clean');
  box.write('a.txt', 'new');
  const terminal = box.terminal(['reprise', 'restore', 'clean', '--all']);
  await terminal.shows('(y/n)');
  box.write('b.txt', 'newer');
  terminal.type('y\r');
  await terminal.shows(/here it is again[^]*b.txt[^]*\(y\/n\)/);
  t.deepEqual(box.tree, {'a.txt': 'new', 'b.txt': 'newer'});
  terminal.type('y\r');
  await terminal.shows('Restored 2 files');
});

for (const [way, wanted] of [
  ['finish', 'old'],
  ['undo', 'new'],
]) {
  test(`after kill -9 in mid-restore, the next launch says so and can ${way} it`, async t => {
    const box = new CheckpointSandbox(t);
    // While ~/stall exists, the second reading of copies, which is the one that writes, stops after the first file.
    box.install(
      'git',
      `#!/bin/sh
if [ "$1" = cat-file ] && [ -e ${box.home}/stall ] && ! mkdir ${box.home}/once 2>/dev/null; then head -1 | /usr/bin/git "$@"; exec sleep 600; fi
exec /usr/bin/git "$@"\n`,
    );
    await box.run('-d');
    await box.run('checkpoint', 'clean');
    for (const name of ['a.txt', 'b.txt']) box.write(name, 'new');
    box.write('../stall', '');
    const restoring = box.attempt('restore', 'clean', '--all', '--yes');
    await until(() => box.read('a.txt') === 'old');
    await box.crash();
    await restoring;
    rmSync(box.path('../stall'));
    t.is(box.read('b.txt'), 'new');

    t.regex((await box.attempt('-d')).stderr, /was cut short; "reprise restore --finish".*--undo/);
    t.regex((await box.attempt('restore', 'clean', '--all', '--yes')).stderr, /was cut short/);
    if (way === 'undo') await box.run('restore', '--undo', '--yes');
    else {
      const screen = box.terminal(['reprise']);
      await screen.shows('Putting files back in ~/shop was cut short');
      screen.keys('Down', 'Enter');
      await screen.shows('The restore is finished');
    }
    t.deepEqual(box.tree, {'a.txt': wanted, 'b.txt': wanted});
    t.is((await box.attempt('-d')).stderr, '');
  });
}

test('a restore says why a file does not go back', async t => {
  const box = new CheckpointSandbox(t);
  box.configure({checkpoints: {maxFileMB: 0.01}});
  box.write('.gitignore', '.env');
  const pane = await box.agent('do edit .env new; run rm b.txt && touch made.txt');
  const before = await box.checkpoint(pane, 'before', 1);
  t.is(
    await box.run('restore', await box.checkpoint(pane, 'after', 1), '--yes'),
    'Nothing was restored, since no file differs',
  );
  for (const name of ['.env', 'typo.txt'])
    t.like(await box.attempt('restore', before, name, '--yes'), {
      status: 1,
      stderr: `reprise: checkpoint ${before} does not hold ${name}; check the name, and that the file is neither ignored nor too large\n`,
    });
  box.write('b.txt/mine', '');
  t.regex(
    await box.run('restore', before, 'a.txt', '--yes'),
    /b.txt {2}\(b.txt\/mine is in the way\)\n {2}made.txt {2}\(not chosen\)/,
  );
  box.write('a.txt', Buffer.alloc(20_000));
  t.regex(await box.run('diff', before, 'a.txt'), /^left alone: .*a.txt {2}\(too large/);
});
