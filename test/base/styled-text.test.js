import fc from 'fast-check';
import {
  CONTINUES,
  fromCells,
  plainLines,
  plainText,
  rowsOf,
  RULE,
  toCells,
  WIDE,
  wrapLine,
} from '../../dist/base/styled-text.js';
import test from '../support/serial.js';

const textOf = cells => cells.map(({text}) => text).join('');
const wrap = (styled, cols) => rowsOf(wrapLine(styled, cols)).map(textOf);

const anyCells = fc
  .array(
    fc.record({
      glyph: fc.constantFrom(['a', 1], ['m', 1], [' ', 1], ['e\u0301', 1], ['𝐀', 1], ['漢', 2], ['👨‍👩‍👧', 2]),
      style: fc.constantFrom('', '1', '4:3;38;2;1;2;3'),
      link: fc.constantFrom('', 'https://example.com/m;m'),
    }),
    {size: 'medium'},
  )
  .map(items =>
    items.flatMap(({glyph: [text, width], ...look}) => [
      {text, width, ...look},
      ...(width === 2 ? [{text: '', width: 0, ...look}] : []),
    ]),
  );

test('a divider fills exactly one row at any width', t => {
  const divider = `── restored ──${RULE}`;
  t.deepEqual(wrap(divider, 18), ['── restored ──────']);
  t.deepEqual(wrap(divider, 14), ['── restored ──']);
  t.deepEqual(wrap(divider, 7), ['restore']);
  t.deepEqual(wrap(`── a月${WIDE} ──${RULE}`, 2), ['a─']);
});

test('a divider in a narrow pane keeps its words whole, and its date if that fits', t => {
  const divider = `\x1b2m── restored from previous session · 25 Dec 17:02 ──\x1bm${RULE}`;
  for (const row of [
    '── restored from previous session · 25 Dec 17:02',
    '── restored from previous session · 25 Dec ────',
    '── restored from previous session · 25 Dec',
    'restored from previous session · 25 Dec ',
    'restored from previous session · 25 Dec',
    'restored from previous session ───────',
    'restored from previous session',
  ])
    t.deepEqual(wrap(divider, row.length), [row]);
});

test('a divider keeps its whole text as plain text', t => {
  t.is(plainLines([`\x1b2m── restored ──\x1bm${RULE}`]), '── restored ──\n');
});

test('trailing blanks make no row, and an empty line makes one', t => {
  t.deepEqual(wrap('abcd      ', 4), ['abcd']);
  t.deepEqual(wrap('abcde', 4), ['abcd', 'e']);
  t.deepEqual(wrap('', 4), ['']);
});

test('plain text joins the pieces of a long line and drops trailing blanks', t => {
  t.is(plainLines([`one ${CONTINUES}`, 'line  ', '', 'next']), 'one line\n\nnext\n');
});

test('cells survive being written as styled text', t => {
  fc.assert(
    fc.property(anyCells, cells => {
      t.deepEqual(toCells(fromCells(cells)), cells);
      t.is(plainText(fromCells(cells)), textOf(cells));
    }),
    {seed: 1},
  );
});

test('wrapping loses no text, overflows no row and cuts no wide character', t => {
  fc.assert(
    fc.property(anyCells, fc.integer({min: 2, max: 12}), (cells, cols) => {
      const rows = rowsOf(wrapLine(fromCells(cells), cols));
      t.is(textOf(rows.flat()).trimEnd(), textOf(cells).trimEnd());
      t.true(rows.every(row => row.length <= cols && row[0]?.width !== 0 && row.at(-1)?.width !== 2));
    }),
    {seed: 2},
  );
});
