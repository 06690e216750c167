import stringWidth from 'string-width';
import {columnsOf, isNarrow} from '../../dist/base/width.js';
import test from '../support/serial.js';

test('what is measured without the library has the width that the library gives it', t => {
  const narrow = Array.from({length: 0x10000}, (_, code) => String.fromCharCode(code)).filter(isNarrow);
  t.true(narrow.length > 1000);
  t.deepEqual(
    narrow.filter(character => stringWidth(`a${character}${character}`) !== 3),
    [],
  );
});

test('other text is measured by the library', t => {
  t.deepEqual(['日本', '👨‍👩‍👧', 'e\u0301', '✳️'].map(columnsOf), [4, 2, 1, 2]);
});
