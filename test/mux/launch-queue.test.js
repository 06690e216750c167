import {LaunchQueue} from '../../dist/mux/launch/launch-queue.js';
import test from '../support/serial.js';
import {TestClock} from '../support/test-clock.js';

function queueOf(count, isVisible) {
  const clock = new TestClock();
  const [queue, started] = [new LaunchQueue(clock), new Map()];
  const add = at => queue.add({isVisible: () => isVisible(at), start: ready => started.set(at, ready)});
  for (let at = 0; at < count; at++) add(at);
  const orderAfter = async ms => {
    await clock.advance(ms);
    // A hold is released one turn of the event loop after it ends.
    await clock.advance(0);
    return [...started.keys()];
  };
  return {queue, add, started, orderAfter};
}

test('four agents start at a time, and each place goes to one in view if there is one', async t => {
  let inView = 29;
  const {started, orderAfter} = queueOf(30, at => at === inView);
  t.deepEqual(await orderAfter(2999), [29, 0, 1, 2]);
  inView = 17;
  started.get(0)();
  started.get(0)();
  t.deepEqual(await orderAfter(0), [29, 0, 1, 2, 17]);
});

test('of thirty agents that never get ready, four more start every three seconds', async t => {
  const {orderAfter} = queueOf(30, () => false);
  const counts = [(await orderAfter(0)).length];
  while (counts.length < 8) counts.push((await orderAfter(3000)).length);
  t.deepEqual(counts, [4, 8, 12, 16, 20, 24, 28, 30]);
});

test('agents out of sight wait for one in view that is still being decided', async t => {
  const {queue, add, orderAfter} = queueOf(5, at => at === 9);
  let decide;
  queue.holdFor(new Promise(resolve => (decide = resolve)));
  t.deepEqual(await orderAfter(0), []);
  decide();
  add(9);
  t.deepEqual(await orderAfter(0), [9, 0, 1, 2]);
});

test('neither a decision nor a start that never ends holds the rest up', async t => {
  const {queue, orderAfter} = queueOf(5, () => false);
  queue.holdFor(new Promise(() => {}));
  t.deepEqual(await orderAfter(2999), []);
  t.deepEqual(await orderAfter(1), [0, 1, 2, 3]);
  t.deepEqual(await orderAfter(3000), [0, 1, 2, 3, 4]);
});
