import {execFileSync} from 'node:child_process';
import fc from 'fast-check';
import {toCells} from '../../dist/base/styled-text.js';
import {guard, Links} from '../../dist/terminal/guards.js';
import {createXterm} from '../../dist/terminal/xterm.js';
import {PrintedPane} from '../support/printed-pane.js';
import test from '../support/serial.js';

const link = (uri, text) => `\x1b]8;;${uri}\x07${text}\x1b]8;;\x07`;
const cellsOf = (pane, y = 0) => toCells(pane.output.view().rows[y]);

function guarded(size) {
  const xterm = createXterm(size);
  const {write} = guard(xterm);
  return {xterm, print: text => write(Buffer.from(text))};
}

for (const erase of ['1J', '?1J']) {
  test(`CSI ${erase} in the bottom right cell erases the screen and keeps what follows`, t => {
    const {xterm, print} = guarded({cols: 20, rows: 4});
    // The row that xterm reads is missing only while there is unused room for scrollback.
    xterm.options.scrollback = 10;
    print(`old\x1b[4;20H\x1b[${erase}\x1b[2Hnew`);
    t.deepEqual(
      [0, 1].map(y => xterm.buffer.active.getLine(y).translateToString(true)),
      ['', 'new'],
    );
  });
}

test('an exception in the parser costs only the rest of its chunk', t => {
  const {xterm, print} = guarded({cols: 20, rows: 2});
  xterm.parser.registerOscHandler(999, () => {
    throw new Error('a fault in a handler');
  });
  print('one\x1b]999;\x07lost');
  print(' two');
  t.is(xterm.buffer.active.getLine(0).translateToString(true), 'one two');
});

test('after shrinking, the alternate screen gains no scrollback', t => {
  const {xterm, print} = guarded({cols: 20, rows: 10});
  xterm.resize(20, 3);
  print(`\x1b[?1049h${'\n'.repeat(20)}`);
  t.is(xterm.buffer.active.length, 3);
});

for (const [final, most] of Object.entries({b: 80, L: 4, M: 4, S: 4, T: 4, I: 20, Z: 20})) {
  test(`the count of CSI ${final} is cut to what the screen can show`, t => {
    const xterm = createXterm({cols: 20, rows: 4});
    const counts = [];
    xterm.parser.registerCsiHandler({final}, ([count]) => counts.push(count) > 0);
    guard(xterm).write(Buffer.from(`x\x1b[2147483647${final}\x1b[2${final}`));
    t.deepEqual(counts, [most, 2]);
  });
}

for (const [name, opening] of Object.entries({OSC: ']0;', DCS: 'P$q', APC: '_G', PM: '^', SOS: 'X'})) {
  test(`an unterminated ${name} stops swallowing output, and has no effect`, t => {
    const pane = new PrintedPane().print(`\x1b${opening}`);
    for (let chunk = 0; chunk < 32; chunk++) pane.print('x'.repeat(65_536));
    t.true(pane.print('\nvisible').lines.includes('visible'));
    t.deepEqual([pane.events, pane.replies], [[], []]);
  });
}

test('long clipboard writes that do end are not cut, however many follow each other', t => {
  const text = 'copied '.repeat(150_000);
  const stream = `\x1b]52;c;${btoa(text)}\x07`.repeat(3);
  const pane = new PrintedPane();
  for (let at = 0; at < stream.length; at += 65_536) pane.print(stream.slice(at, at + 65_536));
  t.deepEqual(
    pane.events.map(([, copied]) => copied === text),
    [true, true, true],
  );
});

test('combining marks stop piling up in a cell', t => {
  const pane = new PrintedPane().print(`e${'\u0301'.repeat(5000)}x`);
  t.deepEqual(
    cellsOf(pane).map(({text}) => text),
    [`e${'\u0301'.repeat(31)}`, 'x'],
  );
});

test('links leave no markers for each scroll to visit', t => {
  const xterm = createXterm({cols: 20, rows: 4});
  new Links(xterm);
  guard(xterm).write(Buffer.from(`\r${link('https://example.com', 'text')}`.repeat(100)));
  t.is(xterm.markers.length, 0);
});

test('the table of links is bounded, and a dropped link never becomes another', t => {
  const pane = new PrintedPane().print(`${link('https://example.com/first', 'a')}\n`);
  t.is(cellsOf(pane)[0].link, 'https://example.com/first');
  for (let count = 0; count < 5000; count++) pane.print(`\r${link(`https://example.com/${count}`, 'b')}`);
  pane.print('\x1b[1;2Hc');
  t.deepEqual([cellsOf(pane, 0)[0].link, cellsOf(pane, 1)[0].link], ['', 'https://example.com/4999']);
});

test('redrawing one link pushes no other out of the table', t => {
  const pane = new PrintedPane().print(`${link('https://example.com/first', 'a')}\n`);
  pane.print(`\r${link('https://example.com/again', 'b')}`.repeat(5000));
  t.is(cellsOf(pane)[0].link, 'https://example.com/first');
});

test('an overlong link shows as plain text', t => {
  const pane = new PrintedPane().print(link(`https://example.com/${'a'.repeat(5000)}`, 'text'));
  t.is(pane.output.view().rows[0], 'text');
});

test('graphemes take the columns that terminals give them', t => {
  const widths = {
    a: 1,
    'e\u0301': 1,
    漢: 2,
    '😀': 2,
    '❤️': 2,
    '👍🏽': 2,
    '👨‍👩‍👧': 2,
    '🇯🇵': 2,
    '🫠': 2,
    '1️⃣': 2,
    'a\u200b': 1,
    'a\u200e': 1,
  };
  for (const [text, width] of Object.entries(widths)) {
    const pane = new PrintedPane().print(text);
    t.is(pane.emulator.cursor.x, width, text);
    t.like(cellsOf(pane)[0], {text, width}, text);
  }
});

test('emoji are wide whatever lay in the pool of buffers before the table was loaded', t => {
  const script = `
    Buffer.poolSize = 1 << 20;
    for (let count = 0; count < 4; count++) Buffer.allocUnsafe(4000).fill(255);
    const {createXterm} = await import('${new URL('../../dist/terminal/xterm.js', import.meta.url)}');
    const xterm = createXterm({cols: 20, rows: 2});
    xterm.write('😀🚀', () => console.log(xterm.buffer.active.cursorX));`;
  t.is(
    execFileSync(process.execPath, ['--input-type=module', '-e', script], {
      encoding: 'utf8',
      timeout: 60_000,
    }),
    '4\n',
  );
});

test('a stray DEL prints nothing to the console', t => {
  const logged = [];
  const {error} = console;
  console.error = (...args) => logged.push(args);
  t.teardown(() => (console.error = error));
  t.deepEqual([new PrintedPane().print('a\x7fb').rows[0], logged], ['ab', []]);
});

const count = fc.constantFrom('', 0, 1, 2, 3, 9, 99);
const sequence = fc.oneof(
  fc.constantFrom(
    'text ',
    'a'.repeat(13),
    '漢字',
    '👨‍👩‍👧',
    '❤',
    '\ufe0f',
    '\u0301',
    '🇯',
    '\r',
    '\n',
    '\t',
    '\b',
  ),
  fc.constantFrom(
    ...['7', '8', 'M', 'D', 'c', '#8', '[!p', '[4h', '[4l', '[41m', '[m', '[99;99H'].map(
      rest => `\x1b${rest}`,
    ),
  ),
  fc
    .tuple(count, fc.constantFrom(...'@ABCDEGIJKLMPSTXZbd', ' @', ' A', "'}", "'~"))
    .map(([n, final]) => `\x1b[${n}${final}`),
  fc.tuple(count, count, fc.constantFrom('H', 'r')).map(([a, b, final]) => `\x1b[${a};${b}${final}`),
  fc
    .tuple(fc.constantFrom(6, 7, 45, 47, 1049), fc.constantFrom('h', 'l'))
    .map(([mode, final]) => `\x1b[?${mode}${final}`),
);
const size = fc.record({cols: fc.integer({min: 2, max: 14}), rows: fc.integer({min: 1, max: 7})});

test('no mix of sequences and resizes stops the parser or overflows the screen', t => {
  const steps = fc.array(fc.oneof({arbitrary: sequence, weight: 5}, {arbitrary: size, weight: 1}), {
    maxLength: 80,
    size: 'max',
  });
  fc.assert(
    fc.property(size, steps, (start, steps) => {
      const pane = new PrintedPane(start);
      for (const step of steps) {
        if (typeof step !== 'string') pane.output.resize(step);
        // The bell rings only if the parser reached the end of the chunk.
        else if (pane.print(`${step}\x07`).events.splice(0).length !== 1) return false;
        const {cols, rows} = pane.emulator.size;
        const view = pane.output.view();
        const fits = view.rows.length === rows && view.rows.every(row => toCells(row).length <= cols);
        if (
          !fits ||
          !(view.cursor.y >= 0 && view.cursor.y < rows && view.cursor.x >= 0 && view.cursor.x < cols)
        )
          return false;
      }
      return true;
    }),
    {seed: 3, numRuns: 500},
  );
  t.pass();
});
