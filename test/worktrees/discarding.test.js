import {
  chmodSync,
  existsSync,
  mkdirSync,
  readFileSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import {join} from 'node:path';
import test from 'ava';
import {RepositorySandbox} from '../support/repository-sandbox.js';
import {until} from '../support/until.js';

const discard = (box, branch, ...options) => box.run('worktree', 'discard', branch, '--yes', ...options);

function collectGarbage(box) {
  box.git('reflog', 'expire', '--expire=now', '--all');
  box.git('gc', '-q', '--prune=now');
}

test('a discard names what is too big to keep, and all the rest comes back as it was, even after git gc', async t => {
  const box = new RepositorySandbox(t, {files: {'hidden.txt': 'old\n', 'gone.txt': 'old\n'}});
  const {pane, path} = await box.worktree('fix/x');
  const inside = name => join(path, name);
  box.commit({'c.txt': 'committed\n'}, 'Add c', path);
  box.git('config', 'branch.fix/x.description', 'two\nlines');
  box.writeAll({'a.txt': 'only ever staged\n'}, path);
  box.git('add', 'a.txt', {in: path});
  box.git('update-index', '--assume-unchanged', 'hidden.txt', {in: path});
  box.writeAll(
    {
      'a.txt': 'unstaged\n',
      'hidden.txt': 'edited\n',
      'n\new -x.txt': 'new\n',
      'web/.env': 'secret\n',
      'big.txt': Buffer.alloc(21 << 20, 'x'),
    },
    path,
  );
  rmSync(inside('gone.txt'));
  chmodSync(inside('web/.env'), 0o600);
  symlinkSync('/nowhere', inside('link'));
  mkdirSync(inside('empty'));
  const before = box.state(path);
  const latin = Buffer.from(inside('caf\xe9.log'), 'latin1');
  writeFileSync(latin, 'latin\n');
  box.writeAll({'web/node_modules/big.node': Buffer.alloc(21 << 20)}, path);

  t.regex(
    await discard(box, 'fix/x', '-n'),
    /1 commit that main lacks.*lost for good:\n {2}web\/node_modules\/ {2}over 20 MB\nCloses pane %2.*web\/\.env/s,
  );
  await t.throwsAsync(box.ask('worktree', 'discard', 'fix/x'), {message: /add --yes/});
  t.regex(
    await discard(box, 'fix/x'),
    /^Too big to keep: web\/node_modules\/\nDiscarded fix\/x; "reprise worktree recover fix\/x"/,
  );
  t.deepEqual(
    [existsSync(join(path, '..')), await box.pane(pane), await box.json('worktree')],
    [false, undefined, []],
  );
  t.is(box.git('branch', '--format=%(refname:short)'), 'main');
  t.like(await box.json('worktree', '--removed'), [
    {branch: 'fix/x', how: 'discarded', notKept: ['web/node_modules/']},
  ]);

  collectGarbage(box);
  await box.run('worktree', 'recover', 'fix/x');
  rmSync(latin);

  t.deepEqual(box.state(path), before);
  t.deepEqual(
    [box.read(inside('hidden.txt')), existsSync(inside('empty')), statSync(inside('web/.env')).mode & 0o777],
    ['edited', true, 0o600],
  );
  t.is(box.git('config', 'branch.fix/x.description'), 'two\nlines');
  t.like(await box.listing('fix/x'), {base: 'main', ahead: 1});
  t.is(box.git('for-each-ref', 'refs/reprise') + box.git('fsck', '--no-dangling'), '');
  await t.throwsAsync(box.ask('worktree', 'recover'), {
    message: /no worktree of this repository has been removed/,
  });
});

test('files come back byte for byte, whatever git’s filters make of them, and so does a base that only the reflog knew', async t => {
  const files = {'.gitattributes': '*.nb filter=strip\n*.sh eol=crlf\n', 'a.nb': 'code\n', 'go.sh': 'true\n'};
  const box = new RepositorySandbox(t, {files});
  const path = box.path('../side');
  box.git('config', 'filter.strip.clean', 'grep -v output');
  box.git('branch', 'develop');
  box.git('worktree', 'add', '-q', '-b', 'side', path, 'develop');
  box.writeAll({'a.nb': 'code\noutput\n', 'go.sh': 'true\n'}, path);
  box.git('add', '.', {in: path});
  chmodSync(join(path, 'b.txt'), 0o600);

  await discard(box, 'side');
  await box.run('worktree', 'recover');

  t.deepEqual(
    ['a.nb', 'go.sh'].map(name => readFileSync(join(path, name), 'utf8')),
    ['code\noutput\n', 'true\n'],
  );
  t.is(statSync(join(path, 'b.txt')).mode & 0o777, 0o600);
  t.like(await box.listing('side'), {base: 'develop', changed: 0});
});

test('a submodule’s commits and edits come back, under another name if a new worktree has taken the old one', async t => {
  const box = new RepositorySandbox(t);
  box.addSubmodule();
  const {path} = await box.worktree('try');
  box.git('submodule', '-q', 'update', '--init', {in: path});
  box.commit({'lib.txt': 'committed\n'}, 'Only here', join(path, 'lib'));
  box.writeAll({'lib/more.txt': 'untracked\n'}, path);
  const before = box.state(join(path, 'lib'));

  await discard(box, 'try');
  await box.worktree('try');
  collectGarbage(box);

  t.like(await box.json('worktree', 'recover', 'try'), {branch: 'try-2', path: `${path}-2`});
  t.deepEqual(box.state(`${path}-2/lib`), before);
});

test('a branch that git will not delete is reported, and does not stand in the way of a recovery', async t => {
  const box = new RepositorySandbox(t);
  const {path} = await box.worktree('stuck');
  box.writeAll({'new.txt': 'new\n'}, path);
  box.write('.git/packed-refs.lock', '');

  await t.throwsAsync(box.ask('worktree', 'discard', 'stuck', '--yes'), {message: /packed-refs\.lock/});
  t.deepEqual(await box.json('worktree'), []);
  rmSync(box.path('.git/packed-refs.lock'));
  t.like(await box.json('worktree', 'recover'), {branch: 'stuck', path});
  t.is(box.read(join(path, 'new.txt')), 'new');
});

test('a conflict that is half resolved, on a detached HEAD, comes back too', async t => {
  const box = new RepositorySandbox(t);
  const path = box.path('../loose');
  box.git('worktree', 'add', '-q', '--detach', path);
  box.commit({'a.txt': 'ours\n'}, 'Ours', path);
  box.commit({'a.txt': 'theirs\n'}, 'Theirs');
  box.writeAll({'b.txt': 'put aside by git\n'}, path);
  t.throws(() => box.git('merge', '--autostash', 'main', {in: path}));
  const before = box.state(path);
  await t.throwsAsync(box.run('worktree', 'land', path, '--yes'), {message: /a merge is under way/});

  await discard(box, path);
  collectGarbage(box);
  await box.run('worktree', 'recover');

  t.deepEqual(box.state(path), before);
  box.git('merge', '--abort', {in: path});
  t.is(box.read(join(path, 'b.txt')), 'put aside by git');
});

test('what is locked, holds another worktree or is the project is refused, and one whose folder has gone is cleared', async t => {
  const box = new RepositorySandbox(t);
  const {path} = await box.worktree('outer');
  box.commit({'c.txt': 'c\n'}, 'Add c', path);
  box.git('worktree', 'add', '-q', '-b', 'inner', join(path, 'inner'), 'outer');
  box.git('worktree', 'lock', '--reason', 'on a stick', join(path, 'inner'));
  const refused = (word, message) => t.throwsAsync(box.ask('worktree', 'discard', word, '--yes'), {message});
  await refused('outer', /inner lies within it/);
  await refused('inner', /is locked \(on a stick\)/);
  await refused('main', /the project's own work tree/);
  await refused('outre', /no worktree "outre".*outer/);

  rmSync(path, {recursive: true});
  t.like(await box.listing('outer'), {missing: true, ahead: 1});
  t.regex(await discard(box, 'outer', '-n'), /keeps the branch outer/);
  await discard(box, 'outer');
  await box.run('worktree', 'forget', 'outer', '--yes');

  t.deepEqual([await box.listing('outer'), await box.json('worktree', '--removed')], [undefined, []]);
  t.is(box.git('log', '-1', '--format=%s', 'outer'), 'Add c');
});

test('a discard from the worktree’s own pane leaves the screen a shell, and takes the panes of a stopped workspace too', async t => {
  const box = new RepositorySandbox(t);
  const pane = await box.run('new-tab', '--worktree', 'one');
  await box.run('new-tab', '-w', 'other', '--worktree', 'one');
  await box.run('split', '-w', 'other', '-c', box.project, '--', 'cat');
  await box.run('stop', '-w', 'other');
  const terminal = await box.attach();
  await box.enter(pane, 'reprise worktree discard one');
  await terminal.shows('Discard one? (y/n)');
  terminal.keys('y', 'Enter');
  await until(
    async () => (await box.json('worktree', '--removed')).length === 1 && !(await box.listing('one')),
  );

  t.like(await box.json('list'), [{cwd: box.project}]);
  t.is(terminal.exit, undefined);
  await box.run('-d', '-w', 'other');
  t.deepEqual(
    (await box.json('list', '-w', 'other')).map(({id}) => id),
    ['%3'],
  );
});
