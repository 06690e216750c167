import test from 'ava';
import {
  shareWithBranch,
  joinParts,
  shareWithMatchingBranch,
  renumber,
  turnDuring,
} from '../../dist/features/checkpoints/numbering.js';
import {surplus, without} from '../../dist/features/checkpoints/retention.js';

const turns = [100_000, 200_000, 201_000].map((ms, at) => ({
  number: at + 1,
  id: `id${at}`,
  time: new Date(ms).toISOString(),
}));

const entryOf = (turn, conversations = ['source']) => ({
  kind: 'turn',
  conversations,
  changes: [{path: 'a', time: turn.number * 10 + 1}],
  checkpoints: ['before', 'after'].map((when, at) => ({when, turn, time: turn.number * 10 + at})),
});

test('work is given to the turn whose prompt is nearest its start, and to each only once', t => {
  const found = (from, to, earlier) =>
    turnDuring(
      {from, to},
      turns,
      earlier.map(at => entryOf(turns[at])),
    );
  t.deepEqual(found(199_900, 201_100, []), {turn: turns[1], began: true});
  t.deepEqual(found(200_400, 202_000, [1]), {turn: turns[2], began: true});
  t.deepEqual(found(205_000, 206_000, [2]), {turn: turns[2], began: false});
  t.deepEqual(found(900_000, 901_000, []), {turn: turns[2], began: false});
  t.is(found(1000, 2000, []), undefined);
});

test('a turn in two parts has one before and one after, and counts once towards what is kept', t => {
  const entries = [0, 1, 1].map(at => entryOf(turns[at]));
  joinParts(entries[2], entries.slice(0, 2));
  t.deepEqual(
    entries.map(({checkpoints}) => checkpoints.map(({when}) => when)),
    [['before', 'after'], ['before'], ['after']],
  );
  t.deepEqual([surplus(entries, 2), surplus(entries, 1)], [[], [entries[0]]]);
});

test('a branch has the checkpoints of the turns that it kept, and they last while either needs them', t => {
  const entries = turns.map(turn => entryOf(turn));
  shareWithBranch(entries, {source: 'source', branch: 'branch', kept: turns.slice(0, 1)});
  t.deepEqual(
    entries.map(({conversations, heirs}) => [conversations.length, heirs]),
    [
      [2, undefined],
      [1, ['branch']],
      [1, ['branch']],
    ],
  );
  t.deepEqual(surplus(entries, 1), [entries[1]]);
  t.like(without(entries, [entries[1]]), {length: 3, 1: {checkpoints: [], changes: entries[1].changes}});
});

test("a fork that the agent made is known by its turns' ids and times", t => {
  const entries = turns.map(turn => entryOf(turn));
  shareWithMatchingBranch(entries, 'fork', [turns[0], {...turns[1], id: 'another'}]);
  t.deepEqual(
    entries.map(({conversations}) => conversations.includes('fork')),
    [true, false, false],
  );
});

test('a checkpoint follows its turn when the turns before it are counted otherwise, and not a turn that took its place', t => {
  const stored = [
    {...turns[1], number: 1},
    {...turns[2], number: 2, id: 'rewound'},
  ];
  const entries = [...stored.map(turn => entryOf(turn)), entryOf({...stored[0]}, ['other'])];
  renumber(entries, 'source', turns);
  t.deepEqual(
    entries.map(({checkpoints}) => checkpoints[1].turn.number),
    [2, 2, 1],
  );
});
