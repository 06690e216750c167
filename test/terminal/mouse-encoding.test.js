import {ALT, CTRL, NO_BUTTON, SHIFT, WHEEL_UP} from '../../dist/base/input.js';
import {encodeMouse} from '../../dist/terminal/mouse-encoding.js';
import test from '../support/serial.js';

const EVENTS = {
  press: {action: 'press', button: 0},
  release: {action: 'release', button: 0},
  drag: {action: 'move', button: 0},
  hover: {action: 'move', button: NO_BUTTON},
  wheel: {action: 'press', button: WHEEL_UP},
};

const encode = (event, modes) =>
  encodeMouse({x: 4, y: 9, mods: 0, ...event}, {mouse: 'any', sgrMouse: true, ...modes})?.toString('latin1');

test('each mode gets only the events that it asks for', t => {
  const sent = mouse =>
    Object.keys(EVENTS)
      .filter(name => encode(EVENTS[name], {mouse}))
      .join(' ');
  t.deepEqual(['none', 'x10', 'vt200', 'drag', 'any'].map(sent), [
    '',
    'press wheel',
    'press release wheel',
    'press release drag wheel',
    'press release drag hover wheel',
  ]);
});

test('SGR reports count from 1, and carry modifiers and the released button', t => {
  t.deepEqual(
    Object.values(EVENTS).map(event => encode(event)),
    ['\x1b[<0;5;10M', '\x1b[<0;5;10m', '\x1b[<32;5;10M', '\x1b[<35;5;10M', '\x1b[<64;5;10M'],
  );
  t.is(encode({action: 'press', button: 2, mods: SHIFT | ALT | CTRL, x: 299}), '\x1b[<30;300;10M');
});

test('the old encoding has one byte a coordinate, and drops what does not fit', t => {
  const old = event => encode(event, {sgrMouse: false});
  t.deepEqual(Object.values(EVENTS).map(old), [
    '\x1b[M %*',
    '\x1b[M#%*',
    '\x1b[M@%*',
    '\x1b[MC%*',
    '\x1b[M`%*',
  ]);
  t.deepEqual(
    [222, 223].map(x => old({...EVENTS.press, x})),
    ['\x1b[M \xff*', undefined],
  );
});
