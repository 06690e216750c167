import {Worker, type WorkerOptions} from 'node:worker_threads';
import {type Bundle, readBundle} from '../storage/precompiled.js';

let bundle: Bundle | undefined;

/** The server calls this as it begins: after an upgrade, the file is another build's. */
export const workerBundle = (): Bundle => (bundle ??= readBundle(new URL('worker.js', import.meta.url)));

/** Node compiles a worker's text twice, so that text is a short loader, and the bundle is passed as data. */
const LOADER = `const {url, source, cachedData} = require('node:worker_threads').workerData;
new (require('node:vm').Script)(source, {filename: url, cachedData}).runInThisContext()(url);`;

export const startWorker = (options: Pick<WorkerOptions, 'resourceLimits'>): Worker =>
  new Worker(LOADER, {...options, eval: true, workerData: workerBundle()});
