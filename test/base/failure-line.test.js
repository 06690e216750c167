import {failureLine} from '../../dist/base/failure-line.js';
import test from '../support/serial.js';

test('a complaint is given whole, whatever the program did to the terminal around it', t => {
  const complaint = 'No conversation found with session ID: 448c8219';
  const before = '\x1b7\x1b[r\x1b8\x1b[?25h\x1b[38;2;255;107;128m';
  const after = '\x1b[39m\r\r\n\x1b[?25h\x1b(B\x0f\x1b[>4m\x1b[<u\x1b7\x1b[r\x1b8';
  t.is(failureLine(before + complaint + after), complaint);
});
