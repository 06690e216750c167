/** Where a conversation stood at a checkpoint. It holds the user's words, so it is sealed. */
import type {Place} from '../../agents/store.js';
import {hasTranscripts} from '../../agents/transcripts/format.js';
import type {Checkpoint} from '../../checkpoints/records.js';
import type {Goal} from '../../conversations/goal.js';
import {allInWorker} from '../../conversations/in-worker.js';
import type {Chronicle, Period} from '../../conversations/chronicle.js';
import {titleOf} from '../annotations.js';
import type {Store} from '../store.js';

export interface Standing {
  /** Null if the conversation could not be read, and so cannot be gone back to. */
  title: string | null;
  prompt: string | null;
  goal: Goal | null;
}

export function sealStanding(store: Store, checkpoint: Checkpoint, standing: Standing): void {
  checkpoint.state = store.sealWords(`checkpoint ${checkpoint.id}`, [JSON.stringify(standing)]);
}

export function standingAt(store: Store, {id, state}: Checkpoint): Standing {
  const [text] = store.openWords({id: `checkpoint ${id}`, words: state}) ?? [];
  return text === undefined ? {title: null, prompt: null, goal: null} : (JSON.parse(text) as Standing);
}

/** Undefined if the conversation is not stored, or cannot be read. */
export async function chronicleOf(
  store: Store,
  {
    place,
    id,
    since = Infinity,
    launched,
  }: {place: Place | undefined; id: string | undefined} & Partial<Period>,
): Promise<Chronicle | undefined> {
  if (!place || id === undefined || !hasTranscripts(place.agent)) return undefined;
  const [chronicle] = await allInWorker('chronicle', {place, id, since, launched}).catch(() => []);
  return chronicle && {...chronicle, title: titleOf(store, id, chronicle.title)};
}
