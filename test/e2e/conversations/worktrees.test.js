import {mkdirSync, rmSync} from 'node:fs';
import {worktreesName} from '../../../dist/storage/paths.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {claudeConversation} from '../../support/transcripts.js';

function withRepository(t) {
  const box = new Sandbox(t).installAgents();
  let count = 0;
  const git = async (folder, ...args) => {
    const {status, stderr} = await box.exec([
      'git',
      '-c',
      'user.name=A',
      '-c',
      'user.email=a@b',
      '-C',
      folder,
      ...args,
    ]);
    if (status !== 0) throw new Error(stderr);
  };
  return {
    box,
    git,
    async init(folder) {
      mkdirSync(box.path(folder), {recursive: true});
      await git(folder, 'init');
      await git(folder, 'commit', '--allow-empty', '-m', 'first');
    },
    add: (folder, repository = '.') => git(repository, 'worktree', 'add', '--detach', box.path(folder)),
    talk(folder, title) {
      const id = `${String(++count).padStart(8, '0')}-0000-4000-8000-000000000000`;
      claudeConversation(box.home, {id, cwd: box.path(folder), prompts: [title]});
      return id;
    },
    titles: async (folder = '.') =>
      JSON.parse(await box.runProgram('history', '--json', {cwd: box.path(folder)}))
        .map(({title}) => title)
        .sort(),
  };
}

test('conversations stay when worktrees go that history has never seen, as far as there is evidence', async t => {
  const {box, git, init, add, talk, titles} = withRepository(t);
  await init('.');
  const own = `../.local/share/reprise/worktrees/${worktreesName(box.project)}/fix/retry`;
  const folders = {own, agents: '.claude/worktrees/brave', deleted: '../deleted', traceless: '../shop-copy'};
  for (const [title, folder] of Object.entries(folders)) {
    await add(folder);
    talk(`${folder}/src`, title);
    if (title === 'deleted') rmSync(box.path(folder), {recursive: true});
    else await git('.', 'worktree', 'remove', box.path(folder));
  }
  t.deepEqual(await titles(), ['agents', 'deleted', 'own']);
  await git('.', 'worktree', 'prune');
  t.deepEqual(await titles(), ['agents', 'deleted', 'own']);
  t.deepEqual(
    box.filesHolding('deleted').filter(path => path.startsWith(box.dataDir)),
    [],
  );
});

test('a worktree is remembered once a pane has run in it, or any history has been listed', async t => {
  const {box, git, init, add, talk, titles} = withRepository(t);
  // The folder around the worktrees is a repository too, as a home with its dotfiles may be.
  for (const folder of ['.', '..']) await init(folder);
  await add('../listed');
  talk('../listed', 'listed');
  await titles('..');
  await git('.', 'worktree', 'remove', '../listed');
  await add('../paned');
  await box.runProgram('new-tab', '-d', {cwd: box.path('../paned')});
  talk('../paned', 'paned');
  await box.run('kill-server');
  await git('.', 'worktree', 'remove', '../paned');
  t.deepEqual([await titles(), await titles('..')], [['listed', 'paned'], []]);
});

test('a path that is used again parts its conversations by their time', async t => {
  const {box, git, init, add, talk, titles} = withRepository(t);
  for (const folder of ['.', '../other']) await init(folder);
  await add('../tree');
  const first = talk('../tree', 'first');
  await titles();
  await git('.', 'worktree', 'remove', '../tree');
  await add('../tree', '../other');
  talk('../tree', 'second');
  t.deepEqual([await titles(), await titles('../other')], [['first'], ['second']]);
  t.regex((await box.attempt('resume', '-d', first)).stderr, /~\/tree is now another repository's/);

  await git('../other', 'worktree', 'remove', '../tree');
  await init('../tree');
  talk('../tree', 'third');
  t.deepEqual(
    [await titles(), await titles('../other'), await titles('../tree')],
    [['first'], ['second'], ['third']],
  );

  rmSync(box.path('../tree'), {recursive: true});
  await add('../tree');
  talk('../tree', 'fourth');
  t.deepEqual([await titles(), await titles('../other')], [['first', 'fourth'], ['second']]);
  t.like(await box.attempt('resume', '-d', first), {status: 0});
});

test("a removed worktree's conversation goes on only as a branch in the project, or where it was", async t => {
  const {box, init, add, talk} = withRepository(t);
  await init('.');
  const older = talk('.', 'older');
  await add('../tree');
  const id = talk('../tree', 'newer');
  rmSync(box.path('../tree'), {recursive: true});
  const refused = await box.attempt('resume', '-d', id);
  t.is(refused.status, 1);
  t.regex(refused.stderr, /~\/tree is gone.*bring it back, or continue as a branch in ~\/shop .*--fork/);
  t.is((await box.json('show', 'last')).id, id);
  const latest = await box.attempt('--continue', '--json');
  t.is(JSON.parse(latest.stdout).id, older);
  t.regex(latest.stderr, /passed over, since its worktree was removed/);

  const branch = await box.json('resume', '-d', '--fork', id);
  await box.captured(branch.pane, 'earlier: newer');
  t.like(await box.pane(branch.pane), {cwd: box.project});
  t.like(await box.json('show', branch.id), {cwd: box.project, title: 'newer'});
});

test('--continue passes over the conversations of removed worktrees that lay inside the project', async t => {
  const {box, git, init, add, talk, titles} = withRepository(t);
  await init('.');
  const older = talk('.', 'older');
  await add('seen');
  talk('seen', 'seen');
  await titles();
  await add('.claude/worktrees/brave');
  talk('.claude/worktrees/brave', 'unseen');
  for (const folder of ['seen', '.claude/worktrees/brave']) await git('.', 'worktree', 'remove', folder);
  t.like(JSON.parse(await box.run('--continue', '--json')), {id: older});
});
