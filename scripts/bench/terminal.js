// Measures floods, echo, memory and start beside each of tmux and Zellij that is on PATH. Their runs take turns.
import {execFileSync} from 'node:child_process';
import {setTimeout as delay} from 'node:timers/promises';
import which from 'which';
import {PIECES, writeLoad} from './loads.js';
import {inSandbox, quantile, report} from './measuring.js';
import {furnish, Observed} from './observed.js';

const RUNS = 3;
const TABS = 20;
const IDLE_MS = 5000;

async function echo(mux, name) {
  mux.type('cat\r');
  await delay(500);
  const times = await mux.echoes();
  return {[`${name}, median, ms`]: quantile(times, 0.5), [`${name}, p95, ms`]: quantile(times, 0.95)};
}

const SCENARIOS = [
  mux => ({'Start to prompt, ms': mux.startMs}),
  ...Object.keys(PIECES).map(kind => async (mux, loads) => ({
    [`10 MB ${kind}, ms`]: await mux.cat(loads[kind]),
  })),
  mux => echo(mux, 'Key echo'),
  async (mux, loads) => {
    mux.type(`sleep 1; while cat ${loads.plain}; do :; done\r`);
    await delay(200);
    await mux.prefix('%');
    return echo(mux, 'Key echo beside a flood');
  },
  async (mux, loads) => {
    for (let tab = 0; tab < TABS; tab++) {
      if (tab > 0) await mux.prefix('c');
      await mux.cat(loads.history);
    }
    await delay(3000);
    const before = mux.cpuMs;
    await delay(IDLE_MS);
    return {
      [`${TABS} tabs of 10,000 lines, MB`]: mux.megabytes,
      [`${TABS} idle tabs, % CPU`]: ((mux.cpuMs - before) / IDLE_MS) * 100,
    };
  },
];

function installedPeers() {
  return ['tmux', 'zellij'].flatMap(name => {
    const program = which.sync(name, {nothrow: true});
    if (!program) console.log(`${name} is not on PATH`);
    return program ? {label: execFileSync(program, ['-V'], {encoding: 'utf8'}).trim(), program} : [];
  });
}

export default async function (box) {
  const loads = {history: writeLoad(box.path('history'), {lines: 10_000})};
  for (const kind of Object.keys(PIECES)) loads[kind] = writeLoad(box.path(kind), {kind, bytes: 10e6});
  const muxes = [...installedPeers(), {label: 'Reprise', program: 'reprise'}];
  const row = (name, cells) =>
    report(
      name,
      cells
        .map(cell => cell.padEnd(20))
        .join('')
        .trimEnd(),
    );
  const rowOf = (name, values) =>
    row(
      name,
      values.map(
        value =>
          `${value < 100 ? value.toFixed(2) : Math.round(value)}${values[0] > 0 ? ` (${(value / values[0]).toFixed(2)}x)` : ''}`,
      ),
    );
  row(
    '',
    muxes.map(({label}) => label),
  );

  const floods = [];
  for (const scenario of SCENARIOS) {
    const samples = muxes.map(() => []);
    for (let run = 0; run < RUNS; run++) {
      for (const [index, {program}] of muxes.entries()) {
        await inSandbox(async own => {
          const mux = await Observed.start(furnish(own), [program]);
          samples[index].push(await scenario(mux, loads));
        });
      }
    }
    for (const name of Object.keys(samples[0][0])) {
      const medians = samples.map(runs =>
        quantile(
          runs.map(figures => figures[name]),
          0.5,
        ),
      );
      rowOf(name, medians);
      if (name.startsWith('10 MB')) floods.push(medians);
    }
  }
  rowOf(
    '10 MB floods, geometric mean, ms',
    muxes.map(
      (_, index) => floods.reduce((product, medians) => product * medians[index], 1) ** (1 / floods.length),
    ),
  );
}
