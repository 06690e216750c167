import assert from 'node:assert/strict';
import {readdirSync} from 'node:fs';
import {deserialize, serialize} from 'node:v8';
import fc from 'fast-check';
import {plainLines, RULE, toCells, wrapLine} from '../../dist/base/styled-text.js';
import {History} from '../../dist/scrollback/history.js';
import {marksIn} from '../../dist/terminal/shell-marks.js';
import {historyFiles} from '../support/history-files.js';
import {linesOf, numbered, PrintedPane} from '../support/printed-pane.js';
import test from '../support/serial.js';

const RUNS = Number(process.env.RUNS ?? 1);

function resized(pane, ...sizes) {
  for (const [cols, rows] of sizes) pane.output.resize({cols, rows});
  return pane;
}

function replayed(files) {
  const history = new History(files);
  history.replay('restored');
  return history;
}

const save = ({output}) => output.history.save(output.tailLines(), false);
const onDisk = files =>
  plainLines(linesOf(replayed(files)))
    .split('\n')
    .slice(0, -2);

/** A row that a coloured character wraps onto is filled with that colour. */
const trimmed = cells => cells.slice(0, cells.findLastIndex(({text}) => text !== ' ') + 1);

/** Each line's cells, with their styles and links, and its marks. */
function contentOf(text) {
  const lines = linesOf(text)
    .filter(line => !line.endsWith(RULE))
    .map(line => ({cells: trimmed(toCells(line)), marks: marksIn(line)}));
  return lines.slice(0, lines.findLastIndex(({cells}) => cells.length > 0) + 1);
}

const piece = fc.constantFrom(
  'a',
  'some words',
  '漢字',
  '👍🏽',
  'e\u0301',
  '\x1b[1;31mred\x1b[m',
  '\x1b[4:3;58;5;9;38;2;1;2;3m~\x1b[m',
  '\x1b]8;;http://a.test\x07link\x1b]8;;\x07',
);
const line = fc.array(piece, {maxLength: 5}).map(pieces => pieces.join(''));
const size = fc.record({cols: fc.integer({min: 2, max: 30}), rows: fc.integer({min: 1, max: 12})});
const step = fc.oneof(
  {weight: 3, arbitrary: fc.record({size})},
  {
    weight: 3,
    arbitrary: fc.record({
      lines: fc.array(line, {maxLength: 5}),
      frame: fc.array(line, {maxLength: 4}),
      erase: fc.constantFrom('below', 'each row'),
      isMarked: fc.boolean(),
      midway: fc.option(fc.record({size, cut: fc.nat()}), {freq: 2}),
    }),
  },
  fc.record({behindEditor: fc.array(size, {maxLength: 3})}),
  fc.constantFrom({saves: true}, {restarts: true}, {opensText: true}),
);

/**
 * Plays a program that prints lines above a frame, and redraws the frame by going up as many rows as it takes. The
 * same output goes to a pane that is too large to wrap or scroll, and that is never resized.
 */
async function play(start, steps, files) {
  let pane = new PrintedPane({...start, history: replayed(files)});
  const model = new PrintedPane({cols: 60, rows: 10 * steps.length + 1});
  const earlier = contentOf(pane.output.text());
  const expected = () => [...earlier, ...contentOf(model.output.text())];
  const texts = [];
  let frameLines = 0;
  for (const step of steps) {
    if (step.size) pane.output.resize(step.size);
    else if (step.behindEditor) {
      pane.print('\x1b[?1049h\x1b[Heditor');
      for (const size of step.behindEditor) pane.output.resize(size);
      pane.print('\x1b[?1049l');
    } else if (step.restarts) {
      const next = new PrintedPane({...pane.emulator.size, history: new History(files)});
      next.output.inherit(deserialize(serialize(pane.output.handOver())));
      pane = next;
    } else if (step.opensText) texts.push([pane.output.text(), expected()]);
    else if (step.saves && files) {
      await save(pane);
      assert.deepEqual(contentOf(replayed(files)), expected());
    } else if (step.frame) {
      const {cols, rows} = pane.emulator.size;
      const {y} = model.emulator.cursor;
      const frame = model.emulator.rows().slice(y - frameLines, y);
      const height = frame.reduce((sum, {text}) => sum + wrapLine(text, cols).starts.length, 0);
      const erasing = up =>
        step.erase === 'below' ? `${'\x1b[A'.repeat(up)}\x1b[J` : '\x1b[A\x1b[2K'.repeat(up);
      // No terminal lets a program erase a frame that is taller than its screen.
      if (height < rows) {
        pane.print(erasing(height));
        model.print(erasing(frameLines));
      }
      const prompt = step.isMarked ? ['\x1b]133;A\x07prompt>\x1b]133;C\x07'] : [];
      const lines = [...prompt, ...step.lines, ...step.frame];
      const bytes = Buffer.from(lines.map(line => `${line}\r\n`).join(''));
      const cut = (step.midway?.cut ?? 0) % (bytes.length + 1);
      pane.output.write(bytes.subarray(0, cut));
      if (step.midway) pane.output.resize(step.midway.size);
      pane.output.write(bytes.subarray(cut));
      model.output.write(bytes);
      frameLines = step.frame.length;
    }
    assert.deepEqual(contentOf(pane.output.text()), expected());
  }
  for (const [text, content] of texts) assert.deepEqual(contentOf(text), content);
}

const steps = fc.array(step, {maxLength: 16, size: 'max'});

test('no resize loses, doubles or splits a line of a program that redraws with cursor-up', async t => {
  const property = fc.asyncProperty(size, steps, (start, steps) => play(start, steps));
  await t.notThrowsAsync(fc.assert(property, {seed: 19, numRuns: 200 * RUNS}));
});

test('nor does one in what is replayed, or in the output above the divider', async t => {
  const property = fc.asyncProperty(size, steps, async (start, steps) => {
    const {files} = await historyFiles(t);
    await new History(files).save(['from before'], false);
    const saves = {saves: true};
    await play(
      start,
      steps.flatMap((step, at) => (at % 3 === 2 ? [step, saves] : step)),
      files,
    );
  });
  await t.notThrowsAsync(fc.assert(property, {seed: 20, numRuns: 25 * RUNS}));
});

test('wherever the cursor is, resizes keep the text, and the cursor keeps to its character', t => {
  const lines = fc.array(line, {maxLength: 4});
  const property = fc.property(size, lines, lines, fc.array(size), (start, above, below, sizes) => {
    const pane = new PrintedPane({cols: 60, rows: 10});
    pane.print([...above, 'here \x1b7?', ...below, 'end\x1b8'].join('\n'));
    const before = pane.lines;
    for (const size of [start, ...sizes])
      assert.deepEqual(resized(pane, [size.cols, size.rows]).lines, before);
    assert.deepEqual(pane.print('!').lines, before.with(above.length, 'here !'));
  });
  t.notThrows(() => fc.assert(property, {seed: 21, numRuns: 100 * RUNS}));
});

test('a line that crosses the top of the screen is whole after widening', t => {
  const pane = new PrintedPane({cols: 10, rows: 3}).print('first\nabcdefghijklmnopqrstuvwxy\n$');
  t.deepEqual(pane.rows, ['klmnopqrst', 'uvwxy', '$']);
  t.deepEqual(resized(pane, [30, 3]).rows, ['first', 'abcdefghijklmnopqrstuvwxy', '$']);
  t.deepEqual(pane.print('\x1b[6n').replies, ['\x1b[3;2R']);
});

test('a line that is stored in pieces comes back as one', t => {
  const long = '0123456789'.repeat(3400);
  const pane = resized(new PrintedPane({cols: 70}).print(`${long}\n$`), [100, 60], [33, 2], [200, 200]);
  t.deepEqual(pane.lines, [long, '$']);
  t.true(pane.rows.slice(0, 170).every(row => row.length === 200));
});

test('blanks that a tab skipped stay, and those that an erase coloured make no row', t => {
  const pane = new PrintedPane().print('a\tb\n\x1b[44mc\x1b[K\x1b[m\n$');
  t.deepEqual(resized(pane, [5, 4]).rows, ['a', '   b', 'c', '$']);
  t.deepEqual(resized(pane, [20, 1], [4, 5]).rows, ['a', '', 'b', 'c', '$']);
  t.deepEqual(pane.lines, ['a       b', 'c', '$']);
});

test('a saved cursor keeps to its text', t => {
  const pane = new PrintedPane().print(`${numbered(6).join('\n')} ?\n$\x1b[3;8H\x1b7\x1b[4;2H`);
  t.deepEqual(resized(pane, [5, 9]).print('\x1b8!').lines.slice(-2), ['line 5 !', '$']);
});

test('a screen that grows keeps its unused rows', t => {
  const pane = new PrintedPane().print(`${numbered(9).join('\n')}\r\x1b[A\x1b[J$`);
  t.deepEqual(resized(pane, [20, 6]).rows, [...numbered(4, 3), '$', '']);
});

test('what the user cleared does not come back when the pane grows', t => {
  const pane = new PrintedPane().print(numbered(9).join('\n'));
  pane.output.typed();
  pane.print('\x1b[H\x1b[2Ja\nb\n$');
  t.deepEqual(resized(pane, [20, 2], [20, 5]).rows, ['a', 'b', '$', '', '']);
  t.deepEqual(pane.lines, [...numbered(9), 'a', 'b', '$']);
});

test("replayed output, and an earlier program's, come into view and stay out of the program's reach", async t => {
  const {files} = await historyFiles(t);
  await new History(files).save(['before'], false);
  const pane = new PrintedPane({rows: 2, history: replayed(files)}).print('a\nb\nc');
  t.deepEqual(resized(pane, [8, 5]).rows, ['before', 'restored', 'a', 'b', 'c']);
  t.deepEqual(pane.print('\x1b[9A\r\x1b[Jx\ny\nz').lines.toSpliced(1, 1), ['before', 'x', 'y', 'z']);
  resized(pane, [8, 2]).output.programEnded();
  t.deepEqual(resized(pane, [8, 4]).rows, ['x', 'y', 'z', '']);
  t.deepEqual(pane.print('\x1b[H\x1b[Jnext').lines.slice(2), ['x', 'y', 'next']);
});

test('a program that answers each resize by clearing the screen leaves history as it was', t => {
  const pane = new PrintedPane().print(numbered(9).join('\n'));
  for (const size of [
    [20, 7],
    [4, 6],
    [20, 2],
    [20, 9],
  ]) {
    const frame = Array.from({length: size[1]}, (_, y) => `row${y}`);
    resized(pane, size).print(`\x1b[H\x1b[2J${frame.join('\n')}`);
    t.deepEqual(pane.lines, [...numbered(5), ...frame]);
  }
});

test('rows under the cursor that do not fit are gone once the program has drawn over them', t => {
  const pane = resized(new PrintedPane().print('$\none\ntwo\nthree\x1b[H'), [20, 2]);
  t.deepEqual([pane.rows, pane.lines.length], [['$', 'one'], 4]);
  t.deepEqual(resized(pane.print('\x1b[J$ ls'), [20, 4]).lines, ['$ ls']);
});

test('a save that is cut short anywhere after a resize loses and doubles no line', async t => {
  const lines = numbered(30);
  for (let writes = 0; writes < 5; writes++) {
    const {files} = await historyFiles(t);
    const pane = new PrintedPane({history: new History(files)}).print(lines.join('\n'));
    await save(pane);
    let left = writes;
    for (const name of ['append', 'writeTail']) {
      const write = files[name].bind(files);
      files[name] = (...args) => (left-- > 0 ? write(...args) : Promise.reject(new Error('no disk')));
    }
    await save(resized(pane, [20, 12])).catch(() => undefined);
    t.deepEqual(onDisk(files), lines);
    left = Infinity;
    await save(pane.print('\r\x1b[9A\x1b[Jnew'));
    t.deepEqual(onDisk(files), [...numbered(20), 'new']);
  }
});

test('a resize during a save, and one that reaches back over several files, keep each line once', async t => {
  const {files} = await historyFiles(t);
  const history = Object.assign(new History(files), {limitBytes: 4000});
  const pane = new PrintedPane({history}).print(numbered(100).join('\n'));
  const saving = save(pane);
  t.is(resized(pane, [20, 80]).output.history.end, 20);
  await saving;
  t.deepEqual(onDisk(files), numbered(100));
  await save(pane);
  t.deepEqual([onDisk(files), files.segments().length], [numbered(100), 1]);
});

test('with persistence off a resize leaves the files as they are, and clearing history removes them', async t => {
  const {files, folder} = await historyFiles(t);
  const history = new History(files);
  const pane = new PrintedPane({history}).print(numbered(9).join('\n'));
  await save(pane);
  history.persist = false;
  await save(resized(pane, [20, 12]));
  t.deepEqual(onDisk(files), numbered(9));
  pane.output.clearHistory();
  await save(pane);
  t.deepEqual(readdirSync(folder), ['tail']);
});
