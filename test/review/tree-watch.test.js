import {mkdirSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {isWorkTreeTop} from '../../dist/git/git-folder.js';
import {TreeWatch} from '../../dist/git/tree-watch.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const PARTS = {
  HEAD: path => writeFileSync(path, 'ref: refs/heads/main\n'),
  refs: path => mkdirSync(path),
  objects: path => mkdirSync(path),
};

for (const last of Object.keys(PARTS))
  test(`a repository that is half made is noticed when its ${last} completes it`, async t => {
    const top = scratchFolder(t);
    const make = name => PARTS[name](join(top, '.git', name));
    let isNoticed = false;
    const watch = new TreeWatch(top, () => (isNoticed = isWorkTreeTop(top)));
    t.teardown(() => watch.close());
    mkdirSync(join(top, '.git'));
    for (const name of Object.keys(PARTS)) if (name !== last) make(name);
    watch.awaitRepository();
    t.false(isWorkTreeTop(top));
    make(last);
    t.true(await until(() => isNoticed));
  });
