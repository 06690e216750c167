/**
 * Which tab each client of a workspace shows, and whose terminal each tab is sized for.
 *
 * The record's `activeTab` and `size` are those of the tab that was chosen or used last. They are what a script, a client
 * that arrives and a revival go by.
 */
import {Failure} from '../../base/failure.js';
import type {Size} from '../../base/geometry.js';
import type {TabRecord, WorkspaceRecord} from '../../workspace/records.js';
import {panesOf} from '../../workspace/split-tree.js';
import type {Services} from '../services.js';

/** A terminal that has been left alone this long no longer keeps a smaller one from sizing the tab that both show. */
const LEFT_ALONE_MS = 5 * 60_000;

/** The client that a command comes from. */
export interface Asker {
  readonly caller: {readonly screen: boolean; readonly pane?: string};
}

export interface TabViewer {
  readonly client: Asker;
  readonly usedAt: number;
  /** What its terminal leaves for panes. */
  readonly area: Size | undefined;
  readonly popup: {readonly id: string} | undefined;
}

interface Place {
  tab: TabRecord;
  last: TabRecord | undefined;
}

export const lastUsed = <Viewer extends {usedAt: number}>(viewers: Iterable<Viewer>): Viewer | undefined =>
  [...viewers].sort((a, b) => b.usedAt - a.usedAt)[0];

export class TabViews<Viewer extends TabViewer> {
  /** The tab that was active before the record's. */
  last: TabRecord | undefined;
  /** A client's place is kept while it is in another workspace, for its return. */
  #places = new WeakMap<Asker, Place>();
  readonly #sizedFor = new WeakMap<TabRecord, Viewer>();

  /** `viewers` is a live collection. */
  constructor(
    private readonly mux: Pick<Services, 'store' | 'clock'>,
    private readonly record: WorkspaceRecord,
    private readonly viewers: ReadonlySet<Viewer>,
    private readonly changed: () => void,
  ) {}

  /** The client that a command acts for: its own screen, else one that shows the pane it is typed in, else the last used. */
  viewerFor(asker: Asker | undefined): Viewer | undefined {
    const [viewers, pane = ''] = [[...this.viewers], asker?.caller.pane];
    return (
      viewers.find(({client, popup}) => client === asker || popup?.id === pane) ??
      lastUsed(viewers.filter(({client}) => panesOf(this.active(client).tree).includes(pane))) ??
      lastUsed(viewers)
    );
  }

  active(asker?: Asker): TabRecord {
    return this.#placeOf(asker).tab;
  }

  previous(asker?: Asker): TabRecord | undefined {
    return this.#placeOf(asker).last;
  }

  showing(tab: TabRecord): Viewer[] {
    return [...this.viewers].filter(({client}) => this.active(client) === tab);
  }

  sizeOf(tab: TabRecord): Size {
    return this.#sizerOf(tab)?.area ?? this.record.size;
  }

  activate(tab: TabRecord, asker?: Asker): void {
    const client = this.#clientFor(asker);
    const before = this.#placeOf(client);
    const place = tab === before.tab ? before : {tab, last: before.tab};
    // With nobody here, a script's choice is for whoever comes next, even if they have been here before.
    if (client) this.#places.set(client, place);
    else this.#places = new WeakMap();
    this.#store(place);
    for (const viewer of this.viewers) if (viewer.client === client) this.use(viewer, {works: false});
    // The record is as it was if another client has that tab already.
    queueMicrotask(this.changed);
  }

  /**
   * The client has been used. It sizes its tab if the user `works` in that, or if nobody at another terminal loses room by it.
   * Returns whether the tab is sized for another terminal than before.
   */
  use(viewer: Viewer, {works}: {works: boolean}): boolean {
    if (this.record.tabs.length === 0) return false;
    const place = this.#placeOf(viewer.client);
    if (place.tab !== this.record.tabs[this.record.activeTab]) this.#store(place);
    const [sizer, size] = [this.#sizerOf(place.tab), this.sizeOf(place.tab)];
    const {area = size} = viewer;
    const isInUse = sizer !== undefined && this.mux.clock.now() - sizer.usedAt < LEFT_ALONE_MS;
    if (sizer === viewer || (!works && isInUse && (area.cols < size.cols || area.rows < size.rows)))
      return false;
    this.#sizedFor.set(place.tab, viewer);
    return true;
  }

  /** Gives each tab to a client that shows it, or leaves it with the one that it has, and stores the active tab's size. */
  settle(): void {
    for (const tab of this.record.tabs) {
      const [sizer, showing] = [this.#sizerOf(tab), this.showing(tab)];
      const next = sizer && showing.includes(sizer) ? sizer : (lastUsed(showing) ?? sizer);
      if (next) this.#sizedFor.set(tab, next);
    }
    const size = this.record.tabs.length > 0 ? this.sizeOf(this.active()) : this.record.size;
    if (size.cols !== this.record.size.cols || size.rows !== this.record.size.rows)
      this.mux.store.update(this.record, {size});
  }

  /** Reorders or removes tabs. Whoever was on one that has gone is put on the one that they had before, else on its neighbour. */
  setTabs(tabs: readonly TabRecord[]): void {
    const moved = ({tab, last}: Place): Place => {
      const before = last && tabs.includes(last) ? last : undefined;
      if (tabs.includes(tab)) return {tab, last: before};
      const neighbour = tabs[Math.min(this.record.tabs.indexOf(tab), tabs.length - 1)];
      return {tab: before ?? neighbour ?? tab, last: undefined};
    };
    const stored = moved(this.#placeOf(undefined));
    for (const {client} of this.viewers) this.#places.set(client, moved(this.#placeOf(client)));
    this.mux.store.update(this.record, {tabs});
    this.#store(stored);
  }

  #clientFor(asker: Asker | undefined): Asker | undefined {
    return asker?.caller.screen ? asker : this.viewerFor(asker)?.client;
  }

  #placeOf(asker: Asker | undefined): Place {
    const {tabs, activeTab} = this.record;
    const isViewer = [...this.viewers].some(({client}) => client === asker);
    const client = asker && (isViewer ? asker : this.#clientFor(asker));
    const own = client && this.#places.get(client);
    if (own && tabs.includes(own.tab))
      return own.last && !tabs.includes(own.last) ? {tab: own.tab, last: undefined} : own;
    const tab = tabs[activeTab];
    if (!tab) throw new Failure('the workspace has closed');
    const place = {tab, last: this.last};
    if (client && isViewer) this.#places.set(client, place);
    return place;
  }

  #sizerOf(tab: TabRecord): Viewer | undefined {
    const sizer = this.#sizedFor.get(tab);
    return sizer && this.viewers.has(sizer) ? sizer : lastUsed(this.viewers);
  }

  #store({tab, last}: Place): void {
    this.last = last;
    this.mux.store.update(this.record, {activeTab: this.record.tabs.indexOf(tab)});
  }
}
