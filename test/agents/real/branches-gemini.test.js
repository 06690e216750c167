import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {storeIn} from '../../support/stored-conversations.js';
import {until} from '../../support/until.js';
import {appears, openWithTools, TOOLS} from '../support/agent-tools.js';
import {sentOnResume} from '../support/branches.js';
import {APIS} from '../support/model-apis.js';
import {PIXEL} from '../support/pixel.js';
import {withRealAgents} from '../support/real-agents.js';

/** Gemini compacts only if the summary comes to fewer tokens than the model last counted. */
function countManyTokens(t) {
  const api = APIS.find(({path}) => path.test(':generateContent'));
  const {whole} = api;
  api.whole = reply => ({
    ...whole(reply),
    usageMetadata: {promptTokenCount: 50_000, totalTokenCount: 50_000},
  });
  t.teardown(() => Object.assign(api, {whole}));
}

function setUp(box) {
  const settings = JSON.parse(readFileSync(box.path('../.gemini/settings.json')));
  box.write(
    '../.gemini/settings.json',
    JSON.stringify({...settings, hooks: {}, experimental: {modelSteering: true}}),
  );
  box.write('../.gemini/commands/review.toml', 'prompt = "Take care over {{args}}"\n');
  box.write('../.gemini/skills/tidy/SKILL.md', '---\nname: tidy\ndescription: Tidies.\n---\nBe neat.\n');
  box.write('dot.png', PIXEL);
}

/** Each part with its role. The opening context has the date, and Gemini writes it anew at each launch. */
async function partsSent(...resume) {
  return (await sentOnResume(...resume))
    .flatMap(({role, parts}) => parts.map(part => ({role, ...part})))
    .filter(({text}) => !text?.startsWith('<session_context>'));
}

test('Gemini CLI: a branch sends the model what a resume would, whole or cut on either side of a compaction', async t => {
  const agents = await withRealAgents(t, 'gemini');
  const {box, model, status, answer} = agents;
  const {turnsOf, cutBefore} = storeIn(box.env, 'gemini', {cwd: box.project});
  const {run, write, spawn} = TOOLS.gemini;
  countManyTokens(t);
  setUp(box);
  box.write('await', 'touch "$1"; until [ -e "$2" ]; do sleep 0.1; done; sleep 0.2\n');
  model.scripts = {
    work: [
      [run('sh await first second'), run('touch second; exit 3')],
      write('made.txt'),
      ['read_file', {file_path: 'dot.png'}],
      spawn('help'),
    ],
    help: [['complete_task', {result: {response: 'helped'}}]],
    wait: [run('sh await waiting go')],
    stall: [run('sh await stalled never')],
  };

  let pane = await openWithTools(box, 'gemini');
  const isShown = async text => (await box.run('capture', '-t', pane)).includes(text);
  const shows = text =>
    until(
      () => isShown(text),
      () => box.run('capture', '-t', pane),
    );
  /** Gemini takes a key that comes close after text for a part of it. */
  const type = async (text, key = 'Enter') => {
    await shows('Type your message');
    await box.run('send', '-t', pane, text);
    await shows(` * ${text}`);
    await answer(pane, key, async () => !(await isShown(` * ${text}`)));
  };
  const id = await until(async () => (await box.pane(pane)).conversation);
  const lastTurn = holds =>
    until(
      async () => holds((await turnsOf(id)).at(-1) ?? {}),
      () => box.run('capture', '-t', pane),
    );
  const ended = words => lastTurn(({prompt, conclusion}) => prompt?.includes(words) && conclusion);
  const give = async text => {
    await status(pane, 'idle,done');
    await type(text);
  };
  const say = async text => {
    await give(text);
    await ended(text.split(' ').at(-1));
  };
  await say('PLAY work');
  await say('@made.txt is what');
  await say('/review the cart');
  await say('/tidy the shelf');
  await give('PLAY wait');
  await appears(box, 'waiting');
  await type('steer left');
  await type('then rest', 'Tab');
  box.write('go', '');
  await ended('then rest');
  await give('PLAY stall');
  await appears(box, 'stalled');
  await answer(pane, 'Escape', () => isShown('Request cancelled'));
  await say('cherry');
  await say('undone');
  await give('/rewind');
  await shows('Stay at current position');
  await answer(pane, 'Up', async () => /● +undone/.test(await box.run('capture', '-t', pane)));
  await answer(pane, 'Enter', () => isShown('Rewind conversation'));
  await answer(pane, 'Enter', async () => (await turnsOf(id)).at(-1).prompt === 'cherry');
  await box.run('close', '-t', pane, '--yes');
  const uncompacted = await partsSent(agents, id);
  for (const part of ['inlineData', 'Take care', 'Be neat', 'steer left', 'Exit Code: 3', 'helped'])
    t.true(JSON.stringify(uncompacted).includes(part), part);

  pane = await box.run('resume', '--yes', id);
  await say('damson');
  await give('/compress');
  await shows('Chat history compressed');
  await box.run('close', '-t', pane, '--yes');
  const forked = await partsSent(agents, id, '--fork');
  const compacted = await partsSent(agents, id);
  t.deepEqual(forked, compacted);
  t.notRegex(JSON.stringify(compacted), /PLAY work/);

  const turns = await turnsOf(id);
  t.like(turns, [
    {
      tools: [{error: false}, {error: true}, {error: false}, {error: false}, {error: false}],
      written: [box.path('made.txt')],
    },
    {prompt: '@made.txt is what'},
    {prompt: '/review the cart', tools: [undefined], interrupted: false},
    {prompt: '/tidy the shelf'},
    {prompt: 'PLAY wait\n\nsteer left', interrupted: false},
    {prompt: 'then rest'},
    {prompt: 'PLAY stall', interrupted: true},
    {prompt: 'cherry', interrupted: false},
    {compacted: false},
    {prompt: 'damson', compacted: true},
    {compacted: false},
    undefined,
  ]);
  const sentBefore = async turn => partsSent(agents, await cutBefore(id, turn));
  t.deepEqual(await sentBefore(turns.at(-1)), compacted);
  // This turn has since been compacted, and each earlier one had been changed by the rewind.
  const end = uncompacted.findIndex(({text}) => text === 'cherry');
  t.deepEqual(await sentBefore(turns.find(({prompt}) => prompt === 'cherry')), uncompacted.slice(0, end));
});
