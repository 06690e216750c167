// What the picture shows: two agents take a turn, everything is killed, and `reprise` brings it back.
import {mkdirSync} from 'node:fs';
import {basename, join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {withRealAgents} from '../../test/agents/support/real-agents.js';

const SIZE = {cols: 110, rows: 29};
/** An agent goes on drawing after it reports that it is ready, and gives no sign of having finished. */
const SETTLING_MS = 3000;

/** No random tip, and no warning that this system lacks Codex's sandbox. The mock model calls no tool. */
const CODEX_ARGS = ['-c', 'tui.show_tooltips=false', '--sandbox', 'danger-full-access'];

const TURNS = {
  claude: {
    title: 'Failing uploads',
    prompt: 'why do large uploads fail?',
    answer: '`upload()` gives up at the first timeout. Three retries with a backoff would fix it.',
  },
  codex: {
    title: 'Cart tests',
    prompt: 'which cart cases have no test?',
    answer: [
      'Four cases in `src/cart.ts` have none:',
      '',
      '- an empty cart',
      '- a coupon that expires during `checkout()`',
      '- two currencies in one order',
      '- an item that sells out before payment',
      '',
      'I would start with the coupon, since it changes what the customer pays.',
    ].join('\n'),
  },
};

/** Resolves to the terminal that shows the scene. `t` takes teardowns, as a test does. */
export async function playScene(t) {
  const {box, model, say, status, recorded} = await withRealAgents(t, 'claude', 'codex');
  // Codex prints a warning, with the path, when its home lies in the temporary folder.
  box.env.TMPDIR = join(box.root, 'tmp');
  mkdirSync(box.env.TMPDIR);
  const tabs = [
    {name: 'api', split: 'row', panes: [{agent: 'claude'}, {agent: 'codex', args: CODEX_ARGS}]},
    {name: 'web'},
    {name: 'shell'},
  ];
  const before = await box.attach({
    args: ['--layout', box.write('../layout.json', JSON.stringify({tabs}))],
    ...SIZE,
  });
  const agents = (await box.json('list')).filter(({agent}) => agent in TURNS);
  for (const {id, agent} of agents) {
    model.title = TURNS[agent].title;
    model.streams = {pieces: [TURNS[agent].answer]};
    await say(id, TURNS[agent].prompt);
    await recorded((await box.pane(id)).conversation, 1);
  }
  await delay(SETTLING_MS);
  await box.crash();
  await before.close();

  const terminal = await box.attach(SIZE);
  for (const {id} of agents) await status(id, 'idle,done');
  await delay(SETTLING_MS);
  await terminal.shows(/Resumed.*Resumed/);
  await terminal.shows('restored from previous session');
  await terminal.hides(basename(box.root));
  return terminal;
}
