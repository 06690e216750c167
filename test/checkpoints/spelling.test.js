// Checkpoints on a disk that takes several spellings for one name.
import {readdirSync} from 'node:fs';
import ava from 'ava';
import fc from 'fast-check';
import {folded} from '../../dist/git/snapshots/spelling.js';
import {foldingDisk} from '../support/folding-disk.js';
import {needing} from '../support/needing.js';

const test = process.platform === 'linux' ? needing('cc') : ava.skip;
const [COMPOSED, DECOMPOSED] = ['caf\xc3\xa9', 'cafe\xcc\x81'];
const actions = rows =>
  rows.map(({path, from, to}) => `${from ? (to ? 'change' : 'delete') : 'create'} ${path}`);

for (const [what, files, from, to] of [
  ['a file renamed only by case', ['readme.md', 'other'], 'readme.md', 'README.md'],
  ['a folder renamed only by case', ['src/a', 'src/deep/b'], 'src', 'Src'],
  ['an inner folder renamed only by case', ['src/a', 'src/deep/b'], 'src/deep', 'src/DEEP'],
  ['a file whose accent was decomposed', [COMPOSED], COMPOSED, DECOMPOSED],
  ['a folder whose accent was composed', [`${DECOMPOSED}/a`], DECOMPOSED, COMPOSED],
])
  test(`${what} gets its name back, and an undo renames it again`, async t => {
    const disk = await foldingDisk(t);
    for (const name of files) disk.put(name, `text of ${name}`);
    const [before, checkpoint] = [disk.texts(), await disk.checkpoint()];
    disk.rename(from, to);
    const renamed = disk.texts();
    t.notDeepEqual(renamed, before);
    await disk.restore(checkpoint);
    t.deepEqual(disk.texts(), before);
    await disk.finish();
    t.deepEqual(disk.texts(), before);
    await disk.undo();
    t.deepEqual(disk.texts(), renamed);
    await disk.finish();
    t.deepEqual(disk.texts(), renamed);
  });

test('so does one that was edited too, or that a snapshot saw under neither name', async t => {
  const disk = await foldingDisk(t);
  for (const name of ['edited', 'away']) disk.put(name, 'old');
  const checkpoint = await disk.checkpoint();
  disk.rename('away', 'aside');
  await disk.checkpoint();
  disk.rename('aside', 'AWAY');
  disk.rename('edited', 'Edited');
  disk.put('Edited', 'new');
  await disk.restore(checkpoint);
  t.deepEqual(disk.texts(), {away: 'old', edited: 'old'});
  await disk.undo();
  t.deepEqual(disk.texts(), {AWAY: 'old', Edited: 'new'});
});

test('ignore rules match in any case, and what they leave out moves with its folder', async t => {
  const disk = await foldingDisk(t);
  for (const name of ['.gitignore', 'src/a', 'src/run.LOG']) disk.put(name, '*.log\n');
  const [before, checkpoint] = [disk.texts(), await disk.checkpoint()];
  t.deepEqual(await disk.held(checkpoint), ['.gitignore', 'src/a']);
  disk.rename('src', 'SRC');
  t.deepEqual(actions(await disk.restore(checkpoint)), ['delete SRC/a', 'create src/a']);
  t.deepEqual(disk.texts(), before);
});

test('an ignored file that the project tracks is held under the name that the disk has', async t => {
  const disk = await foldingDisk(t);
  for (const name of ['.gitignore', 'src/a.lock']) disk.put(name, '*.lock\n');
  disk.git('init');
  disk.git('add', '--force', 'src/a.lock');
  await disk.checkpoint();
  disk.rename('src', 'SRC');
  t.deepEqual(await disk.held(await disk.checkpoint()), ['.gitignore', 'SRC/a.lock']);
});

test('neither half of such a rename goes back without the other', async t => {
  const disk = await foldingDisk(t);
  disk.put('a', 'precious');
  const checkpoint = await disk.checkpoint();
  disk.rename('a', 'A');
  const plan = await disk.plan(checkpoint);
  t.deepEqual(actions(plan.rows), ['delete A', 'create a']);
  for (const row of plan.rows) {
    await disk.carryOut({...plan, rows: [row]});
    t.deepEqual(disk.texts(), {A: 'precious'});
  }
});

test('a file that was renamed after a plan or a restore is not the one that they delete', async t => {
  const disk = await foldingDisk(t);
  disk.put('a', 'old');
  const checkpoint = await disk.checkpoint();
  disk.put('a', undefined);
  disk.put('b', 'new');
  const plan = await disk.plan(checkpoint);
  disk.rename('b', 'B');
  await disk.carryOut(plan);
  disk.rename('a', 'A');
  await disk.undo();
  t.deepEqual(disk.texts(), {A: 'old', B: 'new'});
});

test('a file that was too large to hold is not deleted under another spelling', async t => {
  const disk = await foldingDisk(t);
  disk.put('large', 'x'.repeat(200_000));
  const checkpoint = await disk.checkpoint();
  disk.rename('large', 'LARGE');
  disk.put('LARGE', 'small');
  await disk.restore(checkpoint);
  t.deepEqual(disk.texts(), {LARGE: 'small'});
});

test('where git composes accents, a file with decomposed ones is still changed, deleted and renamed', async t => {
  const disk = await foldingDisk(t, {composes: true});
  for (const name of [`${DECOMPOSED}/a`, `${DECOMPOSED}.txt`]) disk.put(name, 'old');
  const checkpoint = await disk.checkpoint();
  for (const name of [`${DECOMPOSED}/a`, `${DECOMPOSED}/new`]) disk.put(name, 'new');
  disk.rename(`${DECOMPOSED}.txt`, `${DECOMPOSED}.TXT`);
  await disk.restore(checkpoint);
  t.deepEqual(disk.texts(), {[`${DECOMPOSED}/a`]: 'old', [`${COMPOSED}.txt`]: 'old'});
});

test('for any two trees of such names, a restore gives the first, and its undo the second', async t => {
  const disk = await foldingDisk(t);
  const path = fc.array(fc.constantFrom('a', 'A', 'b', 'B'), {minLength: 1, maxLength: 3});
  const tree = fc.array(fc.tuple(path, fc.constantFrom('one', 'two')), {minLength: 1, maxLength: 5});
  const plant = files => {
    for (const name of readdirSync(disk.root)) disk.put(name, undefined);
    const first = new Map();
    for (const [names, text] of files) {
      let spelled = '';
      for (const name of names) {
        const next = spelled ? `${spelled}/${name}` : name;
        if (!first.has(folded(next))) first.set(folded(next), next);
        spelled = first.get(folded(next));
      }
      disk.put(spelled, text);
    }
    return disk.texts();
  };
  const property = fc.asyncProperty(tree, tree, async (one, other) => {
    const [before, checkpoint, after] = [plant(one), await disk.checkpoint(), plant(other)];
    await disk.restore(checkpoint);
    t.deepEqual(disk.texts(), before);
    await disk.undo();
    t.deepEqual(disk.texts(), after);
  });
  await fc.assert(property, {
    seed: 20_261_229,
    numRuns: Number(process.env.RUNS ?? 25),
    includeErrorInReport: true,
  });
});
