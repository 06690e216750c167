import {createRequire} from 'node:module';
import headless from '@xterm/headless';
import {isPlainAscii, Properties} from '../../dist/terminal/cell-bits.js';
import test from '../support/serial.js';

// The addon ignores the offset of a pooled Buffer, and then may never finish unpacking its table.
Buffer.poolSize = 0;
const {UnicodeGraphemesAddon} = createRequire(import.meta.url)('@xterm/addon-unicode-graphemes');

test('what is taken for plain ASCII is what the addon measures so', t => {
  const xterm = new headless.Terminal({allowProposedApi: true});
  xterm.loadAddon(new UnicodeGraphemesAddon());
  const provider = xterm._core.unicodeService._activeProvider;
  const measured = new Set();
  for (let code = 32; code < 256; code++)
    for (let preceding = 0; preceding < 512; preceding++)
      if (isPlainAscii(code, preceding)) measured.add(provider.charProperties(code, preceding));
  t.deepEqual([...measured], [Properties.Plain]);
});
