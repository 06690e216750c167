/** Where Atlas looks for conversations: the agents' stores, their sub-threads, and the folders that the user added. */
import {Failure} from '../../base/failure.js';
import type {Client} from '../../mux/view/viewer.js';
import type {Caller} from '../../protocol/messages.js';
import {allInWorker} from '../../transcripts/in-worker.js';
import type {SourceLocation} from '../../transcripts/jobs.js';
import {
  type FindingServices,
  type ListedSource,
  storeFault,
  storesOf,
} from '../conversations/agent-stores.js';
import type {Catalog} from '../conversations/catalog.js';
import {DigestIndex} from '../conversations/digest-index.js';
import type {Verdict} from '../conversations/filter-store.js';
import type {Found} from '../conversations/found.js';

export type CallerContext = Pick<Caller, 'env' | 'cwd'>;

const isExtra = ({source, folder}: ListedSource): boolean =>
  folder !== undefined || source.parent !== undefined;

export class Sources {
  /** The index of the conversations that the history does not list. */
  readonly #index: DigestIndex;

  constructor(
    private readonly services: FindingServices,
    private readonly catalog: Catalog,
  ) {
    this.#index = new DigestIndex(services.store.dataDir, 'atlas');
  }

  get chosen(): {folders: readonly string[]; off: readonly string[]} {
    return this.services.store.state.sources ?? {folders: [], off: []};
  }

  set chosen(sources: Sources['chosen']) {
    this.services.store.update(this.services.store.state, {sources});
  }

  /**
   * A conversation that is in several sources is listed under the first. With `all`, the sources that are off count
   * too. `notice` is told of those that cannot be listed.
   */
  async list(
    caller: CallerContext,
    {
      subthreads = false,
      all = false,
      notice,
    }: {subthreads?: boolean; all?: boolean; notice?: (text: string) => void} = {},
  ): Promise<ListedSource[]> {
    const {folders, off} = this.chosen;
    const isOn = (source: string): boolean => all || !off.includes(source);
    const stores = await storesOf(this.services, caller);
    const own = stores.filter(({agentStore}) => isOn(agentStore.agent.id));
    const readers = [
      ...new Map(stores.toReversed().map(({agentStore}) => [agentStore.agent.driver, agentStore])).values(),
    ];
    const locations: (SourceLocation & Omit<ListedSource, 'source'>)[] = [
      // A store may list its sub-threads among its conversations, without saying what they are.
      ...(subthreads ? own.map(store => ({...store, holds: 'subthreads' as const})) : []),
      ...own.map(store => ({...store, holds: 'conversations' as const})),
      ...folders.filter(isOn).flatMap(folder =>
        readers.map(agentStore => ({
          agentStore: {...agentStore, home: folder},
          home: undefined,
          folder,
          holds: 'files' as const,
        })),
      ),
    ];
    const listings = await allInWorker('locations', locations);
    const faults = locations.flatMap(({agentStore, folder}, at) => {
      const reason = listings[at]?.unreadable;
      if (reason === undefined) return [];
      return folder === undefined
        ? storeFault(agentStore, reason).text
        : `An added folder cannot be listed: ${reason}`;
    });
    for (const fault of new Set(faults)) notice?.(fault);
    const listed = new Map<string, ListedSource>();
    for (const [at, {agentStore, home, folder}] of locations.entries())
      for (const source of listings[at] ?? [])
        if (!listed.has(source.id) && (subthreads || source.parent === undefined))
          listed.set(source.id, {agentStore, home, folder, source});
    return [...listed.values()];
  }

  async read(client: Client, listed: readonly ListedSource[]): Promise<Found[]> {
    const [inHistory, extra] = [listed.filter(each => !isExtra(each)), listed.filter(isExtra)];
    const found = await this.catalog.read(client, inHistory);
    return [...found, ...(await this.catalog.read(client, extra, this.#index))];
  }

  /** Joins the verdicts of both indexes, since `read` gives conversations from both. */
  async verdicts(client: Client, phrase: string): Promise<Map<number, Verdict>> {
    const {catalog} = this;
    return new Map([
      ...(await catalog.verdicts(client, phrase)),
      ...(await catalog.verdicts(client, phrase, this.#index)),
    ]);
  }

  /** `word` is an id, or the start of only one. */
  async named(client: Client, word: string): Promise<Found | undefined> {
    for (const subthreads of word === '' ? [] : [false, true]) {
      const listed = (await this.list(client.caller, {subthreads, all: true})).filter(({source}) =>
        source.id.startsWith(word),
      );
      const exact = listed.filter(({source}) => source.id === word);
      const [found, ...others] = await this.read(client, exact.length > 0 ? exact : listed);
      if (others.length > 0)
        throw new Failure(`${others.length + 1} conversations start with ${word}; give more of the id`);
      if (found) return found;
    }
    return undefined;
  }
}
