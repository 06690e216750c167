/** Finds the conversations in a store or a folder, and says why where it cannot. */
import type {Place} from '../agents/store.js';
import {fileSources, loadTranscripts, type Source} from '../agents/transcripts/format.js';
import {type Unreadable, unreadable} from './located.js';

/** The conversations that were found. `unreadable` says why some or all of the store could not be listed. */
export type Listing = Source[] & Partial<Unreadable>;

/** The user's own conversations in an agent's store. With `id`, any other may be left out. */
export async function sourcesIn(place: Place, id?: string): Promise<Source[]> {
  const transcripts = await loadTranscripts(place.agent);
  return transcripts.sources ? transcripts.sources(place, id) : fileSources(place, id);
}

export async function listingOf(place: Place, list: (place: Place) => Promise<Source[]>): Promise<Listing> {
  const faults: unknown[] = [];
  const skipped = (error: unknown): Source[] => {
    faults.push(error);
    return [];
  };
  const sources = await list({...place, skipped}).catch(skipped);
  return Object.assign(sources, faults.map(unreadable)[0]);
}
