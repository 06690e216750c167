import {markdownRows} from '../../dist/client/atlas/markdown.js';
import {argumentsOf, gistOf} from '../../dist/client/atlas/tool-input.js';
import {TextArea} from '../../dist/client/ui/text-area.js';
import {widthOf} from '../../dist/client/ui/text.js';
import {themeOf} from '../../dist/client/ui/theme.js';
import {parseKey} from '../../dist/base/input.js';
import {defaultSettings} from '../../dist/settings/table.js';
import test from '../support/serial.js';

const shown = (text, cols = 30) =>
  markdownRows(text, themeOf(defaultSettings()), cols).map(row =>
    row
      .map(piece => piece.text)
      .join('')
      .trimEnd(),
  );

test('Markdown loses its marks, and keeps its text', t => {
  t.deepEqual(
    shown(
      '# Plan\n\nUse **a < b** & `x` in [docs](http://d.test)\n<b>now</b>\n\n3. one\n   - two\n\n```\n\ta\n```',
    ),
    [
      'Plan',
      '',
      'Use a < b & x in docs',
      '(http://d.test)',
      '<b>now</b>',
      '',
      '3. one',
      '   • two',
      '',
      '│     a',
    ],
  );
});

test('a wide table wraps within its columns', t => {
  const rows = shown('| a | b |\n|-|-|\n| 日本語 | one two three four five six seven |', 24);
  t.true(rows.every(row => widthOf(row) <= 24));
  t.regex(rows.join('\n'), /日本語 │ one two three\n +│ four five six\n +│ seven/);
});

test('escape sequences and endless nesting stay text', t => {
  t.deepEqual(shown('a\x1b]52;c;x\x07b'), ['a]52;c;xb']);
  t.true(
    shown(`${'>'.repeat(20_000)} deep`)
      .join('')
      .includes('deep'),
  );
});

for (const [text, keys, wanted] of [
  ['ab\ncd', 'Home BSpace X', 'abXcd'],
  ['ab\ncd', 'Up End Delete', 'abcd'],
  ['ab\ncd', 'Home Left X Right Y', 'abX\nYcd'],
  ['a\tb\x07', 'Left Enter', 'a\tb\n\x07'],
  ['日本\nabcd', 'Left Left Up X', '日X本\nabcd'],
  ['one two\nx', 'Up Home C-k C-k', 'x'],
]) {
  test(`in the text area, ${keys} makes ${JSON.stringify(wanted)} of ${JSON.stringify(text)}`, t => {
    const area = new TextArea(
      {title: '', text},
      {close: draft => t.deepEqual(draft, {text: wanted, action: 'save'})},
    );
    for (const key of [...keys.split(' '), 'C-s']) area.key(parseKey(key));
  });
}

test("a tool's input is shown without JSON's escapes", t => {
  const input = JSON.stringify({path: '/shop/a.sh', text: 'echo "a\\n"\nls', lines: 2});
  t.is(gistOf(input, '/shop'), 'a.sh echo "a\\n" ls 2');
  t.is(argumentsOf(input), 'path: /shop/a.sh\ntext:\n  echo "a\\n"\n  ls\nlines: 2');
  for (const plain of ['printf "\\n" | awk {print}', '/elsewhere/a.sh'])
    t.deepEqual([gistOf(plain, '/shop'), argumentsOf(plain)], [plain, plain]);
  t.is(argumentsOf(input.slice(0, 20)), input.slice(0, 20));
});
