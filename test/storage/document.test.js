import {mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {Document} from '../../dist/storage/document.js';
import {STATE_FORMAT} from '../../dist/workspace/records.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

const open = path => Document.open(path, STATE_FORMAT);

/** A document saved with 2 and then with 3 as its next pane. */
async function saved(t) {
  const folder = join(scratchFolder(t), 'data');
  mkdirSync(folder);
  const path = join(folder, 'state.json');
  const document = await open(path);
  for (const nextPane of [2, 3]) {
    document.data.nextPane = nextPane;
    await document.save();
  }
  return {folder, path, document};
}

test('a missing document opens empty, with no complaint', async t => {
  const {data, damage} = await open(join(scratchFolder(t), 'state.json'));
  t.deepEqual([data, damage], [STATE_FORMAT.empty(), undefined]);
});

test('a save reaches the disk, in private files, and leaves no draft', async t => {
  const {folder, path} = await saved(t);
  t.is((await open(path)).data.nextPane, 3);
  const modes = readdirSync(folder).map(name => [name, statSync(join(folder, name)).mode & 0o777]);
  t.deepEqual(Object.fromEntries(modes), {'state.json': 0o600, 'state.json.previous': 0o600});
});

test('each of many overlapping saves resolves only once its change is on disk', async t => {
  const {path, document} = await saved(t);
  const checks = [];
  for (let nextPane = 4; nextPane < 60; nextPane++) {
    document.data.nextPane = nextPane;
    checks.push(
      document.save().then(() => t.true(JSON.parse(readFileSync(path, 'utf8')).nextPane >= nextPane)),
    );
    await new Promise(setImmediate);
  }
  await Promise.all(checks);
});

const DAMAGED = {
  empty: '',
  'cut off': '{"version": 1, "nextP',
  'a list': '[]',
  null: 'null',
  zeroed: '\0\0\0\0',
  misshapen: '{"version": 1}',
};
for (const [name, text] of Object.entries(DAMAGED)) {
  test(`a document that is ${name} is kept aside, and the previous save is loaded`, async t => {
    const {path} = await saved(t);
    writeFileSync(path, text);
    const {data, damage} = await open(path);
    t.is(data.nextPane, 2);
    const [, kept] = /kept as (.+); the previous save was loaded$/.exec(damage);
    t.is(readFileSync(kept, 'utf8'), text);
  });
}

test('with both generations damaged it starts empty, and says so', async t => {
  const {path} = await saved(t);
  for (const each of [path, `${path}.previous`]) writeFileSync(each, '{');
  const {data, damage} = await open(path);
  t.deepEqual(data, STATE_FORMAT.empty());
  t.regex(damage, /starting empty$/);
});

test('a crash between the two renames leaves the previous save in force, and its draft is cleared away', async t => {
  const {folder, path} = await saved(t);
  rmSync(path);
  writeFileSync(`${path}.0123456789ab.tmp`, '{');
  t.like(await open(path), {data: {nextPane: 2}, damage: undefined});
  t.deepEqual(readdirSync(folder), ['state.json.previous']);
});

test('a newer version is refused untouched', async t => {
  const {folder, path} = await saved(t);
  writeFileSync(path, '{"version": 2}');
  await t.throwsAsync(open(path), {message: /written by a newer Reprise; upgrade/});
  t.is(readFileSync(path, 'utf8'), '{"version": 2}');
  t.deepEqual(readdirSync(folder).sort(), ['state.json', 'state.json.previous']);
});

test('a save that fails is reported, and the next one works', async t => {
  const {folder, path, document} = await saved(t);
  rmSync(folder, {recursive: true});
  document.data.nextPane = 4;
  await t.throwsAsync(document.save(), {code: 'ENOENT'});
  mkdirSync(folder);
  await document.save();
  t.is((await open(path)).data.nextPane, 4);
});
