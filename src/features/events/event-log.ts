/**
 * The latest events, which all readers share. Each reader has only its place in them, so one that is slow costs no
 * memory and holds up nobody. If it falls too far behind, it is told how many it has missed.
 */
import {ChangeSignal} from '../../base/change-signal.js';
import type {EventListing} from '../../protocol/results/overview.js';

const KEPT = 5000;
/** A reader is given at most this many at once, so that writing them does not hold up a key. */
const BATCH = 200;

export class EventLog {
  readonly #ring: EventListing[] = [];
  /** Its count is the number of the next event. */
  readonly #added = new ChangeSignal();

  add(event: EventListing): void {
    this.#ring[this.#added.count % KEPT] = event;
    this.#added.signal();
  }

  /** Yields the events from now on, or with `since` also those that are kept from that time. */
  async *read(cancelled: AbortSignal, since?: number): AsyncGenerator<EventListing[]> {
    const added = this.#added;
    const oldest = (): number => Math.max(0, added.count - KEPT);
    const isWanted = ({time}: EventListing): boolean => since === undefined || Date.parse(time) >= since;
    for (let next = since === undefined ? added.count : oldest(); !cancelled.aborted;) {
      const missed = oldest() - next;
      const batch: EventListing[] =
        missed > 0 ? [{time: new Date().toISOString(), event: 'dropped', count: missed}] : [];
      for (next = Math.max(next, oldest()); next < added.count && batch.length < BATCH; next++) {
        const event = this.#ring[next % KEPT];
        if (event && isWanted(event)) batch.push(event);
      }
      if (batch.length > 0) yield batch;
      await added.after(next, cancelled);
    }
  }
}
