import {chmodSync, renameSync, rmSync, statSync, symlinkSync, writeFileSync} from 'node:fs';
import test from 'ava';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {numbered, RepositorySandbox} from '../support/repository-sandbox.js';
import {until} from '../support/until.js';

/** Each file's added and removed lines, or its note if it has none. */
async function changes(box, ...args) {
  const {files} = await box.json('review', ...args);
  return Object.fromEntries(
    files.map(({path, diff, note}) => [path, diff.match(/^[+-].*/gm)?.join(' ') ?? note]),
  );
}

test('turns and the conversation read forwards, with no repository, and leave out the user and another agent', async t => {
  const box = new CheckpointSandbox(t);
  box.write('long.txt', numbered(9));
  const pane = await box.agent('do edit a.txt one; run sed -i s/line.2/two/ long.txt');
  const edit = (from, to) => box.write('long.txt', `${box.read('long.txt').replace(from, to)}\n`);
  edit('line 1', 'mine\nline 1');
  box.write('b.txt', 'mine\n');
  const other = await box.agent('do edit c.txt theirs');
  await box.prompt(pane, 'do run sed -i s/line.3/three/ long.txt');
  edit('line 4', 'mine too');
  const whole = await box.json('review', '-t', pane);

  t.deepEqual(await changes(box, '-t', pane), {
    'a.txt': '-old +one',
    'long.txt': '-line 2 -line 3 +two +three',
  });
  t.like(whole.files[1], {
    added: 2,
    removed: 2,
    status: 'modified',
    diff: '@@ -1,7 +1,7 @@\n mine\n line 1\n-line 2\n-line 3\n+two\n+three\n mine too\n line 5\n line 6\n',
  });
  t.like(whole, {
    scope: 'conversation',
    comments: [],
    turns: [
      {number: 1, files: 2},
      {number: 2, prompt: 'do run sed -i s/line.3/three/ long.txt'},
    ],
  });
  t.deepEqual(await changes(box, '-t', pane, '--turn', '1'), {
    'a.txt': '-old +one',
    'long.txt': '-line 2 +two',
  });
  t.deepEqual(await changes(box, '-t', pane, '--scope', 'turn'), {'long.txt': '-line 3 +three'});
  t.deepEqual(await changes(box, '-t', other), {'c.txt': '+theirs'});
  await t.throwsAsync(box.ask('review', '-t', pane, '--turn', '3'), {message: /turns 1 to 2 have/});
  await t.throwsAsync(box.ask('review', '-t', pane, '--scope', 'branch'), {message: /not a git repository/});
  t.like(await box.attempt('review', '--scope', 'branch', '--turn', '1'), {status: 2});
});

test('an edit of the user’s in the middle of a turn is left out, also once unused snapshots are pruned', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent();
  await box.run('send', '-t', pane, '--enter', 'do edit b.txt first; hold ../go; run echo agent >> a.txt');
  await box.captured(pane, 'holding for');
  t.deepEqual(await changes(box, '-t', pane, '--scope', 'turn'), {'b.txt': '-old +first'});
  box.write('a.txt', 'old\nmine\n');
  box.write('../go', '');
  await box.reaches(pane, 'done');
  await box.run('checkpoint', '-t', pane, 'spare');
  await box.run('checkpoint', '-t', pane, '--delete', 'spare', '--yes');

  t.deepEqual(await changes(box, '-t', pane, '--scope', 'turn'), {'a.txt': '+agent', 'b.txt': '-old +first'});
});

test('what is new counts from the user’s last look, which a script’s does not move and a crash does not lose', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('do edit a.txt one');
  const fresh = () => changes(box, '-t', pane, '--scope', 'new');
  t.deepEqual([await fresh(), await fresh()], [{'a.txt': '-old +one'}, {'a.txt': '-old +one'}]);

  t.regex(
    await box.run('review', '-t', pane),
    /^The conversation: 1 file\na\.txt {2}\+1 −1\n--- a\/a\.txt\n\+\+\+ b\/a\.txt\n@@/,
  );
  t.deepEqual(await fresh(), {});
  await box.prompt(pane, 'do edit a.txt two');
  await box.crash();
  await box.run('-d');

  t.deepEqual(await fresh(), {'a.txt': '-one +two'});
  await box.run('review', 'seen', '-t', pane);
  t.deepEqual(await fresh(), {});
});

test('renames, modes, binary files and generated giants get one line each, and reading writes nothing to .git', async t => {
  const files = {
    'old name.txt': numbered(20),
    'run.sh': 'true\n',
    link: 'a file\n',
    '.gitattributes': 'made/* linguist-generated\n',
  };
  const box = new RepositorySandbox(t, {files});
  renameSync(box.path('old name.txt'), box.path('new "name".txt'));
  chmodSync(box.path('run.sh'), 0o755);
  rmSync(box.path('link'));
  symlinkSync('a.txt', box.path('link'));
  box.writeAll({
    'logo.png': Buffer.from([0, 1, 2]),
    'yarn.lock': numbered(200),
    'made/api.js': numbered(200, 'call'),
    'data.csv': numbered(5001, 'row'),
    'z\n\x1b[2J.txt': 'a\x1b[2J\r\n',
    '.env': 'secret\n',
    empty: '',
    'min.js': 'x'.repeat(1e5),
    'huge.bin': Buffer.alloc(9 << 20),
  });
  writeFileSync(Buffer.from(box.path('caf\xe9.txt'), 'latin1'), 'latin\n');
  const stamps = () => box.files(box.path('.git'), {folders: true}).map(path => [path, statSync(path).size]);
  const before = stamps();

  t.deepEqual(await changes(box), {
    'caf\ufffd.txt': '+latin',
    'data.csv': 'long, 47.8 kB not shown',
    empty: 'empty',
    'huge.bin': 'too large to show',
    link: 'now a symlink to a.txt',
    'min.js': 'long, 97.7 kB not shown',
    'logo.png': 'binary',
    'made/api.js': 'generated, 1.9 kB not shown',
    'new "name".txt': 'renamed from old name.txt',
    'run.sh': 'now executable',
    'yarn.lock': 'generated, 1.9 kB not shown',
    'z\n\x1b[2J.txt': '+a\x1b[2J',
  });
  t.like((await box.json('review', 'show', 'yarn.lock')).files, [
    {path: 'yarn.lock', added: 200, folded: false},
  ]);
  t.notRegex(await box.run('review'), /\x1b/);
  t.deepEqual(stamps(), before);
});

test('a branch is read against where it left its base, with what is uncommitted, whatever the user’s diff settings', async t => {
  const box = new RepositorySandbox(t);
  for (const setting of [
    'diff.noprefix true',
    'diff.external false',
    'color.ui always',
    'diff.context 0',
    'status.showUntrackedFiles no',
  ])
    box.git('config', ...setting.split(' '));
  const {pane, path} = await box.worktree('fix/x');
  box.commit({'a.txt': 'committed\n'}, 'Change a', path);
  box.writeAll({'new.txt': 'new\n'}, path);
  box.commit({'b.txt': 'base moved on\n'}, 'Change b');

  t.deepEqual(await changes(box, '-t', pane), {'new.txt': '+new'});
  t.deepEqual(await changes(box, '-t', pane, '--scope', 'branch'), {
    'a.txt': '-old +committed',
    'new.txt': '+new',
  });
  t.like(await box.json('review', '-C', path, '--scope', 'branch'), {
    title: 'fix/x against main',
    folder: path,
  });
  t.deepEqual(await changes(box, '-t', pane, '--base', 'fix/x'), {'new.txt': '+new'});
});

test('a repository with no commit is all uncommitted', async t => {
  const box = new CheckpointSandbox(t);
  await box.exec(['git', 'init', '-q']);

  t.deepEqual(await changes(box), {'a.txt': '+old', 'b.txt': '+old'});
});

test('a hunk or a file is taken back as a restore, which keeps the user’s edits and can be undone', async t => {
  const box = new CheckpointSandbox(t);
  const original = numbered(30).replaceAll('\n', '\r\n');
  box.write('long.txt', original);
  box.write('moved.txt', numbered(9, 'row'));
  const pane = await box.agent(
    'do run sed -i -e s/line.5/five/ -e s/line.25/quarter/ long.txt; edit new.txt new; run mv moved.txt there.txt; run rm b.txt',
  );
  box.write('long.txt', `mine\r\n${box.read('long.txt')}\r\n`);
  const revert = (place, ...more) => box.run('review', 'revert', '-t', pane, place, '--yes', ...more);
  const before = box.tree;

  t.like(await box.attempt('review', 'revert', '-t', pane, 'long.txt:6'), {status: 1});
  await t.throwsAsync(revert('long.txt:15'), {message: /in no hunk/});
  await revert('long.txt:6');
  t.is(box.read('long.txt'), `mine\r\n${original.replace('line 25', 'quarter')}`.trimEnd());
  t.is((await changes(box, '-t', pane))['long.txt'], '-line 25 +quarter');
  await box.run('restore', '-t', pane, '--undo', '--yes');
  t.deepEqual(box.tree, before);
  t.is((await changes(box, '-t', pane))['long.txt'], '-line 5 +five -line 25 +quarter');

  await revert('long.txt', '--turn', '1');
  for (const file of ['new.txt', 'there.txt', 'b.txt']) await revert(file);
  t.deepEqual(box.tree, {
    'a.txt': 'old',
    'b.txt': 'old',
    'long.txt': `mine\r\n${original}`.trimEnd(),
    'moved.txt': numbered(9, 'row').trimEnd(),
  });
  t.deepEqual(await changes(box, '-t', pane), {});
  t.regex(await revert('long.txt:5', '--turn', '1'), /is as it was already/);
});

test('a take-back finds the hunk that was shown, never one like it, and refuses lines that have changed since', async t => {
  const box = new CheckpointSandbox(t);
  const body = count => `open\nread\nparse\nretry ${count}\ncheck\nwrite\nclose\n\n`;
  box.write('twins.txt', body(1) + body(5) + numbered(20));
  const pane = await box.agent('do run sed -i -e 4s/1/5/ -e s/line.15/fifteen/ twins.txt');
  const revert = (...args) => box.run('review', 'revert', '-t', pane, '--yes', ...args);
  const [, second] = (await box.json('review', '-t', pane)).files[0].diff.split(/(?=^@@)/m);
  const above = numbered(27, 'mine');
  box.write('twins.txt', `${above}${box.read('twins.txt')}\n`);

  await revert('twins.txt', '--hunk', second);
  t.is(box.read('twins.txt'), (above + body(5) + body(5) + numbered(20)).trimEnd());
  for (let times = 0; times < 2; times++) await revert('twins.txt:4', '--turn', '1');
  t.is(box.read('twins.txt'), (above + body(1) + body(5) + numbered(20)).trimEnd());
  await t.throwsAsync(revert('twins.txt', '--hunk', second), {message: /no change in this review/});

  await box.prompt(pane, 'do edit a.txt agent');
  box.write('a.txt', 'tweaked\n');
  t.like((await box.json('review', '-t', pane)).files, [
    {diff: '@@ -1 +1 @@\n-old\n+agent\n', note: 'changed since by someone else'},
  ]);
  await t.throwsAsync(revert('a.txt'), {message: /has changed since, in or next to those lines/});
});

test('a review follows the agent’s rename through the user’s edit, and says what it cannot show', async t => {
  const box = new RepositorySandbox(t, {files: {'from.txt': numbered(30)}});
  const pane = await box.agent(
    'do run mv from.txt to.txt; run sed -i s/line.9/nine/ to.txt; edit .env secret; edit a.txt new',
  );
  box.write('to.txt', `${box.read('to.txt')}\nmine\n`);
  box.git('mv', 'a.txt', 'moved.txt');

  t.deepEqual(await changes(box, '-t', pane), {'to.txt': '-line 9 +nine'});
  t.deepEqual((await box.json('review', '-t', pane)).remarks, [
    'Someone else has since deleted or moved a.txt; each turn still shows its changes',
    'Also changed, and not shown: .env (ignored)',
  ]);
  await box.run('review', 'revert', '-t', pane, 'to.txt', '--yes');
  t.deepEqual([box.read('from.txt'), box.read('to.txt')], [`${numbered(30)}mine`, undefined]);
});

test('what is uncommitted is taken back with the line ends that git would check out, even with checkpoints off', async t => {
  const box = new RepositorySandbox(t, {
    files: {'.gitattributes': '*.bat eol=crlf\n', 'go.bat': numbered(20).replaceAll('\n', '\r\n')},
  });
  box.configure({checkpoints: {enabled: false}});
  const original = box.read('go.bat');
  box.write('go.bat', `${original.replace('line 2', 'two').replace('line 19', 'last')}\r\n`);

  await box.run('review', 'revert', 'go.bat:2', '--yes');
  t.is(box.read('go.bat'), original.replace('line 19', 'last'));
  await box.run('review', 'revert', 'go.bat', '--yes');
  t.is(box.read('go.bat'), original);
  await box.run('restore', '--undo', '--yes');
  t.is(box.read('go.bat'), original.replace('line 19', 'last'));
});

test('comments are sealed, outlive a crash, follow their lines, and go as one prompt', async t => {
  const box = new CheckpointSandbox(t);
  box.write('src/long.txt', numbered(20));
  const pane = await box.agent('do edit a.txt one');
  const comment = (...args) => box.run('review', 'comment', '-t', pane, ...args);
  await comment('src/long.txt:10-11', 'Join these, zebra');
  await box.runProgram('review', 'comment', 'long.txt:15', '/quit\n!rm\x1b[201~ -rf', {cwd: box.path('src')});
  await comment('a.txt:1', 'Drop me');
  await comment('a.txt:1', '--removed', '--hunk', '@@ -1 +1 @@\n-old\n+one\n', 'Keep this');
  await box.run('review', 'drop', '-t', pane, '3');
  await t.throwsAsync(comment('a.txt:2', 'x'), {message: 'a.txt has 1 line'});
  await t.throwsAsync(comment('none.txt:1', 'x'), {message: /not a text file/});
  t.like(await box.attempt('review', 'comment', 'a.txt', 'x'), {status: 2});
  await box.crash();
  t.deepEqual(box.filesHolding('zebra'), []);

  rmSync(box.path('src/long.txt'));
  box.write('lib/renamed.txt', `added\nabove\n${numbered(20)}`);
  await box.run('-d');
  t.like((await box.json('review', '-t', pane)).comments, [
    {path: 'a.txt', line: 1, text: 'Keep this', removed: true},
    {path: 'lib/renamed.txt', line: 12, endLine: 13, text: 'Join these, zebra', outdated: false},
    {path: 'lib/renamed.txt', line: 17},
  ]);
  await box.run('review', 'send', '-t', pane);
  await box.captured(pane, 'heard: do edit a.txt one, I reviewed');

  t.is(
    JSON.parse(await box.run('show', '--json', (await box.pane(pane)).conversation)).turns[1].prompt,
    [
      'I reviewed the changes, and have 3 comments.',
      '1. a.txt:1 (removed; numbered as before)\n> 1: old\nKeep this',
      '2. lib/renamed.txt:12-13\n> 12: line 10\n> 13: line 11\nJoin these, zebra',
      '3. lib/renamed.txt:17\n> 17: line 15\n/quit\n!rm[201~ -rf',
      'Please address each of them.',
    ].join('\n\n'),
  );
  await t.throwsAsync(box.ask('review', 'send', '-t', pane), {message: /no comment to send/});
});

test('comments wait in the queue while the agent asks a question, and while it has a draft', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent();
  const send = async text => {
    await box.run('review', 'comment', '-t', pane, 'a.txt:1', text);
    return box.run('review', 'send', '-t', pane);
  };
  await box.run('send', '-t', pane, '--enter', 'ask');
  await box.reaches(pane, 'blocked');

  t.regex(await send('first'), /they wait until it is ready/);
  t.is((await box.json('queue', '-t', pane)).length, 1);
  t.like(await box.pane(pane), {status: 'blocked'});
  await box.run('send-keys', '-t', pane, 'y');
  await box.captured(pane, 'heard: ask, I reviewed');
  await box.reaches(pane, 'done');
  await box.run('send', '-t', pane, 'half a thought');

  t.regex(await send('second'), /until its draft is sent or cleared/);
  await box.run('send-keys', '-t', pane, 'Enter');
  await until(async () =>
    /half a thought, I reviewed/.test(
      (await box.ask('capture', '-t', pane, '--history')).replaceAll('\n', ''),
    ),
  );
});
