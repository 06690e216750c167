// What the benchmarks share. Each runs the built program in a throwaway home.
import {Sandbox} from '../../test/support/sandbox.js';

const RUNS = 5;

export const quantile = (times, share) =>
  times.toSorted((a, b) => a - b)[Math.floor((times.length - 1) * share)];

export const echoSummary = times =>
  `median ${quantile(times, 0.5).toFixed(1)} ms, 99th percentile ${quantile(times, 0.99).toFixed(1)} ms`;

export const report = (what, figure) => console.log(`${what.padEnd(58)} ${figure}`);

export async function inSandbox(work) {
  const teardowns = [];
  try {
    const teardown = step => teardowns.unshift(step);
    return await work(Object.assign(new Sandbox({teardown}), {beforeRemoval: teardown}));
  } finally {
    for (const step of teardowns) await step();
  }
}

export async function timeOf(work) {
  const began = performance.now();
  await work();
  return performance.now() - began;
}

export const timed = (box, argv, options) =>
  timeOf(async () => {
    const {status, stderr} = await box.exec(argv, options);
    if (status !== 0) throw new Error(stderr);
  });

export async function median(box, argv) {
  const times = [];
  while (times.length < RUNS) times.push(await timed(box, argv));
  return Math.round(quantile(times, 0.5));
}
