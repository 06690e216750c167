/** Finds conversations in the agents' own stores: those that the caller's environment chooses, and any that a pane has used. */
import {isDeepStrictEqual} from 'node:util';
import {homeIn} from '../agents/launch-home.js';
import {type Agent, findProgram} from '../agents/registry.js';
import {type Setup, withChange} from '../agents/setup.js';
import {type Place, placeOf} from '../agents/store.js';
import {hasTranscripts, loadTranscripts} from '../agents/transcripts/format.js';
import {fitNewest} from '../agents/versions.js';
import type {Digest} from '../conversations/digest.js';
import {DigestIndex} from '../conversations/digest-index.js';
import type {Verdict} from '../conversations/filter-files.js';
import {allInWorker} from '../conversations/in-worker.js';
import type {Located} from '../conversations/jobs.js';
import {folderByName} from '../conversations/store-folders.js';
import {titleFrom} from '../conversations/turn-text.js';
import {Failure} from '../model/failure.js';
import type {Handle, Home} from '../model/handle.js';
import {INDEXING, type Summary} from '../model/turn.js';
import type {Caller} from '../protocol/messages.js';
import {projectOf} from '../storage/project.js';
import {importedRecords, titleOf} from './annotations.js';
import {bequeathCheckpoints} from './checkpoints/inheritance.js';
import type {Connection} from './connection.js';
import {type Environment, withoutParents} from './environment.js';
import {loadKey} from './key.js';
import type {Server} from './server.js';

export interface Found extends Located, Pick<Digest, 'unknown' | 'hasGaps'> {
  summary: Summary;
  /** The added folder in which it lies. */
  folder?: string;
}

/** A conversation that can be opened again. Its summary and its place have the folder in which that would be. */
export interface Reopenable extends Found {
  setup: Setup;
  /** The environment of the agent that has it open, if one has. */
  env: Environment | undefined;
}

export interface Sighted extends Located, Pick<Found, 'folder'> {
  home: Home | undefined;
}

/** The launch whose store is meant. */
type Origin = Pick<Handle, 'cwd' | 'home'>;

/** Progress shows only once indexing has taken this long, and then this often. */
const PROGRESS_MS = 700;

function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter(item => seen.size < seen.add(keyOf(item)).size);
}

export const storeFault = ({agent}: Place, reason: string): string =>
  `Conversations of ${agent.name} cannot be listed: ${reason}`;

/** Throws why a conversation cannot be read. */
export function readable(found: Found): Found {
  const {id, unreadable} = found.summary;
  if (unreadable !== null) throw new Failure(`conversation ${id} cannot be read: ${unreadable}`);
  return found;
}

export const handleOf = ({summary: {agent, id, cwd, home}}: Found): Handle => ({
  agent,
  id,
  cwd,
  home,
  recorded: true,
});

export class Catalog {
  readonly #index: DigestIndex;
  readonly #keyLoads = new Map<Connection, Promise<void>>();

  constructor(private readonly server: Server) {
    this.#index = new DigestIndex(server.store.dataDir, 'conversations');
  }

  /** Every project's, newest first. `notice` is told of each store that cannot be listed. With `savesLater`, call `save`. */
  async all(
    client: Connection,
    {notice = (text: string): void => client.notice(text), savesLater = false} = {},
  ): Promise<Found[]> {
    const {sighted, faults} = await this.#sight(client, this.#readable);
    for (const fault of faults) notice(fault);
    // A store that is locked for a moment must not have to be read afresh.
    return this.read(client, sighted, {complete: faults.length === 0, savesLater});
  }

  /** What the index says of a phrase. It needs no listing, so it can be asked for beside one. */
  async verdicts(client: Connection, phrase: string, signal: AbortSignal): Promise<Map<string, Verdict>> {
    await this.#loadKey(client);
    return this.#index.verdicts(phrase, this.server.store.sealer, signal);
  }

  save(): Promise<void> {
    return this.#index.save(this.server.store.sealer);
  }

  /** `prefix` is an id, or the start of only one. That one may be unreadable. */
  async named(client: Connection, prefix: string): Promise<Found> {
    const {sighted: all, faults} = await this.#sight(client, this.#readable);
    const sighted = all.filter(({source}) => prefix !== '' && source.id.startsWith(prefix));
    const exact = sighted.filter(({source}) => source.id === prefix);
    const [found, ...others] = await this.read(client, exact.length > 0 ? exact.slice(0, 1) : sighted, {
      complete: false,
    });
    if (
      !found &&
      importedRecords(this.server.store).some(({handle}) => prefix !== '' && handle.id.startsWith(prefix))
    )
      throw new Failure(
        `only the imported record of ${prefix} is here; copy its transcript into the agent's own store to open it`,
      );
    for (const fault of found ? [] : faults) client.notice(fault);
    if (!found) throw new Failure(`there is no conversation ${prefix}; "reprise history" lists them`);
    if (others.length > 0)
      throw new Failure(`${others.length + 1} conversations start with ${prefix}; give more of the id`);
    return found;
  }

  /** Undefined if it has had no turn. It throws why one cannot be read. */
  async of(client: Connection, {agent: id, ...handle}: Handle): Promise<Found | undefined> {
    const agent = this.server.config.agent(id);
    await loadTranscripts(agent);
    const {sighted, faults} = await this.#sight(client, [agent], handle);
    const own = sighted.filter(({source}) => source.id === handle.id);
    const [found] = await this.read(client, own, {complete: false});
    if (own.length === 0 && faults[0] !== undefined) throw new Failure(faults[0]);
    return found && readable(found);
  }

  /** Copies a conversation up to a cut, and returns the copy's handle. Wherever the cut is, the copy has the setup of now. */
  async branch(found: Reopenable, {before = Infinity, cwd = found.summary.cwd} = {}): Promise<Handle> {
    const {place, source, summary} = found;
    const [id = ''] = await allInWorker('branch', {place, source, before, from: summary.cwd, to: cwd});
    const setup = cwd === summary.cwd ? found.setup : withChange(place.agent, found.setup, {cwd});
    await this.server.setups.save({agent: summary.agent, id}, {...setup, at: Date.now()});
    if (cwd === summary.cwd) await bequeathCheckpoints(this.server, found, {id, before});
    return {...handleOf(found), id, cwd: setup.cwd};
  }

  /** A branch with the first `kept` turns, cut at `before`. Undefined where a new conversation does as well. */
  async branchKeeping(
    found: Reopenable,
    {kept, before}: {kept: number; before: number},
  ): Promise<Handle | undefined> {
    const isNeeded = kept > 0 || (await loadTranscripts(found.place.agent)).branchesEmpty;
    return isNeeded ? this.branch(found, {before}) : undefined;
  }

  /** Where the agent's store is, for a conversation that no pane may have open. */
  async placeOf(origin: Pick<Handle, 'agent' | 'cwd' | 'home'>, given: Environment): Promise<Place> {
    const {config} = this.server;
    const declared = config.agent(origin.agent);
    const env = {...withoutParents(given, config.agents), ...declared.env};
    const agent = await this.#fit(declared, env);
    return placeOf(agent, origin, env);
  }

  get #readable(): Agent[] {
    return [...this.server.config.agents.values()].filter(hasTranscripts);
  }

  /** A probe is slow, so it is spent only on an agent whose versions are in effect different programs. */
  async #fit(agent: Agent, env: Environment): Promise<Agent> {
    const file = agent.versions.some(({args}) => args) && findProgram(agent.command, env);
    return file ? this.server.probes.fit(agent, file, env) : fitNewest(agent);
  }

  /** The stores of the agents whose transcripts can be read. */
  async stores(
    caller: Pick<Caller, 'env' | 'cwd'>,
    agents: readonly Agent[] = this.#readable,
    only?: Origin,
  ): Promise<Omit<Sighted, 'source'>[]> {
    // A project's own settings may move a store.
    const folders = new Set([caller.cwd, ...this.server.store.state.workspaces.map(({project}) => project)]);
    const searches: Omit<Sighted, 'source'>[] = [];
    for (const declared of agents) {
      const env = {...withoutParents(caller.env, this.server.config.agents), ...declared.env};
      const agent = await this.#fit(declared, env);
      const origins = only
        ? [only]
        : [
            ...[...folders].map(cwd => ({cwd, home: homeIn(agent, env)})),
            ...this.#handles.filter(handle => handle.agent === agent.id),
          ];
      for (const origin of firstOfEach<Origin>(origins, ({cwd, home}) => JSON.stringify([cwd, home])))
        searches.push({place: placeOf(agent, origin, env), home: origin.home});
    }
    // An agent of the user's may be another name for a packaged one.
    return firstOfEach(searches, ({place}) =>
      JSON.stringify([place.agent.driver, place.home, place.elsewhere]),
    );
  }

  get #handles(): Handle[] {
    return this.server.store.state.workspaces
      .flatMap(({panes}) => panes)
      .flatMap(({handle, aside}) => [handle ?? [], aside ?? []].flat());
  }

  /** A search needs the key twice at once, and the user must be asked for it only once. */
  #loadKey(client: Connection): Promise<void> {
    const loading =
      this.#keyLoads.get(client) ?? loadKey(this.server, client).finally(() => this.#keyLoads.delete(client));
    this.#keyLoads.set(client, loading);
    return loading;
  }

  /** `faults` says why some stores, or parts of them, could not be listed. */
  async #sight(
    client: Connection,
    agents: readonly Agent[],
    only?: Origin,
  ): Promise<{sighted: Sighted[]; faults: string[]}> {
    const searches = await this.stores(client.caller, agents, only);
    // The key and the index load meanwhile.
    const [sources] = await Promise.all([
      allInWorker(
        'sources',
        searches.map(({place}) => place),
        client.gone,
      ),
      this.#loadKey(client).then(() => this.#index.load(this.server.store.sealer)),
    ]);
    const sighted = searches.flatMap(({place, home}, at) =>
      (sources[at] ?? []).filter(({parent}) => parent === undefined).map(source => ({place, home, source})),
    );
    const faults = searches.flatMap(({place}, at) => {
      const reason = sources[at]?.unreadable;
      return reason === undefined ? [] : storeFault(place, reason);
    });
    // Two homes may share a store and differ in their account, so a pane's conversation is listed under the pane's.
    const homes = new Map(this.#handles.map(({id, home}) => [id, home]));
    const asInPanes = sighted.filter(
      ({source: {id}, home}) => homes.has(id) && isDeepStrictEqual(home, homes.get(id)),
    );
    const distinct = firstOfEach([...asInPanes, ...sighted], ({source}) => `${source.id} ${source.path}`);
    return {sighted: distinct.sort((a, b) => b.source.updatedAt - a.source.updatedAt), faults};
  }

  /** Leaves out what is no conversation. With `complete`, the index forgets all others. */
  async read(
    client: Connection,
    sighted: readonly Sighted[],
    {
      complete,
      index = this.#index,
      savesLater = false,
    }: {complete: boolean; index?: DigestIndex; savesLater?: boolean},
  ): Promise<Found[]> {
    let shownAt = performance.now();
    const progress = (done: number, of: number): void => {
      if (performance.now() - shownAt < PROGRESS_MS || done === of) return;
      shownAt = performance.now();
      client.notice(`${INDEXING}: ${done} of ${of}`);
    };
    const {store} = this.server;
    const digests = await index
      .digests(sighted, {sealer: store.sealer, complete, signal: client.gone, progress})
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
      return this.#handles.find(({id}) => id === located.source.id)?.cwd ?? folderByName(located, folders);
    };
    return sighted.flatMap(({place, source, home, folder}, at) => {
      const {cwd = '', title = '', turns = 0, unreadable = null, unknown, hasGaps} = digests[at] ?? {};
      const summary = {
        id: source.id,
        agent: place.agent.id,
        cwd: cwd || (unreadable === null ? '' : likelyFolder({place, source})),
        title: titleOf(store, source.id, typeof source.title === 'string' ? titleFrom(source.title) : title),
        turns,
        updated: new Date(source.updatedAt).toISOString(),
        unreadable,
        home,
      };
      return turns > 0 || unreadable !== null ? {place, source, summary, folder, unknown, hasGaps} : [];
    });
  }
}
