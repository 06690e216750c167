import {setImmediate as nextTurn} from 'node:timers/promises';
import {LaunchQueue} from '../../dist/mux/launch/launch-queue.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

function queueOf(count, isVisible) {
  const [queue, started] = [new LaunchQueue(), new Map()];
  const add = at => queue.add({isVisible: () => isVisible(at), start: ready => started.set(at, ready)});
  for (let at = 0; at < count; at++) add(at);
  return {queue, add, started, order: () => [...started.keys()]};
}

test('four agents start at a time, and each place goes to one in view if there is one', async t => {
  let inView = 29;
  const {started, order} = queueOf(30, at => at === inView);
  await nextTurn();
  t.deepEqual(order(), [29, 0, 1, 2]);
  inView = 17;
  started.get(0)();
  started.get(0)();
  t.deepEqual(order(), [29, 0, 1, 2, 17]);
});

test('agents out of sight wait for one in view that is still being decided', async t => {
  const {queue, add, order} = queueOf(5, at => at === 9);
  let decide;
  queue.holdFor(new Promise(resolve => (decide = resolve)));
  await nextTurn();
  t.deepEqual(order(), []);
  decide();
  add(9);
  await until(() => order().length === 4);
  t.deepEqual(order(), [9, 0, 1, 2]);
});

test('neither a decision nor a start that never ends holds the rest up', async t => {
  const {queue, order} = queueOf(5, () => false);
  queue.holdFor(new Promise(() => {}));
  await until(() => order().length === 5);
  t.deepEqual(order(), [0, 1, 2, 3, 4]);
});
