/** Runs one job. It sends a batch of results each time that it is asked, so a slow reader holds it back. */
import {once} from 'node:events';
import {parentPort, workerData} from 'node:worker_threads';
import {messageOf} from '../model/failure.js';
import {JOBS} from './jobs.js';

export interface Batch {
  results: unknown[];
  done: boolean;
  error?: string;
}

/** Often enough to show results as they come, and seldom enough to cost the server's loop nothing. */
const BATCH = {ms: 30, results: 200};

const {job, input} = workerData as {job: keyof typeof JOBS; input: never};
let results: unknown[] = [];
let sentAt = performance.now();
try {
  for await (const result of JOBS[job](input)) {
    if (results.push(result) < BATCH.results && performance.now() - sentAt < BATCH.ms) continue;
    parentPort?.postMessage({results, done: false} satisfies Batch);
    if (parentPort) await once(parentPort, 'message');
    [results, sentAt] = [[], performance.now()];
  }
  parentPort?.postMessage({results, done: true} satisfies Batch);
} catch (error) {
  parentPort?.postMessage({results, done: true, error: messageOf(error)} satisfies Batch);
}
