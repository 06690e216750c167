import {keyName, parseKey} from '../../dist/base/input.js';
import {printable, spelledOut} from '../../dist/base/printable.js';
import test from '../support/serial.js';

test("each of tmux's spellings of a key has one name", t => {
  const names = {
    '^b': 'C-b',
    'c-B': 'C-b',
    'M-C-left': 'C-M-Left',
    'S-a': 'A',
    'C-S-a': 'C-S-A',
    btab: 'S-Tab',
    PPage: 'PageUp',
    DC: 'Delete',
    ' ': 'Space',
    'C-space': 'C-Space',
    '^': '^',
    '-': '-',
    'M--': 'M--',
    '😀': '😀',
    'S-ß': 'ß',
  };
  for (const [spelling, name] of Object.entries(names)) {
    t.is(keyName(parseKey(spelling)), name);
    t.is(keyName(parseKey(name)), name);
  }
});

test('other text is not a key', t => {
  for (const text of ['', 'C-', 'Ctrl+b', 'ab', 'F99', 'constructor']) t.is(parseKey(text), undefined, text);
});

test('text from outside cannot move the cursor or reorder its neighbours', t => {
  t.is(printable('a\x1b[2J\x9b\u202eb\r\nc 👨‍👩‍👧'), 'a[2Jb c 👨‍👩‍👧');
  t.is(spelledOut('ls\r\u200b\nrm'), 'ls\\u{d}\\u{200b}\\nrm');
});
