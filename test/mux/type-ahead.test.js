import test from 'ava';
import {TypeAhead} from '../../dist/mux/pane/type-ahead.js';
import {TestClock} from '../support/test-clock.js';

test('a sentence that is typed through a wake arrives whole, though an earlier wake was given up', async t => {
  const [clock, given] = [new TestClock(), []];
  const pane = {
    mux: {clock},
    status: {current: 'starting'},
    launcher: {isAsleep: false, launch: {outcome: 'resumed'}},
    watch: {run: {agent: {enterDelayMs: 0}}},
  };
  const ahead = new TypeAhead(pane, ({data}) => given.push(String(data)));
  const type = text => ahead.fromUser(() => ahead.takes({type: 'text', text}) || given.push(text));
  ahead.begin();
  ahead.drop();

  ahead.begin();
  type('fix ');
  pane.status.current = 'idle';
  ahead.statusChanged();
  await clock.advance(200);
  type('the bug');
  t.is(given.join(''), 'fix the bug');
});
