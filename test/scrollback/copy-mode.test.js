import {setImmediate as nextTurn} from 'node:timers/promises';
import test from 'ava';
import fc from 'fast-check';
import {keyName, parseKey} from '../../dist/base/input.js';
import {plainText, toCells} from '../../dist/base/styled-text.js';
import {COPY_KEYS} from '../../dist/scrollback/copy-keys.js';
import {CopyMode} from '../../dist/scrollback/copy-mode.js';
import {CopyView} from '../../dist/scrollback/copy-view.js';
import {numbered, PrintedPane} from '../support/printed-pane.js';
import {until} from '../support/until.js';

const TEXT = 'a foo.bar  baz\n  漢字 Foo end\n\na line long enough to wrap around\nlast foo';

function open({text = TEXT, style = 'vi', ...size} = {}) {
  const pane = new PrintedPane(size).print(text);
  const {output} = pane;
  const view = new CopyView(output.textToViewBottom(), output.emulator.size, output.view().cursor);
  const copy = {pane, view, unused: []};
  copy.mode = new CopyMode(view, style, {
    changed() {},
    left: copied => Object.assign(copy, {left: true, copied}),
    unused: keys => copy.unused.push(...keys.map(keyName)),
  });
  /** A search through a short text has ended by the next turn. */
  copy.press = async keys => {
    for (const name of keys.split(' ')) copy.mode.key(parseKey(name));
    await nextTurn();
    return copy;
  };
  copy.rows = () => copy.mode.render().rows.map(row => plainText(row).trimEnd());
  copy.place = () => `${view.cursor.line}:${view.cursor.cell}`;
  return copy;
}

/** Each row of the table is the keys pressed from the start of the text, and the line and cell reached. */
const moves = test.macro(async (t, style, table) => {
  const reached = {};
  for (const keys of Object.keys(table))
    reached[keys] = (await open({style}).press(`${style === 'vi' ? 'g' : 'M-<'} ${keys}`)).place();
  t.deepEqual(reached, table);
});

const copies = test.macro(async (t, style, table) => {
  const copied = {};
  for (const keys of Object.keys(table)) copied[keys] = (await open({style}).press(keys)).copied;
  t.deepEqual(copied, table);
});

test('vi keys move by characters, words, lines and paragraphs', moves, 'vi', {
  h: '0:0',
  k: '0:0',
  'l l': '0:2',
  '1 0 l': '0:10',
  w: '0:2',
  'w w': '0:5',
  '2 W': '0:11',
  '5 w': '1:2',
  e: '0:4',
  E: '0:8',
  '$ b': '0:11',
  '$ B B': '0:2',
  $: '0:13',
  '$ 0': '0:0',
  'j ^': '1:2',
  'j ^ l': '1:4',
  'j ^ l h': '1:2',
  '3 l j': '1:2',
  '$ j j j': '3:13',
  '4 j': '3:20',
  '}': '2:0',
  'G {': '2:0',
  G: '4:0',
  L: '3:0',
  'L H': '0:0',
  '9 9 j': '4:0',
});

test('emacs keys stop after a word or a line', moves, 'emacs', {
  'C-f': '0:1',
  'M-f': '0:1',
  'M-f M-f': '0:5',
  'M-f M-f M-b': '0:2',
  'C-e': '0:14',
  'C-e C-a': '0:0',
  'C-n M-m': '1:2',
  'C-n M-f': '1:6',
  'M->': '4:0',
});

test('a search ignores case unless it has capitals, is literal and goes round the end', moves, 'vi', {
  '/ f o o Enter': '0:2',
  '/ f o o Enter n': '1:7',
  '/ f o o Enter n n n': '0:2',
  '/ f o o Enter N': '4:5',
  '? f o o Enter n': '1:7',
  '/ F o o Enter': '1:7',
  '/ . Enter': '0:5',
  '/ 字 Enter': '1:4',
  '/ t o Space w r Enter': '3:19',
  '/ f o o Enter / Enter': '1:7',
});

test('a search moves as it is typed, and a cancelled one changes nothing', moves, 'vi', {
  '/ b': '0:6',
  '/ b a z': '0:11',
  '/ b a z BSpace': '0:6',
  '/ e n d Escape': '0:0',
  '/ f o o Enter ? x Escape n': '1:7',
});

test('in an emacs search the same key finds the next match', moves, 'emacs', {
  'C-s f o o C-s': '1:7',
  'C-s f o o C-s C-r': '0:2',
});

test('vi selections include both ends, and join wrapped rows', copies, 'vi', {
  'g w v e y': 'foo',
  'g w e v b Enter': 'foo',
  'g w v e o h y': ' foo',
  'g $ b v j ^ y': 'baz\n  漢',
  'g V j y': 'a foo.bar  baz\n  漢字 Foo end\n',
  'g 3 j v $ y': 'a line long enough to wrap around',
  'g 2 l C-v j l y': 'foo\n漢字',
  y: undefined,
});

test('emacs selections end before the cursor', copies, 'emacs', {
  'M-< C-f C-f C-Space M-f M-w': 'foo',
  'M-< C-Space C-n C-w': 'a foo.bar  baz\n',
});

test('every key in the table is spelled as it is looked up, and has one meaning', t => {
  for (const style of ['vi', 'emacs']) {
    const names = Object.values(COPY_KEYS).flatMap(keys => keys[style]);
    t.deepEqual([...new Set(names.map(name => keyName(parseKey(name))))], names);
  }
});

test('copy mode opens on just what the pane shows', t => {
  for (const text of ['$ ', TEXT, `${TEXT}\n\n`, `${TEXT}\x1b[?1049h\x1b[Hfile`]) {
    const {pane, mode, rows} = open({text});
    t.deepEqual(rows(), pane.rows);
    t.deepEqual(mode.render().cursor, pane.output.view().cursor);
  }
});

test('paging stops at either end, and says how far back it is', async t => {
  const {press, rows, mode, view} = open({text: numbered(20).join('\n'), rows: 6});
  await press('C-b');
  t.deepEqual([rows(), mode.status.position], [numbered(6, 10), '4/14']);
  await press('9 C-b');
  t.deepEqual([rows(), mode.status.position], [numbered(6), '14/14']);
  await press('9 9 C-d');
  t.deepEqual([rows(), view.atBottom], [numbered(6, 14), true]);
});

test('Escape drops the selection first, and then leaves', async t => {
  const copy = await open().press('v Escape');
  t.falsy(copy.left);
  t.like(await copy.press('Escape'), {left: true, copied: undefined});
});

test('a search that finds nothing says so and stays put', async t => {
  const {mode, place} = await open().press('g / q q Enter');
  t.deepEqual([mode.status.notFound, place()], ['qq', '0:0']);
});

test('keys typed during a long search act on where it lands, and those after the last go back', async t => {
  const copy = open({text: `needle here\n${numbered(50_000).join('\n')}`});
  await copy.press('? n e e d Enter v e y l s');
  await until(() => copy.left);
  t.deepEqual([copy.copied, copy.unused], ['needle', ['l', 's']]);
});

test('the selection and the matches are marked', async t => {
  const {mode} = await open().press('g / f o o Enter 0 v l');
  const [first, second] = mode.render().rows.map(row => toCells(row).map(({style}) => style));
  t.deepEqual(first.slice(0, 6), ['7', '7', '4;30;43', '4;30;43', '4;30;43', '']);
  t.is(second[7], '4;30;43');
});

test('two clicks select a word, and three a line', t => {
  const {mode, view} = open({rows: 6});
  mode.selectAround({x: 4, y: 0}, 'word');
  t.is(view.selectedText(), 'foo.bar');
  mode.selectAround({x: 1, y: 4}, 'line');
  t.is(view.selectedText(), 'a line long enough to wrap around');
});

test('a selection survives a resize and new output', async t => {
  const copy = await open().press('g w v e');
  copy.pane.print(`\n${numbered(50).join('\n')}`);
  copy.view.resize({cols: 3, rows: 2});
  t.is((await copy.press('y')).copied, 'foo');
});

test('whatever is pressed, and even if history is erased meanwhile, the view fits the pane', async t => {
  const keys = Object.entries(COPY_KEYS).flatMap(([action, {vi}]) =>
    ['copy', 'leave', 'deselect'].includes(action) ? [] : vi[0],
  );
  const size = fc.record({cols: fc.integer({min: 2, max: 20}), rows: fc.integer({min: 1, max: 8})});
  const step = fc.oneof(
    {arbitrary: fc.constantFrom(...keys, 'Enter', 'erase'), weight: 9},
    {arbitrary: size, weight: 1},
  );
  await fc.assert(
    fc.asyncProperty(fc.array(step, {maxLength: 30, size: 'max'}), async steps => {
      const {press, view, mode, pane} = open();
      for (const step of steps) {
        if (step === 'erase') pane.print('\x1b[3J');
        else if (typeof step === 'string') await press(step);
        else view.resize(step);
        const {rows, cursor} = mode.render();
        const {cols} = view.grid;
        t.true(rows.length === view.rows && rows.every(row => toCells(row).length <= cols));
        t.true(cursor.x >= 0 && cursor.x < cols && cursor.y >= 0 && cursor.y < view.rows);
        view.selectedText();
      }
    }),
    {seed: 10, numRuns: 150},
  );
});
