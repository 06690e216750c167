/** Runs jobs, one at a time. It sends a batch of results each time that it is asked, so a slow reader holds it back. */
import {once} from 'node:events';
import {type MessagePort, parentPort} from 'node:worker_threads';
import {messageOf} from '../base/failure.js';
import {JOBS} from './jobs.js';

export interface JobRequest {
  job: keyof typeof JOBS;
  input: unknown;
}

export interface Batch {
  results: unknown[];
  done: boolean;
  error?: string;
}

/** Batches are frequent enough to show results as they come, and rare enough to cost the server's loop nothing. */
const BATCH = {ms: 30, results: 300};

async function run(port: MessagePort, {job, input}: JobRequest): Promise<Batch> {
  let results: unknown[] = [];
  let sentAt = performance.now();
  try {
    for await (const result of JOBS[job](input as never)) {
      if (results.push(result) < BATCH.results && performance.now() - sentAt < BATCH.ms) continue;
      port.postMessage({results, done: false} satisfies Batch);
      await once(port, 'message');
      [results, sentAt] = [[], performance.now()];
    }
    return {results, done: true};
  } catch (error) {
    return {results, done: true, error: messageOf(error)};
  }
}

while (parentPort) {
  const [order] = (await once(parentPort, 'message')) as [JobRequest];
  parentPort.postMessage(await run(parentPort, order));
}
