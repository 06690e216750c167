// Measures history, search and show on generated Claude Code transcripts. Linux only.
import {appendFileSync, readFileSync} from 'node:fs';
import {setImmediate as nextTurn, setTimeout as delay} from 'node:timers/promises';
import {claude, claudeConversation, writeLines} from '../../test/support/transcripts.js';
import {echoSummary, median, report, timed} from './measuring.js';

const CONVERSATIONS = 5000;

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

export default async function (box) {
  for (let number = 0; number < CONVERSATIONS; number++) {
    const prompts = Array.from(
      {length: 10},
      (_, turn) => `${words(500, number + turn)}${number % 100 === 0 && turn === 9 ? ' zeppelin' : ''}`,
    );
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
  report(
    'history QUERY, in 1 of 100 conversations',
    `${await median(box, ['reprise', 'history', 'zeppelin'])} ms`,
  );
  const searching = box.terminal(['reprise', 'history', 'zeppelin']);
  const began = performance.now();
  await searching.shows('turns');
  report('Its first result', `${Math.round(performance.now() - began)} ms`);
  await searching.ended();
  report('grep -rFil QUERY', `${await median(box, ['grep', '-rFil', 'zeppelin', store])} ms`);
  report(
    'Typing, during a search',
    await echoesDuring(terminal, median(box, ['reprise', 'history', 'zeppelin'])),
  );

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
  const peakMB = Math.round(
    /VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${box.serverPid}/status`, 'utf8'))[1] / 1000,
  );
  report(
    `show of ${(await box.exec(['du', '-m', giant])).stdout.split('\t')[0]} MB with a 50 MB line`,
    `${Math.round(await showing)} ms, server's peak memory ${peakMB} MB`,
  );
}
