/** Looks for a phrase in many conversations: their filters rule out most, and workers look in the rest. */
import {acrossWorkers} from '../conversations/across-workers.js';
import {keyOf} from '../conversations/digest-index.js';
import type {Verdict} from '../conversations/filter-files.js';
import type {Candidate} from '../conversations/jobs.js';
import {phrasePattern} from '../conversations/search.js';
import {counted} from '../model/amounts.js';
import type {Found} from './catalog.js';

interface Search {
  query: string;
  verdicts: ReadonlyMap<string, Verdict>;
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
  const unsearched: string[] = [];
  const possible = all.flatMap(found => {
    const {place, source, summary} = found;
    if (phrase.test(summary.title)) return {found, candidate: undefined};
    const stored = verdicts.get(keyOf(found));
    const verdict = stored?.stamp === source.stamp && summary.unreadable === null ? stored : undefined;
    const candidate: Candidate = {place, source, outsideMarkup: verdict?.outsideMarkup};
    return verdict?.mayHold === false ? [] : {found, candidate};
  });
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
