/** The agents' stores that a caller can mean: those that its environment chooses, and any that a pane has used. */
import {isDeepStrictEqual} from 'node:util';
import {homeIn} from '../agents/launch-home.js';
import {type Agent, findProgram} from '../agents/registry.js';
import {type Place, placeOf} from '../agents/store.js';
import {hasTranscripts, loadTranscripts} from '../agents/transcripts/format.js';
import {fitNewest} from '../agents/versions.js';
import {allInWorker} from '../conversations/in-worker.js';
import {type Listing, listingOf, sourcesIn} from '../conversations/listing.js';
import {type Located, sourceKey} from '../conversations/located.js';
import type {Handle, Home} from '../model/handle.js';
import type {Caller} from '../protocol/messages.js';
import type {Connection} from './connection.js';
import {type Environment, withoutParents} from './environment.js';
import type {Server} from './server.js';

export interface Sighted extends Located {
  home: Home | undefined;
  /** The added folder in which it lies. */
  folder?: string;
}

/** Why a store, or a part of one, could not be listed. */
export interface StoreFault {
  agent: string;
  text: string;
}

/** The launch whose store is meant. */
type Origin = Pick<Handle, 'agent' | 'cwd' | 'home'>;

function firstOfEach<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[] {
  const seen = new Set<string>();
  return items.filter(item => seen.size < seen.add(keyOf(item)).size);
}

export const storeFault = ({agent}: Place, reason: string): StoreFault => ({
  agent: agent.id,
  text: `Conversations of ${agent.name} cannot be listed: ${reason}`,
});

export const handlesOf = ({store}: Server): Handle[] =>
  store.state.workspaces
    .flatMap(({panes}) => panes)
    .flatMap(({handle, aside}) => [handle ?? [], aside ?? []].flat());

/** An agent's entry for its installed version, and the environment that it would get. */
export async function launchOf(
  {config, probes}: Server,
  declared: Agent,
  given: Environment,
): Promise<{agent: Agent; env: Environment}> {
  const env = {...withoutParents(given, config.agents), ...declared.env};
  // A probe is slow, so it is spent only on an agent whose versions are in effect different programs.
  const file = declared.versions.some(({args}) => args) && findProgram(declared.command, env);
  return {agent: file ? await probes.fit(declared, file, env) : fitNewest(declared), env};
}

/** The stores of the agents whose transcripts can be read, or `only` that of one launch. */
export async function storesOf(
  server: Server,
  caller: Pick<Caller, 'env' | 'cwd'>,
  only?: Origin,
): Promise<Omit<Sighted, 'source'>[]> {
  const {config, store} = server;
  // A project's own settings may move a store.
  const folders = new Set([caller.cwd, ...store.state.workspaces.map(({project}) => project)]);
  const stores: Omit<Sighted, 'source'>[] = [];
  for (const declared of only
    ? [config.agent(only.agent)]
    : [...config.agents.values()].filter(hasTranscripts)) {
    const {agent, env} = await launchOf(server, declared, caller.env);
    const origins: Omit<Origin, 'agent'>[] = only
      ? [only]
      : [
          ...[...folders].map(cwd => ({cwd, home: homeIn(agent, env)})),
          ...handlesOf(server).filter(handle => handle.agent === agent.id),
        ];
    for (const origin of firstOfEach(origins, ({cwd, home}) => JSON.stringify([cwd, home])))
      stores.push({place: placeOf(agent, origin, env), home: origin.home});
  }
  // An agent of the user's may be another name for a packaged one.
  return firstOfEach(stores, ({place}) => JSON.stringify([place.agent.driver, place.home, place.elsewhere]));
}

/** A worker takes longer to start than thousands of files take to list, so one is used only where the listing would block. */
async function list(place: Place, signal: AbortSignal): Promise<Listing | undefined> {
  const transcripts = await loadTranscripts(place.agent);
  return transcripts.listingBlocks?.(place)
    ? (await allInWorker('sources', [place], signal))[0]
    : listingOf(place, sourcesIn);
}

/** What those stores hold, newest first, without subagents' conversations. */
export async function sight(
  server: Server,
  client: Connection,
  only?: Origin,
): Promise<{sighted: Sighted[]; faults: StoreFault[]}> {
  const stores = await storesOf(server, client.caller, only);
  const listings = await Promise.all(stores.map(({place}) => list(place, client.gone)));
  const [sighted, faults]: [Sighted[], StoreFault[]] = [[], []];
  for (const [at, {place, home}] of stores.entries()) {
    const reason = listings[at]?.unreadable;
    if (reason !== undefined) faults.push(storeFault(place, reason));
    for (const source of listings[at] ?? [])
      if (source.parent === undefined) sighted.push({place, home, source});
  }
  // Two homes may share a store and differ in their account, so a pane's conversation is listed under the pane's.
  const homes = new Map(handlesOf(server).map(({id, home}) => [id, home]));
  const asInPanes = sighted.filter(
    ({source: {id}, home}) => homes.has(id) && isDeepStrictEqual(home, homes.get(id)),
  );
  const distinct = firstOfEach([...asInPanes, ...sighted], ({source}) => sourceKey(source));
  return {sighted: distinct.sort((a, b) => b.source.updatedAt - a.source.updatedAt), faults};
}
