import {existsSync, readlinkSync, statSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import test from 'ava';
import {branchNameFor} from '../../dist/mux/commands/tasks.js';
import {RepositorySandbox} from '../support/repository-sandbox.js';
import {until} from '../support/until.js';

const setUp = (box, setup) => box.write('.reprise/worktree.json', JSON.stringify({setup}));

test('a branch is named from the first words of its task', t => {
  t.deepEqual(
    [
      'Add a retry to the uploader, and test it well',
      'Don’t crash on `..lock`!',
      'Починить загрузку',
      '???',
      'x'.repeat(99),
    ].map(branchNameFor),
    ['add-retry-to-uploader-and-test', 'dont-crash-on-lock', 'починить-загрузку', 'task', 'x'.repeat(32)],
  );
});

test('a name that is cut does not end in a joining word, and one that is whole keeps its end', t => {
  t.deepEqual(['add a retry to the uploader for timeouts', 'fix the sign in'].map(branchNameFor), [
    'add-retry-to-uploader',
    'fix-sign-in',
  ]);
});

test('a worktree starts at its base, with the included ignored files, a number of its own and its first prompt', async t => {
  const box = new RepositorySandbox(t, {
    files: {'.worktreeinclude': '\ufeff# Secrets\r\n.env\r\nlogs/\r\n!logs/big.log\r\n*.txt\r\n'},
  });
  box.git('branch', 'release');
  box.commit({'a.txt': 'later\n'}, 'Move on');
  box.writeAll({
    'api/.env': 'inner\n',
    'logs/a b.log': 'log\n',
    'other.log': 'unnamed\n',
    'untracked.txt': 'not ignored\n',
  });
  box.write('.env', 'secret\n', {mode: 0o600});
  symlinkSync('../.env', box.path('logs/link.log'));

  const {pane, path} = await box.worktree(
    'fix',
    '--base',
    'release',
    '--agent',
    'claude',
    '--prompt',
    'help me\nplease',
  );
  await box.captured(pane, 'heard: help me\nplease');
  await box.captured(
    (await box.worktree('second', '--', 'printenv', 'REPRISE_WORKTREE_NUMBER')).pane,
    /^2$/m,
  );

  t.deepEqual(Object.keys(box.state(path).untracked), ['.env', 'api/.env', 'logs/a b.log', 'logs/link.log']);
  t.is(statSync(join(path, '.env')).mode & 0o777, 0o600);
  t.is(readlinkSync(join(path, 'logs/link.log')), '../.env');
  t.is(box.read(join(path, 'a.txt')), 'old');
  t.like(await box.listing('fix'), {
    base: 'release',
    ahead: 0,
    behind: 0,
    changed: 0,
    landed: false,
    panes: [pane],
    number: 1,
  });
  await box.crash();
  await box.run('-d');
  await until(() => box.launches.length === 2);
  t.deepEqual(
    box.launches.map(({env}) => env.REPRISE_WORKTREE_NUMBER),
    ['1', '1'],
  );

  await t.throwsAsync(box.worktree('fix', '--base', 'main'), {message: /exists, so it has its start/});
  box.hook('post-checkout', 'echo broken; exit 1');
  t.is(box.read(join((await box.worktree('hooked')).path, '.env')), 'secret');
  await t.throwsAsync(box.worktree('third', '--base', 'nowhere'), {message: /"nowhere" is not a branch/});
  for (const args of [
    ['--base', 'main'],
    ['--prompt', 'x'],
  ])
    t.like(await box.attempt('new-tab', ...args), {status: 2});
});

test('the setup command runs in view before the agent, only while it is trusted, and again if a crash cut it short', async t => {
  const box = new RepositorySandbox(t);
  setUp(
    box,
    'echo "readying $REPRISE_WORKTREE_NUMBER of $REPRISE_PROJECT"; until [ -e ~/go ]; do sleep 0.05; done; touch ready',
  );

  const untrusted = await box.attempt('new-tab', '--worktree', 'one', '--', 'ls');
  t.regex(untrusted.stderr, /not trusted, so it does not run; --trust/);
  t.notRegex(await box.captured(untrusted.stdout.trim(), 'a.txt'), /readying/);

  const {pane, path} = await box.worktree('two', '--trust', '--agent', 'claude');
  await box.captured(pane, `readying 2 of ${box.project}`);
  t.like(await box.pane(pane), {status: 'starting', agent: 'claude'});
  t.false(existsSync(box.path('../launches.jsonl')));
  await box.crash();
  box.write('../go', '');
  await box.run('-d');
  await box.reaches(pane, 'idle');
  t.true(existsSync(join(path, 'ready')));
  t.deepEqual(box.filesHolding('readying'), [box.path('.reprise/worktree.json')]);

  await box.captured((await box.worktree('three', '--', 'ls')).pane, /readying 3.*ready\b/s);
  t.notRegex(await box.captured((await box.worktree('three', '--', 'ls')).pane, 'a.txt'), /readying/);
  setUp(box, 'echo changed');
  t.regex((await box.attempt('new-tab', '--worktree', 'four')).stderr, /not trusted/);
  box.write('.reprise/worktree.json', '{"setpu": "make"}');
  await t.throwsAsync(box.worktree('five'), {message: /worktree\.json:1:2: unknown key "setpu".*setup/});
  t.is(await box.listing('five'), undefined);
});

test('an agent that reports no status gets its first prompt too, and a setup command holds off a restart', async t => {
  const box = new RepositorySandbox(t);
  box.install(
    'quiet',
    '#!/bin/sh\nprintf "\\033[?2004hready\\n"\nread -r line\necho "got $line"\nexec cat\n',
  );
  box.write(join(box.configDir, 'agents.json'), JSON.stringify({quiet: {command: 'quiet'}}));
  await box.captured(
    (await box.worktree('one', '--agent', 'quiet', '--prompt', 'begin')).pane,
    /got .*begin/,
  );

  setUp(box, 'echo readying; until [ -e ~/go ]; do sleep 0.05; done');
  const {pane} = await box.worktree('two', '--trust', '--agent', 'claude', '--prompt', 'begin');
  await box.captured(pane, /^readying/m);
  await t.throwsAsync(box.run('restart'), {message: /the setup command of pane %3 is running/});
  box.write('../go', '');

  await box.captured(pane, 'heard: begin');
});

test('after a setup command that fails, the agent and its prompt wait for the user', async t => {
  const box = new RepositorySandbox(t);
  setUp(box, 'echo no such package; exit 3');
  const {pane} = await box.worktree('one', '--trust', '--agent', 'claude', '--prompt', 'begin');

  t.regex(await box.captured(pane, 'Enter goes on without it'), /no such package\n.*exited with status 3/);
  t.false(existsSync(box.path('../launches.jsonl')));
  await box.run('send-keys', '-t', pane, 'Enter');
  await box.captured(pane, 'heard: begin');
});

test("a worktree's row in the overview names its agent, and its branch once", async t => {
  const box = new RepositorySandbox(t);
  await box.run('new-tab', '--agent', 'claude', '--worktree', 'update-the-changelog');
  const terminal = await box.attach({cols: 110});
  terminal.keys('C-b', 'g');

  t.truthy(await terminal.shows(/ shop · claude +update-the-changelog /));
});

test('the picker tries a task in several agents, the list compares them, and a conflict goes back to the agent', async t => {
  const box = new RepositorySandbox(t);
  setUp(box, 'echo readying; exec sleep 0.2 </dev/null >/dev/null 2>&1');
  const terminal = await box.attach({cols: 100});
  terminal.keys('C-b', 'a');
  await terminal.shows('New worktree');
  terminal.keys('worktree', 'Enter', 'do edit a.txt tried', 'Enter', 'Space', 'Down', 'Space', 'Enter');
  await terminal.shows(/echo readying.*in each new worktree\?/s);
  terminal.keys('y');
  await terminal.shows(/readying\n.*heard: do edit a.txt tried/s);
  await box.reaches('%3', 'done');
  box.writeAll({'extra.txt': 'more\n'}, (await box.pane('%3')).cwd);
  t.is(
    await box.run('worktree', 'compare', 'do-edit-txt-tried'),
    [
      'FILE       claude        codex',
      'a.txt      +1 −1         +1 −1',
      'extra.txt  -             +1 −0',
      'In all     1 file +1 −1  2 files +2 −1',
    ].join('\n'),
  );

  terminal.keys('C-b', 'W');
  await terminal.shows(/tried-claude +1 file \+1 −1.*claude: 1 file \+1 −1.*codex: 2 files \+2 −1/s);
  terminal.keys('Enter', 'one commit', 'Enter');
  await terminal.shows('Squash do-edit-txt-tried-claude into main?');
  terminal.keys('y');
  await terminal.shows('Landed do-edit-txt-tried-claude in main');
  t.is(box.git('log', '-1', '--format=%s'), 'do edit a.txt tried');

  box.writeAll({'a.txt': 'another way\n'}, (await box.pane('%3')).cwd);
  terminal.keys('C-b', 'W');
  await terminal.shows('Recover…');
  terminal.keys('Enter', 'by a merge', 'Enter');
  await terminal.shows(/a\.txt.*Ask codex in pane %3 to resolve it\?/s);
  terminal.keys('y');
  await box.captured('%3', /conflicts with the git branch main in:\n- a\.txt/);
});

test('the list has worktrees that git made, and tells what has landed, also by a squash that was made elsewhere', async t => {
  const box = new RepositorySandbox(t);
  const add = (name, ...args) => {
    box.git('worktree', 'add', '-q', ...args.slice(0, 2), box.path(`../${name}`), ...args.slice(2));
    return box.path(`../${name}`);
  };
  box.git('branch', 'release');
  const [squashed, merged, open, detached] = [
    add('squashed'),
    add('merged'),
    add('open', '-b', 'open', 'release'),
    add('detached', '--detach'),
  ];
  add('fresh');
  box.commit({'a.txt': 'one\n'}, 'One', squashed);
  box.commit({'a.txt': 'two\n'}, 'Two', squashed);
  box.commit({'m.txt': 'm\n'}, 'M', merged);
  box.commit({'o.txt': 'o\n'}, 'O', open);
  box.writeAll({'b.txt': 'edit\n', 'new.txt': 'new\n'}, detached);
  box.git('merge', '-q', 'merged');
  box.git('merge', '-q', '--squash', 'squashed');
  box.git('commit', '-qm', 'Squashed');
  const facts = async () =>
    (await box.json('worktree', 'list')).map(each =>
      ['branch', 'base', 'ahead', 'behind', 'changed', 'landed'].map(key => String(each[key])).join(' '),
    );

  t.deepEqual(await facts(), [
    'null main 0 2 2 false',
    'fresh main 0 2 0 false',
    'merged main 0 1 0 true',
    'open release 1 0 0 false',
    'squashed main 2 2 0 true',
  ]);
  box.commit({'a.txt': 'three\n'}, 'Change the same line again');
  box.writeAll({'m.txt': 'more\n'}, merged);
  t.like(await facts(), {2: 'merged main 0 2 1 false', 4: 'squashed main 2 3 0 true'});
});
