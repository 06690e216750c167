/** Looks for a phrase in many conversations: their filters rule out most, and workers look in the rest. */
import type {Source} from '../agents/transcripts/format.js';
import {acrossWorkers} from '../conversations/across-workers.js';
import type {Entry} from '../conversations/digest-index.js';
import type {Verdict} from '../conversations/filter-store.js';
import type {Candidate} from '../conversations/jobs.js';
import {phrasePattern} from '../conversations/search.js';
import {counted} from '../model/amounts.js';
import type {Found, Wanted} from './catalog.js';

/** A database's stamp may stand still while a message grows, so its filter is not trusted that soon after a change. */
const LONGEST_MESSAGE_MS = 60 * 60 * 1000;

interface Search {
  query: string;
  verdicts: ReadonlyMap<number, Verdict>;
  signal: AbortSignal;
  /** Is told at the end of those that may hold the phrase, and could not be read. */
  notice: (text: string) => void;
}

function verdictOn(
  source: Source,
  {filter = -1, unreadable}: Entry,
  verdicts: Search['verdicts'],
): Verdict | undefined {
  const isUnsettled = source.bytes === undefined && source.updatedAt > Date.now() - LONGEST_MESSAGE_MS;
  return unreadable === undefined && !isUnsettled ? verdicts.get(filter) : 'anywhere';
}

/** Returns a test that only a conversation without the phrase can fail. */
export function mayMatch(query: string, verdicts: Search['verdicts']): Wanted {
  const phrase = phrasePattern(query);
  return (source, entry, title) => verdictOn(source, entry, verdicts) !== 'nowhere' || phrase.test(title);
}

/** Those whose title or text holds the phrase, in the order given. */
export async function* matching(
  all: readonly Found[],
  {query, verdicts, signal, notice}: Search,
): AsyncGenerator<Found> {
  const phrase = phrasePattern(query);
  const unsearched: string[] = [];
  const possible: {found: Found; candidate?: Candidate}[] = [];
  for (const found of all) {
    const {place, source, summary, entry} = found;
    const verdict = verdictOn(source, entry, verdicts);
    if (phrase.test(summary.title)) possible.push({found});
    else if (verdict !== 'nowhere')
      possible.push({found, candidate: {place, source, outsideMarkup: verdict === 'outside-markup'}});
  }
  const results = acrossWorkers(
    'search',
    possible.flatMap(({candidate}) => candidate ?? []),
    {inputOf: some => ({all: some, query}), signal},
  );
  try {
    for (const {found, candidate} of possible) {
      const next = candidate && (await results.next());
      const holds = !next || (!next.done && next.value[1]);
      const reason = typeof holds === 'object' ? holds.unreadable : found.summary.unreadable;
      if (holds === true) yield found;
      else if (reason !== null) unsearched.push(`${found.summary.id}: ${reason}`);
    }
  } finally {
    await results.return(undefined);
  }
  const [first, second] = unsearched;
  if (first !== undefined)
    notice(
      `${counted(unsearched.length, 'conversation')} could not be searched${second ? ', such as' : ':'} ${first}`,
    );
}
