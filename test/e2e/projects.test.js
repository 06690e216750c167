import {once} from 'node:events';
import {cpSync, existsSync, readFileSync, renameSync, rmSync} from 'node:fs';
import {createServer} from 'node:net';
import {join} from 'node:path';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

async function inRepository(t) {
  const box = new Sandbox(t);
  box.write('file', 'committed');
  box.write('../.gitconfig', '[user]\nname = A\nemail = a@example.com\n');
  await box.exec(['sh', '-c', 'git init -b main && git add . && git commit -m first']);
  return box;
}

const worktree = async (box, branch) => box.pane(await box.run('new-tab', '--worktree', branch));

test('a worktree lies outside the project, lacks uncommitted changes and outlives its pane', async t => {
  const box = await inRepository(t);
  box.write('file', 'uncommitted');
  await box.run('-d');
  const {id, cwd, tab} = await worktree(box, 'fix/upload');
  t.is(tab, 'fix/upload');
  t.true(cwd.startsWith(join(box.home, '.local/share/reprise/worktrees/shop-')));
  t.is((await box.exec(['git', 'branch', '--show-current'], {cwd})).stdout, 'fix/upload\n');
  t.is(readFileSync(join(cwd, 'file'), 'utf8'), 'committed');
  t.is(readFileSync(box.path('file'), 'utf8'), 'uncommitted');
  box.write(join(cwd, 'work'), '');
  await box.run('close', '--yes', '-t', id);
  await box.run('delete', '--yes');
  t.is((await worktree(box, 'fix/upload')).cwd, cwd);
  t.true(existsSync(join(cwd, 'work')));
});

test('a worktree of a branch that exists has its commits, and is added again if its folder was removed', async t => {
  const box = await inRepository(t);
  await box.exec(['sh', '-c', 'git branch old && git rm file && git commit -m second']);
  const {cwd} = await worktree(box, 'old');
  rmSync(cwd, {recursive: true});
  t.is((await worktree(box, 'old')).cwd, cwd);
  t.true(existsSync(join(cwd, 'file')));
});

test('a worktree that cannot be had is refused, with no pane and no branch made', async t => {
  const box = await inRepository(t);
  await box.run('-d');
  for (const [command, cause] of [
    [['new-tab', '--worktree', 'main'], /the branch of the project itself/],
    [['new-tab', '--worktree', '../out'], /not a valid branch name/],
    [['new-tab', '--worktree', 'x', '-C', box.home], /not a git repository/],
    [['new-tab', '--worktree', 'x', '--agent', 'codex'], /not installed/],
    [['split', '--worktree', 'x', '-t', 'nowhere'], /no tab "nowhere"/],
  ]) {
    const {status, stderr} = await box.attempt(...command);
    t.is(status, 1);
    t.regex(stderr, cause);
  }
  t.like(await box.json('status'), {panes: 1});
  t.is((await box.exec(['git', 'branch'])).stdout, '* main\n');
});

const MOVES = {
  renamed: {to: '../store', move: renameSync},
  'moved to another disk': {
    to: '../disk/shop',
    move(from, to) {
      cpSync(from, to, {recursive: true});
      rmSync(from, {recursive: true});
    },
  },
};

for (const [how, {to, move}] of Object.entries(MOVES)) {
  test(`a project that was ${how} is offered its workspace, with its folders and conversations`, async t => {
    const box = new Sandbox(t).installAgents();
    box.write('web/.keep', '');
    await box.run('new-tab', '--cwd', 'web');
    const agent = await box.run('new-tab', '--agent', 'codex');
    await box.prompt(agent, 'apple');
    await box.run('stop');
    const former = box.project;
    box.project = box.path(to);
    move(former, box.project);
    const terminal = box.terminal(['reprise']);
    await terminal.shows('moved here from ~/shop');
    terminal.keys('y');
    await terminal.shows(/heard: apple.*restored.*earlier: apple/s);
    t.like(await box.json('list'), [
      {cwd: box.path('web')},
      {cwd: box.project, launch: {outcome: 'resumed'}},
    ]);
    t.is((await box.json('workspaces')).length, 1);
  });
}

test('an offer that is declined, or cannot be made, leaves the old workspace for adopt', async t => {
  const box = new Sandbox(t);
  await box.run('new-tab', '--name', 'old');
  await box.run('stop');
  const former = box.project;
  box.project = box.path('../store');
  renameSync(former, box.project);
  t.true((await box.attempt('-d')).stderr.includes(`reprise adopt ${former}`));
  await box.run('delete', '--yes');
  const terminal = box.terminal(['reprise']);
  await terminal.shows('moved here');
  terminal.keys('n');
  await terminal.shows('1 shell');
  t.is(await box.run('adopt', former), 'Moved here; it opens with: reprise -w main-moved');
  await box.run('-d', '-w', 'main-moved');
  t.like(await box.json('list', '-w', 'main-moved'), [{tab: 'old', cwd: box.project}]);
});

test("a copy of a project is not offered the original's workspace", async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  cpSync(box.project, box.path('../copy/shop'), {recursive: true});
  t.like(await box.attempt('-d', '-C', '../copy/shop'), {status: 0, stderr: ''});
});

test('a pane that was already running reaches the ssh agent of the latest connection', async t => {
  const box = new Sandbox(t);
  box.write('ask.cjs', "require('net').connect(process.env.SSH_AUTH_SOCK).pipe(process.stdout)");
  const pids = new Set();
  for (const login of ['first', 'second']) {
    const path = join(box.root, login);
    const agent = createServer(socket => socket.end(`agent of the ${login} login\n`)).listen(path);
    t.teardown(() => agent.close());
    await once(agent, 'listening');
    const terminal = await box.attach({env: {SSH_AUTH_SOCK: path}});
    terminal.keys('node ask.cjs', 'Enter');
    await terminal.shows(`agent of the ${login} login`);
    pids.add((await box.pane('%1')).pid);
    await terminal.close();
  }
  t.is(pids.size, 1);
});

const completedPanes = async (box, options) =>
  (await box.run('completions', 'bash', '--', 'send', '-t', '%', options)).split('\n');

for (const [what, script] of [
  ['an empty .git above', 'mkdir ../.git'],
  ['a repository above', 'git init ..'],
  ['a repository in', 'git init'],
]) {
  test(`${what} a plain project leaves its workspace where it is found, running or not`, async t => {
    const box = new Sandbox(t);
    await box.run('new-tab', '--name', 'kept');
    await box.exec(['sh', '-c', script]);
    t.like(await box.json('list'), [{tab: 'kept'}]);
    t.deepEqual(await completedPanes(box, {}), ['%1']);
    await box.crash();
    await box.run('-d');
    t.like(await box.json('workspaces'), {length: 1, 0: {project: box.project, running: true}});
  });
}

test('a workspace that 0.1.0 put under a false .git opens from where its panes work, and is named elsewhere', async t => {
  const box = new Sandbox(t);
  for (const folder of ['web', 'api']) box.write(`${folder}/.keep`, '');
  // This stores what 0.1.0 did for a launch in that folder.
  await box.run('new-tab', '--name', 'kept', '--cwd', 'web');
  await box.run('stop');
  box.write('.git/description', '');
  t.like(await box.attempt('-d', {cwd: box.path('web')}), {status: 0, stderr: ''});
  t.like(await box.json('workspaces'), {length: 1, 0: {project: box.project, running: true}});
  const {stderr} = await box.attempt('-d', {cwd: box.path('api')});
  t.true(stderr.includes(`reprise -C ${box.project}`));
  t.like(await box.json('workspaces'), {length: 2, 1: {project: box.path('api')}});
});
