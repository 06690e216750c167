/** Finds conversations in the agents' own stores: those that the caller's environment chooses, and any that a pane has used. */
import {isDeepStrictEqual} from 'node:util';
import {homeIn} from '../agents/launch-home.js';
import {type Agent, findProgram} from '../agents/registry.js';
import {type Setup, withChange} from '../agents/setup.js';
import {type Place, placeOf} from '../agents/store.js';
import {hasTranscripts, loadTranscripts} from '../agents/transcripts/format.js';
import {fitNewest} from '../agents/versions.js';
import {DigestIndex} from '../conversations/digest-index.js';
import {allInWorker} from '../conversations/in-worker.js';
import type {Located} from '../conversations/jobs.js';
import {titleFrom} from '../conversations/turn-text.js';
import {Failure} from '../model/failure.js';
import type {Handle, Home} from '../model/handle.js';
import type {Summary} from '../model/turn.js';
import type {Caller} from '../protocol/messages.js';
import {importedRecords, titleOf} from './annotations.js';
import {bequeathCheckpoints} from './checkpoints/inheritance.js';
import type {Connection} from './connection.js';
import {type Environment, withoutParents} from './environment.js';
import {loadKey} from './key.js';
import type {Server} from './server.js';

export interface Found extends Located {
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

function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => unknown[]): Item[] {
  const seen = new Set<string>();
  return items.filter(item => {
    const key = JSON.stringify(keyOf(item));
    return !seen.has(key) && seen.add(key);
  });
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

  constructor(private readonly server: Server) {
    this.#index = new DigestIndex(server.store.dataDir, 'conversations');
  }

  /** Every project's, newest first. */
  async all(client: Connection): Promise<Found[]> {
    return this.read(client, await this.#sight(client, this.#readable), {complete: true});
  }

  /** `prefix` is an id, or the start of only one. */
  async named(client: Connection, prefix: string): Promise<Found> {
    const sighted = (await this.#sight(client, this.#readable)).filter(
      ({source}) => prefix !== '' && source.id.startsWith(prefix),
    );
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
    if (!found) throw new Failure(`there is no conversation ${prefix}; "reprise history" lists them`);
    if (others.length > 0)
      throw new Failure(`${others.length + 1} conversations start with ${prefix}; give more of the id`);
    return found;
  }

  /** Undefined if it has had no turn. */
  async of(client: Connection, {agent: id, ...handle}: Handle): Promise<Found | undefined> {
    const agent = this.server.config.agent(id);
    await loadTranscripts(agent);
    const sighted = (await this.#sight(client, [agent], handle)).filter(
      ({source}) => source.id === handle.id,
    );
    return (await this.read(client, sighted, {complete: false}))[0];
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
      for (const origin of firstOfEach<Origin>(origins, ({cwd, home}) => [cwd, home]))
        searches.push({place: placeOf(agent, origin, env), home: origin.home});
    }
    // An agent of the user's may be another name for a packaged one.
    return firstOfEach(searches, ({place}) => [place.agent.driver, place.home, place.elsewhere]);
  }

  get #handles(): Handle[] {
    return this.server.store.state.workspaces
      .flatMap(({panes}) => panes)
      .flatMap(({handle, aside}) => [handle ?? [], aside ?? []].flat());
  }

  async #sight(client: Connection, agents: readonly Agent[], only?: Origin): Promise<Sighted[]> {
    const searches = await this.stores(client.caller, agents, only);
    // The index needs the key, which loads meanwhile.
    const [sources] = await Promise.all([
      allInWorker(
        'sources',
        searches.map(({place}) => place),
        client.gone,
      ),
      loadKey(this.server, client),
    ]);
    const sighted = searches.flatMap((search, at) => sources[at]?.map(source => ({...search, source})) ?? []);
    // Two homes may share a store and differ in their account, so a pane's conversation is listed under the pane's.
    const homes = new Map(this.#handles.map(({id, home}) => [id, home]));
    const asInPanes = sighted.filter(
      ({source: {id}, home}) => homes.has(id) && isDeepStrictEqual(home, homes.get(id)),
    );
    return firstOfEach([...asInPanes, ...sighted], ({source}) => [source.path, source.id]).sort(
      (a, b) => b.source.updatedAt - a.source.updatedAt,
    );
  }

  /** Leaves out what is no conversation. With `complete`, the index forgets all others. */
  async read(
    client: Connection,
    sighted: readonly Sighted[],
    {complete, index = this.#index}: {complete: boolean; index?: DigestIndex},
  ): Promise<Found[]> {
    let shownAt = performance.now();
    const progress = (done: number, of: number): void => {
      if (performance.now() - shownAt < PROGRESS_MS || done === of) return;
      shownAt = performance.now();
      client.notice(`Indexing conversations: ${done} of ${of}`);
    };
    const digests = await index.digests(sighted, {
      sealer: this.server.store.sealer,
      complete,
      signal: client.gone,
      progress,
    });
    // One that was asked for by name and cannot be read is read again, to raise the reason.
    const [only, other] = sighted;
    if (!complete && only && !other && !digests[0]) await allInWorker('turns', {located: only, last: 1});
    return sighted.flatMap(({place, source, home, folder}, at) => {
      const {cwd = '', title = '', turns = 0} = digests[at] ?? {};
      const updated = new Date(source.updatedAt).toISOString();
      const summary = {
        id: source.id,
        agent: place.agent.id,
        cwd,
        title: titleOf(
          this.server.store,
          source.id,
          typeof source.title === 'string' ? titleFrom(source.title) : title,
        ),
        turns,
        updated,
        home,
      };
      return turns > 0 ? {place, source, summary, folder} : [];
    });
  }
}
