// Measures a review of 500 files and 50,000 changed lines on a 200x50 terminal, beside git's own diff and, if it is installed, delta.
import {setTimeout as delay} from 'node:timers/promises';
import which from 'which';
import {median, quantile, report, timed} from './measuring.js';
import {furnish, Observed} from './observed.js';

const [FILES, LINES] = [500, 200];
const RUNS = 11;
const FRAME_END = '\x1b[?2026l';

const summary = times =>
  `median ${quantile(times, 0.5).toFixed(1)} ms, 99th percentile ${quantile(times, 0.99).toFixed(1)} ms, worst ${quantile(times, 1).toFixed(1)} ms`;

/** Five lines in every twenty differ between the two versions. The first of them has a mark, in the first file. */
function sourceOf(file, isChanged) {
  const lineAt = (_, at) =>
    isChanged && at % 20 < 5
      ? `export const value${at} = await compute${file}(${at}, {retries: 3, name: '${file + at === 0 ? 'Ω' : 'item'}'}); // changed`
      : `export const value${at} = compute${file}(${at}, {retries: 1, name: 'item'});`;
  return `${Array.from({length: LINES}, lineAt).join('\n')}\n`;
}

async function openings(mux, command) {
  const times = [];
  while (times.length < RUNS) {
    await mux.prefix(':');
    mux.type(command);
    await delay(300);
    times.push(await mux.timed('\r', 'Ω'));
    await delay(1200);
    mux.type('q');
    await delay(400);
  }
  return times;
}

async function keyTimes(mux, key, count) {
  const times = [];
  while (times.length < count) {
    times.push(await mux.timed(key, FRAME_END));
    // This is a key's usual rate of repeat. It also lets the frame that brings a new hunk's colours go by.
    await delay(33);
  }
  return times;
}

export default async function (box) {
  furnish(box).installAgents();
  box.env.STAND_IN_HOOKS = '1';
  for (let file = 0; file < FILES; file++) {
    const name = `src/${String(file).padStart(3, '0')}.ts`;
    box.write(name, sourceOf(file, false));
    box.write(`../changed/${name}`, sourceOf(file, true));
  }
  const identity = '-c user.name=bench -c user.email=bench@example.com';
  await timed(box, ['sh', '-c', `git init -q && git add -A && git ${identity} commit -qm Begin`]);
  await box.prompt(await box.run('new-tab', '--agent', 'claude'), 'do run cp -r ../changed/src .');
  await delay(3000);

  report('git diff HEAD', `${await median(box, ['sh', '-c', 'git diff HEAD > /dev/null'])} ms`);
  const delta = which.sync('delta', {nothrow: true});
  if (delta) {
    const piped = `git diff HEAD | ${delta} --side-by-side --width 200`;
    report('delta, to its first 50 lines', `${await median(box, ['sh', '-c', `${piped} | head -50`])} ms`);
  }
  report(
    'reprise review --json',
    `${await median(box, ['sh', '-c', 'reprise review --json > /dev/null'])} ms`,
  );

  const mux = await Observed.start(box, ['reprise'], 'heard');
  await delay(3000);
  for (const scope of ['conversation', 'turn', 'uncommitted']) {
    const [first, ...later] = await openings(mux, `review --scope ${scope}`);
    const times = `median ${quantile(later, 0.5).toFixed(0)} ms, worst ${quantile(later, 1).toFixed(0)} ms; the first, ${first.toFixed(0)} ms`;
    report(`The first screen, ${scope}`, times);
  }
  await mux.prefix('v');
  await delay(1500);
  for (const [what, key] of Object.entries({'a line': 'j', 'a page': ' ', 'a hunk': ']', 'a file': '\t'}))
    report(`A key moves ${what}`, summary(await keyTimes(mux, key, 200)));
}
