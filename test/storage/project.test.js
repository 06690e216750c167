import {execFileSync, spawnSync} from 'node:child_process';
import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {isWorkTreeTop} from '../../dist/git/git-folder.js';
import {projectOf} from '../../dist/git/project.js';
import {SYSTEM_PATH} from '../support/sandbox.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

const COMMIT = 'git -c user.name=A -c user.email=a@example.com commit --allow-empty -m first';
const LINKED = `git init ../main && cd ../main && ${COMMIT} && git worktree add ../top && cd ../top`;

/** Runs a script in an empty folder, and then makes a folder below it to look from. */
function prepared(t, script) {
  const root = scratchFolder(t);
  const [top, below] = [join(root, 'top'), join(root, 'top/src/deep')];
  const env = {PATH: SYSTEM_PATH, HOME: root};
  mkdirSync(top);
  execFileSync('sh', ['-c', script], {cwd: top, env, stdio: 'pipe'});
  mkdirSync(below, {recursive: true});
  const git = spawnSync('git', ['rev-parse', '--show-toplevel'], {cwd: below, env, encoding: 'utf8'});
  return {top, below, gitsTop: git.stdout.trim()};
}

for (const [what, isTop, script] of [
  ['a new repository', true, 'git init'],
  ['a detached HEAD', true, `git init && ${COMMIT} && git checkout --detach`],
  ['a HEAD that is a link', true, 'git init && ln -sf refs/heads/main .git/HEAD'],
  ['a linked worktree', true, LINKED],
  ['a relative .git file', true, 'git init ../main && printf "gitdir: ../main/.git\\r\\n" > .git'],
  ['a .git that is a link', true, 'git init ../main && ln -s ../main/.git .git'],
  ['an empty .git folder', false, 'mkdir .git'],
  ['an empty .git folder within a repository', false, 'git init .. && mkdir .git'],
  ['a .git folder with only hooks', false, 'mkdir -p .git/hooks'],
  ['a repository with no objects', false, 'git init && rm -r .git/objects'],
  ['a repository with no refs', false, 'git init && rm -r .git/refs'],
  ['a HEAD that names nothing', false, 'git init && echo main > .git/HEAD'],
  ['an empty .git file', false, 'touch .git'],
  ['a .git that is a device', false, 'ln -s /dev/null .git'],
  ['a .git that is a pipe', false, 'mkfifo .git'],
  ['a .git that links to itself', false, 'ln -s .git .git'],
]) {
  test(`${what} ${isTop ? 'makes a' : 'makes no'} project, as git says`, t => {
    const {top, below, gitsTop} = prepared(t, script);
    t.deepEqual([isWorkTreeTop(top), gitsTop === top], [isTop, isTop]);
    t.is(projectOf(below), gitsTop || below);
  });
}

test('a worktree whose repository has moved is no work tree, and is still its own project', t => {
  const {top, below, gitsTop} = prepared(t, `${LINKED} && mv ../main ../moved && git init ..`);
  t.deepEqual([isWorkTreeTop(top), gitsTop, projectOf(below)], [false, '', top]);
});
