import test from 'ava';
import {Sandbox} from './sandbox.js';

test("the tests' terminal shows nothing of a frame until all of it has come", async t => {
  const script = String.raw`stty -echo; printf 'before\033[?2026h left'; read go; printf ' right\033[?2026l'; read end`;
  const terminal = new Sandbox(t).terminal(['sh', '-c', script]);
  await terminal.shows('before');
  t.is(terminal.lines[0], 'before');
  terminal.keys('Enter');
  await terminal.shows('left');
  t.is(terminal.lines[0], 'before left right');
});
