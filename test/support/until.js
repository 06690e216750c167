import {setTimeout as delay} from 'node:timers/promises';

/** Generous, since it is only ever spent by a test that fails. */
const PATIENCE_MS = 30_000;

/** Resolves to the first truthy result of `check`. `describe` says what was seen instead, if none comes. */
export async function until(check, describe = () => String(check)) {
  const deadline = Date.now() + PATIENCE_MS;
  for (;;) {
    const result = await check();
    if (result) return result;
    if (Date.now() > deadline) throw new Error(`Gave up waiting: ${await describe()}`);
    await delay(20);
  }
}

/** `wanted` is a piece of text or a pattern. */
export const holds = (text, wanted) => (wanted instanceof RegExp ? wanted.test(text) : text.includes(wanted));
