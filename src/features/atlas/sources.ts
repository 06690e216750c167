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

export type Asker = Pick<Caller, 'env' | 'cwd'>;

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

  /** A conversation that is in several places counts in the first. With `all`, the sources that are off count too. `notice` is told of those that cannot be listed. */
  async sight(
    asker: Asker,
    {
      subthreads = false,
      all = false,
      notice,
    }: {subthreads?: boolean; all?: boolean; notice?: (text: string) => void} = {},
  ): Promise<ListedSource[]> {
    const {folders, off} = this.chosen;
    const isOn = (source: string): boolean => all || !off.includes(source);
    const stores = await storesOf(this.services, asker);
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
    const listed = await allInWorker('locations', locations);
    const faults = locations.flatMap(({agentStore, folder}, at) => {
      const reason = listed[at]?.unreadable;
      if (reason === undefined) return [];
      return folder === undefined
        ? storeFault(agentStore, reason).text
        : `An added folder cannot be listed: ${reason}`;
    });
    for (const fault of new Set(faults)) notice?.(fault);
    const sighted = new Map<string, ListedSource>();
    for (const [at, {agentStore, home, folder}] of locations.entries())
      for (const source of listed[at] ?? [])
        if (!sighted.has(source.id) && (subthreads || source.parent === undefined))
          sighted.set(source.id, {agentStore, home, folder, source});
    return [...sighted.values()];
  }

  async read(client: Client, sighted: readonly ListedSource[]): Promise<Found[]> {
    const {catalog} = this;
    return [
      ...(await catalog.read(
        client,
        sighted.filter(each => !isExtra(each)),
      )),
      ...(await catalog.read(client, sighted.filter(isExtra), {index: this.#index})),
    ];
  }

  /** What the filters of the conversations that `read` gives say of a phrase. */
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
      const sighted = (await this.sight(client.caller, {subthreads, all: true})).filter(({source}) =>
        source.id.startsWith(word),
      );
      const exact = sighted.filter(({source}) => source.id === word);
      const [found, ...others] = await this.read(client, exact.length > 0 ? exact : sighted);
      if (others.length > 0)
        throw new Failure(`${others.length + 1} conversations start with ${word}; give more of the id`);
      if (found) return found;
    }
    return undefined;
  }
}
