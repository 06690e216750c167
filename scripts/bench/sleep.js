// Measures the memory of 20 real agents, awake and asleep, and how long one takes to wake. Linux only.
import {execFileSync} from 'node:child_process';
import {setTimeout as delay} from 'node:timers/promises';
import {fileURLToPath} from 'node:url';
import {withRealAgents} from '../../test/agents/support/real-agents.js';
import {until} from '../../test/support/until.js';
import {runWithLoopbackOnly} from '../loopback-only.js';
import {quantile, report, timeOf} from './measuring.js';
import {megabytesOf} from './observed.js';

const AGENTS = 20;
const WAKES = 5;
const SETTLING_MS = 10_000;

/** The server and all that runs under it. */
function megabytesUnder(server) {
  const pairs = execFileSync('ps', ['-eo', 'pid=,ppid='], {encoding: 'utf8'}).trim().split('\n');
  const processes = pairs.map(pair => pair.trim().split(/\s+/).map(Number));
  const under = root =>
    processes.reduce((sum, [pid, parent]) => (parent === root ? sum + under(pid) : sum), megabytesOf(root));
  return Math.round(under(server));
}

async function measure(agent, teardown) {
  const {box, say, hear} = await withRealAgents({teardown}, agent);
  const panes = [];
  while (panes.length < AGENTS) {
    panes.push(await box.run('new-tab', '--agent', agent));
    await say(panes.at(-1), `task ${panes.length}.`);
  }
  await delay(SETTLING_MS);
  const awake = megabytesUnder(box.serverPid);
  for (const pane of panes) await until(async () => (await box.attempt('sleep', '-t', pane)).status === 0);
  await delay(SETTLING_MS);
  report(
    `${agent}: ${AGENTS} with the server, awake; asleep`,
    `${awake} MB; ${megabytesUnder(box.serverPid)} MB`,
  );
  const times = [];
  for (const pane of panes.slice(0, WAKES)) times.push(await timeOf(() => hear(pane, `again in ${pane}.`)));
  report(`${agent}: from send to a sleeper until the model has it`, `${Math.round(quantile(times, 0.5))} ms`);
}

if (process.env.REPRISE_TEST_AGENTS === '1')
  for (const agent of ['claude', 'codex']) {
    const teardowns = [];
    try {
      await measure(agent, step => teardowns.unshift(step));
    } finally {
      for (const step of teardowns) await step();
    }
  }

export default function () {
  execFileSync(process.execPath, [
    fileURLToPath(new URL('../test-agents.js', import.meta.url)),
    '--install-only',
  ]);
  if (runWithLoopbackOnly([process.execPath, fileURLToPath(import.meta.url)]) !== 0) process.exitCode = 1;
}
