/** Finds the conversations in a store or a folder, and says why where it cannot. */
import {fileSources, loadTranscripts, type Source} from '../agents/parsing/format.js';
import type {AgentStore} from '../agents/store.js';
import {unreadable, type Unreadable} from './located.js';

/** The conversations that were found. `unreadable` says why some or all of the store could not be listed. */
export type Listing = Source[] & Partial<Unreadable>;

/** The user's own conversations in an agent's store. With `id`, any other may be left out. */
export async function sourcesIn(store: AgentStore, id?: string): Promise<Source[]> {
  const transcripts = await loadTranscripts(store.agent);
  return transcripts.sources ? transcripts.sources(store, id) : fileSources(store, id);
}

export async function listingOf(
  store: AgentStore,
  list: (store: AgentStore) => Promise<Source[]>,
): Promise<Listing> {
  const faults: unknown[] = [];
  const skipped = (error: unknown): Source[] => {
    faults.push(error);
    return [];
  };
  const sources = await list({...store, skipped}).catch(skipped);
  return Object.assign(sources, faults.map(unreadable)[0]);
}
