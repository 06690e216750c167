/** Runs a job off the event loop, which carries keystrokes. A worker ends with its job or soon after, and all its memory goes with it. */
import {on} from 'node:events';
import type {Worker} from 'node:worker_threads';
import {Failure} from '../base/failure.js';
import type {JOBS} from './jobs.js';
import {startWorker} from './start-worker.js';
import type {Batch, JobRequest} from './worker.js';

export type Job = keyof typeof JOBS;
export type Input<Name extends Job> = Parameters<(typeof JOBS)[Name]>[0];
export type Result<Name extends Job> =
  ReturnType<(typeof JOBS)[Name]> extends AsyncGenerator<infer Item> ? Item : never;

/** Starting a worker takes longer than most jobs do, so one is kept for the next key of a search, or the next reading of a turn. */
const SPARE = {ms: 1500, most: 2};

const spares = new Map<Worker, NodeJS.Timeout>();

// Nearly all that parsing allocates dies young, and a small nursery has it collected soon.
function newWorker(): Worker {
  const worker = startWorker({resourceLimits: {maxYoungGenerationSizeMb: 16}});
  // A job hears of its own worker's error. A spare has no job, and an error that nobody hears would end the server.
  return worker.on('error', () => end(worker));
}

function claim(worker: Worker): Worker {
  clearTimeout(spares.get(worker));
  spares.delete(worker);
  worker.ref();
  return worker;
}

function end(worker: Worker): void {
  void claim(worker).terminate();
}

function keep(worker: Worker): void {
  worker.unref();
  if (spares.size < SPARE.most) spares.set(worker, setTimeout(end, SPARE.ms, worker).unref());
  else end(worker);
}

/** Starts a worker ahead of the job that will need it. */
export function prepareWorker(): void {
  if (spares.size === 0) keep(newWorker());
}

export async function* inWorker<Name extends Job>(
  job: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): AsyncGenerator<Result<Name>> {
  signal?.throwIfAborted();

  // The spare that was kept last is the likeliest to have started.
  const worker = claim([...spares.keys()].at(-1) ?? newWorker());
  let last: Batch | undefined;
  try {
    worker.postMessage({job, input} satisfies JobRequest);
    for await (const [batch] of on(worker, 'message', {signal}) as AsyncIterable<[Batch]>) {
      if (batch.done) {
        last = batch;
        break;
      }
      worker.postMessage('more');
      yield* batch.results as Result<Name>[];
    }
  } finally {
    if (last) keep(worker);
    else end(worker);
  }
  yield* (last?.results ?? []) as Result<Name>[];
  if (last?.error !== undefined) throw new Failure(last.error);
}

export async function allInWorker<Name extends Job>(
  job: Name,
  input: Input<Name>,
  signal?: AbortSignal,
): Promise<Result<Name>[]> {
  const results = [];
  for await (const result of inWorker(job, input, signal)) results.push(result);
  return results;
}
