import {existsSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import test from 'ava';
import {quote} from 'shlex';
import {numbered, RepositorySandbox} from '../support/repository-sandbox.js';
import {until} from '../support/until.js';

const land = (box, branch, ...options) => box.run('worktree', 'land', branch, '--yes', ...options);
const subjects = (box, branch = 'main') => box.git('log', '--topo-order', '--format=%s', branch).split('\n');

/** A worktree with a commit, a staged, an unstaged and a new file, whose base has moved on. */
async function diverged(t, prepare) {
  const box = new RepositorySandbox(t, {files: {'long.txt': numbered(20), 'c.txt': 'old\n'}});
  prepare?.(box);
  const {pane, path} = await box.worktree('fix/x');
  box.commit({'long.txt': numbered(20).replace('line 1', 'first')}, 'Change the start', path);
  box.writeAll({'a.txt': 'staged\n'}, path);
  box.git('add', 'a.txt', {in: path});
  box.writeAll({'a.txt': 'unstaged\n', 'new/ü "n".txt': 'new\n', '.env': 'secret\n'}, path);
  box.commit({'long.txt': numbered(20).replace('line 20', 'last')}, 'Change the end');
  return {box, pane, path, states: () => [box.state(), box.state(path), box.git('for-each-ref')]};
}

const GITS = ['2.35', '2.56'].map(version => [
  version,
  fileURLToPath(new URL(`../../.gits/${version}/bin/git`, import.meta.url)),
]);

for (const [version, program] of [['of the system'], ...GITS])
  (program && !existsSync(program) ? test.skip : test)(
    `a merge lands all the work with the user’s hooks, and a conflict changes nothing (git ${version})`,
    async t => {
      const {box, pane, path, states} = await diverged(t, box => {
        if (!program) return;
        box.install('git', `#!/bin/sh\nexec ${quote(program)} "$@"\n`);
        if (version === '2.56') box.git('refs', 'migrate', '--ref-format=reftable');
      });
      box.commit({'a.txt': 'theirs\n'}, 'Conflict');
      const [before, objects] = [states(), box.git('count-objects')];
      t.like(await box.attempt('worktree', 'land', 'fix/x', '--yes'), {
        status: 1,
        stderr:
          'reprise: fix/x conflicts with main in a.txt, so nothing was changed; merge main into it first\n',
      });
      t.deepEqual([states(), box.git('count-objects')], [before, objects]);

      box.git('reset', '-q', '--hard', 'HEAD~');
      box.write('b.txt', 'staged in the base\n');
      box.git('add', 'b.txt');
      box.writeAll({'c.txt': 'unstaged in the base\n', 'notes.txt': 'untracked in the base\n'});
      const base = box.state();
      for (const name of ['pre-commit', 'pre-merge-commit', 'post-merge'])
        box.hook(name, `echo ${name} >> ~/hooks`);
      box.hook('commit-msg', 'printf "\\nChecked: yes\\n" >> "$1"');
      t.regex(
        await land(box, 'fix/x', '--dry-run'),
        /1 commit:\n {2}Change the start\nCommitted first.*main gains 3 files, \+3 −2.*Closes pane %2/s,
      );
      await t.throwsAsync(box.ask('worktree', 'land', 'fix/x'), {message: /add --yes/});
      t.is(box.read('../hooks'), undefined);
      t.regex(await land(box, 'fix/x'), /^Landed fix\/x in main as \w{8}, and its worktree is removed$/);

      t.deepEqual(subjects(box), [
        "Merge branch 'fix/x' into main",
        'fix/x',
        'Change the start',
        'Change the end',
        'Begin',
      ]);
      t.is(
        box.git('log', '-2', '--topo-order', '--format=%an <%ce> %b'),
        'Test User <user@example.com> Checked: yes\n\n'.repeat(2).trimEnd(),
      );
      t.is(box.read('../hooks'), 'pre-commit\npre-merge-commit\npost-merge');
      t.deepEqual(
        [box.read('a.txt'), box.read('new/ü "n".txt'), box.read('.env')],
        ['unstaged', 'new', undefined],
      );
      t.regex(box.read('long.txt'), /^first.*last$/s);
      t.deepEqual({...box.state(), head: ''}, {...base, head: ''});
      t.deepEqual(
        [existsSync(path), await box.pane(pane), box.git('branch', '--list', 'fix/x')],
        [false, undefined, ''],
      );
      await box.run('worktree', 'recover');
      t.is(box.read(join(path, '.env')), 'secret');
    },
  );

test('a squash with --keep can be followed by more work on the same lines, and another squash', async t => {
  const {box, pane, path} = await diverged(t);

  await land(box, 'fix/x', '--squash', '--keep', '-m', '# Fix `x`\n\n$(touch owned)');
  t.like(await box.listing('fix/x'), {landed: true, changed: 0, panes: [pane], files: []});
  t.is(box.git('log', '-1', '--format=%B'), '# Fix `x`\n\n$(touch owned)');
  box.writeAll({'a.txt': 'again\n'}, path);
  await land(box, 'fix/x', '--squash', '-m', 'Again');

  t.deepEqual(subjects(box), ['Again', '# Fix `x`', 'Change the end', 'Begin']);
  t.deepEqual([box.read('a.txt'), box.state().status], ['again', '']);
});

test('whichever hook refuses, and whatever is in the way, nothing changes anywhere', async t => {
  const {box, path, states} = await diverged(t);
  const refused = async (message, ...options) => {
    const before = states();
    await t.throwsAsync(box.ask('worktree', 'land', 'fix/x', '--yes', ...options), {message});
    t.deepEqual(states(), before);
  };
  for (const [hook, ...options] of [
    ['pre-commit'],
    ['pre-commit', '--squash'],
    ['commit-msg'],
    ['pre-merge-commit'],
  ]) {
    box.hook(hook, 'echo the tests fail >&2; echo in two lines >&2; exit 1');
    await refused(/refused.*, so nothing was landed: in two lines/, ...options);
    if (hook === 'commit-msg')
      t.regex((await box.attempt('worktree', 'land', 'fix/x', '-y')).stderr, /the tests fail/);
    rmSync(box.path(`.git/hooks/${hook}`));
  }
  for (const file of ['a.txt', 'new/ü "n".txt', 'new']) {
    box.write(file, 'mine\n');
    await refused(/has uncommitted changes to .*, which this would overwrite/);
    box.git('stash', '-qu');
  }
  box.write('.git/refs/heads/main.lock', '');
  box.write('a.txt', 'unstaged\n');
  await refused(/main could not be moved/);
  rmSync(box.path('.git/refs/heads/main.lock'));
  box.git('config', 'core.hooksPath', '.hooks');
  box.write('.git/info/exclude', '.hooks\n');
  box.write('.hooks/pre-commit', '#!/bin/sh\n! git diff --cached | grep ^+first\n', {mode: 0o755});
  await refused(/the pre-commit hook refused.*\+first/, '--squash');
  box.write('debug.log', 'mine, and ignored\n');
  box.writeAll({'debug.log': 'theirs\n'}, path);
  box.git('add', '-f', 'debug.log', {in: path});
  await refused(/main could not be moved.*debug\.log/);
  box.git('init', '-q', 'inner', {in: path});
  await refused(/inner\/ is a repository of its own/);
});

test('on the screen, keys that are typed while a hook runs reach no pane, and Esc takes the land back', async t => {
  const {box, states} = await diverged(t);
  box.hook('post-commit', 'touch ~/hooked; until [ -e ~/go ]; do sleep 0.05; done');
  const [terminal, before] = [await box.attach(), states()];
  const begin = async () => {
    rmSync(box.path('../hooked'), {force: true});
    terminal.keys('C-b', ':', 'worktree land fix/x --yes', 'Enter');
    await until(() => existsSync(box.path('../hooked')));
    await terminal.shows('Landing…');
  };
  await begin();
  terminal.keys('C-c');
  await terminal.hides('Landing…');
  t.deepEqual(states(), before);

  await begin();
  terminal.keys('meant for the agent', 'Enter');
  box.write('../go', '');
  await terminal.shows('Landed fix/x');
  await box.enter('%1', 'later');
  t.notRegex(await box.captured('%1', 'later'), /meant/);
});

test('work that is stacked on a branch follows it into its base, and a squash takes no upstream commits for its own', async t => {
  const box = new RepositorySandbox(t);
  box.commit({'a.txt': 'first\n'}, 'First', (await box.worktree('first')).path);
  box.commit({'b.txt': 'second\n'}, 'Second', (await box.worktree('second', '--base', 'first')).path);
  await land(box, 'first');
  box.git('update-ref', 'refs/remotes/origin/main', 'second');
  box.writeAll({'c.txt': 'third\n'}, (await box.worktree('third', '--base', 'origin/main')).path);

  await t.throwsAsync(box.ask('worktree', 'land', 'third', '--squash', '-y'), {
    message: /main lacks commits of origin\/main/,
  });
  await land(box, 'second');
  await land(box, 'third', '--squash');
  t.deepEqual(subjects(box), ['third', 'Second', 'First', 'Begin']);
});

test('a base that is not checked out moves alone, and a detached HEAD lands and starts worktrees too', async t => {
  const box = new RepositorySandbox(t);
  box.git('branch', 'release');
  const odd = await box.worktree('ü/$(x);&\'"', '--base', 'release');
  box.writeAll({'-rf': 'odd\n'}, odd.path);
  const before = box.state();
  await land(box, 'ü/$(x);&\'"', '-m', 'Odd');
  t.deepEqual([subjects(box, 'release'), box.state()], [['Odd', 'Begin'], before]);

  box.git('worktree', 'add', '-q', '--detach', '../loose');
  box.commit({'a.txt': 'loose\n'}, 'Loose', box.path('../loose'));
  await land(box, '../loose');
  t.deepEqual(subjects(box), ['Loose', 'Begin']);

  box.git('checkout', '-q', '--detach');
  box.writeAll({'b.txt': 'adrift\n'}, (await box.worktree('adrift')).path);
  await t.throwsAsync(land(box, 'adrift'), {message: /which is no local branch; name one with --into/});
  await land(box, 'adrift', '--into', 'main');
  t.deepEqual(subjects(box), ['adrift', 'Loose', 'Begin']);
});

test('a land is refused while the agent works or asks, and its conversation stays in History', async t => {
  const box = new RepositorySandbox(t);
  box.git('worktree', 'add', '-q', '../by-hand');
  await box.run('new-tab', '--', 'cat');
  const pane = await box.run('new-tab', '-c', '../by-hand', '--agent', 'claude');
  await box.prompt(pane, 'do edit a.txt new');
  await box.run('send', '-t', pane, '--enter', 'ask');
  await box.reaches(pane, 'blocked');
  await t.throwsAsync(box.ask('worktree', 'land', 'by-hand', '--yes'), {message: /pane %2 is working/});

  await box.run('send-keys', '-t', pane, 'y');
  await box.reaches(pane, 'done');
  await land(box, 'by-hand');

  t.is(box.read('a.txt'), 'new');
  t.like(await box.json('history'), [{title: 'do edit a.txt new', turns: 2}]);
});

test('a submodule’s commit that only the worktree has is kept, and its uncommitted work stops the land', async t => {
  const box = new RepositorySandbox(t);
  box.addSubmodule();
  const {path} = await box.worktree('bump');
  box.git('submodule', '-q', 'update', '--init', {in: path});
  box.writeAll({'lib/lib.txt': 'better\n'}, path);
  await t.throwsAsync(box.ask('worktree', 'land', 'bump', '--yes'), {
    message: /the submodule lib has uncommitted changes/,
  });
  box.commit({}, 'Improve the library', join(path, 'lib'));
  t.regex((await box.json('review', '-C', path)).files[0].note, /^submodule, \w{8} → \w{8}$/);

  t.regex(await land(box, 'bump'), /git submodule update/);
  box.git('gc', '-q', '--prune=now', {in: box.path('lib')});
  box.git('submodule', '-q', 'update');

  t.is(box.read('lib/lib.txt'), 'better');
});
