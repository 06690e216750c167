import test from 'ava';
import {LookPace} from '../../dist/mux/pane/look-pace.js';
import {TestClock} from '../support/test-clock.js';

test('a pane that keeps printing is looked at rarely, until a key or another program in front', async t => {
  const clock = new TestClock();
  const pace = new LookPace(clock);
  const looksIn = async (rounds, front) => {
    let looks = 0;
    for (let round = 0; round < rounds; round++) {
      await clock.advance(400);
      looks += Number(pace.isDue(front));
    }
    return looks;
  };
  t.is(await looksIn(8, 'make'), 8);
  t.is(await looksIn(80, 'make'), 10);
  t.is(await looksIn(8, 'claude'), 8);
  t.is(await looksIn(4, 'claude'), 0);
  pace.stir();
  t.is(await looksIn(7, 'claude'), 7);
});
