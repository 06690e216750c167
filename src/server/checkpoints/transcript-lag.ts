/**
 * A transcript can be behind its turn: Qwen Code queues its rows, and on a busy machine writes them seconds after
 * it says that the turn is over. A call that is missing when the turn is judged would pass for the user's work.
 */
import {setTimeout as delay} from 'node:timers/promises';
import type {Chronicle} from '../../conversations/chronicle.js';
import type {Interval, ToolSpan} from '../../model/turn.js';

export interface Reading {
  id: string | undefined;
  chronicle: Chronicle | undefined;
  /** It holds all that is expected of the turn. */
  isComplete: boolean;
}

const FIRST_PAUSES_MS = [150, 400];
const PAUSE_MS = 1000;
/** A rewind waits for these readings, and an interrupted turn may never get an end, so both counts are small. */
const MOST_READINGS = 12;
const MOST_WITHOUT_NEWS = 2;

/** Reads until the transcript is complete, or has stopped catching up. Each reading is given the conversation of the last. */
export async function readCaughtUp(
  turn: Interval,
  id: string | undefined,
  read: (id: string | undefined) => Promise<Reading>,
): Promise<Reading> {
  let [expected, reached, withoutNews] = [id, NaN, 0];
  for (let count = 1; ; count++) {
    await delay(FIRST_PAUSES_MS[count - 1] ?? PAUSE_MS);
    const reading = await read(expected);
    const now = Math.min(reading.chronicle?.knownUntil ?? 0, turn.to);
    [expected, reached, withoutNews] = [reading.id, now, now === reached ? withoutNews + 1 : 0];
    if (reading.isComplete || withoutNews === MOST_WITHOUT_NEWS || count === MOST_READINGS) return reading;
  }
}

/** A call with no time of its start is not waited for, since it will get no time of its end either. */
export const hasOpenCall = ({to: end}: Interval, {spans}: Chronicle): boolean =>
  spans.some(({from, to, background}) => !background && to === Infinity && from > 0 && from <= end);

/** The part of a turn that its transcript does not reach, as a call that may have written anything. */
export function unrecordedPart({from, to}: Interval, {knownUntil}: Chronicle): ToolSpan | undefined {
  return knownUntil < to ? {kind: 'opaque', from: Math.max(from, knownUntil), to, paths: []} : undefined;
}
