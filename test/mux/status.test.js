import test from 'ava';
import {Attention} from '../../dist/mux/pane/attention.js';
import {PaneStatus} from '../../dist/mux/pane/status.js';
import {TestClock} from '../support/test-clock.js';

/** A pane that had a status when it was given a prompt, and a wait for `done` or `idle` that began then. */
function prompted(before) {
  const clock = new TestClock();
  const status = new PaneStatus(clock, () => {});
  status.set(before);
  status.submitted();
  let result;
  void status.waitFor(['done', 'idle']).then(outcome => (result = outcome));
  return {status, after: ms => clock.advance(ms).then(() => result)};
}

test('the status from before a prompt counts again after three seconds with no turn', async t => {
  const {after} = prompted('done');
  t.deepEqual([await after(2999), await after(1)], [undefined, 'reached']);
});

test('a turn that starts ends that wait, however long it then takes', async t => {
  const {status, after} = prompted('done');
  status.set('working');
  t.is(await after(60_000), undefined);
  status.set('done');
  t.is(await after(0), 'reached');
});

test('for an agent that is still starting, the three seconds begin once it is ready', async t => {
  const {status, after} = prompted('starting');
  await after(10_000);
  status.set('idle');
  t.deepEqual([await after(2999), await after(1)], [undefined, 'reached']);
});

test("the program's end ends a wait, even with a prompt queued behind its turn", async t => {
  const {status, after} = prompted('working');
  status.set('exited');
  t.is(await after(0), 'ended');
});

test('a notification that follows the last within 100 ms is delayed, and dropped if the pane is seen meanwhile', async t => {
  const [clock, told] = [new TestClock(), []];
  const attention = new Attention({
    mux: {clock},
    workspace: {redrawEverywhere() {}},
    emit: ({news}) => told.push(`${clock.now()} ${news}`),
  });
  const glance = () =>
    [true, false].map(watched => attention.setPresence({inView: true, watched, focused: false}));
  for (const news of ['first', 'seen', 'last']) {
    glance();
    attention.call(news);
    await clock.advance(30);
  }
  await clock.advance(1000);
  t.deepEqual(told, ['0 first', '100 last']);
});
