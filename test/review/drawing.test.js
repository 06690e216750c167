import test from 'ava';
import {argumentsFor} from '../../dist/client/outside-programs.js';
import {codeRows} from '../../dist/client/review/code-cells.js';
import {highlight} from '../../dist/client/review/highlight.js';
import {REVIEW_KEYS} from '../../dist/client/review/keys.js';
import {looksOf} from '../../dist/client/review/looks.js';
import {changedWords} from '../../dist/client/review/word-marks.js';
import {themeOf} from '../../dist/client/ui/theme.js';
import {parseHunks} from '../../dist/protocol/review/hunks.js';
import {defaultSettings} from '../../dist/settings/table.js';

const theme = themeOf(defaultSettings());
const looksOn = (background, depth) => looksOf(theme, {palette: background && {background}, depth});

function marked(...lines) {
  const [hunk] = parseHunks(`@@ -1 +1 @@\n${lines.join('\n')}\n`);
  return hunk.lines.map(({text}, at) => changedWords(hunk, at).map(range => text.slice(...range)));
}

function drawn(text, {cols = 20, mostRows = 3, words = []} = {}) {
  const rows = codeRows(
    {sign: '+', text},
    {tokens: [], words, matches: []},
    {looks: looksOn(undefined, '16'), cols, mostRows},
  );
  return {
    widths: new Set(rows.map(row => row.length)),
    lines: rows.map(row =>
      row
        .map(({text}) => text)
        .join('')
        .trimEnd(),
    ),
  };
}

test('only the words that changed are marked, and nothing in lines that are not alike', t => {
  t.deepEqual(marked('-const total = price * count;', '+const total = unit price * amount;'), [
    ['count'],
    ['unit ', 'amount'],
  ]);
  t.deepEqual(marked('-return cache.get(key);', '+// Look it up first.', '+return cache.find(key);'), [
    ['get'],
    [],
    ['find'],
  ]);
  t.deepEqual(marked('-import a from "b";', '+while (true) step();'), [[], []]);
});

test('a line wraps without cutting a wide character, and one that is too long says so', t => {
  t.deepEqual(drawn(`a${'語'.repeat(12)}`), {
    widths: new Set([20]),
    lines: [`a${'語'.repeat(9)}`, '語'.repeat(3)],
  });
  t.deepEqual(drawn('x'.repeat(1e6)).lines.at(-1), `${'x'.repeat(19)}…`);
  t.deepEqual(drawn('語'.repeat(40)).widths, new Set([20]));
  t.deepEqual(drawn('a\tb').lines, ['a   b']);
});

test('what a terminal would act on, or not show, is spelled out', t => {
  t.deepEqual(drawn('a\x1b[2Jb\u202ec\u200bd', {cols: 60}).lines, ['a\\u{1b}[2Jb\\u{202e}c\\u{200b}d']);
  t.deepEqual(drawn('end\r').lines, ['end']);
  t.deepEqual(drawn('end\r', {words: [[3, 4]]}).lines, ['end^M']);
});

test('tokens end where the code does, across lines and through characters that HTML escapes', t => {
  const lines = ['/* a < b', '&& c */ return "<x>";'];
  const kinds = highlight('src/a.tsx', lines).map((tokens, line) =>
    tokens.map(([end, kind], at) => `${kind}:${lines[line].slice(tokens[at - 1]?.[0] ?? 0, end)}`),
  );

  t.deepEqual(kinds, [
    ['comment:/* a < b'],
    ['comment:&& c */', 'plain: ', 'keyword:return', 'plain: ', 'string:"<x>"', 'plain:;'],
  ]);
  t.like(highlight('Dockerfile', ['FROM node']), [[[4, 'keyword']]]);
  for (const name of ['notes.unknown', 'constructor', '__proto__', 'a.toString'])
    t.deepEqual(highlight(name, ['return 1']), []);
});

test('tints follow the terminal’s background, and there are none where that is not known or cannot be shown', t => {
  const tint = (...given) => looksOn(...given).signs['+'].line;

  t.is(tint('rgb:0000/0000/0000', 'truecolor'), '48;2;7;26;11');
  t.is(tint('rgb:ff/ff/ff', 'truecolor'), '48;2;222;240;225');
  t.is(tint('rgb:ffff/ffff/ffff', '256'), '48;5;194');
  t.is(tint('rgb:0000/0000/0000', '16'), '');
  t.is(tint(undefined, 'truecolor'), '');
});

test('each editor is given the line in the way that it takes one', t => {
  const given = editor => argumentsFor(editor, {path: '/a b.ts', line: 7});

  t.deepEqual(given('nvim -u NONE'), ['+7', '/a b.ts']);
  t.deepEqual(given('"/opt/VS Code/bin/code" --wait'), ['--goto', '/a b.ts:7']);
  t.deepEqual(given('hx'), ['/a b.ts:7']);
  t.deepEqual(given('idea --wait'), ['--line', '7', '/a b.ts']);
});

test('no key of a review has two meanings', t => {
  const keys = Object.values(REVIEW_KEYS).flatMap(({keys}) => keys);

  t.is(new Set(keys).size, keys.length);
});
