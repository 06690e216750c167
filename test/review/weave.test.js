import test from 'ava';
import {structuredPatch, formatPatch} from 'diff';
import fc from 'fast-check';
import {stepsOf, withoutOwnChanges} from '../../dist/features/review/weave.js';
import {parseHunks} from '../../dist/protocol/review/hunks.js';

const textOf = words => (words === '' ? '' : `${words.replaceAll(' ', '\n')}\n`);
const hunksBetween = (from, to) =>
  parseHunks(formatPatch(structuredPatch('f', 'f', from, to, '', '', {context: 0})).replace(/^[^@]*/, ''));

/** Each version after the first is `[isOwn, text]`. */
function oldSide(start, ...versions) {
  const steps = versions.map(([isOwn, text], at) => ({
    isOwn,
    hunks: hunksBetween(versions[at - 1]?.[1] ?? start, text),
  }));
  return withoutOwnChanges(start, steps).old;
}

const [own, other] = [true, false].map(isOwn => words => [isOwn, textOf(words)]);

for (const [title, start, versions, expected] of [
  [
    'a line of the user’s between two turns',
    'a b c',
    [own('a B c'), other('a B u c'), own('a B u C')],
    'a b u c',
  ],
  ['a line that the user deletes', 'a b c', [own('A b c'), other('A b')], 'a b'],
  ['the agent’s edit of the user’s line', 'a', [own('a b'), other('a b u'), own('a b U')], 'a u'],
  ['one of two hunks taken back', 'a b c d', [own('A b c D'), other('a b c D')], 'a b c d'],
  ['a hunk taken back and brought back', 'a b', [own('A b'), other('a b u'), other('A b u')], 'a b u'],
  ['the user’s lines in the agent’s new file', '', [own('a b'), other('u a b')], 'u'],
  ['a line that the agent adds and then removes', 'a', [own('a b'), other('u a b'), own('u a')], 'u a'],
])
  test(`the old side holds only what others did: ${title}`, t => {
    t.is(oldSide(textOf(start), ...versions), textOf(expected));
  });

test('lines that someone has rewritten are shown as the agent wrote them, or count as its own if it went on', t => {
  const [written, formatted] = [own('a evil c added'), other('a; evil; c; added;')];

  t.is(oldSide(textOf('a b c'), written, formatted), textOf('a b c'));
  t.is(oldSide(textOf('a b c'), written, formatted, own('a; evil; c; added; more;')), textOf('a b c'));
});

test('a file with no last newline keeps that, and no two lines are joined', t => {
  t.is(oldSide('a\nb', [true, 'A\nb'], [false, 'u\nA\nb']), 'u\na\nb');
  t.is(oldSide('a\nb', [true, 'a\n'], [false, 'a\nu\n']).split('\n').sort().join(''), 'abu');
});

test('whatever the order of edits, the old side has every line that the agent did not add and nobody else removed', t => {
  const edit = fc.record({isOwn: fc.boolean(), at: fc.nat(30), removes: fc.nat(3), adds: fc.nat(3)});
  fc.assert(
    fc.property(fc.array(edit, {maxLength: 8}), edits => {
      let lines = Array.from({length: 12}, (_, at) => `first${at}`);
      const [start, expected] = [textOf(lines.join(' ')), new Set(lines)];
      const versions = edits.map(({isOwn, at, removes, adds}, step) => {
        // Someone who replaces the agent's lines is a case of its own.
        const count = !isOwn && removes > 0 ? 0 : adds;
        const added = Array.from({length: count}, (_, index) => `step${step}.${index}`);
        lines = [...lines];
        const removed = lines.splice(at % (lines.length + 1), removes, ...added);
        for (const line of isOwn ? [] : removed) expected.delete(line);
        for (const line of isOwn ? [] : added) expected.add(line);
        return [isOwn, textOf(lines.join(' '))];
      });
      const old = oldSide(start, ...versions)
        .split('\n')
        .slice(0, -1);
      t.deepEqual(old.toSorted(), [...expected].sort());
      t.deepEqual(
        old.filter(line => lines.includes(line)),
        lines.filter(line => expected.has(line)),
      );
    }),
    {seed: 18, numRuns: 300},
  );
});

test('what lies between two own changes is someone else’s, and a return to an earlier version undoes what followed', t => {
  const changes = [
    {from: 'A', to: 'B'},
    {from: 'B', to: 'C'},
    {from: 'D', to: 'E'},
  ];
  const shown = current =>
    stepsOf(changes, current)
      .map(({from, to, isOwn}) => `${from}${isOwn ? '>' : '~'}${to}`)
      .join(' ');

  t.is(shown(undefined), 'A>C C~D D>E');
  t.is(shown('F'), 'A>C C~D D>E E~F');
  t.is(shown('B'), 'A>B');
  t.is(shown('A'), '');
  t.is(shown(null), '');
});
