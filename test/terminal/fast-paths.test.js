import assert from 'node:assert/strict';
import fc from 'fast-check';
import {addFastPaths} from '../../dist/terminal/fast-paths.js';
import {Links} from '../../dist/terminal/guards.js';
import {ScreenRows} from '../../dist/terminal/screen-rows.js';
import {createXterm} from '../../dist/terminal/xterm.js';
import {linesOf, PrintedPane} from '../support/printed-pane.js';
import {outputPiece} from '../support/random-output.js';
import test from '../support/serial.js';

const SIZE = {cols: 12, rows: 5};
const RUNS = {seed: 9, numRuns: Number(process.env.RUNS ?? 400)};
const pieces = fc.array(outputPiece, {maxLength: 60, size: 'max'});

/** What the terminal throws on is the guards' business. */
function write({_core: {_inputHandler: handler}}, text) {
  try {
    handler.parse(text);
  } catch {
    handler._parser.reset();
  }
}

function stateOf({_core: core}) {
  const {lines, x, y} = core.buffers.active;
  const rows = Array.from({length: lines.length}, (_, at) => lines.get(at));
  return {x, y, rows: rows.map(row => [row.translateToString(), row.isWrapped, [...row._data]])};
}

const linePrototype = Object.getPrototypeOf(createXterm(SIZE)._core.buffers.normal.lines.get(0));
const {replaceCells} = linePrototype;

test("the fast paths leave every cell as xterm's own code does", t => {
  const property = fc.property(pieces, texts => {
    const [quick, plain] = [createXterm(SIZE), createXterm(SIZE)];
    addFastPaths(quick);
    write(quick, texts.join(''));
    const quickErase = linePrototype.replaceCells;
    linePrototype.replaceCells = replaceCells;
    write(plain, texts.join(''));
    linePrototype.replaceCells = quickErase;
    assert.notEqual(quickErase, replaceCells);
    assert.deepEqual(stateOf(quick), stateOf(plain));
  });
  t.notThrows(() => fc.assert(property, RUNS));
});

test('rows that are kept between writes are the rows that a fresh reading gives', t => {
  const property = fc.property(pieces, texts => {
    const xterm = createXterm(SIZE);
    addFastPaths(xterm);
    const rows = new ScreenRows(xterm, new Links(xterm));
    for (const text of texts) {
      write(xterm, text);
      const {active} = xterm._core.buffers;
      const fresh = Array.from({length: SIZE.rows}, (_, y) => rows.one(active, y));
      assert.deepEqual(rows.all(active), fresh);
    }
  });
  t.notThrows(() => fc.assert(property, RUNS));
});

test('plain lines that pass the screen by leave the same history and screen as those that are drawn', t => {
  const line = fc.oneof(
    {weight: 400, arbitrary: fc.stringMatching(/^[ -~]{0,12}$/).map(text => `${text}\r\n`)},
    {weight: 1, arbitrary: fc.constantFrom('thirteen wide\r\n', 'a\tb\r\n', 'bare\n', 'é\r\n', '\x7f\r\n')},
  );
  const flood = fc.array(line, {minLength: 30, maxLength: 30}).map(lines => lines.join('').repeat(150));
  const prompt = fc.constantFrom('', '\x1b]133;A\x07$ \x1b]133;B\x07', '\x1b]133;A\x07\x1b[A');
  const few = fc.array(outputPiece, {maxLength: 6}).map(texts => texts.join(''));
  let passedBy = 0;
  const property = fc.property(
    few,
    prompt,
    fc.boolean(),
    flood,
    few,
    (before, marks, resizes, lines, after) => {
      const states = [Infinity, 4096].map(sliceBytes => {
        const pane = new PrintedPane(SIZE).print('earlier\n'.repeat(SIZE.rows));
        const {output, emulator} = pane;
        output.write(Buffer.from(before + marks));
        if (resizes) output.resize({cols: 14, rows: 4});
        const {addRow} = output.history;
        const data = Buffer.from(lines + after);
        output.history.addRow = (row, joins) => {
          passedBy += Number(row.buffer === data.buffer);
          addRow.call(output.history, row, joins);
        };
        for (let at = 0; at < data.length; at += sliceBytes) output.write(data.subarray(at, at + sliceBytes));
        return [linesOf(output.text()), emulator.rows(), emulator.cursor];
      });
      assert.deepEqual(...states);
    },
  );
  fc.assert(property, {...RUNS, numRuns: RUNS.numRuns / 4});
  t.true(passedBy > 10_000);
});
