import {createRequire} from 'node:module';
import headless from '@xterm/headless';
import {isPlainLatin, Properties} from '../../dist/terminal/cell-bits.js';
import test from '../support/serial.js';

// The addon ignores the offset of a pooled Buffer, and then may never finish unpacking its table.
Buffer.poolSize = 0;
const {UnicodeGraphemesAddon} = createRequire(import.meta.url)('@xterm/addon-unicode-graphemes');

/** A letter, an accent, a joiner, the selector for emoji, an emoji, half of a flag and a Hangul vowel. */
const FOLLOWERS = [0x61, 0x301, 0x200d, 0xfe0f, 0x1f600, 0x1f1e6, 0x1161];

test('what is taken for plain Latin is as wide as the addon says, and is joined by the same characters', t => {
  const xterm = new headless.Terminal({allowProposedApi: true});
  xterm.loadAddon(new UnicodeGraphemesAddon());
  const provider = xterm._core.unicodeService._activeProvider;
  const placing = properties => properties & ((1 << Properties.KindShift) - 1);
  const behaviour = properties =>
    [properties, ...FOLLOWERS.map(next => provider.charProperties(next, properties))].map(placing).join();
  const measured = new Set();
  for (let code = 32; code < 0x400; code++)
    for (let preceding = 0; preceding < 512; preceding++)
      if (isPlainLatin(code, preceding)) measured.add(behaviour(provider.charProperties(code, preceding)));
  t.deepEqual([...measured], [behaviour(Properties.Plain)]);
});
