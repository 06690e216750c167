// Measures revival and search at a size and at ten times that size.
import {setTimeout as delay} from 'node:timers/promises';
import {writeLoad} from './loads.js';
import {echoSummary, inSandbox, quantile, report, timeOf} from './measuring.js';
import {furnish, Observed} from './observed.js';

const RUNS = 5;
/** Marks have no spaces, which a screen need not draw. */
const [FIRST, LAST] = ['ALPHA', 'OMEGA'];

/** Starts Reprise, lets `measure` see it, and ends it as a power cut would. Returns the medians of what that returns. */
async function revivals(box, mark, measure = () => []) {
  const runs = [];
  while (runs.length < RUNS) {
    const mux = await Observed.start(box, ['reprise'], mark);
    runs.push([mux.startMs, ...(await measure(mux))]);
    await mux.kill();
  }
  return runs[0].map((_, index) =>
    quantile(
      runs.map(run => run[index]),
      0.5,
    ),
  );
}

async function emptyStart() {
  const times = [];
  while (times.length < RUNS)
    times.push(await inSandbox(async box => (await Observed.start(furnish(box), ['reprise'])).startMs));
  return quantile(times, 0.5);
}

/** Leaves a stopped workspace whose panes have each printed `load` so many `times`. Returns how long that took. */
async function fill(box, {panes, load, times = 1}) {
  furnish(box).configure({'scrollback.limitMB': 200});
  const mux = await Observed.start(box, ['reprise']);
  const script = box.write('print', `echo ${FIRST} zeppelin; ${`cat ${load}; `.repeat(times)} echo ${LAST}`);
  const tookMs = await timeOf(async () => {
    for (let pane = 0; pane < panes; pane++) {
      if (pane > 0) await box.ask('new-tab');
      await mux.timed(`sh ${script}; printf '\\302\\266\\n'\r`, '¶');
    }
  });
  await delay(3000);
  const {megabytes} = mux;
  await box.run('kill-server');
  await mux.kill();
  return `${Math.round(tookMs)} ms, ${Math.round(megabytes)} MB`;
}

/** Searches a pane back to its first line from one client, while another types into another workspace. */
async function search(box) {
  const searcher = await Observed.start(box, ['reprise'], LAST);
  const typist = await Observed.start(box, ['reprise', '-w', 'other']);
  typist.type('cat\r');
  await searcher.prefix('[');

  let searching = true;
  const found = searcher.timed('\x12zeppelin\r', FIRST).finally(() => (searching = false));
  const echoes = await typist.echoes(() => searching);
  return `${Math.round(await found)} ms; echo meanwhile: ${echoSummary(echoes)}`;
}

export default async function (own) {
  const [large, small] = [
    writeLoad(own.path('large'), {bytes: 10e6}),
    writeLoad(own.path('small'), {lines: 10_000}),
  ];
  const emptyMs = await emptyStart();
  report('An empty start, to the prompt', `${Math.round(emptyMs)} ms`);
  const cases = {
    '20 panes of 10 MB': {panes: 20, load: large},
    '20 panes of 10,000 lines': {panes: 20, load: small},
    '200 panes of 10,000 lines': {panes: 200, load: small},
    'One pane of 10 MB': {panes: 1, load: large},
    'One pane of 100 MB': {panes: 1, load: large, times: 10},
  };
  for (const [name, size] of Object.entries(cases)) {
    await inSandbox(async box => {
      report(`${name}: printing it`, await fill(box, size));
      const [firstMs, megabytes] = await revivals(box, LAST, async mux => {
        await box.ask('list');
        return [mux.megabytes];
      });
      report(
        `${name}: revival, to the first screen`,
        `${Math.round(firstMs)} ms (${(firstMs / emptyMs).toFixed(2)}x an empty start), ${Math.round(megabytes)} MB`,
      );
      if (size.panes === 1) report(`${name}: a search to its first line`, await search(box));
    });
  }
}
