// Measures the overview and the sidebar with 100 agents in four projects, beside tmux's choose-tree with 100 windows.
import {execFileSync} from 'node:child_process';
import {appendFileSync, mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import which from 'which';
import {inSandbox, quantile, report} from './measuring.js';
import {furnish, Observed} from './observed.js';

const [PROJECTS, AGENTS] = [['shop', 'api', 'blog', 'infra'], 100];
const RUNS = 21;
const ECHO_ROUNDS = 10;
const IDLE_MS = 15_000;
/** A wait is shown in seconds for its first minute, and the sidebar is not idle until that is over. */
const SECONDS_SHOWN_MS = 61_000;

const summary = times =>
  `median ${quantile(times, 0.5).toFixed(1)} ms, worst ${quantile(times, 1).toFixed(1)} ms`;

const statusReport = (state, message = '') =>
  `\x1b]7501;state=${state}:msg=${Buffer.from(message).toString('base64')}\x07`;

/** An agent that does nothing, with Claude Code's transcript. Resolves to the terminal of each, to report a status on. */
async function startAgents(box) {
  const resume = {strategy: 'assigned-id', start: ['{id}'], args: ['{id}'], store: '{id}.jsonl'};
  const usage = {input_tokens: 40_000, output_tokens: 50};
  const rows = [
    {type: 'user', turnOrigin: 'human', message: {content: 'add a retry to the uploader'}},
    {type: 'assistant', message: {content: 'The uploader now retries three times', usage}},
  ];
  const transcript = box.write('../transcript', rows.map(row => `${JSON.stringify(row)}\n`).join(''));
  box.install(
    'still',
    `#!/bin/sh\ncp ${transcript} "$HOME/$1.jsonl"\nprintf '${statusReport('idle')}'\nexec cat\n`,
  );
  const still = {command: 'still', driver: 'claude', reportsStatus: true, home: {default: '~'}, resume};
  box.write(join(box.configDir, 'agents.json'), JSON.stringify({still}));
  const terminals = [];
  for (const name of PROJECTS) {
    const cwd = box.path(`../${name}`);
    mkdirSync(cwd, {recursive: true});
    execFileSync('git', ['init', '--quiet'], {cwd, env: box.env});
    for (let count = 0; count < AGENTS / PROJECTS.length; count++)
      await box.run('new-tab', '--agent', 'still', '-C', cwd);
    terminals.push(...(await box.json('list', '-C', cwd)).map(({pid}) => `/proc/${pid}/fd/1`));
  }
  return terminals;
}

async function openings(mux, {key, mark, leave}) {
  const times = [];
  while (times.length < RUNS) {
    mux.type('\x02');
    await delay(100);
    times.push(await mux.timed(key, mark));
    await delay(200);
    mux.type(leave);
    await delay(300);
  }
  return times;
}

async function statusTimes(mux, terminals) {
  const times = [];
  await mux.prefix('g');
  for (let run = 0; run < RUNS; run++) {
    const mark = String.fromCodePoint(0x3b1 + run);
    const [shown, began] = [mux.shows(mark), performance.now()];
    appendFileSync(terminals[run * 4], statusReport('blocked', mark));
    times.push((await shown) - began);
    await delay(run * 5);
    appendFileSync(terminals[run * 4], statusReport('idle'));
    await delay(run * 5);
  }
  mux.type('\x03');
  await delay(300);
  return times;
}

async function idleShare(mux) {
  await delay(3000);
  const before = mux.cpuMs;
  await delay(IDLE_MS);
  return ((mux.cpuMs - before) / IDLE_MS) * 100;
}

const percent = shares => `${(shares.reduce((sum, share) => sum + share) / shares.length).toFixed(2)}%`;

/** Measures with the sidebar and without, in turns, so that the machine's drift falls on both. It starts and ends open. */
async function inTurns(mux, rounds, measure) {
  const [shown, hidden] = [[], []];
  for (let round = 0; round < rounds; round++) {
    for (const results of round % 2 === 0 ? [shown, hidden] : [hidden, shown]) {
      results.push(await measure());
      if (shown.length !== hidden.length) await mux.prefix('b');
    }
  }
  return {shown: shown.flat(), hidden: hidden.flat()};
}

async function echoes(mux) {
  const round = async () => {
    mux.type('\r');
    await delay(500);
    return mux.echoes();
  };
  mux.type('cat\r');
  // The first keys are slow with or without the sidebar, since their code has not been compiled yet.
  await round();
  const {shown, hidden} = await inTurns(mux, ECHO_ROUNDS, round);
  const [withIt, without] = [quantile(shown, 0.5), quantile(hidden, 0.5)];
  return `${without.toFixed(3)} ms without, ${withIt.toFixed(3)} ms with (${(withIt / without).toFixed(2)}x)`;
}

function tmuxOpenings(tmux) {
  return inSandbox(async box => {
    const mux = await Observed.start(furnish(box), [tmux]);
    for (let count = 1; count < AGENTS; count++) await box.exec([tmux, 'new-window', '-d', 'exec cat']);
    return openings(mux, {key: 'w', mark: 'sort:', leave: 'q'});
  });
}

export default async function (box) {
  const tmux = which.sync('tmux', {nothrow: true});
  if (tmux) report(`tmux's choose-tree opens, ${AGENTS} windows`, summary(await tmuxOpenings(tmux)));
  const terminals = await startAgents(furnish(box));
  await box.run('new-tab');
  const mux = await Observed.start(box, ['reprise']);
  await delay(3000);
  report(
    `The overview opens, ${AGENTS} agents`,
    summary(await openings(mux, {key: 'g', mark: 'retries', leave: '\x03'})),
  );
  report('A status reaches it', summary(await statusTimes(mux, terminals)));

  for (const [index, terminal] of terminals.slice(0, 30).entries())
    appendFileSync(terminal, statusReport(['blocked', 'done', 'working'][index % 3], 'Allow `npm test`?'));
  const waitsBegan = performance.now();
  await mux.prefix('b');
  await delay(SECONDS_SHOWN_MS / 2);
  report('CPU while the sidebar counts the seconds of 30 waits', percent([await idleShare(mux)]));
  await delay(SECONDS_SHOWN_MS - (performance.now() - waitsBegan));
  const {shown, hidden} = await inTurns(mux, 2, () => idleShare(mux));
  report('Idle CPU, and the sidebar', `${percent(hidden)} without, ${percent(shown)} with`);
  report("A key's echo, and the sidebar", await echoes(mux));
}
