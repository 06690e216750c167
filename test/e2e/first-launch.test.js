import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

test('a first launch opens a shell at once, and the bar names the agents found and their key', async t => {
  const box = new Sandbox(t);
  box.install('codex', '#!/bin/sh\n');
  const terminal = await box.attach();
  terminal.keys('echo $((6 * 7)) in $PWD', 'Enter');
  await terminal.shows(`42 in ${box.project}`);
  t.regex(terminal.bar, /^ shop {2}1 shell .* C-b a codex · C-b \? help$/);
});
