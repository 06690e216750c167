// How far a restore reaches: to subagents' work and to the agent's worktree. What it cannot reach, it names.
import {CheckpointSandbox} from '../../support/checkpoint-sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const SLOW = 'run touch ../began && sh ../wait.sh && echo new > slow.txt';

function sandbox(t, options) {
  const box = new CheckpointSandbox(t, options);
  box.write('../wait.sh', 'until [ -e ../go ]; do sleep 0.05; done\n');
  box.write('.gitignore', '.env\nnode_modules\ntrees\n');
  box.write('.env', 'KEY=quince\n');
  return box;
}

async function makeRepository(box) {
  const script =
    'git init -qb main && git config user.name test && git config user.email test@example.invalid && git add . && git commit -qm start';
  await box.exec(['sh', '-c', `${script} && git worktree add -q trees/side`]);
}

/** The content of all that the project's checkpoints hold. */
async function stored(box) {
  const script = `cd ${box.dataDir}/checkpoints/*/git && git cat-file --batch-all-objects --batch`;
  return (await box.exec(['sh', '-c', script])).stdout;
}

const missed = async (box, ...args) =>
  Object.fromEntries(
    (await box.json('restore', '--dry-run', ...args)).missed.map(({path, reason}) => [path, reason]),
  );

for (const hooks of [true, false]) {
  test(`a subagent's files go with its turn, and yours and another pane's stay, ${hooks ? 'with' : 'without'} hooks`, async t => {
    const box = sandbox(t, {hooks});
    const other = await box.agent();
    const pane = await box.agent(`do spawn hold ../start, edit a.txt new, run echo X >> .env, ${SLOW}`);
    box.write('early.md', 'mine');
    const before = await box.checkpoint(pane, 'before', 1);
    box.write('../start', '');
    await until(() => box.read('../began') !== undefined);
    box.write('meanwhile.md', 'mine');
    t.regex(await box.run('restore', '-t', pane, before, '--dry-run'), /Warning: the agent in pane/);
    await box.prompt(other, 'do edit b.txt theirs');
    await box.prompt(pane, 'two');
    box.write('../go', '');
    await box.captured(pane, 'the subagent is done');
    t.deepEqual(await box.listed(pane), ['before 1', 'after 1', 'before 2', 'after 2']);
    const said = await box.run('rewind', '-t', pane, '--turn', '1', '--scope', 'both', '--yes');
    t.regex(said, /meanwhile.md {2}\(author unclear\)[^]*\.env {2}\(ignored\)/);
    t.notRegex(said, /early.md|Warning/);
    t.deepEqual(
      ['a.txt', 'slow.txt', 'b.txt', 'early.md', 'meanwhile.md'].map(name => box.read(name)),
      ['old', undefined, 'theirs', 'mine', 'mine'],
    );
  });
}

test("another pane's command does not take a subagent's file for its own", async t => {
  const box = sandbox(t);
  const pane = await box.agent('do spawn hold ../began, run echo new > a.txt, run touch ../go');
  const other = await box.agent(`do ${SLOW}`);
  t.like(await box.foreseen('-t', other, await box.checkpoint(other, 'before', 1)), {'a.txt': 'unclear'});
  t.like(await box.foreseen('-t', pane, await box.checkpoint(pane, 'before', 1)), {'a.txt': 'probable*'});
});

test('turns that end together in two panes are both settled', async t => {
  const box = sandbox(t);
  const panes = [await box.agent(), await box.agent()];
  for (const pane of panes) await box.run('send', '-t', pane, '--enter', 'do hold ../go');
  for (const pane of panes) await box.captured(pane, 'holding');
  box.write('../go', '');
  for (const pane of panes) await box.reaches(pane, 'done');
  for (const pane of panes) t.deepEqual(await box.listed(pane), ['before 1', 'after 1']);
});

test("a subagent's work is followed across a restart, and known after a crash", async t => {
  const box = sandbox(t);
  const pane = await box.agent('do spawn hold ../start, edit a.txt new');
  const before = await box.checkpoint(pane, 'before', 1);
  await box.run('restart');
  await box.listed(pane);
  box.write('../start', '');
  await box.captured(pane, 'the subagent is done');
  await box.crash();
  box.write('b.txt', 'mine');
  await box.run('revive');
  t.deepEqual(await box.foreseen('-t', pane, before), {'a.txt': 'named*'});
});

test('once checkpoints are switched off, no snapshot is taken for a subagent', async t => {
  const box = sandbox(t);
  const pane = await box.agent('do spawn hold ../start, edit a.txt damson');
  await box.listed(pane);
  await box.run('set', 'checkpoints.enabled', 'false');
  box.write('../start', '');
  await box.captured(pane, 'the subagent is done');
  await box.prompt(pane, 'two');
  await box.listed(pane);
  t.deepEqual((await stored(box)).match(/old$|damson/gm), ['old']);
});

test('every form of a restore names what it cannot take back, and no checkpoint holds it', async t => {
  const box = sandbox(t);
  box.configure({checkpoints: {maxFileMB: 0.01}});
  await makeRepository(box);
  box.write('video.bin', Buffer.alloc(20_000));
  box.write(
    '../install.sh',
    'mkdir node_modules; cd node_modules; touch a b c d e f; echo x >> ../video.bin',
  );
  const pane = await box.agent(
    'do edit a.txt new; edit .env KEY=damson; edit ../notes.txt new; run sh ../install.sh; run git commit -qam more',
  );
  const before = await box.checkpoint(pane, 'before', 1);
  t.deepEqual(await missed(box, before), {
    [box.path('../notes.txt')]: 'outside',
    '.env': 'ignored',
    '.git/refs/heads/main': 'git',
    'node_modules/': 'ignored',
    'video.bin': 'skipped',
  });
  t.deepEqual(await missed(box, before, 'a.txt'), {});
  t.deepEqual(await missed(box, await box.checkpoint(pane, 'after', 1)), {});
  const named = /Not taken back.*\n {2}\.env {2}\(ignored\)\n {2}~\/notes.txt {2}\(outside the project\)/;
  t.regex(await box.run('diff'), named);
  t.regex(await box.run('restore', before, '--dry-run'), named);

  const screen = await box.attach({cols: 120});
  screen.keys('C-b', ':', `restore ${before}`, 'Enter');
  await screen.shows(/5 cannot[^]*\[x\] change a.txt[^]*\[!\] change \.env +stays: ignored/);
  screen.keys('Enter');
  await screen.shows('Restored 1 file; not taken back: .env, ~/notes.txt, .git/refs/heads/main and 2 more');

  const again = await box.run('restore', before, '--yes');
  t.regex(again, named);
  t.regex(again, /Nothing was restored$/);
  t.is(box.read('.env'), 'KEY=damson');
  t.deepEqual((await stored(box)).match(/old$|KEY=/gm), ['old']);
});

test('an ignored file that you changed is named only when the whole tree goes back', async t => {
  const box = sandbox(t);
  const pane = await box.agent('do run echo new > a.txt');
  const before = await box.checkpoint(pane, 'before', 1);
  box.write('.env', 'mine');
  t.deepEqual(await missed(box, before), {});
  t.deepEqual(await missed(box, before, '--all'), {'.env': 'ignored'});
});

test('a restore goes to the worktree that has the work, and names the work in another', async t => {
  const box = sandbox(t);
  await makeRepository(box);
  const side = box.path('trees/side');
  const pane = await box.agent('one', 'do enter trees/side; edit a.txt new', 'do run echo new > b.txt');
  const texts = () => ['a.txt', 'trees/side/a.txt', 'trees/side/b.txt'].map(name => box.read(name));
  t.deepEqual(
    (await box.json('checkpoints')).map(({folder}) => folder === side),
    [false, false, false, true, true, true],
  );
  const first = await box.checkpoint(pane, 'before', 1);
  t.regex(await box.run('restore', first, '--yes'), /Restored 2 files in ~\/shop\/trees\/side;/);
  t.deepEqual(texts(), ['old', 'old', 'old']);
  await box.run('restore', '--undo', '--yes');
  await box.run('restore', first, 'trees/side/b.txt', '--yes');
  t.deepEqual(texts(), ['old', 'new', 'old']);

  await box.prompt(pane, 'do enter ../..; edit a.txt new');
  const {folder, missed: left} = await box.json('restore', first, '--scope', 'both', '--yes');
  t.is(folder, box.project);
  t.deepEqual(texts(), ['old', 'new', 'old']);
  t.like(left, {length: 1, 0: {path: 'trees/side/a.txt', reason: 'worktree'}});
  await box.run('restore', left[0].checkpoint, '--yes');
  t.deepEqual(texts(), ['old', 'old', 'old']);
  await box.run('restore', '--undo', '--yes');
  t.deepEqual(texts(), ['old', 'new', 'old']);
});

test("another pane's command stays a rival until a subagent's work has been judged", async t => {
  const box = sandbox(t);
  const other = await box.agent();
  const pane = await box.agent('do spawn run touch ../began && sh ../wait.sh');
  await until(() => box.read('../began') !== undefined);
  const before = await box.checkpoint(pane, 'before', 1);
  await box.prompt(other, 'do run echo theirs > b.txt');
  box.write('../go', '');
  await box.captured(pane, 'the subagent is done');
  await box.listed(other);
  await box.prompt(pane, 'two');
  t.deepEqual(await box.foreseen('-t', pane, before), {'b.txt': 'unclear'});
});

test("a subagent's command that outlives a restart is still its conversation's", async t => {
  const box = sandbox(t);
  box.write('../serve.sh', 'sh ../wait.sh; echo new; until [ -e ../end ]; do sleep 0.05; done\n');
  const pane = await box.agent('do spawn run sh ../serve.sh >> a.txt');
  const before = await box.checkpoint(pane, 'before', 1);
  await box.run('restart');
  await box.prompt(pane, 'two');
  box.write('../go', '');
  await until(() => box.read('a.txt') !== 'old');
  await box.prompt(pane, 'three');
  t.deepEqual(await box.foreseen('-t', pane, before), {'a.txt': 'probable*'});
});

test("a command's words are not stored as the names of files", async t => {
  const box = sandbox(t);
  box.write('../settings/env', 'A=1\n');
  box.write('../settings/old', '');
  const pane = await box.agent(
    'do run cd ../settings && sed -i -e s/A/B/ -e s/1/quince/ env && truncate -s 4321 env && rm old',
  );
  t.deepEqual(await missed(box, await box.checkpoint(pane, 'before', 1)), {
    [box.path('../settings/env')]: 'outside',
    [box.path('../settings/old')]: 'outside',
  });
});

test('a shell that has gone to another project does not undo the restore that it made in this one', async t => {
  const box = sandbox(t);
  await box.run('-d');
  await box.exec(['git', 'init', '-q', '../second']);
  await box.enter(
    '%1',
    'reprise checkpoint first && echo new > a.txt && reprise restore first --all --yes; echo made-$?',
  );
  await box.captured('%1', 'made-0');
  await box.enter('%1', 'cd ../second && reprise restore --undo --yes; echo undone-$?');
  await box.captured('%1', 'undone-1');
  t.is(box.read('a.txt'), 'old');
});
