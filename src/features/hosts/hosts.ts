/** The machines of the `hosts` setting. They are watched from when a workspace runs, or something asks after them. */
import type {Environment} from '../../base/environment.js';
import {within} from '../../base/within.js';
import type {Call} from '../../mux/commands/call.js';
import {loadKey} from '../../mux/key.js';
import type {Mux} from '../../mux/mux.js';
import type {EventListing, HostListing, OverviewRow} from '../../protocol/results/overview.js';
import {HostWatch, type Known} from './host-watch.js';

/** With nothing running here, a listing waits this long for the hosts, since it would otherwise never show them. */
const FIRST_ANSWER_MS = 5000;
/** Rows that have not changed are stored again after this long, for their age. */
const STORED_AGE_MS = 60_000;
/** A host that floods must not keep this server redrawing, or the terminal ringing. */
const LEAST_GAP_MS = {change: 50, notify: 100};
/** The state is saved at every change to it, so a host may add only this much. */
const MOST_STORED = {length: 64_000, rows: 20};
const LABEL = 'hosts';

type Stored = Record<string, Known & {lastSeen: string}>;

const brief = (known: Known): Known =>
  JSON.stringify(known).length <= MOST_STORED.length
    ? known
    : {rows: known.rows.slice(0, MOST_STORED.rows), workspaces: []};

export class Hosts {
  readonly listeners: ((event: EventListing) => void)[] = [];
  readonly #watches = new Map<string, HostWatch>();
  /** That of the latest client of this machine, which has the user's ssh agent. */
  #env = process.env as Environment;
  #isWanted = false;
  #stored = {known: '', at: 0};
  #isSignalling = false;
  #notifiedAt = -Infinity;

  constructor(private readonly mux: Pick<Mux, 'config' | 'store' | 'changes' | 'listeners' | 'running'>) {
    mux.config.onReload(() => this.#follow());
  }

  get watches(): HostWatch[] {
    return [...this.#watches.values()];
  }

  get listings(): HostListing[] {
    return this.watches.map(({listing}) => listing);
  }

  get rows(): OverviewRow[] {
    return this.watches.flatMap(({known, listing: {lastSeen}}) =>
      known.rows.map(row => ({...row, lastSeen})),
    );
  }

  begin(env?: Environment): void {
    this.#env = env ?? this.#env;
    if (this.#isWanted && !env) return;
    this.#isWanted = true;
    this.#follow();
    for (const watch of this.watches) watch.hurry();
  }

  /** A command is about to read what is known of the hosts. */
  async wanted({client, env}: Pick<Call, 'client' | 'env'>, {waits}: {waits: boolean}): Promise<void> {
    const {config, running} = this.mux;
    // A list must not ask for a passphrase, so with `keyCommand` the stored rows wait for a workspace.
    if (config.settings.hosts.length > 0 && config.settings.keyCommand === null)
      await loadKey(this.mux, client);
    this.begin(client.caller.remote ? undefined : env);
    if (!waits || running.length > 0 || client.caller.screen) return;
    await within(FIRST_ANSWER_MS, Promise.all(this.watches.map(({tried}) => tried)));
    this.store();
  }

  /** Keeps what is known for the next server, which may not reach the hosts. */
  store(): void {
    const {store} = this.mux;
    if (!this.#isWanted || !store.sealer) return;
    const heard = this.watches.filter(({listing}) => listing.state === 'up' || listing.lastSeen !== null);
    const now = {known: JSON.stringify(heard.map(({listing, known}) => [listing, known])), at: Date.now()};
    if (now.known === this.#stored.known && now.at - this.#stored.at < STORED_AGE_MS) return;
    this.#stored = now;
    const stored: Stored = Object.fromEntries(
      heard.map(({name, known, listing}) => [
        name,
        {...brief(known), lastSeen: listing.lastSeen ?? new Date(now.at).toISOString()},
      ]),
    );
    const hosts = heard.length > 0 ? store.sealJson(LABEL, stored) : undefined;
    if (hosts !== store.state.hosts) store.update(store.state, {hosts});
  }

  stop(): void {
    this.store();
    this.#isWanted = false;
    for (const watch of this.watches) watch.stop();
  }

  #follow(): void {
    const {config, store} = this.mux;
    if (!this.#isWanted) return;
    const names = config.settings.hosts;
    for (const watch of this.watches.filter(({name}) => !names.includes(name))) {
      watch.stop();
      this.#watches.delete(watch.name);
      this.#changed();
    }
    const stored = new Map(Object.entries((store.openJson(LABEL, store.state.hosts) ?? {}) as Stored));
    for (const name of names) {
      const [watch, earlier] = [this.#watches.get(name) ?? this.#watch(name), stored.get(name)];
      if (earlier) watch.recall({rows: earlier.rows, workspaces: earlier.workspaces}, earlier.lastSeen);
    }
  }

  #watch(name: string): HostWatch {
    const watch = new HostWatch(name, {
      env: () => this.#env,
      changed: () => this.#changed(),
      wentDown: () => this.store(),
      event: event => this.listeners.forEach(listener => listener(event)),
      notify: message => {
        if (performance.now() - this.#notifiedAt < LEAST_GAP_MS.notify) return;
        this.#notifiedAt = performance.now();
        for (const client of this.mux.listeners) if (!client.caller.remote) client.send(message);
      },
    });
    this.#watches.set(name, watch);
    this.#changed();
    return watch;
  }

  #changed(): void {
    if (this.#isSignalling) return;
    this.#isSignalling = true;
    setTimeout(() => {
      this.#isSignalling = false;
      this.mux.changes.signal();
    }, LEAST_GAP_MS.change);
  }
}
