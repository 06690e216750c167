/** Runs a job that gives one result for each conversation, on two cores where there is enough to do. */
import {availableParallelism} from 'node:os';
import {unlessAborted} from '../base/within.js';
import {allInWorker, type Input, type Job, type Result} from './in-worker.js';
import type {Located} from './located.js';

/** The first slices are small, so that the first results come soon. Later ones are large, since each costs a message. */
const SLICE = {first: 1, most: 256, bytes: 16 * 1024 * 1024};
/** Less work than this is finished before a second worker has started and warmed up. */
const WORTH_TWO_WORKERS = {conversations: 400, bytes: 32 * 1024 * 1024};
/** A slice that is no longer wanted has this long to end by itself, which keeps its worker for the next search. */
const GRACE_MS = 150;

function slicesOf<Item extends Located>(all: readonly Item[]): Item[][] {
  const slices: Item[][] = [];
  let [slice, bytes] = [[] as Item[], Infinity];
  for (const item of all) {
    const size = item.source.bytes ?? 0;
    const most = Math.min(SLICE.most, SLICE.first * 2 ** (slices.length - 1));
    if (slice.length >= most || bytes + size > SLICE.bytes) {
      slices.push((slice = []));
      bytes = 0;
    }
    slice.push(item);
    bytes += size;
  }
  return slices;
}

/** Yields each conversation with its result, in the order given. */
export async function* acrossWorkers<Name extends Job, Item extends Located>(
  job: Name,
  all: readonly Item[],
  {inputOf, signal}: {inputOf: (some: Item[]) => Input<Name>; signal: AbortSignal},
): AsyncGenerator<[Item, Result<Name>]> {
  const slices = slicesOf(all);
  const begun: Promise<Result<Name>[]>[] = [];
  const cutOff = new AbortController();
  let isWanted = true;
  const beginNext = (): void => {
    const slice = slices[begun.length];
    if (!slice || !isWanted) return;
    const results = allInWorker(job, inputOf(slice), cutOff.signal);
    begun.push(results);
    // A failure is raised below, when its slice's turn comes.
    results.then(beginNext, () => undefined);
  };
  try {
    signal.throwIfAborted();
    beginNext();
    const bytes = all.reduce((sum, {source}) => sum + (source.bytes ?? 0), 0);
    const isMuch = all.length > WORTH_TWO_WORKERS.conversations || bytes > WORTH_TWO_WORKERS.bytes;
    if (isMuch && availableParallelism() > 1) beginNext();
    for (const [number, results] of begun.entries()) {
      const given = await unlessAborted(signal, results);
      for (const [at, item] of slices[number]?.entries() ?? []) yield [item, given[at] as Result<Name>];
    }
  } finally {
    isWanted = false;
    if (begun.length > 0) setTimeout(() => cutOff.abort(), GRACE_MS).unref();
  }
}
