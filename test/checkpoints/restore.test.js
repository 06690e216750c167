import {existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import {ProjectOnDisk} from '../support/project-on-disk.js';
import {scratchFolder} from '../support/scratch-folder.js';

const NAMES = [
  'a',
  'b',
  'A',
  '-rf',
  ':(top)*',
  'two words ',
  'line\nbreak',
  '"q"\\',
  '\xff\xfe',
  'caf\xc3\xa9',
  'git~1',
  '.gitattributes',
];
const path = fc
  .array(fc.oneof(fc.constantFrom('a', 'b'), fc.constantFrom(...NAMES)), {minLength: 1, maxLength: 3})
  .map(names => names.join('/'));
const bytes = fc.oneof(
  fc.uint8Array(),
  fc.constantFrom('', 'one\r\ntwo\n', '* text eol=crlf ident\n', '$Id$\n'),
);
const thing = fc.oneof(
  {weight: 4, arbitrary: fc.record({bytes, mode: fc.constantFrom(0o644, 0o755, 0o600, 0o700)})},
  fc.record({target: fc.constantFrom('a', '..', 'nowhere', '/')}),
);
const edits = (arbitrary, maxLength) =>
  fc.array(fc.tuple(path, arbitrary), {minLength: 1, maxLength, size: 'max'});

test('for any tree and any edits, a whole restore gives the snapshot, and its undo what was there before', async t => {
  const folder = scratchFolder(t);
  let run = 0;
  const property = fc.asyncProperty(
    edits(thing, 12),
    edits(fc.option(thing, {nil: undefined, freq: 3}), 10),
    async (tree, changes) => {
      const disk = await ProjectOnDisk.in(join(folder, String(run++)));
      for (const edit of tree) disk.put(...edit);
      const [snapshot, checkpoint] = [disk.look(), await disk.checkpoint()];
      for (const edit of changes) disk.put(...edit);
      const before = disk.look({whole: true});
      await disk.restore(checkpoint);
      t.deepEqual(disk.look(), snapshot);
      await disk.project.prune();
      await disk.undo();
      t.deepEqual(disk.look({whole: true}), before);
    },
  );
  await fc.assert(property, {seed: 20_261_226, numRuns: Number(process.env.RUNS ?? 30)});
});

test("no repository is written, none of its settings or hooks play a part, and a nested one's files are restored", async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  const ran = join(disk.root, '../ran');
  for (const [folder, file] of [
    ['.', 'crlf.txt'],
    ['vendor/lib', 'inner.txt'],
  ]) {
    disk.put(`${folder}/${file}`, 'one\r\ntwo\n');
    for (const args of [['init'], ['add', file], ['commit', '-m', 'first']]) disk.git('-C', folder, ...args);
    for (const key of ['core.fsmonitor', 'filter.mark.clean', 'filter.mark.smudge'])
      disk.git('-C', folder, 'config', key, `touch ${ran}; cat`);
    disk.git('-C', folder, 'config', 'core.autocrlf', 'true');
    disk.put(`${folder}/.gitattributes`, '* filter=mark text\n');
  }
  disk.put('../.gitconfig', `[core]\nautocrlf = true\nfsmonitor = touch ${ran}\n`);
  const [before, checkpoint] = [disk.look({whole: true}), await disk.checkpoint()];
  disk.put('crlf.txt', 'changed');
  disk.put('vendor/lib/inner.txt', undefined);
  disk.put('vendor/lib/added.txt', 'new');
  t.is((await disk.restore(checkpoint)).length, 3);
  t.deepEqual(disk.look({whole: true}), before);
  t.false(existsSync(ran));
});

test('what a checkpoint left out is never deleted, whatever the rules have become', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t), {own: ['state']});
  const spared = {
    '.env': 'secret',
    'build/out.js': 'built',
    'local.txt': 'mine',
    'state/log': 'ours',
    'large.bin': 'x'.repeat(200_000),
  };
  disk.git('init');
  for (const [name, text] of Object.entries({
    ...spared,
    '.gitignore': '.env\nbuild/\n*.lock\n',
    '.git/info/exclude': 'local.txt\n',
    'tracked.lock': 'old',
  }))
    disk.put(name, text);
  disk.git('add', '--force', 'tracked.lock');
  disk.put('.gitmodules', {target: 'elsewhere'});
  disk.put('.GIT/file', 'odd');
  const checkpoint = await disk.checkpoint();
  t.deepEqual(checkpoint.skipped, ['.GIT/file', '.gitmodules', 'large.bin']);
  for (const name of ['.gitignore', 'large.bin', 'state/log', 'tracked.lock']) disk.put(name, 'new');
  t.deepEqual(
    (await disk.restore(checkpoint)).map(({path}) => path),
    ['.gitignore', 'tracked.lock'],
  );
  for (const name of Object.keys(spared)) t.true(existsSync(disk.at(name)), name);
});

test('a file of which no copy can be saved, or that an ignored one is in the way of, is left', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  for (const name of ['.gitignore', 'grows', 'out']) disk.put(name, '*.log\n');
  const checkpoint = await disk.checkpoint();
  disk.put('grows', 'x'.repeat(200_000));
  disk.put('out/kept.log', 'precious');
  const before = disk.look({whole: true});
  t.deepEqual(
    (await disk.restore(checkpoint)).map(({obstacle}) => obstacle),
    ['too large to save a copy of', 'out/kept.log is in the way'],
  );
  t.deepEqual(disk.look({whole: true}), before);
});

test('nothing is written through a symlink, even one made after the plan', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  const outside = join(disk.root, '../outside');
  mkdirSync(outside);
  disk.put('src/a.txt', 'old');
  disk.put('first.txt', 'old');
  const checkpoint = await disk.checkpoint();
  for (const name of ['src/a.txt', 'first.txt']) disk.put(name, undefined);
  const plan = await disk.plan(checkpoint);
  disk.put('src', {target: outside});
  await t.throwsAsync(disk.carryOut(plan), {message: /src\/a.txt changed in the middle/});
  t.deepEqual(disk.look(), [['src', 'link', outside]]);
  await disk.restore(checkpoint);
  t.deepEqual([readdirSync(outside), readFileSync(disk.at('src/a.txt'), 'utf8')], [[], 'old']);
});

test('a restore whose saved copies are damaged changes nothing', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  for (const name of ['a', 'b']) disk.put(name, `old ${name}`);
  const checkpoint = await disk.checkpoint();
  for (const name of ['a', 'b']) disk.put(name, 'new');
  const [before, plan] = [disk.look(), await disk.plan(checkpoint)];
  const [, id] = plan.rows[1].to.split(' ');
  rmSync(join(disk.project.repository.folder, 'objects', id.slice(0, 2), id.slice(2)));
  await t.throwsAsync(disk.carryOut(plan), {message: /missing or damaged/});
  t.deepEqual(disk.look(), before);
});

test('a checkpoint of an empty project is restored after a pruning', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  const checkpoint = await disk.checkpoint();
  disk.put('a', 'new');
  await disk.project.prune({bare: true});
  await disk.restore(checkpoint);
  t.deepEqual(disk.look(), []);
});

test('a project whose folder is gone says so, and is restored once that is made again', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  disk.put('src/a.txt', 'old');
  const [before, checkpoint] = [disk.look(), await disk.checkpoint()];
  rmSync(disk.root, {recursive: true});
  await t.throwsAsync(disk.plan(checkpoint), {message: /project is gone; make it again/});
  mkdirSync(disk.root);
  await disk.restore(checkpoint);
  t.deepEqual(disk.look(), before);
});

test('a folder that was renamed by case goes back with the folders inside it', async t => {
  const disk = await ProjectOnDisk.in(scratchFolder(t));
  // The first is written before the others, so the top folder has been listed by the time that theirs is made.
  for (const path of ['Docs/a', 'Src/lib/a', 'Src/lib/b']) disk.put(path, 'old');
  const [snapshot, checkpoint] = [disk.look(), await disk.checkpoint()];
  disk.put('Docs/a', 'new');
  renameSync(disk.at('Src'), disk.at('src'));
  await disk.restore(checkpoint);
  t.deepEqual(disk.look(), snapshot);
});
