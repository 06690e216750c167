/** Starts workers from the script as it was when this process began: after an upgrade, the file is another build's. */
import {readFileSync} from 'node:fs';
import {Worker, type WorkerOptions} from 'node:worker_threads';

const SCRIPT = new URL('worker.js', import.meta.url);
/** The script is one function, which takes the URL that it would have had as a module. */
const source = readFileSync(SCRIPT);

/** Node compiles a worker's text twice, so that text is a short loader, and the script is passed as data. */
const LOADER = `const {script, url} = require('node:worker_threads').workerData;
require('node:vm').runInThisContext(script)(url);`;

export const startWorker = (options: Pick<WorkerOptions, 'resourceLimits'>): Worker =>
  new Worker(LOADER, {...options, eval: true, workerData: {script: source.toString(), url: SCRIPT.href}});
