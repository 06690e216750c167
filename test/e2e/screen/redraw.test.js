import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

test('C-b r repaints a terminal that something else has cleared', async t => {
  const terminal = await new Sandbox(t).attach();
  terminal.keys('echo $((6 * 7))', 'Enter');
  await terminal.shows('42');
  terminal.xterm._core._inputHandler.parse('\x1b[2J');
  terminal.keys('C-b', 'r');
  await terminal.shows('42');
  t.regex(terminal.bar, /shop {2}1 shell/);
});
