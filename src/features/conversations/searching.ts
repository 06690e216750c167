/** Looks for a phrase in many conversations: their filters rule out most, and workers look in the rest. */
import {counted} from '../../base/amounts.js';
import {acrossWorkers} from '../../transcripts/across-workers.js';
import type {Candidate} from '../../transcripts/jobs.js';
import type {Unreadable} from '../../transcripts/located.js';
import {composedPattern, phrasePattern} from '../../transcripts/search.js';
import type {Entry} from './digest-index.js';
import type {Verdict} from './filter-store.js';
import type {Found, Wanted} from './found.js';

interface Search {
  query: string;
  verdicts: ReadonlyMap<number, Verdict>;
  signal: AbortSignal;
  /** At the end, this is told of the conversations that may hold the phrase and could not be read. */
  notice: (text: string) => void;
}

function verdictOn(
  {filter = -1, unreadable, isUnsettled}: Entry,
  verdicts: Search['verdicts'],
): Verdict | undefined {
  return unreadable === undefined && !isUnsettled ? verdicts.get(filter) : 'anywhere';
}

/** Returns a test that only a conversation without the phrase can fail. */
export function mayMatch(query: string, verdicts: Search['verdicts']): Wanted {
  const phrase = phrasePattern(query);
  return (_, entry, title) => verdictOn(entry, verdicts) !== 'nowhere' || phrase.test(title);
}

/** Adds to `unsearched` the id and the reason of each that may hold the phrase, and cannot be read. */
async function* matchingIn(
  all: readonly Found[],
  {query, verdicts, signal}: Search,
  unsearched: string[],
): AsyncGenerator<Found> {
  const phrase = phrasePattern(query);
  const inComposed = composedPattern(query);
  const scanOf = ({composed}: Entry, verdict: Verdict | undefined): Candidate['scan'] => {
    if (composed === null || (composed && inComposed.test(composed))) return 'none';
    return verdict === 'outside-markup' ? verdict : 'whole';
  };
  const possible: {found: Found; candidate?: Candidate}[] = [];
  for (const found of all) {
    const {agentStore, source, summary, entry} = found;
    const verdict = verdictOn(entry, verdicts);
    if (phrase.test(summary.title)) possible.push({found});
    else if (verdict !== 'nowhere')
      possible.push({found, candidate: {agentStore, source, scan: scanOf(entry, verdict)}});
  }
  const results = acrossWorkers(
    'search',
    possible.flatMap(({candidate}) => candidate ?? []),
    {inputOf: some => ({all: some, query}), signal},
  );
  const nextResult = async (): Promise<boolean | Unreadable> => {
    const next = await results.next();
    return !next.done && next.value[1];
  };
  try {
    for (const {found, candidate} of possible) {
      // One whose title has the phrase was not given to the workers.
      const holds = candidate ? await nextResult() : true;
      const reason = typeof holds === 'object' ? holds.unreadable : found.summary.unreadable;
      if (holds === true) yield found;
      else if (reason !== null) unsearched.push(`${found.summary.id}: ${reason}`);
    }
  } finally {
    await results.return(undefined);
  }
}

/** Yields the conversations whose title or text holds the phrase, in order. A batch is taken only when it is needed. */
export async function* matching(batches: Iterable<readonly Found[]>, search: Search): AsyncGenerator<Found> {
  const unsearched: string[] = [];
  for (const batch of batches) yield* matchingIn(batch, search, unsearched);
  const [first, second] = unsearched;
  if (first !== undefined)
    search.notice(
      `${counted(unsearched.length, 'conversation')} could not be searched${second ? ', such as' : ':'} ${first}`,
    );
}
