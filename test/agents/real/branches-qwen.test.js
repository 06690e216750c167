import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {TOOLS} from '../support/agent-tools.js';
import {BranchTrial, SKILL} from '../support/branch-trial.js';
import {APIS} from '../support/model-apis.js';

/** Qwen Code compacts only if that saves tokens, and the mock's usual count is less than any summary. */
function reportManyTokens(t) {
  const chat = APIS.find(({path}) => path.test('/chat/completions'));
  const {whole} = chat;
  chat.whole = reply => ({
    ...whole(reply),
    usage: {prompt_tokens: 20_000, completion_tokens: 10, total_tokens: 20_010},
  });
  t.teardown(() => (chat.whole = whole));
}

function prepare(box) {
  box.write('.qwen/skills/jam/SKILL.md', SKILL);
  const path = box.path('../.qwen/settings.json');
  const settings = {
    ...JSON.parse(readFileSync(path, 'utf8')),
    model: {generationConfig: {modalities: {image: true}}},
  };
  box.write(path, JSON.stringify(settings));
}

test('qwen: a branch sends the model what its own resume would', async t => {
  reportManyTokens(t);
  const trial = await BranchTrial.start(t, 'qwen', prepare);
  const {box, model, pane} = trial;
  model.scripts.parent = [TOOLS.qwen.spawn('child')];

  await trial.turn('PLAY together');
  await trial.begin('stopped');
  await trial.press('Escape', 'Request cancelled');
  await trial.settles(({tools}) => tools[0]?.error);

  await trial.begin('steered');
  await trial.enter('apricot', async () => /queued/i.test(await trial.screen()));
  trial.release('steered');
  await trial.settles(({answer}) => answer.includes('apricot'));

  await trial.turn('look at @pic.png please');
  await trial.turn('/jam plums', 'Boil the fruit');
  await trial.hear(pane, 'PLAY parent');
  await trial.settles(({conclusion}) => conclusion.includes('played child'));
  await trial.turn('damson');
  await trial.press(['Escape', 'Escape'], 'Rewind Conversation');
  await trial.press('Enter', 'Restore conversation only');
  await trial.press('Enter', 'Conversation rewound');
  await trial.settles(({prompt}) => prompt === 'PLAY parent');
  await trial.close();
  const first = await trial.compareFork();
  t.regex(JSON.stringify(first), /image_url.*background agent was restored/);
  t.notRegex(JSON.stringify(first), /damson/);

  // This adds no turn, which Reprise reports as a failure.
  await box.attempt('--resume', trial.id, '--yes', '--auto-approve', '/compress');

  const {turns, unknown} = await trial.read();
  t.deepEqual(unknown, []);
  t.like(turns, [
    {prompt: 'PLAY together', tools: [{error: false}, {error: true}, {error: false}], interrupted: false},
    {prompt: 'PLAY stopped', interrupted: true},
    {prompt: 'PLAY steered\n\napricot'},
    {prompt: 'look at @pic.png please'},
    {prompt: '/jam plums'},
    {prompt: 'PLAY parent', subthreads: [{report: 'played child'}]},
    {prompt: 'quince', compacted: true},
    undefined,
  ]);
  t.notRegex(JSON.stringify(await trial.compareFork()), /PLAY together/);
  await trial.compareCut('/jam', first, 'Boil the fruit');
});
