// Runs the benchmarks that are named, or all of them.
import {inSandbox} from './bench/measuring.js';

const BENCHMARKS = ['conversations', 'checkpoints'];

const named = process.argv.slice(2);
if (named.some(name => !BENCHMARKS.includes(name))) {
  console.error(`The benchmarks are: ${BENCHMARKS.join(', ')}`);
  process.exit(2);
}
for (const name of named.length > 0 ? named : BENCHMARKS) {
  console.log(`\n${name}`);
  await inSandbox((await import(`./bench/${name}.js`)).default);
}
