import {existsSync, readFileSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {Script} from 'node:vm';
import {cacheOf, readBundle, runBundle} from '../../dist/storage/precompiled.js';
import {precompile} from '../../scripts/compile/precompile.js';
import {otherBuild} from '../support/other-build.js';
import {Sandbox} from '../support/sandbox.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const DIST = new URL('../../dist/', import.meta.url);
const sourceOf = word => `(async url => ['${word}', url])`;

for (const name of ['server/program.js', 'transcripts/worker.js', 'client/attach-entry.js'])
  test(`V8 takes the bytecode of ${name}`, t => {
    const {source, cachedData} = readBundle(new URL(name, DIST));
    t.false(new Script(source, {cachedData}).cachedDataRejected);
  });

for (const [what, change, word] of [
  ['its script is changed to one of the same length', url => writeFileSync(url, sourceOf('brick')), 'brick'],
  [
    'it is cut short',
    url => writeFileSync(cacheOf(url), readFileSync(cacheOf(url)).subarray(0, -8)),
    'apple',
  ],
  ['it is empty', url => writeFileSync(cacheOf(url), ''), 'apple'],
  ['it is missing', url => rmSync(cacheOf(url)), 'apple'],
])
  test(`bytecode is passed over if ${what}`, async t => {
    const path = join(scratchFolder(t), 'a #1 100%.js');
    const url = pathToFileURL(path);
    writeFileSync(path, sourceOf('apple'));
    await precompile(path);
    t.truthy(readBundle(url).cachedData);
    change(url);
    t.is(readBundle(url).cachedData, undefined);
    t.deepEqual(await runBundle(readBundle(url)), [word, url.href]);
  });

test('under another Node, the first start keeps its bytecode in the cache folder, and the next takes it', async t => {
  const box = new Sandbox(t);
  const cli = otherBuild(box, (text, path) =>
    /(program|attach-entry)\.js$/.test(path) ? `${text}\n` : text,
  );
  const kept = ['program', 'attach-entry'].map(name => join(box.home, `.cache/reprise/${name}.js.cache`));
  const stamps = () => kept.map(path => statSync(path).ino);
  await box.terminal([cli]).shows('1 shell');
  await until(() => kept.every(existsSync));
  const check = `const {readBundle} = await import('${new URL('storage/precompiled.js', DIST)}');
    for (const name of ['server/program.js', 'client/attach-entry.js']) {
      const {source, cachedData} = readBundle(new URL(name, '${pathToFileURL(cli)}'));
      console.log(new vm.Script(source, {cachedData}).cachedDataRejected);
    }`;
  t.is((await box.exec(['node', '--input-type=module', '-e', check])).stdout, 'false\nfalse\n');

  await box.run('kill-server');
  const damaged = stamps();
  for (const path of kept) writeFileSync(path, readFileSync(path).fill(7, 5000, 6000));
  await box.terminal([cli]).shows('1 shell');
  await until(() => stamps().every((inode, at) => inode !== damaged[at]));
});
