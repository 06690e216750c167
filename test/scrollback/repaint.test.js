import assert from 'node:assert/strict';
import fc from 'fast-check';
import {numbered, PrintedPane} from '../support/printed-pane.js';
import test from '../support/serial.js';

const RUNS = Number(process.env.RUNS ?? 1);

/** What Claude Code writes after a resize. */
const repaint = (height, rows) =>
  `\x1b[?2026h\x1b[H${'\x1b[2K\x1b[1B'.repeat(height)}\x1b[H${rows.join('\r\n')}\x1b[?2026l`;

function wrapped(paragraphs, cols) {
  const rows = paragraphs.flatMap(words => [
    ...words.join(' ').match(new RegExp(`\\S.{0,${cols - 1}}(?= |$)`, 'g')),
    '',
  ]);
  return [...rows, '─'.repeat(cols), '>'];
}

const size = fc.record({cols: fc.integer({min: 10, max: 60}), rows: fc.integer({min: 14, max: 30})});
const lengths = fc.array(fc.integer({min: 4, max: 30}), {minLength: 1, maxLength: 12});
const resizes = fc.array(
  fc.record({sizes: fc.array(size, {minLength: 1, maxLength: 2}), back: fc.nat(40), cut: fc.nat()}),
);

test('no resize loses or doubles a word of a program that wraps its text anew and repaints the end of it', t => {
  const property = fc.property(size, lengths, resizes, (start, lengths, resizes) => {
    const paragraphs = lengths.map((length, at) => Array.from({length}, (_, word) => `語${at}-${word}.`));
    const printed = cols => wrapped(paragraphs, cols >> 1 < 7 ? 7 : cols >> 1);
    const pane = new PrintedPane(start).print([...numbered(20), ...printed(start.cols)].join('\n'));
    const text = () => pane.lines.join('').replace(/[ ─]/g, '');
    const expected = text();
    for (const {sizes, back, cut} of resizes) {
      for (const size of sizes) pane.output.resize(size);
      const {cols, rows} = pane.emulator.size;
      const bytes = Buffer.from(repaint(rows, printed(cols).slice(-rows - back)));
      pane.output.write(bytes.subarray(0, cut % bytes.length));
      pane.output.write(bytes.subarray(cut % bytes.length));
      assert.equal(text(), expected);
    }
  });
  t.notThrows(() => fc.assert(property, {seed: 22, numRuns: 60 * RUNS}));
});

const AFTER = ['the text that follows', '>'];

function repainted(before, rows) {
  const pane = new PrintedPane({cols: 30, rows: 4}).print(before.join('\n'));
  pane.output.resize({cols: 30, rows: 6});
  return pane.print(repaint(6, rows)).lines;
}

test('a repaint keeps the blank lines at its top once', t => {
  const lines = [...numbered(5), '', '', ...AFTER];
  t.deepEqual(repainted(lines, ['', ...AFTER]), lines);
});

test('a table at the top of a repaint replaces the rows whose words it has, and no others', t => {
  const table = ['│ one │ two │', '│ six │ ten │'];
  t.deepEqual(repainted(['start', ...table, ...AFTER], ['two: ten', 'six', ...AFTER]), [
    'start',
    table[0],
    'two: ten',
    'six',
    ...AFTER,
  ]);
});

test('a repaint with other text gives back what the resize took from history', t => {
  t.deepEqual(repainted(numbered(9), AFTER), [...numbered(5), ...AFTER]);
});

test('a repaint leaves alone an earlier copy of its text', t => {
  const lines = [...AFTER, ...numbered(9), ...AFTER];
  t.deepEqual(repainted(lines, AFTER), lines);
});

test('a repaint that is never finished keeps the rows that it has scrolled out', t => {
  const pane = new PrintedPane({cols: 30, rows: 3}).print(numbered(9).join('\n'));
  pane.output.resize({cols: 30, rows: 4});
  pane.print(repaint(4, numbered(8, 1)).replace('\x1b[?2026l', '')).output.programEnded();
  t.deepEqual(pane.lines, numbered(9));
});
