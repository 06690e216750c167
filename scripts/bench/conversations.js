// Measures history, search and show on generated Claude Code transcripts. Linux only.
import {appendFileSync, readFileSync} from 'node:fs';
import {setImmediate as nextTurn, setTimeout as delay} from 'node:timers/promises';
import {openLink} from '../../dist/client/local/open-link.js';
import {socketPath} from '../../dist/storage/paths.js';
import {claude, claudeConversation, writeLines} from '../../test/support/transcripts.js';
import {echoSummary, median, quantile, report, timed, timeOf} from './measuring.js';

const CONVERSATIONS = 5000;

const RUNS = 5;
/** A server keeps its workers for less than this, so that every search starts its own, as a user's first one does. */
const LULL_MS = 2000;
/** Every prompt ends so. */
const COMMON = 'so that the tests pass with this change';
const QUERIES = {
  'in 1 of 100': 'zeppelin',
  'in none': 'nosuchword',
  'in the oldest only': 'aardvark',
  'a common word': 'tests',
  'a common phrase': 'the tests pass',
  'common words, in no such order': 'pass the tests',
  'three letters, in none': 'q_z',
  'two letters, common': 'ab',
  'two letters, in none': 'q_',
  'not ASCII, in 1 of 100': '日本',
  'only a JSON key': 'parentUuid',
  'only a short JSON key': 'role',
};

const idOf = number => `${String(number).padStart(8, '0')}-0000-4000-8000-000000000000`;
const words = (count, seed) =>
  Array.from({length: count}, (_, at) => (((at + 1) * 7919 * (seed + 1)) % 99_991).toString(36)).join(' ');

/** The time from a key to its echo on the terminal, for as long as `work` lasts. */
async function echoesDuring(terminal, work) {
  const times = [];
  let working = true;
  const done = work.finally(() => (working = false));
  while (working) {
    const [began, seen] = [performance.now(), terminal.raw.length];
    terminal.type(times.length % 2 ? '\x7f' : 'x');
    while (terminal.raw.length === seen) await delay(1);
    times.push(performance.now() - began);
    await delay(30);
  }
  await done;
  return echoSummary(times);
}

/** 600 MB, with one line of 50 MB. */
async function writeGiant(box, id) {
  const path = writeLines(`${box.home}/.claude/projects/giant/${id}.jsonl`, []);
  for (let turn = 0, row = 0; turn < 6050; turn++) {
    const result = turn === 2000 ? 'x'.repeat(50e6) : words(400, turn).repeat(52);
    const rows = [
      claude.prompt(`turn ${turn}`),
      claude.call(`c${turn}`, 'Read', {file_path: 'a'}),
      claude.result(`c${turn}`, result),
      claude.answer(words(50, turn)),
    ];
    appendFileSync(
      path,
      rows
        .map(
          fields =>
            `${JSON.stringify({parentUuid: row ? `u${row - 1}` : null, ...fields, uuid: `u${row++}`, cwd: box.project})}\n`,
        )
        .join(''),
    );
    await nextTurn();
  }
  return path;
}

const middle = times => Math.round(quantile(times, 0.5));
const memoryMB = (box, field) =>
  Math.round(
    new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${box.serverPid}/status`, 'utf8'))[1] / 1000,
  );

/** From sending the query on an open connection to getting the first line, or the end if there is none. */
async function firstResult({dataDir, configDir, project: cwd, env}, query) {
  const link = await openLink(
    {socket: socketPath(dataDir), dataDir, configDir},
    {start: false, caller: () => ({cwd, env, interactive: false, screen: false})},
    {notice() {}, request: async () => null},
  );
  const began = performance.now();
  let first;
  await link.run(['history', '--', query], () => (first ??= performance.now()));
  link.close();
  return (first ?? performance.now()) - began;
}

/** Grep takes turns with it, and looks for a word that makes it read every file through. */
async function reportSearch(box, what, query, prepare = () => delay(LULL_MS)) {
  const [whole, first, grep] = [[], [], []];
  while (whole.length < RUNS) {
    await prepare();
    whole.push(await timed(box, ['reprise', 'history', query]));
    grep.push(await timed(box, ['grep', '-rFil', 'zeppelin', `${box.home}/.claude/projects`]));
    await prepare();
    first.push(await firstResult(box, query));
  }
  report(
    `history QUERY, ${what}`,
    `${middle(whole)} ms, ${(middle(whole) / middle(grep)).toFixed(2)}x grep's ${middle(grep)} ms; first result after ${middle(first)} ms`,
  );
}

/** From the query's keys to the first result on the screen. The list has no count of 1 or more until then. */
async function reportOverlay(terminal, what, query) {
  const times = [];
  terminal.keys('C-b', 'h');
  await terminal.shows('1/100');
  const isFound = () => new RegExp(`> ${query} +1/`).test(terminal.text);
  while (times.length < RUNS) {
    await delay(LULL_MS);
    times.push(
      await timeOf(async () => {
        terminal.type(query);
        while (!isFound()) await delay(2);
      }),
    );
    terminal.keys('C-u');
    await terminal.shows(/> +1\/100/);
  }
  terminal.keys('Escape');
  await terminal.hides('1/100');
  report(`The overlay's first result, ${what}`, `${middle(times)} ms`);
}

export default async function (box) {
  for (let number = 0; number < CONVERSATIONS; number++) {
    const prompts = Array.from({length: 10}, (_, turn) => `${words(500, number + turn)} ${COMMON}`);
    if (number % 100 === 0) prompts[9] += ' zeppelin 日本';
    if (number === 0) prompts[9] += ' aardvark';
    claudeConversation(box.home, {id: idOf(number), cwd: box.project, prompts});
  }
  const store = `${box.home}/.claude/projects`;
  report(
    `${CONVERSATIONS} conversations`,
    `${(await box.exec(['du', '-sm', store])).stdout.split('\t')[0]} MB`,
  );
  const terminal = await box.attach();
  await terminal.shows('$');
  report('Typing, with nothing else going on', await echoesDuring(terminal, delay(2000)));
  const indexer = box.terminal(['reprise', 'history']);
  const indexingBegan = performance.now();
  const indexing = indexer.ended().then(() => performance.now() - indexingBegan);
  report('Typing, during the first indexing', await echoesDuring(terminal, indexing));
  report(
    'First indexing',
    `${Math.round(await indexing)} ms, with ${indexer.raw.split('Indexing').length - 1} lines of progress`,
  );
  report('history --all, indexed', `${await median(box, ['reprise', 'history', '--all'])} ms`);
  for (const [what, query] of Object.entries(QUERIES)) await reportSearch(box, what, query);
  await reportSearch(box, 'just after a new turn', 'zeppelin', async () => {
    claudeConversation(box.home, {id: idOf(1), cwd: box.project, prompts: [words(500, Date.now() % 1000)]});
    await delay(LULL_MS);
  });
  for (const what of ['in 1 of 100', 'in the oldest only'])
    await reportOverlay(terminal, what, QUERIES[what]);
  report(
    'Typing, during a search',
    await echoesDuring(terminal, median(box, ['reprise', 'history', 'zeppelin'])),
  );
  await delay(3 * LULL_MS);
  report("The server's memory, idle after all those", `${memoryMB(box, 'VmRSS')} MB`);
  await reportSearch(box, "a server's first", 'zeppelin', async () => {
    await box.run('kill-server');
    await box.run('new-tab', '-d');
    await delay(LULL_MS);
  });

  await box.run('kill-server');
  report(
    'history --all, indexed, with no server running',
    `${await median(box, ['reprise', 'history', '--all'])} ms`,
  );
  const giant = await writeGiant(box, idOf(99_999_999));
  const again = await box.attach();
  await again.shows('$');
  const showing = timed(box, ['sh', '-c', 'reprise show --json 99999999 >/dev/null']);
  report('Typing, during show', await echoesDuring(again, showing));
  const peakMB = memoryMB(box, 'VmHWM');
  report(
    `show of ${(await box.exec(['du', '-m', giant])).stdout.split('\t')[0]} MB with a 50 MB line`,
    `${Math.round(await showing)} ms, server's peak memory ${peakMB} MB`,
  );
}
