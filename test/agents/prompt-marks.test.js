import fc from 'fast-check';
import {countMarks, searchStringsOf} from '../../dist/agents/prompt-marks.js';
import test from '../support/serial.js';

const isIn = (text, typed) => countMarks(text, searchStringsOf(typed)) > 0;

test('commands and empty lines leave no mark', t => {
  t.deepEqual(['', '  \n', '/clear', ' /model big', '!ls'].flatMap(searchStringsOf), []);
});

test('a short prompt is found only as a whole string', t => {
  t.true(isIn('{"text":"yes"}', 'yes'));
  t.false(isIn('{"text":"yes please"}', 'yes'));
});

test('a long prompt is found as JSON, as JSON in ASCII and as plain text', t => {
  const typed = 'rename "café" everywhere';
  for (const stored of [JSON.stringify(`so ${typed}`), 'rename \\"caf\\u00e9\\" everywhere', typed])
    t.true(isIn(stored, typed), stored);
});

test('a prompt that was edited is found by its longest unbroken piece', t => {
  t.true(isIn('"please rename the uploader"', 'rename the uploader\nplease '));
});

test('any one line is found where it is stored, and counts again when it is stored again', t => {
  const line = fc.string({unit: 'grapheme', maxLength: 120}).filter(text => !/\p{Cc}/u.test(text));
  const property = fc.property(line, typed => {
    const [marks, row] = [searchStringsOf(typed), `${JSON.stringify({text: typed.trim()})}\n`];
    return marks.length === 0 || countMarks(row + row, marks) > countMarks(row, marks);
  });
  t.notThrows(() => fc.assert(property, {seed: 1}));
});
