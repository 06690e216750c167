/** The check of each agent's latest conversations, which is where a change of its format shows first. */
import type {Installed} from '../../../agents/finder.js';
import {homeIn} from '../../../agents/launch-home.js';
import {hasTranscripts, type Source} from '../../../agents/parsing/format.js';
import type {Agent, Agents} from '../../../agents/registry.js';
import {type AgentStore, agentStoreOf} from '../../../agents/store.js';
import {fitNewest, fitVersion, readProbe} from '../../../agents/versions.js';
import {counted} from '../../../base/amounts.js';
import {unknownList} from '../../../base/turn-text.js';
import {allInWorker} from '../../../transcripts/in-worker.js';
import {ok, type Verdict, warning} from '../../../protocol/finding.js';
import {probe} from './machine.js';

/** No index is kept, so this bounds the wait at a few seconds for each agent. */
const LATEST = {conversations: 200, bytes: 200 * 1024 * 1024};

async function storeOf(declared: Agent, installed: Installed | undefined): Promise<AgentStore> {
  const env = {...(installed?.env ?? (process.env as Record<string, string>)), ...declared.env};
  // Versions that are in effect different programs keep their conversations differently.
  const agent =
    installed && declared.versions.some(({args}) => args)
      ? fitVersion(declared, readProbe(await probe(declared, installed)))
      : fitNewest(declared);
  return agentStoreOf(agent, {cwd: process.cwd(), home: homeIn(agent, env)}, env);
}

/** The newest conversation is always checked, however large it is. */
function latestOf(sources: readonly Source[]): Source[] {
  let bytes = 0;
  return sources
    .filter(({parent}) => parent === undefined)
    .sort((a, b) => b.updatedAt - a.updatedAt)
    .slice(0, LATEST.conversations)
    .filter((source, at) => (bytes += source.bytes ?? 0) <= LATEST.bytes || at === 0);
}

/** An agent with no conversation gets no verdict. */
async function judge(agentStore: AgentStore): Promise<Verdict | undefined> {
  const {id} = agentStore.agent;
  const [listing] = await allInWorker('sources', [agentStore]);
  const fault = listing?.unreadable && `conversations cannot be listed: ${listing.unreadable}`;
  const sources = latestOf(listing ?? []);
  const digests = await allInWorker(
    'digests',
    sources.map(source => ({agentStore, source})),
  );
  // A file with no turn is no conversation, and `show` would not find it.
  const read = digests
    .map(({digest}, at) => ({...digest, id: sources[at]?.id ?? ''}))
    .filter(({turns, unreadable}) => turns > 0 || unreadable !== undefined);
  if (read.length === 0 && !fault) return undefined;
  const unknown = new Map<string, number>();
  for (const [type, count] of read.flatMap(digest => Object.entries(digest.unknown ?? {})))
    unknown.set(type, (unknown.get(type) ?? 0) + count);
  const unreadable = read.filter(digest => digest.unreadable !== undefined);
  const example = unreadable[0] ?? read.find(digest => digest.unknown);
  const parts = [
    read.length > 0 && `${counted(read.length, 'conversation')} checked`,
    unreadable.length > 0 && `${unreadable.length} cannot be read`,
    unknown.size > 0 && `rows not understood: ${unknownList(Object.fromEntries(unknown))}`,
    fault && (read.length > 0 ? `other ${fault}` : fault),
  ];
  const detail = `${id}: ${parts.filter(Boolean).join('; ')}`;
  if (example)
    return warning(
      detail,
      `"reprise show ${example.id}" has the latest case; if ${agentStore.agent.name} has changed its format, upgrade Reprise`,
    );
  return fault ? warning(detail, 'mend that, and run "reprise doctor" again') : ok(detail);
}

/** One check for each agent whose conversations Reprise reads. */
export function transcriptChecks(
  agents: Agents,
  installed: ReadonlyMap<Agent, Installed>,
): (() => Promise<Verdict | undefined>)[] {
  return [...agents.values()]
    .filter(hasTranscripts)
    .map(agent => async () => judge(await storeOf(agent, installed.get(agent))));
}
