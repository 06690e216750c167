// Measures `reprise --host box` beside `ssh -t box tmux`, over the real ssh and sshd and a slow pipe. Their runs take turns.
import {execFileSync} from 'node:child_process';
import {setTimeout as delay} from 'node:timers/promises';
import {fileURLToPath} from 'node:url';
import {quote} from 'shlex';
import which from 'which';
import {hasSshd, Host} from '../../test/support/host.js';
import {writeLoad} from './loads.js';
import {inSandbox, quantile, report} from './measuring.js';
import {furnish, Observed, PROMPT} from './observed.js';

const LINK = {tripMs: 150, bitsPerSecond: 1e6};
const PIPE = [
  process.execPath,
  fileURLToPath(new URL('slow-pipe.js', import.meta.url)),
  String(LINK.tripMs / 2),
  String(LINK.bitsPerSecond),
];
const [RUNS, ECHOES, INTERRUPTS, FLOOD_MS] = [3, 40, 3, 3000];

async function measure(near, far, argvOf) {
  const teardown = step => near.beforeRemoval(step);
  new Host({teardown}, near, {far, shell: '/bin/sh', pipe: PIPE.map(quote).join(' ')});
  const load = writeLoad(far.path('load'), {kind: 'plain', bytes: 10e6});
  // A tmux server is no child of the link, so it is ended by its own command.
  teardown(() => far.exec(['tmux', 'kill-server']));
  const mux = await Observed.start(near, argvOf(near, far));
  mux.type('cat\r');
  await delay(1000);
  let left = ECHOES;
  const echoes = await mux.echoes(() => --left > 0);
  await mux.timed('\x03', PROMPT);
  const interrupts = [];
  while (interrupts.length < INTERRUPTS) {
    await delay(500);
    mux.type(`while cat ${load}; do :; done\r`);
    // Each interrupt falls at another point between two frames.
    await delay(FLOOD_MS + 37 * interrupts.length);
    interrupts.push(await mux.timed('\x03', PROMPT));
  }
  return {start: [mux.startMs], echoes, interrupts};
}

export default async function () {
  if (!hasSshd || !which.sync('tmux', {nothrow: true})) return console.log('This needs ssh, sshd and tmux');
  const ways = {
    [`ssh -t box ${execFileSync('tmux', ['-V'], {encoding: 'utf8'}).trim()}`]: (near, {home}) => [
      'sh',
      '-c',
      `exec ${near.env.REPRISE_SSH_COMMAND} -t box "PS1='${PROMPT} ' TMUX_TMPDIR=${home} tmux -u"`,
    ],
    'reprise --host box': () => ['reprise', '--host', 'box'],
  };
  const runs = Object.values(ways).map(() => []);
  for (let run = 0; run < RUNS; run++)
    for (const [index, argvOf] of Object.values(ways).entries())
      runs[index].push(await inSandbox(far => inSandbox(near => measure(near, furnish(far), argvOf))));
  const row = (name, cells) =>
    report(
      name,
      cells
        .map(cell => cell.padEnd(24))
        .join('')
        .trimEnd(),
    );
  const figure = (name, key, share) =>
    row(
      name,
      runs.map(own =>
        quantile(
          own.flatMap(run => run[key]),
          share,
        ).toFixed(1),
      ),
    );
  row(`${LINK.tripMs} ms there and back, ${LINK.bitsPerSecond / 1e6} Mbit/s`, Object.keys(ways));
  figure('Login to prompt, ms', 'start', 0.5);
  figure('Key echo, median, ms', 'echoes', 0.5);
  figure('Key echo, p95, ms', 'echoes', 0.95);
  figure('Ctrl-C in a flood to the prompt, median, ms', 'interrupts', 0.5);
  figure('Ctrl-C in a flood to the prompt, slowest, ms', 'interrupts', 1);
}
