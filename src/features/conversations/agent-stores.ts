/** The agents' stores that a caller can mean: those that its environment chooses, and any that a pane has used. */
import {isDeepStrictEqual} from 'node:util';
import type {Place} from '../../agents/finder.js';
import {homeIn} from '../../agents/launch-home.js';
import {hasTranscripts, loadTranscripts} from '../../agents/parsing/format.js';
import type {Agent} from '../../agents/registry.js';
import {type AgentStore, agentStoreOf} from '../../agents/store.js';
import {fitNewest} from '../../agents/versions.js';
import type {Environment} from '../../base/environment.js';
import type {Handle, Home} from '../../base/handle.js';
import {withoutParents} from '../../mux/launch/environment.js';
import type {Services} from '../../mux/services.js';
import type {Store} from '../../mux/store.js';
import type {Client} from '../../mux/view/viewer.js';
import {findProgram} from '../../platform/paths.js';
import type {Caller} from '../../protocol/messages.js';
import {allInWorker} from '../../transcripts/in-worker.js';
import {type Listing, listingOf, sourcesIn} from '../../transcripts/listing.js';
import {type Located, sourceKey} from '../../transcripts/located.js';

export interface ListedSource extends Located {
  home: Home | undefined;
  /** The added folder in which it lies. */
  folder?: string;
}

/** Why a store, or a part of one, could not be listed. */
interface StoreFault {
  agent: string;
  text: string;
}

export type FindingServices = Pick<Services, 'config' | 'probes' | 'store'>;

/** These fields of a launch decide which store it uses. */
export type StoreOrigin = Pick<Handle, 'agent' | 'cwd' | 'home'>;

function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter(item => seen.size < seen.add(keyOf(item)).size);
}

export const storeFault = ({agent}: AgentStore, reason: string): StoreFault => ({
  agent: agent.id,
  text: `Conversations of ${agent.name} cannot be listed: ${reason}`,
});

export const handlesOf = (store: Store): Handle[] =>
  store.paneRecords.flatMap(({handle, aside}) => [handle ?? [], aside ?? []].flat());

/** An agent's entry for its installed version, and the environment that it would get. */
export async function launchOf(
  {config, probes}: FindingServices,
  declared: Agent,
  place: Place,
): Promise<{agent: Agent; env: Environment}> {
  const given = await config.finder.likelyEnvironment(declared, place);
  const env = {...withoutParents(given, config.agents), ...declared.env};
  // A probe is slow, so it is spent only on an agent whose versions are in effect different programs.
  const file = declared.versions.some(({args}) => args) && findProgram(declared.command, env);
  return {agent: file ? await probes.fit(declared, file, env) : fitNewest(declared), env};
}

/** Lists the stores of the agents whose transcripts can be read. With `only`, it lists that launch's alone. */
export async function storesOf(
  services: FindingServices,
  caller: Pick<Caller, 'env' | 'cwd'>,
  only?: StoreOrigin,
): Promise<Omit<ListedSource, 'source'>[]> {
  const {config, store} = services;
  // A project's own settings may move a store.
  const folders = new Set([caller.cwd, ...store.state.workspaces.map(({project}) => project)]);
  const stores: Omit<ListedSource, 'source'>[] = [];
  for (const declared of only
    ? [config.agent(only.agent)]
    : [...config.agents.values()].filter(hasTranscripts)) {
    const {agent, env} = await launchOf(services, declared, caller);
    const origins: Omit<StoreOrigin, 'agent'>[] = only
      ? [only]
      : [
          ...[...folders].map(cwd => ({cwd, home: homeIn(agent, env)})),
          ...handlesOf(services.store).filter(handle => handle.agent === agent.id),
        ];
    for (const origin of firstOfEach(origins, ({cwd, home}) => JSON.stringify([cwd, home])))
      stores.push({agentStore: agentStoreOf(agent, origin, env), home: origin.home});
  }
  // An agent of the user's may be another name for a packaged one.
  return firstOfEach(stores, ({agentStore}) =>
    JSON.stringify([agentStore.agent.driver, agentStore.home, agentStore.elsewhere]),
  );
}

/** A worker takes longer to start than thousands of files take to list, so one is used only where the listing would block. */
async function list(agentStore: AgentStore, signal: AbortSignal): Promise<Listing | undefined> {
  const transcripts = await loadTranscripts(agentStore.agent);
  return transcripts.listingBlocks?.(agentStore)
    ? (await allInWorker('sources', [agentStore], signal))[0]
    : listingOf(agentStore, sourcesIn);
}

/** Lists the conversations of the caller's stores, newest first, without those of subagents. */
export async function listSources(
  services: FindingServices,
  client: Client,
  only?: StoreOrigin,
): Promise<{listed: ListedSource[]; faults: StoreFault[]}> {
  const stores = await storesOf(services, client.caller, only);
  const listings = await Promise.all(stores.map(({agentStore}) => list(agentStore, client.gone)));
  const [listed, faults]: [ListedSource[], StoreFault[]] = [[], []];
  for (const [at, {agentStore, home}] of stores.entries()) {
    const reason = listings[at]?.unreadable;
    if (reason !== undefined) faults.push(storeFault(agentStore, reason));
    for (const source of listings[at] ?? [])
      if (source.parent === undefined) listed.push({agentStore, home, source});
  }
  // Two homes may share a store and differ in their account, so a pane's conversation is listed under the pane's.
  const homes = new Map(handlesOf(services.store).map(({id, home}) => [id, home]));
  const asInPanes = listed.filter(
    ({source: {id}, home}) => homes.has(id) && isDeepStrictEqual(home, homes.get(id)),
  );
  const distinct = firstOfEach([...asInPanes, ...listed], ({source}) => sourceKey(source));
  return {listed: distinct.sort((a, b) => b.source.updatedAt - a.source.updatedAt), faults};
}
