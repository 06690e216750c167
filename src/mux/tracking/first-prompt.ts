/** Settles whether the word after an unlisted flag was the first prompt, by asking the conversation. */
import {doubtfulWord, withoutWord} from '../../agents/doubtful-word.js';
import {hasTranscripts} from '../../agents/parsing/format.js';
import type {Setup} from '../../agents/setup.js';
import type {AgentStore} from '../../agents/store.js';
import {titleFrom} from '../../base/turn-text.js';
import {allInWorker} from '../../transcripts/in-worker.js';

export const takingValue = (setup: Setup, flag: string): Setup => ({
  ...setup,
  valued: [...(setup.valued ?? []), flag],
});

/** The doubt stays if the conversation has no turn, or cannot be read. */
export async function withoutFirstPrompt(
  setup: Setup,
  {agentStore}: {agentStore: AgentStore},
  id: string,
): Promise<Setup> {
  const {agent} = agentStore;
  const doubt = doubtfulWord(agent, setup.options, setup.valued);
  if (!doubt || !hasTranscripts(agent)) return setup;
  const [timeline] = await allInWorker('timeline', {agentStore, id, since: Infinity}).catch(() => []);
  if (!timeline?.turns.length) return setup;
  // An agent may join further words to the one that followed the flag.
  const isPrompt = timeline.turns.some(({prompt}) => `${prompt} `.startsWith(`${titleFrom(doubt.word)} `));
  const settled = isPrompt
    ? {...setup, options: withoutWord(agent, setup.options, doubt)}
    : takingValue(setup, doubt.flag);
  return withoutFirstPrompt(settled, {agentStore}, id);
}
