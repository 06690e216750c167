/** Settles whether the word after an unlisted flag was the first prompt, by asking the conversation. */
import {doubtfulWord, withoutWord} from '../../agents/doubtful-word.js';
import type {Setup} from '../../agents/setup.js';
import type {Place} from '../../agents/store.js';
import {hasTranscripts} from '../../agents/transcripts/format.js';
import {allInWorker} from '../../conversations/in-worker.js';
import {titleFrom} from '../../conversations/turn-text.js';

export const takingValue = (setup: Setup, flag: string): Setup => ({
  ...setup,
  valued: [...(setup.valued ?? []), flag],
});

/** The doubt stays if the conversation has no turn, or cannot be read. */
export async function withoutFirstPrompt(setup: Setup, {place}: {place: Place}, id: string): Promise<Setup> {
  const {agent} = place;
  const doubt = doubtfulWord(agent, setup.options, setup.valued);
  if (!doubt || !hasTranscripts(agent)) return setup;
  const [chronicle] = await allInWorker('chronicle', {place, id, since: Infinity}).catch(() => []);
  if (!chronicle?.turns.length) return setup;
  // An agent may join further words to the one that followed the flag.
  const isPrompt = chronicle.turns.some(({prompt}) => `${prompt} `.startsWith(`${titleFrom(doubt.word)} `));
  const settled = isPrompt
    ? {...setup, options: withoutWord(agent, setup.options, doubt)}
    : takingValue(setup, doubt.flag);
  return withoutFirstPrompt(settled, {place}, id);
}
