import {mkdirSync, renameSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {canonical, expandHome} from '../../dist/platform/paths.js';
import {socketPath} from '../../dist/storage/paths.js';
import {folderIdentity} from '../../dist/platform/paths.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

test('two names for one folder compare equal, even before it exists', t => {
  const root = scratchFolder(t);
  mkdirSync(join(root, 'real'));
  symlinkSync('real', join(root, 'link'));
  t.is(canonical(join(root, 'link/new/data/')), join(root, 'real/new/data'));
});

test('only a tilde that stands alone means home', t => {
  t.deepEqual(
    ['~', '~/a', '~a', 'a/~'].map(path => expandHome(path, '/home/me')),
    ['/home/me', '/home/me/a', '~a', 'a/~'],
  );
});

test("a socket's path is short enough however deep the data folder lies", t => {
  const [first, second] = ['a', 'b'].map(name => socketPath(`${'/deep'.repeat(60)}/${name}`));
  t.true(first.length <= 103);
  t.not(first, second);
});

test('a folder keeps its identity when renamed, and a new one of its name has another', t => {
  const [before, after] = ['before', 'after'].map(name => join(scratchFolder(t), name));
  mkdirSync(before);
  const identity = folderIdentity(before);
  renameSync(before, after);
  t.deepEqual([folderIdentity(before), folderIdentity(after)], [undefined, identity]);
  mkdirSync(before);
  t.not(folderIdentity(before), identity);
});
