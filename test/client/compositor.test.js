import fc from 'fast-check';
import {depthOf, reduceStyle} from '../../dist/client/ui/color-depth.js';
import {compose, Compositor} from '../../dist/client/ui/compositor.js';
import {BLANK, toCells} from '../../dist/base/styled-text.js';
import {Links} from '../../dist/terminal/guards.js';
import {encodeRow} from '../../dist/terminal/row-encoder.js';
import {createXterm} from '../../dist/terminal/xterm.js';
import test from '../support/serial.js';

const SIZE = {cols: 14, rows: 4};
const NARROW = ['a', 'b', ' ', ' ', '│', 'é', 'e\u0301', '✓'];
const WIDE = ['日', '😀', '👨‍👩‍👧', '🇯🇵', '❤️'];
const STYLES = ['', '', '1', '2;3', '9', '4:3;58:2::1:2:3', '7;31', '44', '38;2;1;2;3;48;5;200'];

const cellsOf = ({text, ...look}) =>
  WIDE.includes(text)
    ? [
        {text, width: 2, ...look},
        {text: '', width: 0, ...look},
      ]
    : [{text, width: 1, ...look}];
const plain = (...texts) => texts.flatMap(text => cellsOf({text, style: '', link: ''}));

const character = fc.record({
  text: fc.constantFrom(...NARROW, ...WIDE),
  style: fc.constantFrom(...STYLES),
  link: fc.constantFrom('', '', '', 'https://example.com/'),
});
const layer = fc.record({
  rect: fc.record({
    x: fc.integer({min: -3, max: SIZE.cols}),
    y: fc.integer({min: -1, max: SIZE.rows}),
    cols: fc.nat(SIZE.cols + 2),
    rows: fc.nat(SIZE.rows),
  }),
  rows: fc.array(
    fc.array(character, {maxLength: SIZE.cols, size: 'max'}).map(row => row.flatMap(cellsOf)),
    {minLength: 2, maxLength: SIZE.rows},
  ),
});

function outerTerminal() {
  const xterm = createXterm(SIZE);
  const links = new Links(xterm);
  const write = text => xterm._core._inputHandler.parse(text);
  const read = () =>
    Array.from({length: SIZE.rows}, (_, y) => {
      const cells = toCells(encodeRow(xterm._core.buffers.active.lines.get(y), SIZE.cols, links));
      return Array.from({length: SIZE.cols}, (_, x) => cells[x] ?? BLANK);
    });
  write('left by the shell\x1b[?7l');
  return {xterm, write, read};
}

const comparable = picture =>
  JSON.stringify(picture.map(row => row.map(({text, width, style, link}) => [text, width, style, link])));

test("the compositor's diffs, played into an emulator, give the composed frame", t => {
  const property = fc.property(fc.array(layer, {minLength: 2, maxLength: 12}), layers => {
    const [terminal, compositor] = [outerTerminal(), new Compositor()];
    // Each frame shares layers with the one before, so that most diffs are partial.
    return layers.every((_, index) => {
      const picture = compose(SIZE, layers.slice(Math.max(0, index - 3), index + 1));
      terminal.write(compositor.diff(picture));
      return comparable(terminal.read()) === comparable(picture) && compositor.diff(picture) === '';
    });
  });
  t.notThrows(() => fc.assert(property, {seed: 3, numRuns: 600}));
});

test('a wide character that an edge cuts becomes a blank, even beside the other half of another', t => {
  const rect = {x: 0, y: 0, cols: 4, rows: 1};
  const text = layers => compose(rect, layers)[0].map(cell => cell.text);
  const below = {rect, rows: [plain('日', '日')]};
  t.deepEqual(text([{...below, rect: {...rect, cols: 3}}]), ['日', '', ' ', ' ']);
  t.deepEqual(text([below, {rect: {...rect, x: 2}, rows: [[undefined, ...plain('│')]]}]), [
    '日',
    '',
    ' ',
    '│',
  ]);
  t.deepEqual(text([below, {rect: {...rect, cols: 1}, rows: [plain('😀')]}]), [' ', ' ', '日', '']);
});

test('a border keeps its column on a terminal that measures emoji differently', t => {
  for (const text of WIDE) {
    const terminal = outerTerminal();
    terminal.xterm.unicode.activeVersion = '6';
    const compositor = new Compositor();
    for (const row of [plain('a', 'b', 'c', '│', 'd'), plain('a', text, '│', 'd')])
      terminal.write(compositor.diff(compose(SIZE, [{rect: {x: 0, y: 0, ...SIZE}, rows: [row]}])));
    const line = terminal.xterm.buffer.active.getLine(0);
    t.is(line.translateToString(false, 3).trimEnd(), '│d', text);
  }
});

test('colours are reduced to the nearest that the terminal has, and other styles stay', t => {
  const style = '1;4:3;58:2::0:0:255;38;2;255;0;0;48;5;46';
  t.is(reduceStyle(style, 'truecolor'), style);
  t.is(reduceStyle(style, '256'), '1;4:3;58:5:21;38;5;196;48;5;46');
  t.is(reduceStyle(style, '16'), '1;4:3;59;91;102');
  t.is(reduceStyle('38;5;38;48;2;38;5;1', '16'), '36;40');
  t.is(reduceStyle('38;5;3', '16'), '33');
});

test("the terminal's depth comes from the setting, else COLORTERM, else TERM", t => {
  t.is(depthOf('16', {COLORTERM: 'truecolor'}), '16');
  t.is(depthOf('auto', {COLORTERM: '24bit', TERM: 'xterm'}), 'truecolor');
  t.is(depthOf('auto', {TERM: 'xterm-kitty'}), 'truecolor');
  t.is(depthOf('auto', {TERM: 'screen-256color'}), '256');
  t.is(depthOf('auto', {TERM: 'linux'}), '16');
});
