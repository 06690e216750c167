/** Keeps what is known of one host up to date, over a connection that never asks the user anything. */
import {setTimeout as delay} from 'node:timers/promises';
import type {Environment} from '../../base/environment.js';
import {Backoff} from '../../hosts/backoff.js';
import type {HostConnection} from '../../hosts/connection.js';
import {EventCursor} from '../../hosts/event-cursor.js';
import {reasonOf} from '../../hosts/failures.js';
import {clockOf, followRows} from '../../hosts/rows.js';
import {type Link, Restarted, UNATTENDED} from '../../protocol/link.js';
import type {ScreenMessage} from '../../protocol/messages.js';
import {resultOnHost} from '../../protocol/on-host.js';
import type {IfAbsent} from '../../protocol/relay.js';
import type {WorkspaceListing} from '../../protocol/results/mux.js';
import type {EventListing, HostListing, OverviewRow} from '../../protocol/results/overview.js';

/** However often the user looks, a host that is down is tried no more often than this. */
const LEAST_WAIT_MS = 5000;
const REOPEN_MS = 200;

export interface Known {
  rows: OverviewRow[];
  workspaces: WorkspaceListing[];
}

interface WatchEvents {
  env(): Environment;
  changed(): void;
  wentDown(): void;
  event(event: EventListing): void;
  notify(message: ScreenMessage & {type: 'notify'}): void;
}

export class HostWatch {
  listing: HostListing;
  known: Known = {rows: [], workspaces: []};
  /** Resolves once the host has answered, or the first try has failed. */
  readonly tried: Promise<void>;
  #hasTried = (): void => undefined;
  readonly #stopped = new AbortController();
  readonly #cursor = new EventCursor();
  #waiting: {since: number; over: AbortController} | undefined;
  #connection: HostConnection | undefined;

  constructor(
    readonly name: string,
    private readonly events: WatchEvents,
  ) {
    this.listing = {name, state: 'connecting', reason: null, lastSeen: null};
    this.tried = new Promise(resolve => (this.#hasTried = resolve));
    void this.#run();
  }

  /** Takes what an earlier server knew, unless the host has answered this one. */
  recall(known: Known, lastSeen: string): void {
    if (this.listing.state !== 'up' && this.listing.lastSeen === null)
      [this.known, this.listing] = [known, {...this.listing, lastSeen}];
  }

  /** The user is looking, and may have mended what was wrong. */
  hurry(): void {
    if (this.#waiting && performance.now() - this.#waiting.since > LEAST_WAIT_MS) this.#waiting.over.abort();
  }

  stop(): void {
    this.#stopped.abort();
    this.#waiting?.over.abort();
    this.#connection?.close();
  }

  async #run(): Promise<void> {
    const [backoff, {signal}] = [new Backoff(), this.#stopped];
    while (!signal.aborted) {
      const failure = await this.#connect(backoff).catch((error: unknown) => error as Error);
      this.#connection?.close();
      if (this.#stopped.signal.aborted) return;
      const {state, lastSeen} = this.listing;
      const heardAt = new Date(this.#connection?.heardAt ?? 0).toISOString();
      this.#set({state: 'down', reason: reasonOf(failure), lastSeen: state === 'up' ? heardAt : lastSeen});
      if (state === 'up') this.events.wentDown();
      const {over} = (this.#waiting = {since: performance.now(), over: new AbortController()});
      await delay(backoff.failed(failure), undefined, {signal: over.signal}).catch(() => undefined);
      this.#waiting = undefined;
    }
  }

  /** Ends only by throwing why the host is down. */
  async #connect(backoff: Backoff): Promise<never> {
    // Most servers watch no host, so that code is run only when one does.
    const {HostConnection} = await import('../../hosts/connection.js');
    const options = {env: this.events.env(), role: 'watch', avoidsMaster: backoff.avoidsMaster} as const;
    const connection = (this.#connection = await HostConnection.open(
      this.name,
      options,
      this.#stopped.signal,
    ));
    backoff.connected();
    // A server is started once, for its stopped workspaces. Starting each next one would undo every `kill-server`.
    for (let ifAbsent: IfAbsent = 'start'; ; ifAbsent = 'wait') {
      const closing = await this.#follow(connection, ifAbsent);
      if (connection.dropped) throw connection.dropped;
      if (!(closing instanceof Restarted)) this.#serverEnded();
      await delay(REOPEN_MS);
    }
  }

  /** Resolves to why the link to the host's server closed. */
  async #follow(connection: HostConnection, ifAbsent: IfAbsent): Promise<unknown> {
    const screen = (message: ScreenMessage): void => {
      if (message.type === 'notify') this.events.notify(message);
    };
    const link: Link = await connection.link({ifAbsent}, {...UNATTENDED, screen});
    const [{name: host}, localized] = [this, clockOf(link)];
    link.send({type: 'leave'});
    // The first rows are in before the first events, which are judged by them.
    return new Promise(ended => {
      const awaited = new Set<keyof Known>(['rows', 'workspaces']);
      const learn = <Part extends keyof Known>(part: Part, value: Known[Part]): void => {
        this.known = {...this.known, [part]: value};
        this.events.changed();
        if (!awaited.delete(part) || awaited.size > 0) return;
        this.#set({state: 'up', reason: null, lastSeen: null});
        this.#cursor
          .read(link, event =>
            this.events.event({...(resultOnHost(host, event) as EventListing), time: localized(event.time)}),
          )
          .then(ended, ended);
      };
      followRows(link, {host, localized, take: rows => learn('rows', rows)}).then(ended, ended);
      link
        .stream('workspaces', {flags: {watch: true}}, listed =>
          learn('workspaces', resultOnHost(host, listed) as WorkspaceListing[]),
        )
        .then(ended, ended);
    }).finally(() => link.close());
  }

  #serverEnded(): void {
    const workspaces = this.known.workspaces.map(workspace => ({...workspace, running: false, clients: 0}));
    this.known = {rows: [], workspaces};
    this.#set({state: 'up', reason: null, lastSeen: null});
  }

  #set(listing: Omit<HostListing, 'name'>): void {
    this.listing = {name: this.name, ...listing};
    this.#hasTried();
    this.events.changed();
  }
}
