import fc from 'fast-check';
import {PrintedPane} from '../support/printed-pane.js';
import test from '../support/serial.js';

test('the cursor stays on its character when its line rewraps', t => {
  const pane = new PrintedPane({cols: 20, rows: 6}).print('$ abcdefghijklmn\x1b[8G');
  pane.output.resize({cols: 5, rows: 6});
  t.deepEqual(pane.print('X').lines, ['$ abcdeXghijklmn']);
  pane.output.resize({cols: 20, rows: 6});
  t.deepEqual(pane.print('Y').lines, ['$ abcdeXYhijklmn']);
});

test('lines that wrap below the cursor neither move it nor fall off the screen', t => {
  const pane = new PrintedPane({cols: 10, rows: 4}).print('answer\n> \n----------\nstatus\x1b[2;3H');
  pane.output.resize({cols: 6, rows: 4});
  t.deepEqual(pane.print('hi').lines, ['answer', '> hi', '----------', 'status']);
});

test('accents and joined emoji stay in their own cells through a rewrap', t => {
  const line = 'xx🇯🇵xxxxa\u0301🇯🇵x';
  const pane = new PrintedPane({cols: 8, rows: 9}).print(line);
  pane.output.resize({cols: 7, rows: 9});
  t.deepEqual(pane.lines, [line]);
});

const size = fc.record({cols: fc.integer({min: 2, max: 16}), rows: fc.integer({min: 2, max: 6})});
const text = fc.string({
  unit: fc.constantFrom('a', 'b', '漢', '😀', 'e\u0301', '\n'),
  maxLength: 30,
  size: 'max',
});

test('resizing between writes neither loses nor repeats any text', t => {
  fc.assert(
    fc.property(size, fc.array(fc.tuple(text, size)), (start, steps) => {
      const pane = new PrintedPane(start);
      for (const [text, size] of steps) pane.print(text).output.resize(size);
      t.is(pane.print('.').lines.join('\n'), `${steps.map(([text]) => text).join('')}.`);
    }),
    {seed: 7, numRuns: 500},
  );
});

test('resizing behind the alternate screen keeps the text and the place of the prompt', t => {
  fc.assert(
    fc.property(size, text, fc.array(size), (start, text, sizes) => {
      const pane = new PrintedPane(start).print(`${text}\n\x1b[?1049h\x1b[Heditor`);
      for (const size of sizes) pane.output.resize(size);
      t.is(pane.print('\x1b[?1049l$').lines.join('\n'), `${text}\n$`);
    }),
    {seed: 8, numRuns: 300},
  );
});
