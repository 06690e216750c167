/** Adds up the tokens of conversations. That blocks, so it is for a worker. */
import {loadTranscripts} from '../agents/parsing/format.js';
import type {AgentStore} from '../agents/store.js';
import type {Tokens} from '../base/usage.js';
import {sourcesIn} from './listing.js';

export interface Conversation {
  agentStore: AgentStore;
  id: string;
}

/** A branch has copies of its source's requests, so those that are `counted` are left out. Undefined if it records none. */
export async function tokensOf(
  {agentStore, id}: Conversation,
  counted: Set<string>,
): Promise<Tokens | undefined> {
  const source = (await sourcesIn(agentStore, id)).find(source => source.id === id);
  if (!source) return undefined;
  const requests = new Map<string, Tokens>();
  for (const request of await (await loadTranscripts(agentStore.agent)).requests(source, agentStore))
    requests.set(`${agentStore.agent.id} ${request.id}`, request);
  if (requests.size === 0) return undefined;
  const total = {input: 0, cached: 0, output: 0};
  for (const [key, request] of requests) {
    if (counted.has(key)) continue;
    counted.add(key);
    for (const kind of ['input', 'cached', 'output'] as const) total[kind] += request[kind];
  }
  return total;
}
