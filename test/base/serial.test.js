import {setImmediate as nextTurn} from 'node:timers/promises';
import test from 'ava';
import {Serial} from '../../dist/base/serial.js';

test('tasks run one at a time and in order, and one that fails holds up none', async t => {
  const [serial, steps] = [new Serial(), []];
  const task = name => async () => {
    steps.push(`${name} began`);
    await nextTurn();
    steps.push(`${name} ended`);
    if (name === 'a') throw new Error(name);
    return name;
  };
  const results = Promise.allSettled([serial.run(task('a')), serial.run(task('b'))]);
  t.true(serial.isBusy);
  await serial.settled;
  t.deepEqual([steps, serial.isBusy], [['a began', 'a ended', 'b began', 'b ended'], false]);
  t.like(await results, [{status: 'rejected'}, {value: 'b'}]);
});
