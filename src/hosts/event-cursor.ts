/** Follows a host's events from one link to the next, so that none is missed and none is given twice. */
import type {Link} from '../protocol/link.js';
import type {EventListing} from '../protocol/results/overview.js';

/** An event waits for its detail, and may then follow later ones by up to this long. */
const OVERLAP_MS = 10_000;
const MOST_REMEMBERED = 5000;

export class EventCursor {
  /** These two are by the host's clock. */
  #began: number | undefined;
  #latest = 0;
  readonly #given = new Set<string>();

  constructor(private readonly flags: {target?: string; since?: number} = {}) {}

  read(link: Link, take: (event: EventListing) => void): Promise<void> {
    const {target, since = link.server?.time ?? 0} = this.flags;
    const from = new Date(Math.max((this.#began ??= since), this.#latest - OVERLAP_MS)).toISOString();
    const earlier = new Set(this.#given);
    return link.stream('events', {flags: {target, since: from}}, events => {
      for (const event of events) {
        const text = JSON.stringify(event);
        if (earlier.has(text)) continue;
        this.#latest = Math.max(this.#latest, Date.parse(event.time));
        if (this.#given.add(text).size > MOST_REMEMBERED)
          this.#given.delete(this.#given.values().next().value ?? '');
        take(event);
      }
    });
  }
}
