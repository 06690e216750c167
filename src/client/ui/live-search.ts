/** A search that follows what is typed. One runs at a time, and a newer query cancels it. It outlives its picker. */
import {setTimeout as delay} from 'node:timers/promises';
import {messageOf} from '../../base/failure.js';

/** Keys that come together, as those of a paste or a slow link do, start one search. */
const SETTLE_MS = 25;

export type Search<Result> = (
  query: string,
  found: (result: Result) => void,
  signal: AbortSignal,
) => Promise<void>;

export class LiveSearch<Result> {
  query = '';
  /** These are the results of the current query, in the order found. */
  results: Result[] = [];
  isRunning = false;
  failure: string | undefined;
  changed = (): void => undefined;
  #current = new AbortController();
  #ended: Promise<void> = Promise.resolve();

  constructor(private readonly search: Search<Result>) {}

  /** An empty query ends the search. */
  ask(query: string): void {
    if (query === this.query) return;
    this.#current.abort();
    const {signal} = (this.#current = new AbortController());
    [this.query, this.results, this.isRunning, this.failure] = [query, [], query !== '', undefined];
    if (this.isRunning)
      this.#ended = Promise.all([this.#ended, delay(SETTLE_MS)]).then(() => this.#run(query, signal));
  }

  async #run(query: string, signal: AbortSignal): Promise<void> {
    const update = (change: () => void): void => {
      if (signal.aborted) return;
      change();
      this.changed();
    };
    try {
      if (!signal.aborted)
        await this.search(query, result => update(() => this.results.push(result)), signal);
    } catch (error) {
      update(() => (this.failure = messageOf(error)));
    }
    update(() => (this.isRunning = false));
  }
}
