/**
 * The overview's rows. This machine's server gives its own and those of the `hosts` setting, and is asked only while
 * something shows them. A host that the screen is linked to gives its rows itself, since its login may need the user.
 */
import {updated} from '../hosts/rows.js';
import type {Link} from '../protocol/link.js';
import {
  type HostListing,
  inOverviewOrder,
  type OverviewRow,
  type OverviewUpdate,
} from '../protocol/results/overview.js';

export class AgentList {
  rows: readonly OverviewRow[] = [];
  /** The hosts whose rows are missing or old. */
  absent: readonly HostListing[] = [];
  #given: {rows: OverviewRow[]; hosts: HostListing[]} = {rows: [], hosts: []};
  readonly #linked = new Map<string, OverviewRow[]>();
  readonly #listeners = new Set<() => void>();
  #watch: {over: AbortController; listed: Promise<void>} | undefined;

  constructor(private readonly stream: Link['stream']) {}

  /** Calls `changed` at each change until `over` aborts. Resolves once there are rows to show. */
  watch(changed: () => void, over: AbortSignal): Promise<void> {
    this.#listeners.add(changed);
    over.addEventListener('abort', () => {
      this.#listeners.delete(changed);
      if (this.#listeners.size === 0) this.#watch?.over.abort();
    });
    return (this.#watch ??= this.#begin()).listed;
  }

  /** Asks again if the server that was being asked has been replaced. */
  resume(): void {
    if (this.#listeners.size > 0) (this.#watch ??= this.#begin()).listed.catch(() => undefined);
  }

  /** With no rows, the screen has no link to that host. */
  setLinked(host: string, rows: OverviewRow[] | undefined): void {
    if (rows) this.#linked.set(host, rows);
    else this.#linked.delete(host);
    this.#changed();
  }

  #changed(): void {
    const [{rows, hosts}, linked] = [this.#given, this.#linked];
    const others = rows.filter(({host}) => host === null || !linked.has(host));
    this.rows = linked.size === 0 ? rows : inOverviewOrder([...others, ...[...linked.values()].flat()]);
    this.absent = hosts.filter(({name, state}) => state !== 'up' && !linked.has(name));
    for (const changed of this.#listeners) changed();
  }

  #begin(): {over: AbortController; listed: Promise<void>} {
    const over = new AbortController();
    over.signal.addEventListener('abort', () => {
      [this.#watch, this.#given] = [undefined, {rows: [], hosts: []}];
      this.#changed();
    });
    const listed = new Promise<void>((resolve, reject) => {
      const take = (update: OverviewUpdate | OverviewRow[]): void => {
        if (over.signal.aborted || Array.isArray(update)) return;
        this.#given = {rows: updated(this.#given.rows, update), hosts: update.hosts ?? []};
        resolve();
        this.#changed();
      };
      void this.stream('overview', {flags: {watch: true, all: true}}, take, over.signal)
        .then(resolve, reject)
        .finally(() => over.abort());
    });
    return {over, listed};
  }
}
