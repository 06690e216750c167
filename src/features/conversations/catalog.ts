/** The conversations in the agents' own stores, each with what the index has learned of it. */
import {loadTranscripts} from '../../agents/parsing/format.js';
import {withChange} from '../../agents/setup.js';
import {folderByName} from '../../agents/store-folders.js';
import {type AgentStore, agentStoreOf} from '../../agents/store.js';
import type {Environment} from '../../base/environment.js';
import {Failure} from '../../base/failure.js';
import type {Handle} from '../../base/handle.js';
import {titleFrom} from '../../base/turn-text.js';
import {projectOf} from '../../git/project.js';
import {loadKey} from '../../mux/key.js';
import type {Services} from '../../mux/services.js';
import type {Client} from '../../mux/view/viewer.js';
import {allInWorker, prepareWorker} from '../../transcripts/in-worker.js';
import type {Located} from '../../transcripts/jobs.js';
import {
  type FindingServices,
  handlesOf,
  launchOf,
  type ListedSource,
  listSources,
  type StoreOrigin,
} from './agent-stores.js';
import {importedRecords, titleOf} from './annotations.js';
import {DigestIndex, type Entry} from './digest-index.js';
import type {ConversationExtension} from './extension.js';
import type {Verdict} from './filter-store.js';
import {type Found, handleOf, readable, type Reopenable, type Wanted} from './found.js';
import {Worktrees} from './worktrees.js';

interface ReadOptions {
  /** The index forgets every conversation that is not given, of the agents for which this is true. */
  isComplete?: (agent: string) => boolean;
  index?: DigestIndex;
  /** The caller calls `saveSoon`, once it has shown its results. */
  savesLater?: boolean;
  /** Picks the conversations to give. Summaries of thousands take longer to make than a search may wait. */
  wanted?: Promise<Wanted>;
}

/** Progress shows only once indexing has taken this long, and then this often. */
const PROGRESS_MS = 700;

export class Catalog {
  readonly worktrees: Worktrees;
  readonly extensions: ConversationExtension[] = [];
  readonly #index: DigestIndex;
  readonly #keyLoads = new WeakMap<Client, Promise<void>>();

  constructor(private readonly services: FindingServices & Pick<Services, 'jobs' | 'setups'>) {
    this.worktrees = new Worktrees(services.store);
    this.#index = new DigestIndex(services.store.dataDir, 'conversations');
  }

  /**
   * Gives every project's conversations, newest first. Each summary is made only as it is taken. `notice` is told of
   * each store that cannot be listed.
   */
  async each(
    client: Client,
    {
      notice = text => client.notice(text),
      ...options
    }: Pick<ReadOptions, 'savesLater' | 'wanted'> & {notice?: (text: string) => void} = {},
  ): Promise<Iterable<Found>> {
    const {listed, faults} = await this.#listSources(client);
    for (const {text} of faults) notice(text);
    // A store that is locked for a moment must not have to be read afresh.
    return this.#read(client, listed, {
      isComplete: id => !faults.some(({agent}) => agent === id),
      ...options,
    });
  }

  /** Asks the index where a phrase may be. That needs no listing, so it can run beside one. */
  async verdicts(client: Client, phrase: string, index = this.#index): Promise<Map<number, Verdict>> {
    prepareWorker();
    await this.#loadKey(client);
    return index.verdicts(phrase, this.services.store.sealer);
  }

  /** Saves the index in the background. Only a stop or a restart waits for that. */
  saveSoon(): void {
    const {jobs, store} = this.services;
    const job = {
      what: 'the index of conversations is being saved',
      onRestart: 'wait',
      onStop: 'finish',
    } as const;
    // A server that is stopping begins no job, and its successor reads again what was not saved.
    jobs.run(job, () => this.#index.save(store.sealer)).catch(() => undefined);
  }

  /** `prefix` is an id, or the start of only one. That one may be unreadable. */
  async named(client: Client, prefix: string): Promise<Found> {
    const {listed: all, faults} = await this.#listSources(client);
    const listed = all.filter(({source}) => prefix !== '' && source.id.startsWith(prefix));
    const exact = listed.filter(({source}) => source.id === prefix);
    const [found, ...others] = await this.read(client, exact.length > 0 ? exact.slice(0, 1) : listed);
    if (
      !found &&
      importedRecords(this.services.store).some(({handle}) => prefix !== '' && handle.id.startsWith(prefix))
    )
      throw new Failure(
        `only the imported record of ${prefix} is here; copy its transcript into the agent's own store to open it`,
      );
    for (const {text} of found ? [] : faults) client.notice(text);
    if (!found) throw new Failure(`there is no conversation ${prefix}; "reprise history" lists them`);
    if (others.length > 0)
      throw new Failure(`${others.length + 1} conversations start with ${prefix}; give more of the id`);
    return found;
  }

  /** Resolves to undefined if the conversation has had no turn, and throws if it cannot be read. */
  async of(client: Client, handle: Handle): Promise<Found | undefined> {
    await loadTranscripts(this.services.config.agent(handle.agent));
    const {listed, faults} = await this.#listSources(client, handle);
    const own = listed.filter(({source}) => source.id === handle.id);
    const [found] = await this.read(client, own);
    if (own.length === 0 && faults[0]) throw new Failure(faults[0].text);
    return found && readable(found);
  }

  /** Copies a conversation up to a cut, and returns the copy's handle. The copy has the current setup, wherever the cut is. */
  async branch(found: Reopenable, {before = Infinity, cwd = found.summary.cwd} = {}): Promise<Handle> {
    const {agentStore, source, summary} = found;
    const branching = {before, from: summary.cwd, to: cwd, changes: found.setup.changes};
    const [id = ''] = await allInWorker('branch', {agentStore, source, ...branching});
    const setup = cwd === summary.cwd ? found.setup : withChange(agentStore.agent, found.setup, {cwd});
    await this.services.setups.save({agent: summary.agent, id}, {...setup, at: Date.now()});
    if (cwd === summary.cwd)
      for (const extension of this.extensions) await extension.onBranched?.(found, {id, before});
    return {...handleOf(found), id, cwd: setup.cwd};
  }

  /** Makes a branch of the first `kept` turns, cut at `before`, unless a new conversation would do as well. */
  async branchKeeping(
    found: Reopenable,
    {kept, before}: {kept: number; before: number},
  ): Promise<Handle | undefined> {
    const isNeeded =
      kept > 0 ||
      found.entry.startsCompacted ||
      (await loadTranscripts(found.agentStore.agent)).branchesEmpty;
    return isNeeded ? this.branch(found, {before}) : undefined;
  }

  /** Where the agent's store is, for a conversation that no pane may have open. */
  async agentStoreOf(origin: StoreOrigin, given: Environment): Promise<AgentStore> {
    const {agent, env} = await launchOf(this.services, this.services.config.agent(origin.agent), {
      env: given,
      cwd: origin.cwd,
    });
    return agentStoreOf(agent, origin, env);
  }

  /** History does without a key, so each client is asked once. Otherwise `keyCommand` would run at every key of a search. */
  #loadKey(client: Client): Promise<void> {
    const loading = this.#keyLoads.get(client) ?? loadKey(this.services, client);
    this.#keyLoads.set(client, loading);
    return loading;
  }

  /** The key and the index are loaded while the stores are listed, which saves a search that time. */
  async #listSources(client: Client, only?: Handle): ReturnType<typeof listSources> {
    const loading = this.#loadKey(client).then(() => this.#index.load(this.services.store.sealer));
    return (await Promise.all([listSources(this.services, client, only), loading]))[0];
  }

  /** A file that has no turn is no conversation, and is left out. */
  async read(client: Client, listed: readonly ListedSource[], index?: DigestIndex): Promise<Found[]> {
    return [...(await this.#read(client, listed, {index}))];
  }

  async #read(
    client: Client,
    listed: readonly ListedSource[],
    {isComplete, index = this.#index, savesLater = false, wanted}: ReadOptions,
  ): Promise<Iterable<Found>> {
    let shownAt = performance.now();
    const progress = (done: number, of: number): void => {
      if (performance.now() - shownAt < PROGRESS_MS || done === of) return;
      shownAt = performance.now();
      client.notice(`Indexing conversations: ${done} of ${of}`, {progress: true});
    };
    const {store} = this.services;
    const digests = await index
      .digests(listed, {sealer: store.sealer, isComplete, signal: client.gone, progress})
      // What an interrupted first run has read is kept too.
      .finally(() => (savesLater ? undefined : index.save(store.sealer)));
    let folders: Set<string> | undefined;
    const likelyFolder = (located: Located): string => {
      const projects = [
        client.caller.cwd,
        projectOf(client.caller.cwd),
        ...store.state.workspaces.map(({project}) => project),
      ];
      folders ??= new Set([...projects, ...index.folders]);
      return handlesOf(store).find(({id}) => id === located.source.id)?.cwd ?? folderByName(located, folders);
    };
    const isWanted = await wanted;
    const foundOf = (
      {agentStore, source, home, folder}: ListedSource,
      entry: Entry | undefined,
    ): Found | undefined => {
      if (!entry || (entry.turns === 0 && entry.unreadable === undefined)) return undefined;
      const title = titleOf(
        store,
        source.id,
        typeof source.title === 'string' ? titleFrom(source.title) : entry.title,
      );
      if (isWanted?.(source, entry, title) === false) return undefined;
      const {cwd, turns, unreadable = null} = entry;
      const summary = {
        id: source.id,
        agent: agentStore.agent.id,
        cwd: cwd || (unreadable === null ? '' : likelyFolder({agentStore, source})),
        title,
        turns,
        updated: new Date(source.updatedAt).toISOString(),
        unreadable,
        home,
      };
      return {agentStore, source, summary, folder, entry};
    };
    return (function* () {
      for (const [at, each] of listed.entries()) {
        const found = foundOf(each, digests[at]);
        if (found) yield found;
      }
    })();
  }
}
