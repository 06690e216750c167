/** Runs a job off the event loop, which carries keystrokes. Each has its own worker, and all its memory goes with it. */
import {on} from 'node:events';
import {Failure} from '../model/failure.js';
import type {JOBS} from './jobs.js';
import {startWorker} from './start-worker.js';
import type {Batch} from './worker.js';

type Jobs = typeof JOBS;
type Result<Job extends keyof Jobs> = ReturnType<Jobs[Job]> extends AsyncGenerator<infer Item> ? Item : never;

export async function* inWorker<Job extends keyof Jobs>(
  job: Job,
  input: Parameters<Jobs[Job]>[0],
  signal?: AbortSignal,
): AsyncGenerator<Result<Job>> {
  // Nearly all that parsing allocates dies young, and a small nursery has it collected soon.
  const worker = startWorker({
    workerData: {job, input},
    resourceLimits: {maxYoungGenerationSizeMb: 16},
  });
  try {
    for await (const [{results, done, error}] of on(worker, 'message', {signal}) as AsyncIterable<[Batch]>) {
      worker.postMessage('more');
      yield* results as Result<Job>[];
      if (error !== undefined) throw new Failure(error);
      if (done) return;
    }
  } finally {
    void worker.terminate();
  }
}

export async function allInWorker<Job extends keyof Jobs>(
  job: Job,
  input: Parameters<Jobs[Job]>[0],
  signal?: AbortSignal,
): Promise<Result<Job>[]> {
  const results = [];
  for await (const result of inWorker(job, input, signal)) results.push(result);
  return results;
}
