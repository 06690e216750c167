// Seeds and schedules the rounds. A test is a few rounds in one data folder, so that each starts from what a crash left.
import fc from 'fast-check';
import test from '../support/serial.js';

/** Of random activity. Each long operation gets half as many, times its share. */
export const ROUNDS = Number(process.env.REPRISE_CRASH_ROUNDS ?? 200);
if (!Number.isInteger(ROUNDS) || ROUNDS < 1)
  throw new Error('REPRISE_CRASH_ROUNDS must be a number from 1 up');

/**
 * Declares tests that each kill once at every one of `moments`, in an order and with `details` that follow from the
 * seed in the title. `play` resolves to the moment at which it saw its kill land. `share` is how much of the
 * operation's rounds these are.
 */
export function killAtEach(title, {moments, details, share = 1, setUp, play}) {
  const whole = {minLength: moments.length, maxLength: moments.length};
  const plan = fc.noBias(fc.tuple(fc.shuffledSubarray(moments, whole), fc.array(details, whole)));
  for (let seed = 1; seed <= Math.ceil((share * ROUNDS) / 2 / moments.length); seed++) {
    test(`seed ${seed}: in ${moments.length} rounds, ${title}`, async t => {
      const [[order, drawn]] = fc.sample(plan, {seed, numRuns: 1});
      const scene = await setUp(t);
      const landed = [];
      for (const [number, moment] of order.entries()) {
        try {
          landed.push(await play(t, scene, {...drawn[number], moment, name: `r${number}`}));
        } catch (error) {
          t.log(`It failed at "${moment}", after ${JSON.stringify(landed)}`);
          throw error;
        }
      }
      t.deepEqual(landed, order, 'a kill landed at each moment');
    });
  }
}
