// Measures floods, echo, memory and spinners beside each of tmux and Zellij that is on PATH. Their runs take turns.
import {setTimeout as delay} from 'node:timers/promises';
import {PIECES, writeLoad} from './loads.js';
import {inSandbox, quantile, report} from './measuring.js';
import {furnish, installedPeers, Observed} from './observed.js';

const RUNS = 3;
const TABS = 20;
const IDLE_MS = 5000;
const SPINNING_MS = 10_000;
/** As a working agent does, it fills the screen, and then repaints one line ten times a second and its title once. */
const SPINNER = String.raw`$| = 1; print "line $_ of what was said before\n" for 1 .. 60;
my @frames = qw(· ✢ ✳ ✶ ✻ ✽);
for (my $n = 0; ; $n++) {
  print "\e]0;", ($n % 20 ? '◐' : '◑'), " Working\a" if $n % 10 == 0;
  printf "\r\e[2K\e[33m%s Thinking… \e[2m(%ds · esc to interrupt)\e[m", $frames[$n % @frames], $n / 10;
  select undef, undef, undef, 0.1;
}`;

async function echo(mux, name) {
  mux.type('cat\r');
  await delay(500);
  const times = await mux.echoes();
  return {[`${name}, median, ms`]: quantile(times, 0.5), [`${name}, p95, ms`]: quantile(times, 0.95)};
}

async function spinners(mux, loads) {
  for (let tab = 0; tab < TABS; tab++) {
    // Without this wait tmux would take the prefix for part of a paste, and open no tab.
    await mux.timed(`perl ${loads.spinner}\r`, 'Thinking');
    await mux.prefix('c');
  }
  await delay(5000);
  const [cpuMs, bytes] = [mux.cpuMs, mux.bytesWritten];
  await delay(SPINNING_MS);
  return {
    [`${TABS} hidden spinners, % CPU`]: ((mux.cpuMs - cpuMs) / SPINNING_MS) * 100,
    'Their MB written an hour': ((mux.bytesWritten - bytes) / 1e6 / SPINNING_MS) * 3600_000,
    'Their syncs a second': ((await mux.syncsIn(IDLE_MS)) / IDLE_MS) * 1000,
  };
}

const SCENARIOS = [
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
  spinners,
];

export default async function (box) {
  const loads = {history: writeLoad(box.path('history'), {lines: 10_000})};
  for (const kind of Object.keys(PIECES)) loads[kind] = writeLoad(box.path(kind), {kind, bytes: 10e6});
  loads.spinner = box.write('spinner.pl', SPINNER);
  const muxes = [...installedPeers(), {label: 'Reprise', argv: ['reprise']}];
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
      for (const [index, {argv}] of muxes.entries()) {
        await inSandbox(async own => {
          const mux = await Observed.start(furnish(own), argv);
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
