// What a program is told about its terminal must be what then happens.
import {parseKey} from '../../dist/base/input.js';
import {encodeKey} from '../../dist/terminal/key-encoding.js';
import {encodeMouse} from '../../dist/terminal/mouse-encoding.js';
import {PrintedPane} from '../support/printed-pane.js';
import test from '../support/serial.js';

const answers = (text, facts = {}) => Object.assign(new PrintedPane(), facts).print(text).replies.join('');

test("kitty's flag for repeats and releases is never confirmed, however it is asked for", t => {
  t.is(answers('\x1b[>31u\x1b[?u'), '\x1b[?29u');
  t.is(answers('\x1b[>1u\x1b[=2;2u\x1b[?u'), '\x1b[?1u');
  t.is(answers('\x1b[=2u\x1b[?u'), '\x1b[?0u');
});

test('the only private modes that can be switched on are those that take effect', t => {
  const switched = Array.from({length: 2100}, (_, mode) => mode).filter(mode =>
    answers(`\x1b[?${mode}h\x1b[?${mode}$p`).endsWith(';1$y'),
  );
  t.deepEqual(switched, [1, 6, 7, 9, 25, 45, 47, 1000, 1002, 1003, 1004, 1006, 1047, 1048, 1049, 2004, 2026]);
});

test('mouse reports in pixels are unknown, and asking for them leaves the encoding alone', t => {
  t.is(answers('\x1b[?1016h\x1b[?1016$p'), '\x1b[?1016;0$y');
  t.is(answers('\x1b[?1006;1016h\x1b[?1006$p\x1b[?1016l\x1b[?1006$p'), '\x1b[?1006;1$y'.repeat(2));
  t.like(new PrintedPane().print('\x1b[?1016;1000h').emulator.modes, {mouse: 'vt200', sgrMouse: false});
});

test('what release 0.1.0 wrongly confirmed is not confirmed after a restart', t => {
  const handed = new PrintedPane().emulator.handOver();
  handed.keyboard.stacks.normal = [0, 7];
  handed.screen.mouse.activeEncoding = 'SGR_PIXELS';
  const pane = new PrintedPane();
  pane.emulator.inherit(handed);
  t.deepEqual(pane.print('\x1b[?u\x1b[?1006$p').replies, ['\x1b[?5u', '\x1b[?1006;1$y']);
});

test('graphemes are said to be always on, and stay so', t => {
  t.is(answers('\x1b[?2027l\x1b[?2027$p👨‍👩‍👧\x1b[6n'), '\x1b[?2027;3$y\x1b[1;3R');
});

test('in new-line mode Enter sends a line feed too, until a reset', t => {
  const enter = text => encodeKey(parseKey('Enter'), new PrintedPane().print(text).emulator.modes);
  t.deepEqual(['\x1b[20h', '\x1b[20h\x1b[20l', '\x1b[20h\x1bc'].map(enter), ['\r\n', '\r', '\r']);
});

test('the oldest mouse mode reports no modifiers', t => {
  const {modes} = new PrintedPane().print('\x1b[?9h').emulator;
  t.is(encodeMouse({action: 'press', button: 0, mods: 4, x: 0, y: 0}, modes).toString(), '\x1b[M !!');
});

test('the style and the shape of the cursor read back as they were set', t => {
  const setting = name => `\x1bP$q${name}\x1b\\`;
  t.is(answers(`\x1b[4:3m${setting('m')}`), '\x1bP1$r0;4:3m\x1b\\');
  t.is(answers(`\x1b[1;48;2;1;2;3m${setting('m')}`), '\x1bP1$r0;1;48;2;1;2;3m\x1b\\');
  t.is(answers(`\x1b[4:3;58:5:9m\x1b[m${setting('m')}`), '\x1bP1$r0m\x1b\\');
  t.is(answers(`\x1b[5 q${setting(' q')}`), '\x1bP1$r5 q\x1b\\');
  t.is(answers(`\x1b[2;3r${setting('r')}${setting('?')}`), '\x1bP1$r2;3r\x1b\\\x1bP0$r\x1b\\');
});

test("the cursor's place is on the screen after a full row, and counts from the margin in origin mode", t => {
  t.is(answers(`${'x'.repeat(20)}\x1b[6n\x1b[?6n`), '\x1b[1;20R\x1b[?1;20R');
  t.is(answers('\x1b[2;4r\x1b[?6h\x1b[2;5H\x1b[6n'), '\x1b[2;5R');
});

test("sizes in pixels are the pane's own, from the terminal's cell or else from tmux's default", t => {
  const queries = '\x1b[16t\x1b[14t\x1b[18t';
  t.is(answers(queries, {cell: {width: 9, height: 19}}), '\x1b[6;19;9t\x1b[4;76;180t\x1b[8;4;20t');
  t.is(answers(queries), '\x1b[6;32;16t\x1b[4;128;320t\x1b[8;4;20t');
});

const theme = Array.from({length: 16}, (_, index) => `rgb:${index.toString(16)}/0/0`);
const palette = {foreground: 'rgb:f/f/f', background: 'rgb:0/0/0', cursor: 'rgb:c/c/c', theme};

test("numbered colours are the terminal's theme, and then the standard ones", t => {
  t.is(
    answers('\x1b]4;1;?;15;?\x07\x1b[5n\x1b]4;17;?;255;?\x1b\\\x1b]12;?\x07', {palette}),
    '\x1b]4;1;rgb:1/0/0\x1b\\\x1b]4;15;rgb:f/0/0\x1b\\\x1b[0n' +
      '\x1b]4;17;rgb:0000/0000/5f5f\x1b\\\x1b]4;255;rgb:eeee/eeee/eeee\x1b\\\x1b]12;rgb:c/c/c\x1b\\',
  );
});

test('no colour is made up, and one that a program tries to set is not reported as set', t => {
  t.is(answers('\x1b]4;1;?;17;?\x07'), '');
  t.is(answers('\x1b]4;256;?;-1;?;;?;x;?;3\x07', {palette}), '');
  t.is(answers('\x1b]4;1;#123456;1;?\x07', {palette}), '\x1b]4;1;rgb:1/0/0\x1b\\');
});
