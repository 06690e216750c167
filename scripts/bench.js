// Runs the benchmarks that are named, or all of them.
import {availableParallelism, cpus, totalmem} from 'node:os';
import {inSandbox} from './bench/measuring.js';

const BENCHMARKS = [
  'start',
  'terminal',
  'scale',
  'commands',
  'overview',
  'conversations',
  'checkpoints',
  'review',
  'hosts',
  'sleep',
];

const named = process.argv.slice(2);
if (named.some(name => !BENCHMARKS.includes(name))) {
  console.error(`The benchmarks are: ${BENCHMARKS.join(', ')}`);
  process.exit(2);
}
console.log(
  `${availableParallelism()} cores of ${cpus()[0].model}, ${Math.round(totalmem() / 2 ** 30)} GB, Node ${process.versions.node}`,
);
for (const name of named.length > 0 ? named : BENCHMARKS) {
  console.log(`\n${name}`);
  await inSandbox((await import(`./bench/${name}.js`)).default);
}
