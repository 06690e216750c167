import {
  cpSync,
  existsSync,
  readdirSync,
  readFileSync,
  rmSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import {join} from 'node:path';
import fc from 'fast-check';
import {plainLines} from '../../dist/base/styled-text.js';
import {History} from '../../dist/scrollback/history.js';
import {historyFiles} from '../support/history-files.js';
import {linesOf, numbered} from '../support/printed-pane.js';
import test from '../support/serial.js';

const DIVIDER = '── restored ──';
const GAP = '[some output here could not be read]';

const read = history => plainLines(linesOf(history)).split('\n').slice(0, -1);
const bytesIn = folder =>
  readdirSync(folder).reduce((sum, name) => sum + statSync(join(folder, name)).size, 0);

function replayed(files) {
  const history = new History(files);
  history.replay('restored');
  return history;
}

function appended(history, lines) {
  for (const line of lines) history.append(line);
  return history;
}

/** Three records in one segment, and a tail. */
async function saved(t) {
  const stored = await historyFiles(t);
  const history = new History(stored.files);
  for (const line of ['one', 'two', 'three']) await appended(history, [line]).save(['tail'], false);
  return {...stored, history, segment: join(stored.folder, '0.seg')};
}

function flipByte(path, share) {
  const data = readFileSync(path);
  data[Math.floor(data.length * share)] ^= 0xff;
  writeFileSync(path, data);
}

/** The same files, except that every write from the `count`th on fails. */
function failingAfter(files, count) {
  return new Proxy(files, {
    get:
      (_, name) =>
      (...args) =>
        ['append', 'writeTail', 'removeSegment'].includes(name) && count-- <= 0
          ? Promise.reject(new Error('no disk'))
          : files[name](...args),
  });
}

test('saved lines and the tail replay above a divider, styles and all', async t => {
  const {files} = await historyFiles(t);
  const lines = ['\x1b1;31m漢\x02\x1bm', '', ...numbered(50_000)];
  await appended(new History(files), lines).save(['on screen'], false);
  t.true(files.segments().length > 2);
  t.deepEqual(linesOf(replayed(files)).slice(0, -1), [...lines, 'on screen']);
  t.is(read(replayed(files)).at(-1), DIVIDER);
});

test('a pane that showed nothing gets no divider', async t => {
  const {files} = await historyFiles(t);
  await replayed(files).save([], true);
  t.deepEqual(read(replayed(files)), []);
});

test('the files are private, and hold no text', async t => {
  const {folder} = await saved(t);
  t.is(statSync(folder).mode & 0o777, 0o700);
  for (const name of ['0.seg', 'tail']) {
    t.is(statSync(join(folder, name)).mode & 0o777, 0o600);
    t.notRegex(readFileSync(join(folder, name), 'latin1'), /three|"tail"/);
  }
});

test('revivals with no activity do not stack dividers or prompts', async t => {
  const {files} = await saved(t);
  for (let round = 0; round < 5; round++) await appended(replayed(files), ['banner']).save(['$'], true);
  t.deepEqual(read(replayed(files)), ['one', 'two', 'three', 'tail', DIVIDER]);
});

test('each revival with activity keeps its divider', async t => {
  const {files} = await saved(t);
  await replayed(files).save(['$ ls'], false);
  await replayed(files).save([], false);
  t.deepEqual(read(replayed(files)).slice(3), ['tail', DIVIDER, '$ ls', DIVIDER]);
});

test('a crash between the segment and the tail doubles nothing', async t => {
  const {files} = await historyFiles(t);
  await new History(files).save(['a', 'b', 'c'], false);
  await t.throwsAsync(appended(new History(failingAfter(files, 1)), ['a', 'b']).save(['c', 'd'], false));
  t.deepEqual(read(replayed(files)), ['a', 'b', 'c', DIVIDER]);
});

test('a crash between the segment and the tail never mixes a redrawn screen with the old one', async t => {
  const {files} = await historyFiles(t);
  const history = new History(failingAfter(files, 3));
  await appended(history, ['one']).save(['a', 'b', 'c'], false);
  await t.throwsAsync(appended(history, ['b']).save(['c', 'd'], false));
  const revived = replayed(files);
  t.deepEqual(read(revived), ['one', 'a', 'b', 'c', DIVIDER]);
  await revived.save(['$'], false);
  t.deepEqual(read(replayed(files)), ['one', 'a', 'b', 'c', DIVIDER, '$', DIVIDER]);
});

test('wherever saving is cut short, what replays is the last save or this one, with no gap', async t => {
  const step = fc.record({
    erase: fc.constantFrom('no', 'before', 'with the screen', 'during'),
    lines: fc.nat(4),
    idle: fc.boolean(),
  });
  const life = fc.record({steps: fc.array(step, {maxLength: 3}), writes: fc.nat(8)});
  const numbers = lines => lines.filter(line => /^\d/.test(line)).map(Number);
  await fc.assert(
    fc.asyncProperty(fc.array(life, {maxLength: 3}), async lives => {
      const {files} = await historyFiles(t);
      await new History(files).save(['0'], false);
      let next = 1;
      for (const {steps, writes} of lives) {
        const history = replayed(failingAfter(files, writes));
        const before = numbers(read(history));
        let [screen, safe, isIdle] = [[], before, true];
        for (const {erase, lines, idle} of steps) {
          if (erase === 'with the screen') screen = [];
          if (erase === 'before' || erase === 'with the screen') history.eraseToDivider();
          screen.push(...Array.from({length: lines}, () => String(next++)));
          appended(history, screen.splice(0, screen.length - 2));
          isIdle &&= idle;
          const shown = numbers([...read(history), ...screen]);
          const owed = isIdle ? before : shown;
          const saving = history.save([...screen], isIdle);
          if (erase === 'during') history.eraseToDivider();
          const isSaved = await saving.then(
            () => true,
            () => false,
          );
          const found = read(replayed(files));
          const after = numbers(found);
          t.deepEqual(after.slice(0, before.length), before);
          t.deepEqual(
            after,
            [...new Set(after)].sort((a, b) => a - b),
          );
          t.false(found.includes(GAP));
          t.notRegex(found.join(''), /────/);
          // Lines that left the screen may be saved before the screen is.
          const isPartly = after.at(-1) >= safe.at(-1) && after.every((number, at) => number === shown[at]);
          if (isSaved) t.deepEqual(after, owed);
          else if (!isPartly && after.join() !== owed.join()) t.deepEqual(after, safe);
          if (!isSaved) break;
          safe = owed;
        }
      }
    }),
    {seed: 9, numRuns: 100},
  );
});

test('a crash in the first save after an idle revival leaves no gap, however much is new', async t => {
  for (const count of [3, 150_000]) {
    const {files} = await saved(t);
    await replayed(files).save(['$'], true);
    const lines = numbered(count);
    await t.throwsAsync(appended(replayed(failingAfter(files, 2)), lines).save(['$'], false));
    const found = read(replayed(files)).slice(0, -1);
    t.true(found.length > 5);
    t.deepEqual(found, ['one', 'two', 'three', 'tail', DIVIDER, ...lines, '$'].slice(0, found.length));
  }
});

test('lines that are erased while they replace erased ones do not come back', async t => {
  const {files, history} = await saved(t);
  history.clear();
  const saving = appended(history, ['four']).save([], false);
  history.clear();
  await saving;
  await history.save(['$'], false);
  t.deepEqual(read(replayed(files)), ['$', DIVIDER]);
});

test('cleared history is removed even from a disk that takes no more', async t => {
  const {files, folder, history} = await saved(t);
  files.writeTail = () => Promise.reject(new Error('full'));
  history.clear();
  await t.throwsAsync(history.save(['$'], false));
  t.deepEqual(readdirSync(folder), ['tail']);
});

test('after a failed save, the next one writes what was left', async t => {
  const {files, folder, history} = await saved(t);
  cpSync(folder, `${folder}.kept`, {recursive: true});
  rmSync(folder, {recursive: true});
  writeFileSync(folder, '');
  await t.throwsAsync(appended(history, ['four']).save([], false));
  rmSync(folder);
  cpSync(`${folder}.kept`, folder, {recursive: true});
  await history.save(['five'], false);
  t.deepEqual(read(replayed(files)), ['one', 'two', 'three', 'four', 'five', DIVIDER]);
});

test('lines that arrive during a save are kept for the next', async t => {
  const {files, history} = await saved(t);
  const saving = appended(history, ['four']).save([], false);
  appended(history, numbered(9000));
  await saving;
  await history.save([], false);
  t.deepEqual(read(replayed(files)).slice(3, -1), ['four', ...numbered(9000)]);
});

const DAMAGE = {
  'a damaged record': [({segment}) => flipByte(segment, 0.5), ['one', GAP, 'three', 'tail']],
  'a damaged length': [({segment}) => flipByte(segment, 0), [GAP, 'two', 'three', 'tail']],
  'a record cut short': [
    ({segment}) => truncateSync(segment, statSync(segment).size - 5),
    ['one', 'two', GAP, 'tail'],
  ],
  'an emptied segment': [({segment}) => truncateSync(segment), [GAP, 'tail']],
  'a segment of noise': [({segment}) => writeFileSync(segment, Buffer.alloc(999, 0xff)), [GAP, 'tail']],
  'a damaged tail': [({folder}) => flipByte(join(folder, 'tail'), 0.9), ['one', 'two', 'three', GAP]],
  'an emptied tail': [({folder}) => truncateSync(join(folder, 'tail')), ['one', 'two', 'three', GAP]],
};
for (const [name, [damage, left]] of Object.entries(DAMAGE)) {
  test(`${name} costs only itself, now and at the next revival`, async t => {
    const stored = await saved(t);
    damage(stored);
    const history = replayed(stored.files);
    t.deepEqual(read(history), [...left, DIVIDER]);
    await history.save(['new'], false);
    t.deepEqual(read(replayed(stored.files)), [...left, DIVIDER, 'new', DIVIDER]);
  });
}

for (const [name, at] of [
  ['tail', 0],
  ['0.seg', 4],
]) {
  test(`files with a newer format in ${name} are refused untouched, until they are deleted`, async t => {
    const {files, folder} = await saved(t);
    writeFileSync(join(folder, name), readFileSync(join(folder, name)).fill(2, at, at + 1));
    const contents = () => readdirSync(folder).map(each => readFileSync(join(folder, each)));
    const before = contents();
    const history = replayed(files);
    t.regex(read(history).join('\n'), /^\[earlier output was stored by a newer Reprise.*\]$/);
    history.eraseToDivider();
    await appended(history, ['new']).save(['$'], false);
    t.deepEqual(contents(), before);
    history.leaveDisk();
    rmSync(folder, {recursive: true});
    await history.save(['$'], false);
    t.deepEqual(read(replayed(files)), ['new', '$', DIVIDER]);
  });
}

test('another key reads nothing, and leaves the output for the right one', async t => {
  const {files, dataDir} = await saved(t);
  const other = replayed((await historyFiles(t, {dataDir, secret: 'another key'})).files);
  t.deepEqual(read(other), []);
  await appended(other, ['other']).save([], false);
  t.deepEqual(read(replayed(files)), ['one', 'two', 'three', 'tail', DIVIDER]);
});

test("files copied from another pane are not shown as this one's", async t => {
  const {folder, dataDir} = await saved(t);
  const second = await historyFiles(t, {dataDir, pane: '%2'});
  cpSync(folder, second.folder, {recursive: true});
  t.deepEqual(read(replayed(second.files)), [GAP, DIVIDER]);
});

for (const [name, batch, saves] of [
  ['floods', 8000, 6],
  ['a trickle', 1, 400],
]) {
  test(`under ${name} the files stay within the limit, and the oldest lines go first`, async t => {
    const {files, folder} = await historyFiles(t);
    const history = Object.assign(new History(files), {limitBytes: 10_000});
    for (let round = 0; round < saves; round++) {
      await appended(history, numbered(batch, round * batch)).save(['x'.repeat(900)], false);
      t.true(bytesIn(folder) <= 10_000, `${bytesIn(folder)} bytes after save ${round}`);
    }
    t.true(bytesIn(folder) > 8000);
    const kept = read(replayed(files)).slice(0, -2);
    t.deepEqual(kept, numbered(kept.length, batch * saves - kept.length));
  });
}

test('a lower limit takes effect at the next save, with no new output', async t => {
  const {files, folder} = await historyFiles(t);
  const history = appended(new History(files), numbered(100_000));
  await history.save([], false);
  history.limitBytes = 400_000;
  await history.save([], false);
  t.true(bytesIn(folder) <= 400_000);
  t.is(read(history).at(-1), 'line 99999');
});

test('with persistence off nothing is written, and memory has the same limit', async t => {
  const {files, folder} = await historyFiles(t);
  const history = Object.assign(new History(files), {persist: false, limitBytes: 10_000});
  await appended(history, numbered(5000)).save(['tail'], false);
  t.false(existsSync(folder));
  const kept = read(history);
  t.true(kept.join('\n').length > 8000 && kept.join('\n').length < 10_500);
  t.deepEqual(kept, numbered(kept.length, 5000 - kept.length));
});

test('history outlives its deleted files, and is written again once persistence is on', async t => {
  const {files, folder, history} = await saved(t);
  history.persist = false;
  history.leaveDisk();
  rmSync(folder, {recursive: true});
  await appended(history, ['four']).save([], false);
  t.deepEqual([read(history), existsSync(folder)], [['one', 'two', 'three', 'four'], false]);
  history.persist = true;
  await history.save([], false);
  t.deepEqual(read(replayed(files)), ['one', 'two', 'three', 'four', DIVIDER]);
});

test('cleared history is gone from the disk', async t => {
  const {files, folder, history} = await saved(t);
  history.clear();
  await history.save(['$'], false);
  t.deepEqual(readdirSync(folder), ['tail']);
  t.deepEqual(read(replayed(files)), ['$', DIVIDER]);
});

test('the draft of a tail that a crash left is removed', async t => {
  const {files, folder} = await saved(t);
  writeFileSync(join(folder, 'tail.0123.tmp'), '');
  await files.removeDrafts();
  t.deepEqual(readdirSync(folder).sort(), ['0.seg', 'tail']);
});
