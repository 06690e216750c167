import {randomBytes} from 'node:crypto';
import {existsSync, readdirSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {fileURLToPath} from 'node:url';
import test from 'ava';
import {checkpointOf} from '../../dist/features/checkpoints/project.js';
import {idOf} from '../../dist/git/snapshots/repository.js';
import {LIMITS, ProjectOnDisk} from '../support/project-on-disk.js';
import {scratchFolder} from '../support/scratch-folder.js';

const FILES = 1200;
LIMITS.files = 2 * FILES;

const GITS = {
  "the machine's git": process.env.PATH,
  ...Object.fromEntries(
    ['2.35', '2.56']
      .map(version => [version, fileURLToPath(new URL(`../../.gits/${version}/bin/git`, import.meta.url))])
      .filter(([, git]) => existsSync(git))
      .map(([version, git]) => [`git ${version}`, `${dirname(git)}:${process.env.PATH}`]),
  ),
};

async function largeProject(t, path) {
  const disk = await ProjectOnDisk.in(scratchFolder(t), {path});
  const contents = Array.from({length: FILES}, () => randomBytes(600));
  for (const [at, bytes] of contents.entries()) disk.put(`${at % 10}/${at}`, {bytes});
  for (const [name, thing] of Object.entries({
    empty: '',
    large: {bytes: randomBytes(20_000)},
    link: {target: '0/0'},
    script: {bytes: Buffer.from('echo\r\n'), mode: 0o755},
    '.gitattributes': '* text=auto eol=lf',
  }))
    disk.put(name, thing);
  const {repository} = disk.project;
  const packs = () =>
    readdirSync(join(repository.folder, 'objects'), {recursive: true}).filter(name => name.endsWith('.pack'));
  const holds = async at => (await repository.holding([idOf(contents[at], 'sha1')])).size === 1;
  return {disk, packs, holds};
}

for (const [name, path] of Object.entries(GITS))
  test(`with ${name}, a large first snapshot outlasts a pruning and comes back byte for byte`, async t => {
    const {disk, packs} = await largeProject(t, path);
    const [before, checkpoint] = [disk.look(), await disk.checkpoint()];
    t.is(packs().length, disk.project.repository.packsFiles ? 1 : 0);
    for (const name of ['3', 'large', 'link', 'script', 'empty']) disk.put(name);
    await disk.checkpoint();
    await disk.project.prune({bare: true});
    t.true(disk.project.records.bytes > FILES * 600);
    await disk.restore(checkpoint);
    t.deepEqual(disk.look(), before);
  });

test('packs are written again once an eighth is unwanted, or at once when room is short', async t => {
  const {disk, packs, holds} = await largeProject(t, GITS['git 2.56']);
  const {project} = disk;
  const dropping = async (...names) => {
    for (const name of names) disk.put(name);
    project.records.entries = [];
    await disk.checkpoint();
    await project.prune();
  };
  await disk.checkpoint();
  const first = packs();
  await dropping('0/0');
  t.deepEqual([packs(), await holds(0)], [first, true]);
  await project.prune({wholly: true});
  t.deepEqual([await holds(0), await holds(1)], [false, true]);

  const {bytes} = project.records;
  await dropping('1', '2');
  t.deepEqual([await holds(1), await holds(3), packs().length], [false, true, 1]);
  t.true(project.records.bytes < bytes * 0.9);

  // Trees are in the pack by now, and a pruning must still keep what they name.
  const [before, kept] = [disk.look(), checkpointOf(await project.snapshot(LIMITS), 'after')];
  disk.put('3');
  await disk.checkpoint();
  await project.prune({bare: true});
  await disk.restore(kept);
  t.deepEqual(disk.look(), before);
});
