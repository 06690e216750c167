// Measures the time to the first prompt, in an empty home, beside Node's own start and each peer on PATH. Their runs take turns.
import {fileURLToPath} from 'node:url';
import {inSandbox, quantile, report} from './measuring.js';
import {furnish, installedPeers, Observed} from './observed.js';

const RUNS = 11;

/** Node is timed as the others are, from its start on a terminal until it has printed. */
const NODE = {label: 'Node, with nothing to do', argv: ['sh', '-c', 'node -e 0; printf §']};
const BARE_PAIR = {
  label: 'A bare client and server',
  argv: ['node', fileURLToPath(new URL('bare-pair.cjs', import.meta.url))],
};

export default async function () {
  const programs = [NODE, BARE_PAIR, ...installedPeers(), {label: 'Reprise', argv: ['reprise']}];
  const times = programs.map(() => []);
  for (let run = 0; run < RUNS; run++)
    for (const [index, {argv}] of programs.entries())
      await inSandbox(async box => times[index].push((await Observed.start(furnish(box), argv)).startMs));
  const medians = times.map(runs => quantile(runs, 0.5));
  for (const [index, {label}] of programs.entries())
    report(label, `${Math.round(medians[index])} ms (${(medians[index] / medians[0]).toFixed(1)}x Node)`);
}
