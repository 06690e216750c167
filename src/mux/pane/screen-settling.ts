/** Several agents say that they are idle before they read input, and drop what is sent meanwhile. Their screens tell better. */
import {type Clock, sleep} from '../../base/clock.js';

const POLL_MS = 25;
const STILL_MS = 1000;
/** The wait has an end, so that a version with other words on its screen is only slow. */
const LONGEST_START_MS = 15_000;

/** Resolves to whether the screen came to be `ready` and stopped changing, in time and while `wanted` held. */
export async function screenSettles(
  pane: {readonly mux: {readonly clock: Clock}; readonly screenText: string},
  {ready, wanted}: {ready: (text: string) => boolean; wanted: () => boolean},
): Promise<boolean> {
  const {clock} = pane.mux;
  const began = clock.now();
  let seen = {text: '', since: began};
  while (wanted() && clock.now() - began < LONGEST_START_MS) {
    const text = pane.screenText;
    if (text !== seen.text) seen = {text, since: clock.now()};
    if (ready(text) && clock.now() - seen.since >= STILL_MS) return true;
    await sleep(clock, POLL_MS);
  }
  return false;
}
