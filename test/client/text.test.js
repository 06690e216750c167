import test from 'ava';
import fc from 'fast-check';
import {cutAmong, widthOf} from '../../dist/client/ui/text.js';

const cutAll = (names, cols) => names.map(name => cutAmong(name, names, cols));

test('names that begin alike keep the word in which they differ, and others lose their end', t => {
  t.deepEqual(
    cutAll(['add-retry-to-uploader', 'add-retry-to-uploader-for-server', 'fix-the-total-of-the-cart'], 18),
    ['add-ret…o-uploader', 'add-ret…for-server', 'fix-the-total-of-…'],
  );
  t.deepEqual(
    cutAll(['move-the-settings-of-users-to-a-table', 'move-the-settings-of-teams-to-a-table'], 18),
    ['move-th…users-to-…', 'move-th…teams-to-…'],
  );
  t.deepEqual(cutAll(['one-name-given-twice', 'one-name-given-twice'], 10), ['one-name-…', 'one-name-…']);
});

test('names that differ in one character fit, and can be told apart', t => {
  const text = fc.string({unit: fc.constantFrom('a', '-', '名', 'e\u0301'), maxLength: 40});
  fc.assert(
    fc.property(text, text, fc.nat(30), (start, end, cols) => {
      const [one, other] = cutAll([`${start}1${end}`, `${start}2${end}`], cols);
      return widthOf(one) <= cols && (cols < 8 || one !== other);
    }),
    {seed: 1, numRuns: 3000},
  );
  t.pass();
});
