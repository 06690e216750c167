/** Where a conversation stood at a checkpoint. It holds the user's words, so it is sealed. */
import {hasTranscripts} from '../../agents/parsing/format.js';
import type {AgentStore} from '../../agents/store.js';
import type {Store} from '../../mux/store.js';
import type {ConversationState} from '../../protocol/results/checkpoints.js';
import {allInWorker} from '../../transcripts/in-worker.js';
import type {Period, TurnTimeline} from '../../transcripts/timeline.js';
import {titleOf} from '../conversations/annotations.js';
import type {Checkpoint} from './records.js';

export function sealConversationState(store: Store, checkpoint: Checkpoint, state: ConversationState): void {
  checkpoint.state = store.sealJson(`checkpoint ${checkpoint.id}`, state);
}

export function conversationStateAt(store: Store, {id, state}: Checkpoint): ConversationState {
  const opened = store.openJson(`checkpoint ${id}`, state) as ConversationState | undefined;
  return opened ?? {title: null, prompt: null, goal: null};
}

/** Resolves to undefined if the conversation is not stored, or cannot be read. */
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
