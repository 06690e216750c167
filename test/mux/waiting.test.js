import test from 'ava';
import {byNeed} from '../../dist/base/standing.js';
import {Trail} from '../../dist/base/trail.js';
import {sizeInPopup} from '../../dist/mux/view/areas.js';
import {standingOf} from '../../dist/mux/waiting.js';

const pane = (id, current, since, unseenSince) => ({id, status: {current, since}, attention: {unseenSince}});

test('questions come first, then failures, then turns not yet seen, each with the longest wait first', t => {
  const panes = [
    pane('idle long ago', 'idle', 1),
    pane('done and seen', 'done', 2),
    pane('working', 'working', 3),
    pane('bell', 'unknown', 0, 4),
    pane('done later', 'done', 6, 6),
    pane('done first', 'done', 5, 5),
    pane('failed and seen', 'error', 7),
    pane('asked later', 'blocked', 9, 9),
    pane('asked first, and seen', 'blocked', 8),
  ];
  t.deepEqual(
    panes.toSorted((a, b) => byNeed(standingOf(a), standingOf(b))).map(({id}) => id),
    [
      'asked first, and seen',
      'asked later',
      'failed and seen',
      'done first',
      'done later',
      'bell',
      'working',
      'done and seen',
      'idle long ago',
    ],
  );
});

const standings = panes => panes.map(each => ({id: each.id, ...standingOf(each)}));

function jumper(panes, start) {
  const trail = new Trail();
  let at = start;
  const jump = () => {
    const id = trail.nextWaiting(standings(panes), at.id);
    const next = panes.find(each => each.id === id);
    trail.jumped(at.id, next.id);
    next.attention.unseenSince = undefined;
    return (at = next).id;
  };
  return {trail, jump, moveTo: pane => (at = pane)};
}

const twoQuestionsAndATurn = () => [
  pane('home', 'unknown', 0),
  pane('a', 'blocked', 2, 2),
  pane('b', 'blocked', 3, 3),
  pane('c', 'done', 1, 1),
];

test('questions that are left unanswered do not keep the next jump from a finished turn', t => {
  const [home, a, b, c] = twoQuestionsAndATurn();
  const {trail, jump} = jumper([home, a, b, c], home);
  t.deepEqual([jump(), jump(), jump(), jump()], ['a', 'b', 'c', 'a']);
  t.is(trail.origin, 'home');
});

test('a new question, or a move by hand, starts the round again', t => {
  const [home, a, b, c] = twoQuestionsAndATurn();
  const {jump, moveTo} = jumper([home, a, b, c], home);
  t.deepEqual([jump(), jump()], ['a', 'b']);
  a.status.since = 4;
  t.is(jump(), 'a');
  moveTo(home);
  t.is(jump(), 'b');
});

test('a pane keeps its size in a popup, unless it is too small for a dialog or too large for the terminal', t => {
  const room = {cols: 80, rows: 23};
  t.deepEqual(sizeInPopup(room, room), room);
  t.deepEqual(sizeInPopup({cols: 53, rows: 23}, room), {cols: 53, rows: 23});
  t.deepEqual(sizeInPopup({cols: 39, rows: 10}, room), {cols: 78, rows: 22});
  t.deepEqual(sizeInPopup({cols: 200, rows: 49}, room), {cols: 78, rows: 22});
});
