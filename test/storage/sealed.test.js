import {readFileSync, statSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {readOrMakeKey} from '../../dist/storage/key-file.js';
import {Sealer} from '../../dist/storage/sealed.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

const sealer = await Sealer.create('a key');

test('a record opens under its own key and context, and no other', async t => {
  const record = sealer.seal('secret 😀', 'here');
  t.false(record.includes('secret'));
  t.is((await Sealer.create('a key\r\n')).open(record, 'here'), 'secret 😀');
  t.is(sealer.open(record, 'there'), undefined);
  t.is((await Sealer.create('another key')).open(record, 'here'), undefined);
});

test('the same text never seals the same way twice', t => {
  t.notDeepEqual(sealer.seal('text', 'here'), sealer.seal('text', 'here'));
});

test('a record with any byte changed, or cut anywhere, does not open', t => {
  const record = sealer.seal('text', 'here');
  for (let at = 0; at < record.length; at++) {
    const changed = Buffer.from(record);
    changed[at] ^= 1;
    t.is(sealer.open(changed, 'here'), undefined);
    t.is(sealer.open(record.subarray(0, at), 'here'), undefined);
  }
});

test('a record of format 1 still opens', t => {
  const record = 'AY7Sx5LGgvpeGKii/ZNtPhOWfssJcsXWlckS4SZOhTP8Z5B673tvBDSuw9icOtpJxTvu69U=';
  t.is(sealer.open(Buffer.from(record, 'base64'), 'here'), 'text');
});

test('servers that start together get one private key', async t => {
  const path = join(scratchFolder(t), 'reprise', 'key');
  const keys = await Promise.all(Array.from({length: 8}, () => readOrMakeKey(path)));
  t.deepEqual([...new Set(keys)], [readFileSync(path, 'utf8')]);
  t.is(Buffer.from(keys[0], 'base64').length, 32);
  t.deepEqual(
    [dirname(path), path].map(each => statSync(each).mode & 0o777),
    [0o700, 0o600],
  );
});

test('an emptied key file is refused, and not replaced', async t => {
  const path = join(scratchFolder(t), 'key');
  writeFileSync(path, '\n');
  await t.throwsAsync(readOrMakeKey(path), {message: /is empty; put the key back/});
  t.is(readFileSync(path, 'utf8'), '\n');
});
