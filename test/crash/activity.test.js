// Random activity, kill -9 at a random moment, revival, and again.
import {setTimeout as delay} from 'node:timers/promises';
import {isDeepStrictEqual} from 'node:util';
import fc from 'fast-check';
import {killFamily, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {claudeConversation} from '../support/transcripts.js';
import {until} from '../support/until.js';
import {checkCount, COUNT, numbersIn} from './counter.js';
import {comeBack} from './processes.js';
import {ROUNDS} from './rounds.js';

const ROUNDS_A_FOLDER = 10;
const CONVERSATION = 'aaaaaaaa-0000-4000-8000-000000000000';

const round = fc.record({
  lastsMs: fc.noBias(fc.integer({min: 50, max: 2500})),
  serverAlone: fc.boolean(),
  steps: fc.array(fc.noBias(fc.tuple(fc.nat(1000), fc.nat(1000), fc.nat(40))), {
    minLength: 150,
    maxLength: 150,
  }),
});

/** Each takes what is known, and returns a command's words and the change that it makes. `?` is a pane whose id is not known yet. */
function stepsFor(canvas, name, pick) {
  return [
    () => [['new-tab', '--name', name], ({tabs}) => tabs.push({name, panes: ['?']})],
    ({tabs}) => [
      ['split', '-t', pick(tabs).panes[0], pick(['--right', '--down'])],
      ({tabs}) => pick(tabs).panes.push('?'),
    ],
    ({tabs}) => [['rename-tab', '-t', pick(tabs).panes[0], name], ({tabs}) => (pick(tabs).name = name)],
    ({tabs}) => [
      ['close', '--yes', '-t', pick(tabs).panes.at(-1)],
      known => {
        pick(known.tabs).panes.pop();
        known.tabs = known.tabs.filter(({panes}) => panes.length > 0);
      },
    ],
    () => [['checkpoint', name], ({checkpoints}) => checkpoints.push(name)],
    () => [['canvas', 'note', canvas, name], ({nodes}) => nodes.push(name)],
    () => [['canvas', 'edit', canvas, 'n1', 'prompt', name], ({nodes}) => (nodes[0] = name)],
  ];
}

async function observe(box, canvas, ids) {
  const json = async (...words) => JSON.parse(await box.ask(...words, '--json'));
  const [{tabs}] = await json('workspaces');
  const inOrder = panes => panes.map(({id}) => id).sort((a, b) => a.slice(1) - b.slice(1));
  return {
    tabs: tabs.map(({name, panes}) => ({
      name,
      panes: inOrder(panes).map(id => (!ids || ids.includes(id) ? id : '?')),
    })),
    checkpoints: (await json('checkpoints', '--all')).map(({name}) => name),
    nodes: (await json('canvas', 'show', canvas)).nodes.map(({prompt}) => prompt),
  };
}

/** Acts until the server is killed. Returns the states that may be found: without the step under way, and with it. */
async function act(box, {canvas, counters, name, known}, steps) {
  for (const [at, [which, n, pauseMs]] of steps.entries()) {
    const pick = list => list[n % list.length];
    const panes = known.tabs.flatMap(tab => tab.panes);
    const counting = counters.filter(({label, pane}) => label.startsWith(name) && panes.includes(pane));
    const kind = which % 7;
    const after = structuredClone(known);
    try {
      if (counting.length < 2 && !counting.some(({pane}) => pane === pick(panes))) {
        counters.push({pane: pick(panes), label: `${name}c${at}`, seen: []});
        await box.enter(pick(panes), `count ${name}c${at} ${1 + (which % 200)}`);
      }
      for (const {pane, label, seen} of counting)
        seen.push({
          number: numbersIn(await box.ask('capture', '-t', pane), label).at(-1) ?? 0,
          at: Date.now(),
        });
      if ((kind === 3 && panes.length < 4) || (kind < 2 && panes.length > 7)) continue;
      const [words, change] = stepsFor(canvas, `${name}s${at}`, pick)[kind](known);
      change(after);
      box.write('work.txt', words.join());
      const printed = await box.ask(...words);
      known = JSON.parse(JSON.stringify(after).replace('"?"', JSON.stringify(printed)));
    } catch (error) {
      if (/server has gone|no server is running|ECONNREFUSED|ESRCH/.test(error.message))
        return [known, after];
      if (!/too small/.test(error.message)) throw error;
    }
    await delay(pauseMs);
  }
  return [known];
}

for (let first = 0; first < ROUNDS; first += ROUNDS_A_FOLDER) {
  const count = Math.min(ROUNDS_A_FOLDER, ROUNDS - first);
  test(`rounds ${first + 1} to ${first + count} keep every acknowledged change, and all output older than a second`, async t => {
    const box = new Sandbox(t);
    box.configure({scrollback: {limitMB: 100}});
    box.install('count', COUNT);
    claudeConversation(box.home, {id: CONVERSATION, cwd: box.project, prompts: ['one']});
    await box.run('-d');
    const canvas = await box.ask('atlas', 'open', CONVERSATION);
    const counters = [];
    for (const [number, {lastsMs, serverAlone, steps}] of fc
      .sample(round, {seed: first, numRuns: count})
      .entries()) {
      const [server, known] = [box.serverPid, await observe(box, canvas)];
      const killing = delay(lastsMs).then(async () => {
        const at = Date.now();
        process.kill(server, serverAlone ? 'SIGKILL' : 'SIGSTOP');
        await (serverAlone ? until(() => box.serverPid === undefined) : killFamily(server));
        return at;
      });
      const [possible, killedAt] = await Promise.all([
        act(box, {canvas, counters, name: `r${number}`, known}, steps),
        killing,
      ]);

      t.is(await comeBack(t, box), '');
      const found = await observe(
        box,
        canvas,
        possible[0].tabs.flatMap(({panes}) => panes),
      );
      t.deepEqual(found, possible.find(state => isDeepStrictEqual(state, found)) ?? possible[0]);
      for (const pane of found.tabs.flatMap(({panes}) => panes).filter(id => id !== '?')) {
        const text = await box.ask('capture', '-t', pane, '--history');
        t.false(text.includes('could not be read'), `${pane} shows no gap`);
        for (const counter of counters.filter(counter => counter.pane === pane)) {
          const owed = Math.max(
            0,
            ...counter.seen.filter(({at}) => at < killedAt - 1000).map(({number}) => number),
          );
          counter.seen = [{number: checkCount(t, text, counter.label, owed), at: 0}];
        }
      }
    }
  });
}
