import {readFileSync, rmSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {pathToFileURL} from 'node:url';
import {Script} from 'node:vm';
import {cacheOf, readBundle, runBundle} from '../../dist/base/precompiled.js';
import {precompile} from '../../scripts/compile/precompile.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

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
