import test from 'ava';
import fc from 'fast-check';
import {anchorAt, locate} from '../../dist/protocol/review/anchor.js';
import {hunkText, newSideOf, parseHunks} from '../../dist/protocol/review/hunks.js';

const block = name => [
  `function ${name}() {`,
  `  const ${name}Value = read();`,
  '  if (!ready) {',
  '    return null;',
  '  }',
  `  return ${name}Value;`,
  '}',
  '',
];
const FILE = ['one', 'two', 'three'].flatMap(block);
const [SECOND_RETURN, SECOND_VALUE] = [12, 10];

for (const [title, line, lines, expected] of [
  ['lines are added above', SECOND_RETURN, ['// a', '// b', ...FILE], {line: 14, isIntact: true}],
  [
    'a block just like its own is added above',
    SECOND_RETURN,
    [...block('zero'), ...FILE],
    {line: 20, isIntact: true},
  ],
  ['its block is moved', SECOND_RETURN, ['one', 'three', 'two'].flatMap(block), {line: 20, isIntact: true}],
  [
    'the file is indented and gets CRLF',
    SECOND_RETURN,
    FILE.map(line => `  ${line}\r`),
    {line: 12, isIntact: true},
  ],
  [
    'it is edited, while lines like it remain',
    SECOND_RETURN,
    FILE.with(11, 'throw error;'),
    {line: 12, isIntact: false},
  ],
  ['it alone is moved', SECOND_VALUE, [FILE[9], ...FILE.toSpliced(9, 1)], {line: 1, isIntact: true}],
  [
    'it is replaced, and the same text is written elsewhere',
    SECOND_VALUE,
    [FILE[9], ...FILE.with(9, 'other();')],
    {line: 11, isIntact: false},
  ],
  [
    'its block is deleted, and another is like it',
    20,
    ['one', 'two'].flatMap(block),
    {line: 14, isIntact: false},
  ],
  ['the file is rewritten', SECOND_RETURN, ['something', 'else'], undefined],
])
  test(`a comment finds its place when ${title}`, t => {
    t.deepEqual(locate(anchorAt(FILE, line, 1), lines), expected);
  });

test('a comment stays on its line through any edits of other lines', t => {
  const edit = fc.record({at: fc.nat(60), isRemoval: fc.boolean()});
  fc.assert(
    fc.property(fc.nat(39), fc.array(edit, {maxLength: 12}), (index, edits) => {
      const lines = Array.from({length: 40}, (_, at) => `statement ${at};`);
      const [anchor, own] = [anchorAt(lines, index + 1, 1), lines[index]];
      for (const {at, isRemoval} of edits)
        if (!isRemoval) lines.splice(at, 0, '}');
        else if (lines[at] !== own) lines.splice(at, 1);
      t.deepEqual(locate(anchor, lines), {line: lines.indexOf(own) + 1, isIntact: true});
    }),
    {seed: 18},
  );
});

test('in a file that has not changed, every line finds itself, even among lines that are all alike', t => {
  for (const lines of [FILE, new Array(30).fill('x'), new Array(30).fill(''), ['only']])
    for (const at of lines.keys())
      t.deepEqual(locate(anchorAt(lines, at + 1, 1), lines), {line: at + 1, isIntact: true});
});

test('a part of a hunk is written with the numbers that its lines have', t => {
  const [{lines}] = parseHunks('@@ -10,3 +20,3 @@ name\n a\n-b\n+B\n c\n\\ No newline at end of file\n');

  t.is(hunkText(lines.slice(1, 2)), '@@ -11,1 +20,0 @@\n-b\n');
  t.deepEqual(parseHunks(hunkText(lines.slice(2)))[0].lines, lines.slice(2));
  t.deepEqual(Object.entries(newSideOf([{lines}])), [
    ['19', 'a'],
    ['20', 'B'],
    ['21', 'c'],
  ]);
});
