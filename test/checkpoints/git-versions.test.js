// Checkpoints with gits older and newer than the machine's. `node scripts/fetch-gits.js` fetches them.
import {execFileSync} from 'node:child_process';
import {existsSync, mkdirSync, readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import test from 'ava';
import which from 'which';
import {currentBranch} from '../../dist/git/current-branch.js';
import {isWorkTreeTop} from '../../dist/git/git-folder.js';
import {ProjectOnDisk} from '../support/project-on-disk.js';
import {Sandbox} from '../support/sandbox.js';
import {scratchFolder} from '../support/scratch-folder.js';

const [OLD, NEW] = ['2.35', '2.56'].map(version =>
  fileURLToPath(new URL(`../../.gits/${version}/bin/git`, import.meta.url)),
);
const fetched = existsSync(OLD) && existsSync(NEW) ? test : test.skip;
const traced = which.sync('strace', {nothrow: true}) ? fetched : test.skip;

/** Puts a script in git's place, since a test's environment never reaches git. Returns a PATH that finds it. */
function installGit(folder, command) {
  mkdirSync(join(folder, 'bin'), {recursive: true});
  rmSync(join(folder, 'bin/git'), {force: true});
  writeFileSync(join(folder, 'bin/git'), `#!/bin/sh\n${command} "$@"\n`, {mode: 0o755});
  return `${join(folder, 'bin')}:${process.env.PATH}`;
}

const defaulting = (refs, hash) => `GIT_DEFAULT_REF_FORMAT=${refs} GIT_DEFAULT_HASH=${hash} exec '${NEW}'`;

/** As release 0.1.0 did. */
function initialise(folder, path) {
  const env = {PATH: path, GIT_DIR: join(folder, 'data/git')};
  mkdirSync(join(env.GIT_DIR, 'info'), {recursive: true});
  execFileSync('git', ['init', '--quiet', '--bare', '--shared=0600', '--template='], {env});
  writeFileSync(
    join(env.GIT_DIR, 'info/attributes'),
    '* -text -eol -crlf -filter -ident -working-tree-encoding !diff\n',
  );
  return (...args) =>
    execFileSync('git', args, {
      cwd: join(folder, 'project'),
      env: {...env, GIT_WORK_TREE: join(folder, 'project')},
      encoding: 'utf8',
    }).trim();
}

fetched("with git 3.0's defaults, a new repository keeps its checkpoints through a pruning", async t => {
  const folder = scratchFolder(t);
  const disk = await ProjectOnDisk.in(folder, {path: installGit(folder, defaulting('reftable', 'sha256'))});
  disk.put('a', 'old');
  const [before, checkpoint] = [disk.look(), await disk.checkpoint()];
  disk.put('a', 'new');
  await disk.checkpoint();
  await disk.project.prune();
  await disk.restore(checkpoint);
  t.deepEqual([disk.look(), checkpoint.tree.length], [before, 40]);
});

for (const [refs, hash] of [
  ['reftable', 'sha1'],
  ['files', 'sha256'],
  ['reftable', 'sha256'],
])
  fetched(`what 0.1.0 stored with ${refs} and ${hash} opens, outlasts a pruning and is restored`, async t => {
    const folder = scratchFolder(t);
    const path = installGit(folder, defaulting(refs, hash));
    let disk = await ProjectOnDisk.in(folder, {path});
    const git = initialise(folder, path);
    disk.put('.gitignore', '*.log\n');
    disk.put('src/a', 'old');
    disk.put('link', {target: 'src/a'});
    git('add', '.');
    const before = disk.look();
    const checkpoint = {
      id: 'c0',
      when: 'after',
      time: 1,
      tree: git('write-tree'),
      skipped: [],
      approximate: false,
    };
    disk.project.records.entries.push({
      kind: 'named',
      conversations: [],
      checkpoints: [checkpoint],
      changes: [],
    });
    await disk.project.save();
    for (const name of ['src/a', 'link', 'added']) disk.put(name, 'new');
    git('add', '.');
    const after = disk.look();

    const reopen = async () => {
      disk = await ProjectOnDisk.in(folder, {path});
      t.is(disk.project.damage, undefined);
      await disk.project.prune({bare: true});
    };
    await reopen();
    await disk.restore(checkpoint);
    t.deepEqual(disk.look(), before);
    await reopen();
    await disk.undo();
    t.deepEqual(disk.look(), after);
    disk.put('nested/file', 'inner');
    disk.git('-C', 'nested', 'init');
    t.true((await disk.held(await disk.checkpoint())).includes('nested/file'));
  });

test('a checkpoint whose files an earlier pruning took says so', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  await t.throwsAsync(disk.plan({tree: '1'.repeat(40), skipped: [], time: 1}), {message: /are no longer in/});
});

fetched(
  "a project's own reftable and SHA-256 repository is known for one, and a moved branch is noticed",
  async t => {
    const folder = scratchFolder(t);
    const path = installGit(folder, defaulting('reftable', 'sha256'));
    const main = await ProjectOnDisk.in(folder, {path});
    for (const name of ['.gitignore', 'kept.lock', 'other.lock']) main.put(name, '*.lock\n');
    main.git('init');
    main.git('add', '--force', '.gitignore', 'kept.lock');
    main.git('commit', '-m', 'first');
    main.git('worktree', 'add', '--detach', join(folder, 'linked/project'));
    const linked = await ProjectOnDisk.in(join(folder, 'linked'), {path});
    for (const [at, disk] of [main, linked].entries()) {
      t.true(isWorkTreeTop(disk.root));
      const checkpoint = await disk.checkpoint();
      t.deepEqual(await disk.held(checkpoint), ['.gitignore', 'kept.lock']);
      const named = async () =>
        (await disk.plan(checkpoint)).misses.filter(({why}) => why === 'git').map(miss => miss.path);
      disk.git('status');
      t.deepEqual(await named(), []);
      disk.git('branch', `topic-${at}`);
      t.deepEqual(await named(), [join(at === 0 ? '' : main.root, '.git/reftable/tables.list')]);
      t.not(await currentBranch(disk.root, {PATH: path}), `topic-${at}`);
      disk.git('switch', `topic-${at}`);
      t.is(await currentBranch(disk.root, {PATH: path}), `topic-${at}`);
    }
  },
);

traced(
  'a git from before core.fsync syncs its objects, and its setting goes when git is upgraded',
  async t => {
    const folder = scratchFolder(t);
    const trace = join(folder, 'trace');
    const disk = await ProjectOnDisk.in(folder, {path: installGit(folder, `exec '${NEW}'`)});
    const isSet = () => /fsyncObjectFiles/.test(readFileSync(join(folder, 'data/git/config'), 'utf8'));
    await disk.checkpoint();
    t.false(isSet());

    installGit(folder, `exec strace -A -o '${trace}' -y -e trace=fsync '${OLD}'`);
    disk.put('a', 'old');
    const checkpoint = await disk.checkpoint();
    t.is(readFileSync(trace, 'utf8').match(/^fsync\(.*tmp_obj_/gm)?.length, 2, 'the file and the tree');
    disk.put('a', 'new');
    await disk.project.prune();
    await disk.restore(checkpoint);
    t.is(readFileSync(disk.at('a'), 'utf8'), 'old');

    installGit(folder, `exec '${NEW}'`);
    await disk.checkpoint();
    t.false(isSet());
  },
);

test('doctor says what a git from before core.fsync costs', async t => {
  const box = new Sandbox(t);
  for (const [version, isOld] of [
    ['2.35.3', true],
    ['2.36.0', false],
    ['3.0.0', false],
  ]) {
    box.install('git', `#!/bin/sh\necho git version ${version}\n`);
    const {stdout} = await box.attempt('doctor');
    t.true(stdout.includes(version));
    t.is(/syncs each saved file by itself/.test(stdout), isOld);
  }
});
