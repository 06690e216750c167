/** Where a conversation stood at a checkpoint. It holds the user's words, so it is sealed. */
import {hasTranscripts} from '../../agents/parsing/format.js';
import type {AgentStore} from '../../agents/store.js';
import type {Store} from '../../mux/store.js';
import {allInWorker} from '../../transcripts/in-worker.js';
import type {Period, TurnTimeline} from '../../transcripts/timeline.js';
import {titleOf} from '../conversations/annotations.js';
import type {Goal} from '../goals/goal.js';
import type {Checkpoint} from './records.js';

export interface ConversationState {
  /** Null if the conversation could not be read, and so cannot be gone back to. */
  title: string | null;
  prompt: string | null;
  goal: Goal | null;
}

export function sealConversationState(store: Store, checkpoint: Checkpoint, state: ConversationState): void {
  checkpoint.state = store.sealStrings(`checkpoint ${checkpoint.id}`, [JSON.stringify(state)]);
}

export function conversationStateAt(store: Store, {id, state}: Checkpoint): ConversationState {
  const [text] = store.openStrings({id: `checkpoint ${id}`, words: state}) ?? [];
  return text === undefined
    ? {title: null, prompt: null, goal: null}
    : (JSON.parse(text) as ConversationState);
}

/** Undefined if the conversation is not stored, or cannot be read. */
export async function timelineOf(
  store: Store,
  {
    agentStore,
    id,
    since = Infinity,
    launched,
  }: {agentStore: AgentStore | undefined; id: string | undefined} & Partial<Period>,
): Promise<TurnTimeline | undefined> {
  if (!agentStore || id === undefined || !hasTranscripts(agentStore.agent)) return undefined;
  const [timeline] = await allInWorker('timeline', {agentStore, id, since, launched}).catch(() => []);
  return timeline && {...timeline, title: titleOf(store, id, timeline.title)};
}
