import {briefing, checkIn, endTurn} from '../../dist/features/goals/goal.js';
import test from '../support/serial.js';

const goal = {text: 'ship it', criteria: null, state: 'active', lastCheck: null};

test('only a valid check on the last line counts', t => {
  const cases = [
    ['Done.\ngoal_check: achieved\n', 'achieved'],
    ['**goal_check: Blocked** - needs a key', 'blocked'],
    ['<goal_check>deferred</goal_check>', 'deferred'],
    ['goal_check: achieved\nOne more thing.', undefined],
    ['I would not say goal_check: achieved', undefined],
    ['goal_check: achieved, blocked', undefined],
    ['goal_check: finished', undefined],
    ['```\ngoal_check: achieved\n```', undefined],
    [briefing(goal), undefined],
  ];
  t.deepEqual(
    cases.map(([answer]) => [answer, checkIn(answer)]),
    cases,
  );
});

test('a missing check gets two reminders, and then leaves the goal open', t => {
  t.deepEqual(
    [0, 1, 2].map(had => Boolean(endTurn(goal, 'Done.', had).reminder)),
    [true, true, false],
  );
  t.like(endTurn(goal, 'Done.', 2).goal, {state: 'active', lastCheck: 'missing'});
  t.is(endTurn(goal, 'goal_check: incomplete', 0).goal.state, 'active');
  t.is(endTurn(goal, 'goal_check: achieved', 2).goal.state, 'achieved');
});
