/** Looks for a phrase in many conversations: their filters rule out most, and workers look in the rest. */
import {acrossWorkers} from '../conversations/across-workers.js';
import type {Verdict} from '../conversations/filter-store.js';
import type {Candidate} from '../conversations/jobs.js';
import {phrasePattern} from '../conversations/search.js';
import {counted} from '../model/amounts.js';
import type {Found} from './catalog.js';

/** A database's stamp may stand still while a message grows, so its filter is not trusted that soon after a change. */
const LONGEST_MESSAGE_MS = 60 * 60 * 1000;

interface Search {
  query: string;
  verdicts: ReadonlyMap<number, Verdict>;
  signal: AbortSignal;
  /** Is told at the end of those that may hold the phrase, and could not be read. */
  notice: (text: string) => void;
}

/** Those whose title or text holds the phrase, in the order given. */
export async function* matching(
  all: readonly Found[],
  {query, verdicts, signal, notice}: Search,
): AsyncGenerator<Found> {
  const phrase = phrasePattern(query);
  const settledBefore = Date.now() - LONGEST_MESSAGE_MS;
  const unsearched: string[] = [];
  const possible: {found: Found; candidate?: Candidate}[] = [];
  for (const found of all) {
    const {place, source, summary, filter = -1} = found;
    const isUnsettled = source.bytes === undefined && source.updatedAt > settledBefore;
    const verdict = summary.unreadable === null && !isUnsettled ? verdicts.get(filter) : 'anywhere';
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
