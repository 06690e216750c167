import fc from 'fast-check';
import {toCells} from '../../dist/base/styled-text.js';
import {VERSION} from '../../dist/storage/version.js';
import {linesOf, PrintedPane} from '../support/printed-pane.js';
import test from '../support/serial.js';

const QUERIES = [
  ['\x1b[c', '\x1b[?1;2c'],
  ['\x1b[>c', '\x1b[>0;276;0c'],
  ['\x1b[=c', '\x1bP!|00000000\x1b\\'],
  ['\x1b[>0q', `\x1bP>|Reprise ${VERSION}\x1b\\`],
  ['\x1b[5n', '\x1b[0n'],
  ['\x1b[2;3H\x1b[6n', '\x1b[2;3R'],
  ['\x1b[2;3H\x1b[?6n', '\x1b[?2;3R'],
  ['\x1b[?2026$p', '\x1b[?2026;2$y'],
  ['\x1b[18t', '\x1b[8;4;20t'],
  ['\x1b[14t', '\x1b[4;128;320t'],
  ['\x1b[16t', '\x1b[6;32;16t'],
  ['\x1b[?2027$p', '\x1b[?2027;3$y'],
  ['\x1bP$qm\x1b\\', '\x1bP1$r0m\x1b\\'],
  ['\x1b[?u', '\x1b[?0u'],
  ['\x1b[?4m', '\x1b[>4;0m'],
  ['\x1b[?996n', '\x1b[?997;1n'],
  ['\x1b]10;?\x07', '\x1b]10;rgb:eeee/eeee/eeee\x1b\\'],
  ['\x1b]11;?\x1b\\', '\x1b]11;rgb:1111/1111/1111\x1b\\'],
  ['\x1b]10;?;?\x07', '\x1b]10;rgb:eeee/eeee/eeee\x1b\\\x1b]11;rgb:1111/1111/1111\x1b\\'],
  ['\x1bP+q544e\x1b\\', '\x1bP0+r\x1b\\'],
  ['\x1b]7501;?\x07', '\x1b]7501;?\x1b\\'],
];

test('queries are answered once and in order, however they are cut into chunks', t => {
  fc.assert(
    fc.property(fc.shuffledSubarray(QUERIES), fc.integer({min: 1, max: 40}), (queries, chunk) => {
      const pane = new PrintedPane();
      const stream = queries.map(([query]) => query).join('');
      for (let at = 0; at < stream.length; at += chunk) pane.print(stream.slice(at, at + chunk));
      t.is(pane.replies.join(''), queries.map(([, reply]) => reply).join(''));
      t.deepEqual(pane.lines, []);
    }),
    {seed: 4},
  );
});

test('a light background is reported as a light theme', t => {
  const pane = new PrintedPane();
  pane.palette = {foreground: 'rgb:00/00/00', background: 'rgb:ff/ff/ee'};
  t.deepEqual(pane.print('\x1b[?996n').replies, ['\x1b[?997;2n']);
});

test('a program may set the clipboard and never read it', t => {
  const pane = new PrintedPane().print(
    `\x1b]52;c;${Buffer.from('né 😀').toString('base64')}\x07\x1b]52;c;?\x07`,
  );
  t.deepEqual([pane.events, pane.replies], [[['clipboard', 'né 😀']], []]);
});

test('titles, bells and status reports are passed on, and a title is made safe', t => {
  const pane = new PrintedPane().print(
    `\x1b]2;a\u202eb\x07\x07\x1b]7501;state=idle\x07\x1b]0;${'t'.repeat(999)}\x07`,
  );
  t.deepEqual(pane.events, [['title', 'ab'], ['bell'], ['status', 'state=idle'], ['title', 't'.repeat(256)]]);
});

const STYLES = [
  ...['1', '2', '3', '4', '4:2', '4:3', '4:4', '4:5', '5', '7', '8', '9', '53', '31', '97', '42', '100'],
  ...['38;5;1', '48;5;208', '38;2;0;0;0', '48;2;1;2;3', '4;58:5:9', '4:3;58:2::1:2:3', '1;9;3;4;31;44'],
].map(style => [style, style]);
STYLES.push(
  ['38:2::1:2:3', '38;2;1;2;3'],
  ['21', '4:2'],
  ['4:3;58:5:9;59', '4:3'],
  ['4:3;24', ''],
  ['1;2;22', ''],
);

test('every style is the same on the screen and in history', t => {
  for (const [given, style] of STYLES) {
    const pane = new PrintedPane().print(`\x1b[${given}ma\x1b[mb`);
    const styles = row => toCells(row).map(cell => cell.style);
    t.deepEqual(styles(pane.output.view().rows[0]), [style, ''], given);
    t.deepEqual(styles(pane.print('\n'.repeat(9)).output.history.line(0)), [style, ''], given);
  }
});

test('a link is not an underline, and a cell drawn over a link has none', t => {
  const pane = new PrintedPane().print(
    '\x1b]8;id=1;https://example.com/é;x\x1b\\ab\x1b[4mc\x1b[m\x1b]8;;\x1b\\d\rx',
  );
  const link = 'https://example.com/é;x';
  t.deepEqual(
    toCells(pane.output.view().rows[0]).map(cell => [cell.text, cell.style, cell.link]),
    [
      ['x', '', ''],
      ['b', '', link],
      ['c', '4', link],
      ['d', '', ''],
    ],
  );
});

test('an erase in colour shows to the edge', t => {
  const [row] = new PrintedPane({cols: 4}).print('a\x1b[44m\x1b[K').output.view().rows;
  t.deepEqual(
    toCells(row).map(({style}) => style),
    ['', '44', '44', '44'],
  );
});

test('styled, linked and wide text reaches history cell for cell, at any width', t => {
  const cell = fc.record({
    text: fc.constantFrom('a', 'é', 'e\u0301', '𝐀', '漢', '😀', '❤️', '👨‍👩‍👧', '🇯🇵'),
    style: fc.constantFrom('', '1;31', '4:3', '48;2;1;2;3'),
    link: fc.constantFrom('', 'https://example.com/a', 'file:///b'),
  });
  const size = fc.record({cols: fc.integer({min: 2, max: 9}), rows: fc.integer({min: 2, max: 4})});
  fc.assert(
    fc.property(fc.array(cell, {minLength: 1, maxLength: 30, size: 'max'}), size, (cells, size) => {
      const pane = new PrintedPane(size);
      for (const {text, style, link} of cells) pane.print(`\x1b[0;${style}m\x1b]8;;${link}\x07${text}`);
      pane.print(`\x1b[m\x1b]8;;\x07${'\n'.repeat(6)}`);
      const stored = toCells(linesOf(pane.output.text())[0]).filter(({text}) => text.trim());
      t.deepEqual(
        stored.map(({text, style, link}) => ({text, style, link})),
        cells.map(cell => ({...cell})),
      );
    }),
    {seed: 5, numRuns: 300},
  );
});

test("the cursor's shape and visibility follow the program, and a reset restores them", t => {
  const pane = new PrintedPane();
  for (const shape of [1, 2, 3, 4, 5, 6, 0]) t.is(pane.print(`\x1b[${shape} q`).emulator.cursor.shape, shape);
  t.like(pane.print('\x1b[5 q\x1b[?25l').emulator.cursor, {visible: false});
  t.like(pane.print('\x1bc').emulator.cursor, {visible: true, shape: 0});
});

test('kitty flags are pushed, changed and popped, and each screen has its own', t => {
  const pane = new PrintedPane();
  const steps = [
    ['>1u', 1],
    ['>5u', 5],
    ['=8;2u', 13],
    ['=4;3u', 9],
    ['?1049h', 0],
    ['>17u', 17],
    ['?1049l', 9],
    ['?1049h', 0],
    ['?1049l', 9],
    ['<u', 1],
    ['<99u', 0],
    ['=1u', 1],
  ];
  for (const [sequence, flags] of steps)
    t.is(pane.print(`\x1b[${sequence}`).emulator.modes.kitty, flags, sequence);
});

test('modifyOtherKeys is set by its own resource alone', t => {
  const pane = new PrintedPane();
  const steps = [
    ['>4;2m', 2],
    ['>1;1m', 2],
    ['>0;1m', 2],
    ['>4m', 0],
    ['>4;1m', 1],
    ['>4n', 0],
    ['>4;2m', 2],
    ['>m', 0],
    ['>4:1m', 0],
  ];
  for (const [sequence, level] of steps)
    t.is(pane.print(`\x1b[${sequence}`).emulator.modes.modifyOtherKeys, level, sequence);
});

const ARM =
  '\x1b[>1u\x1b[>4;2m\x1b[?1;1003;1006;1004;2004;1049h\x1b[20h\x1b[?25l\x1b[5 q\x1b[2;3r\x1b[31m\x1b(0';

test('the modes that a program sets are reported', t => {
  t.deepEqual(new PrintedPane().print(`${ARM}\x1b[>1u`).emulator.modes, {
    applicationCursor: true,
    newline: true,
    kitty: 1,
    modifyOtherKeys: 2,
    bracketedPaste: true,
    focusReports: true,
    mouse: 'any',
    sgrMouse: true,
  });
});

test("a program's end disarms all that it armed, even in the middle of a sequence", t => {
  const [pane, fresh] = [
    new PrintedPane().print(`${ARM}\x1b]8;;https://example.com\x07\x1b[?2026h\x1b]0;cut`),
    new PrintedPane(),
  ];
  pane.output.programEnded();
  for (const each of [pane, fresh]) each.print('q\nq\nq\nq');
  t.deepEqual(pane.emulator.modes, fresh.emulator.modes);
  t.deepEqual(pane.output.view(), fresh.output.view());
  t.deepEqual(pane.events, []);
});

test('a character is whole wherever a read ends in it', t => {
  const text = '— “é” … 𐀀 😀 日';
  const bytes = Buffer.from(text);
  for (let cut = 1; cut < bytes.length; cut++) {
    const {output} = new PrintedPane({cols: 40, rows: 2});
    for (const part of [bytes.subarray(0, cut), bytes.subarray(cut, cut + 1), bytes.subarray(cut + 1)])
      output.write(part);
    t.is(output.capture(), `${text}\n`, `after ${cut} bytes`);
  }
});
