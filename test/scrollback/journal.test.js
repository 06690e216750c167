import {
  existsSync,
  mkdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import {dirname, join} from 'node:path';
import test from 'ava';
import fc from 'fast-check';
import {plainLines} from '../../dist/base/styled-text.js';
import {History} from '../../dist/scrollback/history.js';
import {Journal} from '../../dist/scrollback/journal.js';
import {historyFiles} from '../support/history-files.js';
import {linesOf, numbered} from '../support/printed-pane.js';

const GAP = '[some output here could not be read]';
const always = () => true;

/** What a server that starts now would replay, less its divider. */
async function found(t, {dataDir}, options) {
  const history = new History((await historyFiles(t, {dataDir, ...options})).files);
  history.replay('restored');
  return plainLines(linesOf(history)).split('\n').slice(0, -2);
}

/** A pane whose first save is over. */
async function started(t, options, screen = ['$']) {
  const stored = await historyFiles(t, options);
  const history = new History(stored.files);
  await history.save(screen, false);
  return {...stored, history, path: join(stored.dataDir, 'scrollback/journal')};
}

test('after any mix of amendments, saves, erasures and resizes, a crash finds what was last written', async t => {
  const step = fc.record({
    scrolled: fc.nat(4),
    screen: fc.array(fc.constantFrom('', 'same', '漢 ✳', 'x'.repeat(300)), {maxLength: 4}),
    before: fc.constantFrom('nothing', 'nothing', 'nothing', 'erase', 'resize'),
    isWhole: fc.nat(5).map(number => number === 0),
  });
  let amendments = 0;
  await fc.assert(
    fc.asyncProperty(fc.array(step, {minLength: 12, maxLength: 12}), async steps => {
      const pane = await started(t);
      const {history} = pane;
      for (const [at, {scrolled, screen: rows, before, isWhole}] of steps.entries()) {
        if (before === 'erase') history.eraseToDivider();
        if (before === 'resize') history.takeBack(Math.min(2, history.end - history.first));
        for (const line of numbered(scrolled, at * 10)) history.append(line);
        const screen = [...rows, `prompt ${at % 3}`];
        const amending = isWhole ? undefined : history.amend(screen, false, always);
        amendments += Number(amending !== undefined);
        await (amending ?? history.save(screen, false));
        t.deepEqual(await found(t, pane), [...linesOf(history), ...screen]);
      }
    }),
    {seed: 21, numRuns: 25},
  );
  t.true(amendments > 100);
});

test('an amendment holds only the lines that differ, and nothing is written if none does', async t => {
  const screen = numbered(50).map(line => line.padEnd(200, '.'));
  const {history, path, folder} = await started(t, {}, [...screen, 'spin -']);
  const tail = readFileSync(join(folder, 'tail'));
  await history.amend([...screen, 'spin -'], false, always);
  t.false(existsSync(path));
  history.append(screen.shift());
  await history.amend([...screen, 'spin |'], false, always);
  t.true(statSync(path).size < 250);
  t.false(readFileSync(path).includes('spin'));
  t.deepEqual(readFileSync(join(folder, 'tail')), tail);
});

test('the journal is written anew before it grows large, and keeps the records of panes that are not running', async t => {
  const stopped = await started(t, {pane: '%7'});
  await stopped.history.amend(['left by a crash'], false, always);
  const pane = await started(t, {dataDir: stopped.dataDir});
  let largest = 0;
  for (let round = 0; round < 120; round++) {
    await pane.history.amend([String(round).padEnd(10_000, '.')], false, always);
    largest = Math.max(largest, statSync(pane.path).size);
  }
  t.true(largest < 600_000);
  t.regex((await found(t, pane))[0], /^119\./);
  t.deepEqual(await found(t, pane, {pane: '%7'}), ['left by a crash']);
});

test("another key's records outlast this key's saves, and erasing a pane needs no key", async t => {
  const old = await started(t, {secret: 'the old key'});
  await old.history.amend(['under the old key'], false, always);
  const {history, journal, path} = await started(t, {dataDir: old.dataDir});
  const other = await started(t, {dataDir: old.dataDir, pane: '%12', journal});
  await Promise.all([history, other.history].map(each => each.amend(['new'], false, always)));
  t.deepEqual(await found(t, old, {secret: 'the old key'}), ['under the old key']);

  await (await historyFiles(t, {dataDir: old.dataDir})).journal.erase('%1');
  t.deepEqual(readFileSync(path, 'utf8').match(/^\d+/gm), ['12']);
  await journal.erase();
  t.false(existsSync(path));
});

test('lines that a program has erased leave the journal at the next save', async t => {
  const {history, path} = await started(t);
  history.append('a secret');
  await history.amend(['$'], false, always);
  t.true(existsSync(path));
  history.eraseToDivider();
  await history.save(['$'], false);
  t.false(existsSync(path));
});

for (const [what, spoil, expected] of [
  ['a torn end', lines => [...lines.slice(0, 2), lines[2].slice(0, 60)], ['one', 'two']],
  ['a damaged record', lines => lines.with(1, `${lines[1].slice(0, -9)}AAAAAAAA=`), ['one', GAP, 'three']],
  ['noise between records', lines => lines.flatMap(line => [line, '\0\xff ?']), ['one', 'two', 'three']],
])
  test(`with ${what}, the rest still counts`, async t => {
    const pane = await started(t, {}, []);
    for (const count of [1, 2, 3])
      await pane.history.amend(['one', 'two', 'three'].slice(0, count), false, always);
    writeFileSync(pane.path, spoil(readFileSync(pane.path, 'utf8').trim().split('\n')).join('\n'));
    t.deepEqual(await found(t, pane), expected);

    const next = await started(t, {dataDir: pane.dataDir, pane: '%2'});
    await next.history.amend(['later'], false, always);
    t.deepEqual([await found(t, pane), await found(t, pane, {pane: '%2'})], [expected, ['later']]);
  });

test('a journal that cannot be read is left for the next start, until something is to be erased', async t => {
  const stopped = await started(t, {pane: '%7'});
  const {dataDir, path} = stopped;
  await stopped.history.amend(['left by a crash'], false, always);
  const unread = async () => {
    const journal = new Journal({folder: () => dirname(path), beforeWriting: async () => undefined});
    renameSync(path, `${dataDir}/aside`);
    mkdirSync(path);
    await t.throwsAsync(journal.load(), {code: 'EISDIR'});
    rmdirSync(path);
    renameSync(`${dataDir}/aside`, path);
    return started(t, {dataDir, journal});
  };
  const first = await unread();
  t.is(first.history.amend(['new'], false, always), undefined);
  await first.history.save(['new'], false);
  await first.journal.tidy();
  t.deepEqual([await found(t, first), await found(t, first, {pane: '%7'})], [['new'], ['left by a crash']]);

  const {journal, history} = await unread();
  await journal.erase('%7');
  t.false(existsSync(path));
  await history.amend(['amended'], false, always);
  t.deepEqual(await found(t, first), ['amended']);
});

test('a journal that was deleted is noticed, and written again whole', async t => {
  const pane = await started(t);
  const {history, journal, path} = pane;
  await history.amend(['one'], false, always);
  rmSync(path);
  t.true(journal.isMissing);
  await t.throwsAsync(history.amend(['one', 'two'], false, always), {code: 'ENOENT'});
  t.is(history.amend(['one', 'two'], false, always), undefined);
  await journal.saveAgain();
  t.deepEqual(await found(t, pane), ['one', 'two']);
});
