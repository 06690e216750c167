import test from 'ava';
import fc from 'fast-check';
import {authorsOf} from '../../dist/features/checkpoints/authorship.js';
import {compacted} from '../../dist/features/checkpoints/compaction.js';
import {ownersOf} from '../../dist/features/checkpoints/records.js';
import {surplus, without} from '../../dist/features/checkpoints/retention.js';

/** A project's records twice over: as they are kept, and with every change. All its files change alike. */
class History {
  kept = [];
  whole = [];
  /** The files' version at each named checkpoint, by its time. */
  named = new Map();
  version = 'v0';
  time = 1e12;

  constructor(paths = ['a']) {
    this.paths = paths;
    this.name();
  }

  add(...entries) {
    this.whole.push(...structuredClone(entries));
    this.kept.push(...entries);
    this.kept = compacted(without(this.kept, surplus(this.kept, 2)));
  }

  name() {
    this.named.set(++this.time, this.version);
    this.add({kind: 'named', conversations: [], checkpoints: [{time: this.time}], changes: []});
  }

  /** With several conversations, no snapshot comes between their changes. */
  turn({by = 'named', who = ['A'], kind = 'turn', to = `v${this.time}`} = {}) {
    const [since, time, from] = [++this.time, ++this.time, this.version];
    this.version = to;
    this.add(
      ...who.map(conversation => ({
        kind,
        conversations: [conversation],
        checkpoints: [
          {when: 'before', time: since},
          {when: 'after', time},
        ],
        changes: this.paths.map(path => ({path, from, to, since, time, by})),
        misses: [{path: '.env', why: 'ignored', by: 'named', time}],
      })),
    );
  }

  byHand(to = `mine${++this.time}`) {
    this.version = to;
  }

  /** What a restore of each conversation to each named checkpoint would say. */
  authors(entries) {
    return [...this.named].flatMap(([time, to]) =>
      ['A', 'B'].flatMap(conversation => {
        const changes = own =>
          entries
            .filter(entry => ownersOf(entry).includes(conversation) === own)
            .flatMap(entry => entry.changes.filter(change => change.time > time));
        const differences = to === this.version ? [] : [{path: this.paths[0], from: this.version, to}];
        return authorsOf(differences, {own: changes(true), others: changes(false)});
      }),
    );
  }
}

for (const [what, round] of [
  ['one conversation', history => history.turn()],
  ['a conversation and you', history => [history.turn(), history.byHand()]],
  ['edits and commands', history => [history.turn(), history.turn({by: 'probable'})]],
  ['two conversations at once', history => history.turn({who: ['A', 'B']})],
  ['turns and restores', history => [history.turn(), history.turn({kind: 'safety', to: 'v0'})]],
])
  test(`the records level off when the same 20 files are changed by ${what}`, t => {
    const history = new History(Array.from({length: 20}, (_, at) => `file-${at}`));
    const sizeAfter = rounds => {
      for (let count = 0; count < rounds; count++) round(history);
      return JSON.stringify(history.kept).length;
    };
    t.is(sizeAfter(20), sizeAfter(40));
    t.deepEqual(history.authors(history.kept), history.authors(history.whole));
  });

const turn = fc.record({
  by: fc.oneof({weight: 4, arbitrary: fc.constant('named')}, fc.constantFrom('probable', 'unclear', 'both')),
  who: fc.oneof({weight: 8, arbitrary: fc.constant(['A'])}, fc.constantFrom(['B'], ['A', 'B'])),
});
const stepsOf = (...more) =>
  fc.array(fc.oneof({weight: 10, arbitrary: turn}, fc.constantFrom('name', 'byHand', ...more)), {
    maxLength: 25,
    size: 'max',
  });

test('for any turns and edits by hand, each file has the author that the whole records give it', t => {
  const property = fc.property(stepsOf(), steps => {
    const history = new History();
    for (const step of steps) {
      if (typeof step === 'string') history[step]();
      else history.turn(step);
      t.deepEqual(history.authors(history.kept), history.authors(history.whole));
    }
  });
  fc.assert(property, {seed: 20_261_229, numRuns: Number(process.env.RUNS ?? 300)});
});

test('where files also return to earlier versions, none goes back unasked that the whole records would leave', t => {
  const isUnasked = author => author === 'named' || author === 'probable';
  const property = fc.property(
    stepsOf(),
    fc.infiniteStream(fc.constantFrom('v0', 'v1', 'v2', 'v3')),
    (steps, versions) => {
      const history = new History();
      for (const step of steps) {
        const to = versions.next().value;
        if (typeof step === 'string') history[step](to);
        else if (to !== history.version) history.turn({...step, to});
        const whole = history.authors(history.whole);
        t.true(
          history.authors(history.kept).every((author, at) => !isUnasked(author) || isUnasked(whole[at])),
        );
      }
    },
  );
  fc.assert(property, {seed: 20_261_229, numRuns: Number(process.env.RUNS ?? 300)});
});

test('a file stays its own through restores to turns that have since gone, undone or not', t => {
  const history = new History();
  for (let round = 0; round < 8; round++) {
    history.turn();
    const earlier = history.version;
    history.turn();
    const latest = history.version;
    history.turn({kind: 'safety', to: earlier});
    if (round % 2) history.byHand(latest);
    t.deepEqual(history.authors(history.kept), ['named', 'other']);
  }
});

test('what a turn under way or a checkpoint in another folder may ask about is kept apart', t => {
  const change = time => ({
    path: 'a',
    from: `v${time - 1}`,
    to: `v${time}`,
    since: time - 1,
    time,
    by: 'named',
  });
  const spent = () =>
    [1, 2, 3, 4, 5, 6].map(time => ({
      kind: 'turn',
      conversations: ['A'],
      checkpoints: [],
      changes: [change(time)],
    }));
  const times = entries => entries.flatMap(({changes}) => changes.map(({time}) => time));
  const at = (time, conversation) => ({
    kind: 'turn',
    conversations: [conversation],
    checkpoints: [{time}],
    changes: [],
  });
  t.deepEqual(times(compacted(spent(), [at(3, 'B')])), [1, 5, 6]);
  t.deepEqual(times(compacted(spent(), [at(3, 'A')])), [1, 2, 3, 4, 5, 6]);
  t.deepEqual(times(compacted([{...at(0.5, 'B'), open: true}, ...spent()])), [1, 2, 3, 4, 5, 6]);
});
