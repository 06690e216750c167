import test from 'ava';
import fc from 'fast-check';
import {parseKey, SUPER} from '../../dist/base/input.js';
import {encodeKey, encodePaste} from '../../dist/terminal/key-encoding.js';

const LEGACY = {applicationCursor: false, kitty: 0, modifyOtherKeys: 0};

/** In the tables, ␛ stands for the escape character. */
const encodes = test.macro((t, modes, table) => {
  const encoded = Object.keys(table).map(name => [
    name,
    encodeKey(parseKey(name), {...LEGACY, ...modes}).replaceAll('\x1b', '␛'),
  ]);
  t.deepEqual(Object.fromEntries(encoded), table);
});

test(
  'legacy encoding is that of xterm',
  encodes,
  {},
  {
    a: 'a',
    A: 'A',
    '😀': '😀',
    Space: ' ',
    Enter: '\r',
    Tab: '\t',
    Escape: '␛',
    BSpace: '\x7f',
    'C-a': '\x01',
    'C-S-a': '\x01',
    'C-Space': '\0',
    'C-[': '␛',
    'C-\\': '\x1c',
    'C-/': '\x1f',
    'C-1': '1',
    'C-BSpace': '\b',
    'M-a': '␛a',
    'C-M-a': '␛\x01',
    'M-Enter': '␛\r',
    'M-BSpace': '␛\x7f',
    'S-Enter': '\r',
    'C-Enter': '\r',
    BTab: '␛[Z',
    Up: '␛[A',
    Home: '␛[H',
    End: '␛[F',
    'C-Left': '␛[1;5D',
    Delete: '␛[3~',
    'S-PageUp': '␛[5;2~',
    F1: '␛OP',
    F3: '␛OR',
    'S-F1': '␛[1;2P',
    F12: '␛[24~',
  },
);

test(
  'application cursor keys change only the unmodified arrows, Home and End',
  encodes,
  {applicationCursor: true},
  {
    Up: '␛OA',
    End: '␛OF',
    'S-Up': '␛[1;2A',
    PageUp: '␛[5~',
  },
);

test(
  'modifyOtherKeys 1 encodes only what legacy encoding would lose',
  encodes,
  {modifyOtherKeys: 1},
  {
    a: 'a',
    'C-a': '\x01',
    'M-a': '␛a',
    'M-Enter': '␛\r',
    BTab: '␛[Z',
    'C-1': '␛[27;5;49~',
    'S-Enter': '␛[27;2;13~',
    'C-Tab': '␛[27;5;9~',
  },
);

test(
  'modifyOtherKeys 2 encodes every modified key that types no text',
  encodes,
  {modifyOtherKeys: 2},
  {
    'S-a': 'A',
    Enter: '\r',
    Escape: '␛',
    BTab: '␛[Z',
    'C-a': '␛[27;5;97~',
    'C-S-a': '␛[27;6;65~',
    'M-a': '␛[27;3;97~',
    'S-Enter': '␛[27;2;13~',
    'C-Up': '␛[1;5A',
  },
);

test(
  "kitty's first flag leaves text, Enter, Tab and Backspace as they were",
  encodes,
  {kitty: 1, modifyOtherKeys: 2, applicationCursor: true},
  {
    a: 'a',
    'S-a': 'A',
    Enter: '\r',
    Tab: '\t',
    BSpace: '\x7f',
    Escape: '␛[27u',
    'S-Enter': '␛[13;2u',
    BTab: '␛[9;2u',
    'C-c': '␛[99;5u',
    'C-i': '␛[105;5u',
    'M-A': '␛[97;4u',
    'C-Space': '␛[32;5u',
    Up: '␛[A',
    F1: '␛[P',
    F3: '␛[13~',
    'S-F3': '␛[13;2~',
  },
);

test(
  'kitty reports the shifted key when asked',
  encodes,
  {kitty: 5},
  {'C-S-a': '␛[97:65;6u', 'C-a': '␛[97;5u'},
);

test(
  'kitty reports every key and its text when asked',
  encodes,
  {kitty: 25},
  {
    a: '␛[97;1;97u',
    A: '␛[97;2;65u',
    Enter: '␛[13u',
    'C-a': '␛[97;5u',
  },
);

test(
  'kitty flags that only refine others change nothing alone',
  encodes,
  {kitty: 4},
  {'C-a': '\x01', Escape: '␛'},
);

test('a key with Super types nothing where it has no encoding', t => {
  t.is(encodeKey({name: 'c', mods: SUPER}, LEGACY), '');
  t.is(encodeKey({name: 'c', mods: SUPER}, {...LEGACY, kitty: 1}), '\x1b[99;9u');
});

test('a paste keeps its bytes, and is bracketed only if asked', t => {
  const data = Buffer.concat([Buffer.from('a\r\n😀\x02\x1b[31m'), Buffer.from([0xff])]);
  t.deepEqual(encodePaste(data, false), data);
  t.deepEqual(
    encodePaste(data, true),
    Buffer.concat([Buffer.from('\x1b[200~'), data, Buffer.from('\x1b[201~')]),
  );
});

test('nothing inside a bracketed paste closes it early', t => {
  const piece = fc.constantFrom('\x1b', '[201~', '\x1b[201~', '\x1b[20', '1~', 'x');
  fc.assert(
    fc.property(fc.array(piece), pieces => {
      const sent = encodePaste(Buffer.from(pieces.join('')), true).toString();
      t.is(sent.indexOf('\x1b[201~'), sent.length - 6);
    }),
    {seed: 6, numRuns: 500},
  );
});
