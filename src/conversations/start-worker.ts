/** Starts workers from the script as it was when this process began: after an upgrade, the file is another build's. */
import {readFileSync} from 'node:fs';
import {Worker, type WorkerOptions} from 'node:worker_threads';

const SCRIPT = new URL('worker.js', import.meta.url);
/** One function, which takes the URL that the script would have had as a module. */
const source = readFileSync(SCRIPT);

export const startWorker = (options: WorkerOptions): Worker =>
  new Worker(`${source.toString()}(${JSON.stringify(SCRIPT.href)});`, {...options, eval: true});
