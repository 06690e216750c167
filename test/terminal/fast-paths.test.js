import assert from 'node:assert/strict';
import fc from 'fast-check';
import {addFastPaths} from '../../dist/terminal/fast-paths.js';
import {Links} from '../../dist/terminal/guards.js';
import {ScreenRows} from '../../dist/terminal/screen-rows.js';
import {createXterm} from '../../dist/terminal/xterm.js';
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
