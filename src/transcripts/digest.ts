/** Reads a whole conversation to make its entry in the index. That blocks, so it is for a worker. */
import type {About} from '../agents/parsing/turns.js';
import {noTurnUnderstood, titleFrom} from '../base/turn-text.js';
import type {Turn} from '../base/turn.js';
import {withoutCarried} from './anchor.js';
import {type Located, readTurns, unreadable} from './located.js';
import {composedIn, textsOf} from './search.js';
import {FilterBuilder, type TextFilter} from './text-filter.js';

/** With no turns, and nothing unreadable, the file is not a conversation. */
export interface Digest {
  /** The folder is empty if it is not known. */
  cwd: string;
  title: string;
  turns: number;
  /** Set to the reason if the conversation cannot be read. The other fields then have what was read before the fault. */
  unreadable?: string;
  /** Counts the rows that were not understood, by their type. */
  unknown?: Record<string, number>;
  /** Some of the rows that were not understood may hold what was said. */
  hasGaps?: true;
  /** The file begins with a summary of turns that it does not hold. */
  startsCompacted?: true;
  /** These are the words that `composedIn` finds in the prompts, with spaces between, or null if there are too many. */
  composed?: string | null;
}

const MAX_COMPOSED_LENGTH = 2000;

export interface Digested {
  digest: Digest;
  /** There is no filter if the reader threw. */
  filter?: TextFilter;
}

const titleOfPrompt = ({prompt}: Turn): string =>
  prompt.trim() === '' ? '' : titleFrom(withoutCarried(prompt) || 'Carried from Atlas');

export async function digestOf(located: Located): Promise<Digested> {
  const about: About = {};
  const builder = new FilterBuilder(located.source.bytes);
  let [turns, prompt, answer, tool] = [0, '', '', ''];
  const words = new Set<string>();
  let fault: string | undefined;
  try {
    for await (const turn of readTurns(located, about, {whole: builder.wantsText})) {
      turns = turn.number;
      prompt ||= titleOfPrompt(turn);
      answer ||= titleFrom(turn.answer);
      tool ||= turn.tools[0]?.name ?? '';
      for (const word of composedIn(turn.prompt)) words.add(word);
      for (const text of textsOf(turn)) builder.add(text);
    }
  } catch (error) {
    fault = unreadable(error).unreadable;
  }
  const unknown = about.unknown && Object.fromEntries(about.unknown);
  const isAllGaps = turns === 0 && about.hasGaps;
  const composed = [...words].join(' ');
  const digest = {
    cwd: typeof about.cwd === 'string' ? about.cwd : '',
    title: titleFrom(
      typeof about.title === 'string' ? about.title : prompt || answer || (tool && `A call of ${tool}`),
    ),
    turns,
    unreadable: fault ?? (isAllGaps ? noTurnUnderstood(about.unknown) : undefined),
    unknown,
    hasGaps: about.hasGaps || undefined,
    startsCompacted: about.startsCompacted,
    composed: composed.length > MAX_COMPOSED_LENGTH ? null : composed || undefined,
  };
  return {digest, filter: fault === undefined ? builder.finish() : undefined};
}
