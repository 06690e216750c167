// Files that change while a snapshot or a restore reads them.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {chmodSync, readFileSync, writeFileSync} from 'node:fs';
import {open} from 'node:fs/promises';
import {join} from 'node:path';
import which from 'which';
import {feasible, planRestore} from '../../dist/features/checkpoints/plan.js';
import {approve} from '../../dist/features/checkpoints/approval.js';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {ProjectOnDisk} from '../support/project-on-disk.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

const LIMITS = {fileBytes: 20_000_000, files: 1000, totalBytes: 100_000_000};
const ROUNDS = Number(process.env.RUNS ?? 6);

/** Runs `body` in a folder over and over, and resolves to what stops it. It has `fs`, `round` and `big`, which is 3 MB. */
async function churn(t, cwd, body) {
  const script = `const big = Buffer.alloc(3e6);
    const step = round => { big.fill(97 + round % 26); big.write(String(round)); ${body}; if (!round) console.log(); setImmediate(step, round + 1); };
    process.stdin.resume().on('end', () => process.exit());
    step(0);`;
  const child = spawn(process.execPath, ['-e', script], {cwd, stdio: ['pipe', 'pipe', 'inherit']});
  const ended = once(child, 'exit');
  const stop = () => (child.stdin.end(), ended);
  t.teardown(stop);
  await once(child.stdout, 'data');
  return stop;
}

const REWRITE = `fs.writeFileSync('build.log', big)`;
const CLEAR = `fs.rmSync('build.log', {recursive: true, force: true})`;

for (const [what, body, isAlwaysThere] of [
  ['is rewritten', REWRITE, true],
  ['grows', `fs.appendFileSync('build.log', 'line\\n')`, true],
  ['comes and goes', `${REWRITE}; ${CLEAR}`, false],
  [
    'turns into a folder, a symlink and a pipe',
    `if (!round) child_process.execSync('mkfifo ../pipe');
     ${REWRITE}; ${CLEAR}; fs.mkdirSync('build.log'); fs.writeFileSync('build.log/inner', big); ${CLEAR};
     fs.symlinkSync('..', 'build.log'); ${CLEAR}; fs.linkSync('../pipe', 'build.log'); ${CLEAR}`,
    false,
  ],
])
  test(`snapshots and plans succeed while a file ${what}`, async t => {
    const disk = await ProjectOnDisk.in(scratchFolder(t));
    disk.put('a', 'first');
    const first = await disk.checkpoint();
    const stop = await churn(t, disk.root, body);
    const taken = [];
    for (let round = 0; round < ROUNDS; round++) {
      disk.put('a', `round ${round}`);
      taken.push(await disk.project.snapshot(LIMITS));
      const {rows} = await planRestore(disk.project, first, {limits: LIMITS});
      t.is(feasible(rows)[0].path, 'a');
    }
    t.deepEqual(await stop(), [0, null]);
    for (const [round, snapshot] of taken.entries()) {
      const plan = await planRestore(disk.project, snapshot, {limits: LIMITS});
      if (isAlwaysThere) t.false(plan.rows.some(({to}) => to === null));
      await disk.carryOut({...plan, rows: plan.rows.filter(({path}) => path === 'a')});
      t.is(readFileSync(disk.at('a'), 'utf8'), `round ${round}`);
    }
  });

test('a snapshot succeeds though git dies each time that it reads a file of the project', async t => {
  const folder = scratchFolder(t);
  writeFileSync(
    join(folder, 'git'),
    `#!/bin/sh\ncase "$*" in *--replace*) : > "$GIT_DIR/index.lock"; exit 135; esac\nexec '${which.sync('git')}' "$@"\n`,
    {mode: 0o755},
  );
  const disk = await ProjectOnDisk.in(folder, {path: `${folder}:${process.env.PATH}`});
  for (let at = 0; at < 100; at++) disk.put(`file-${at}`, {bytes: `old ${at}`, mode: at % 2 ? 0o755 : 0o644});
  // As if the files had stood still for a minute, so that git is first left to read them itself.
  const {now} = Date;
  t.teardown(() => (Date.now = now));
  Date.now = () => now() + 60_000;
  const [before, checkpoint] = [disk.look(), await disk.checkpoint()];
  for (let at = 0; at < 100; at++) disk.put(`file-${at}`, 'new');
  await disk.restore(checkpoint);
  t.deepEqual(disk.look(), before);
});

test('a file that never stands still to be read is skipped, and no restore deletes or replaces it', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  disk.put('build.log', 'first');
  const first = await disk.checkpoint();
  const handle = await open(disk.at('build.log'));
  const prototype = Object.getPrototypeOf(handle);
  await handle.close();
  const {read} = prototype;
  t.teardown(() => (prototype.read = read));
  let count = 0;
  prototype.read = function (...args) {
    if (args[0].length !== 12) writeFileSync(disk.at('build.log'), String(++count).repeat(20 + count));
    return read.apply(this, args);
  };
  const checkpoint = await disk.checkpoint();
  t.deepEqual(checkpoint.skipped, ['build.log']);
  t.like(await disk.restore(first), [{path: 'build.log', obstacle: 'it keeps changing'}]);
  prototype.read = read;
  disk.put('build.log', 'done');
  t.deepEqual(await disk.restore(checkpoint), []);
  t.is(readFileSync(disk.at('build.log'), 'utf8'), 'done');
});

test('the files of a folder that could not be read are not deleted once it can be', async t => {
  const folder = scratchFolder(t);
  const unprivileged = process.getuid() === 0 ? 'setpriv --bounding-set=-all --inh-caps=-all' : '';
  writeFileSync(join(folder, 'git'), `#!/bin/sh\nexec ${unprivileged} '${which.sync('git')}' "$@"\n`, {
    mode: 0o755,
  });
  const disk = await ProjectOnDisk.in(folder, {path: `${folder}:${process.env.PATH}`});
  disk.put('data/caf\xc3\xa9/deep/table', 'precious');
  const before = disk.look();
  chmodSync(disk.at('data/caf\xc3\xa9'), 0);
  const checkpoint = await disk.checkpoint().finally(() => chmodSync(disk.at('data/caf\xc3\xa9'), 0o755));
  disk.put('data/new', 'new');
  await disk.restore(checkpoint);
  t.deepEqual([disk.look(), checkpoint.skipped], [before, ['data/caf\xc3\xa9/']]);
});

test('a file that is away just when it would be read is skipped, and not taken for deleted', async t => {
  const folder = scratchFolder(t);
  const disk = await ProjectOnDisk.in(folder);
  disk.put('saved', 'old');
  const {repository} = disk.project;
  const {inScratch, inProject} = repository;
  repository.inScratch = work => (disk.put('saved', undefined), inScratch.call(repository, work));
  repository.inProject = (args, options) => {
    if (args.includes('--force-remove')) disk.put('saved', 'new');
    return inProject.call(repository, args, options);
  };
  // However slow the machine, the file counts as one that has just changed.
  const [{now}, start] = [Date, Date.now()];
  t.teardown(() => (Date.now = now));
  Date.now = () => start;
  const checkpoint = await disk.checkpoint();
  Object.assign(repository, {inScratch, inProject});
  t.deepEqual([checkpoint.skipped, await disk.restore(checkpoint)], [['saved'], []]);
});

for (const yes of [true, undefined])
  test(`a restore ${yes ? 'with --yes' : 'that asks'} leaves a file that changes under each plan`, async t => {
    const disk = await ProjectOnDisk.in(scratchFolder(t));
    for (const name of ['a', 'build.log']) disk.put(name, 'old');
    const checkpoint = await disk.checkpoint();
    disk.put('a', 'new');
    let count = 0;
    const rewrite = () => disk.put('build.log', `line ${++count}`);
    rewrite();
    const client = {
      caller: {interactive: true},
      gone: new AbortController().signal,
      notice() {},
      request: async () => count < 20,
    };
    const {plan} = await approve(
      {checkpoints: {workingIn: () => []}, client, flags: {yes}},
      {
        project: disk.project,
        title: 'Restore',
        besides: [],
        wanted: () => true,
        plan: () => disk.plan(checkpoint).finally(rewrite),
        carryOut: (planned, rows) => disk.carryOut({...planned, rows}),
      },
    );
    t.deepEqual(
      plan.rows.map(({obstacle}) => obstacle),
      [undefined, 'it keeps changing'],
    );
    t.deepEqual(
      disk.look().map(([, , text]) => text),
      ['old', `line ${count}`],
    );
  });

test('the commands succeed while a log is rewritten, and the other files go back', async t => {
  const box = new CheckpointSandbox(t);
  await box.run('-d');
  box.write('build.log', 'first');
  await box.run('checkpoint', 'start');
  await churn(t, box.project, REWRITE);
  for (let round = 0; round < ROUNDS / 2; round++) {
    box.write('a.txt', 'new');
    await box.run('checkpoint', `round-${round}`);
    await box.run('restore', 'start', '--all', '--yes');
    t.is(box.read('a.txt'), 'old');
  }
});
