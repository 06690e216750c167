import {setTimeout as delay} from 'node:timers/promises';

/** Generous, since it is only ever spent by a test that fails. */
const PATIENCE_MS = 30_000;
/** A wait that has grown long checks less often, and overshoots by a tenth at most. */
const PAUSE_MS = {shortest: 10, longest: 100};

/** Resolves to the first truthy result of `check`. `describe` says what was seen instead, if none comes. */
export async function until(check, describe = () => String(check), patienceMs = PATIENCE_MS) {
  const began = Date.now();
  for (;;) {
    const result = await check();
    if (result) return result;
    const waited = Date.now() - began;
    if (waited > patienceMs) throw new Error(`Gave up waiting: ${await describe()}`);
    await delay(Math.min(Math.max(waited / 10, PAUSE_MS.shortest), PAUSE_MS.longest));
  }
}

/** `wanted` is a piece of text or a pattern. */
export const holds = (text, wanted) => (wanted instanceof RegExp ? wanted.test(text) : text.includes(wanted));
