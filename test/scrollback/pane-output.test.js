import {CONTINUES} from '../../dist/base/styled-text.js';
import {History} from '../../dist/scrollback/history.js';
import {historyFiles} from '../support/history-files.js';
import {linesOf, numbered, PrintedPane} from '../support/printed-pane.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const DIVIDER = '── restored ──';
const RULED = '── restored ────────';

async function revived(t, lines, size) {
  const {files} = await historyFiles(t);
  await new History(files).save(lines, false);
  const history = new History(files);
  history.replay('restored');
  return new PrintedPane({history, ...size});
}

test('a flood reaches history whole and in order', t => {
  const lines = numbered(20_000);
  t.deepEqual(new PrintedPane().print(lines.join('\n')).lines, lines);
});

test('output with no newline is stored in pieces that read as one line', t => {
  const line = '0123456789'.repeat(10_000);
  const pane = new PrintedPane().print(line);
  const pieces = linesOf(pane.output.history);
  t.true(pieces.length > 1 && pieces.every(piece => piece.length < 17_000 && piece.endsWith(CONTINUES)));
  t.deepEqual(pane.lines, [line]);
});

const SCROLLS = {
  'line feeds': '\x1b[3H\n\n',
  Index: '\x1b[3H\x1bD\x1bD',
  'Next Line': '\x1b[3H\x1bE\x1bE',
  'Scroll Up': '\x1b[2S',
  'Scroll Up with no count': '\x1b[S\x1b[0S',
  'Delete Line': '\x1b[H\x1b[2M',
};
for (const [name, scroll] of Object.entries(SCROLLS)) {
  test(`lines that ${name} move out of a region at the top reach history`, t => {
    const pane = new PrintedPane().print(`a\nb\nc\nstatus\x1b[1;3r${scroll}`);
    t.deepEqual(pane.lines, ['a', 'b', 'c', '', '', 'status']);
    t.deepEqual(pane.rows, ['c', '', '', 'status']);
  });
}

test('scrolling by more than the region keeps only the region', t => {
  t.deepEqual(new PrintedPane().print('a\nb\nc\x1b[1;2r\x1b[99S').lines, ['a', 'b', '', '', 'c']);
});

test('lines that leave a lower region, or the alternate screen, do not reach history', t => {
  t.deepEqual(new PrintedPane().print('a\nb\nc\nd\x1b[2;4r\x1b[4H\n\x1b[S').lines, ['a', 'd']);
  t.deepEqual(new PrintedPane().print(`a\x1b[?1049h${'x\n'.repeat(9)}\x1b[S\x1b[?1049l`).lines, ['a']);
});

test('history still fills after a reset', t => {
  t.deepEqual(new PrintedPane().print(`\x1bc${numbered(9).join('\n')}`).lines, numbered(9));
});

test('a synchronized frame shows nothing until it ends', t => {
  const pane = new PrintedPane().print('old\x1b[?2026h\x1b[2J\x1b[Hhalf');
  t.like(pane.output.view(), {rows: ['old'], cursor: {x: 3}});
  t.is(pane.print(' done').rows[0], 'old');
  t.is(pane.print('\x1b[?2026l').rows[0], 'half done');
});

test('a frame that is never closed is painted after all, however often it is opened again', async t => {
  const pane = new PrintedPane().print('\x1b[?2026hnew');
  t.is(pane.rows[0], '');
  await until(() => pane.rows[0] === 'new' || !pane.print('\x1b[?2026h'));
  t.false(pane.emulator.inFrame);
});

test('the timeout of a frame asks for a repaint', async t => {
  const pane = new PrintedPane().print('\x1b[?2026hnew');
  const {changes} = pane;
  await until(() => pane.changes > changes);
  t.is(pane.rows[0], 'new');
});

test('a program that is always inside some frame is still seen, in whole frames', async t => {
  const pane = new PrintedPane();
  await until(() => pane.print('\rwhole\x1b[?2026l\x1b[?2026h\rhalf').rows[0] !== '');
  t.is(pane.rows[0], 'whole');
});

test('replayed output is in view above the divider, and scrolls away as the program prints', async t => {
  const pane = await revived(t, ['one', 'two', 'three']);
  t.deepEqual(pane.print('$').rows, ['two', 'three', RULED, '$']);
  t.like(pane.output.view().cursor, {x: 1, y: 3});
  t.deepEqual(pane.print('\na\nb').rows, [RULED, '$', 'a', 'b']);
  t.deepEqual(pane.print('\nc\nd').rows, ['a', 'b', 'c', 'd']);
});

test('replay answers nothing and leaves the program at the top of an empty screen', async t => {
  const pane = await revived(t, ['one']);
  t.deepEqual(pane.print('\x1b[6n').replies, ['\x1b[1;1R']);
});

test('replayed output is rewrapped to the width of the pane, and the divider is shortened', async t => {
  const pane = await revived(t, ['abcdefg漢\x02hij'], {cols: 8, rows: 5});
  t.deepEqual(pane.rows, ['abcdefg', '漢hij', 'restored', '', '']);
  pane.output.resize({cols: 20, rows: 5});
  t.deepEqual(pane.rows, ['abcdefg漢hij', RULED, '', '', '']);
});

const ERASURES = {
  'CSI 3 J': '\x1b[H\x1b[2J\x1b[3J',
  'CSI ? 3 J': '\x1b[H\x1b[?2J\x1b[?3J',
  'a reset': '\x1bc\x1b[3J',
  'the alternate screen': '\x1b[?1049h\x1b[2J\x1b[3J\x1bc\x1b[3J',
  'drawing over every row': '\x1b[3J\x1b[99A\r\x1b[J',
};
for (const [name, erase] of Object.entries(ERASURES)) {
  test(`${name} erases nothing above the divider`, async t => {
    const pane = await revived(t, ['before']);
    pane.output.typed();
    pane.print(`${numbered(9).join('\n')}${erase}after`);
    t.deepEqual(pane.lines, ['before', DIVIDER, 'after']);
  });
}

test('a program that erases history and reprints leaves one copy', async t => {
  const pane = await revived(t, ['before']);
  for (let round = 0; round < 3; round++) pane.print(`\x1b[H\x1b[2J\x1b[3J${numbered(9).join('\n')}`);
  t.deepEqual(pane.lines, ['before', DIVIDER, ...numbered(9)]);
});

test('a screen that the user clears goes to history, and one that a program redraws does not', t => {
  const pane = new PrintedPane().print('kept');
  pane.output.typed();
  pane.print('\x1b[H\x1b[2Jframe 1\x1b[H\x1b[2Jframe 2');
  t.deepEqual(pane.lines, ['kept', 'frame 2']);
  t.deepEqual(pane.rows, ['frame 2', '', '', '']);
});

test('history, the normal screen and the alternate screen read as one text', async t => {
  const pane = (await revived(t, ['before'])).print('$ vim\n\x1b[?1049h\x1b[Hfile');
  t.deepEqual(pane.rows, ['file', '', '', '']);
  t.deepEqual(pane.lines, ['before', DIVIDER, '$ vim', 'file']);
});

test('the last frame of a program that dies on the alternate screen stays in view', t => {
  const pane = new PrintedPane().print('$ vim\n\x1b[?1049h\x1b[Hfile');
  pane.output.programEnded();
  t.deepEqual(pane.print('next').lines, ['$ vim', 'file', 'next']);
  t.deepEqual(pane.rows, ['$ vim', 'file', 'next', '']);
});

test('the next program starts below all that the last one drew', t => {
  const pane = new PrintedPane().print('a\nb\nc\nd\x1b[2H');
  pane.output.programEnded();
  t.deepEqual(pane.print('next').lines, ['a', 'b', 'c', 'd', 'next']);
});

test('a full pane that grows shows its history again', t => {
  const pane = new PrintedPane().print(numbered(9).join('\n'));
  pane.output.resize({cols: 20, rows: 2});
  pane.output.resize({cols: 20, rows: 6});
  t.deepEqual(pane.rows, numbered(6, 3));
  t.is(pane.output.view().cursor.y, 5);
});

test('history that was erased and printed anew is not shown as it was before', t => {
  const pane = new PrintedPane({rows: 2}).print('old\nsame\na\nb');
  pane.output.resize({cols: 20, rows: 4});
  t.is(pane.rows[0], 'old');
  pane.output.resize({cols: 20, rows: 2});
  pane.print('\x1b[H\x1b[2J\x1b[3Jnew\nsame\na\nb').output.resize({cols: 20, rows: 4});
  t.deepEqual(pane.rows, ['new', 'same', 'a', 'b']);
});

test('a capture joins wrapped rows', t => {
  t.is(new PrintedPane({cols: 4}).print('abc def\nx').output.capture(), 'abc def\nx\n');
});

test('clearing history takes the replayed part and the divider too', async t => {
  const pane = (await revived(t, ['before'])).print('$');
  pane.output.clearHistory();
  t.deepEqual([pane.lines, pane.rows], [['$'], ['$', '', '', '']]);
});

test('the whole text comes in pieces that join exactly', async t => {
  const lines = numbered(60_000);
  const pane = new PrintedPane().print(lines.join('\n'));
  const pieces = [];
  for await (const piece of pane.output.text().plain()) pieces.push(piece);
  t.true(pieces.length > 1 && pieces.join('') === `${lines.join('\n')}\n`);
});
