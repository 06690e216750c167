/** The overview's rows, as the server keeps them up to date. It is asked only while something shows them. */
import type {OverviewRow, OverviewUpdate} from '../protocol/results/overview.js';
import type {Link} from '../protocol/link.js';

export class AgentList {
  rows: readonly OverviewRow[] = [];
  readonly #listeners = new Set<() => void>();
  #watch: {over: AbortController; listed: Promise<void>} | undefined;

  constructor(private readonly stream: Link['stream']) {}

  /** Calls `changed` at each change until `over` aborts. Resolves once there are rows to show. */
  watch(changed: () => void, over: AbortSignal): Promise<void> {
    this.#listeners.add(changed);
    over.addEventListener('abort', () => {
      this.#listeners.delete(changed);
      if (this.#listeners.size > 0) return;
      this.#watch?.over.abort();
      [this.#watch, this.rows] = [undefined, []];
    });
    return (this.#watch ??= this.#begin()).listed;
  }

  #begin(): {over: AbortController; listed: Promise<void>} {
    const over = new AbortController();
    const listed = new Promise<void>((resolve, reject) => {
      const take = (update: OverviewUpdate | OverviewRow[]): void => {
        if (over.signal.aborted || Array.isArray(update)) return;
        const known = new Map([...this.rows, ...update.changed].map(row => [row.id, row]));
        this.rows = update.order.flatMap(id => known.get(id) ?? []);
        resolve();
        for (const changed of this.#listeners) changed();
      };
      this.stream('overview', {flags: {watch: true, all: true}}, take, over.signal).then(resolve, reject);
    });
    return {over, listed};
  }
}
