import {shortened, withoutEscapes} from '../../dist/base/printable.js';
import test from '../support/serial.js';

test('text that is cut says so, and keeps its characters whole', t => {
  t.is(shortened('upload', 6), 'upload');
  t.is(shortened('uploads', 6), 'uploa…');
  t.is(shortened('go 🚀🚀', 6), 'go 🚀…');
  t.is(shortened('go 🚀🚀', 5), 'go …');
});

test('escapes go whole, and take none of the text around them', t => {
  const escapes = [
    ...['\x1b7', '\x1b8', '\x1b=', '\x1bM', '\x1b(B', '\x1b#8'],
    ...['\x1b[m', '\x1b[38:2::1:2:3m', '\x1b[?25h', '\x1b[>4m', '\x1b[<u', '\x1b[2 q', '\x9b1m'],
    ...['\x1b]0;a title\x07', '\x1b]8;;file:///a b\x1b\\', '\x1bP+q544e\x1b\\', '\x1b_Gi=1\x1b\\'],
  ];
  for (const first of escapes)
    for (const second of ['', ...escapes])
      for (const text of ['No', 'Resume', '12 failed', 'm', '[x]'])
        t.is(withoutEscapes(`é${first}${second}${text}\n`), `é${text}\n`, JSON.stringify(first + second));
});
