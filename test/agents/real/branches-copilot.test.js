import test from '../../support/serial.js';
import {TOOLS} from '../support/agent-tools.js';
import {BranchTrial, SKILL} from '../support/branch-trial.js';

const PASTE = Array.from({length: 100}, (_, at) => `line ${at}${' pasted'.repeat(140)}`).join('\n');

test('copilot: a branch sends the model what its own resume would', async t => {
  const trial = await BranchTrial.start(t, 'copilot', box => box.write('.github/skills/jam/SKILL.md', SKILL));
  const {box, model, pane} = trial;
  const [tool, task] = TOOLS.copilot.spawn('child');
  model.scripts.parent = [[tool, {...task, mode: 'sync'}]];
  model.scripts.plan = [
    ['sql', {description: 'note', query: "insert into todos (id, title) values ('a', 'jam')"}],
    () => box.write(`../.copilot/session-state/${trial.id}/plan.md`, '# Jam\n'),
  ];

  await trial.turn('PLAY together');
  await trial.turn('PLAY parent');
  await trial.begin('stopped');
  await trial.press(
    'C-c',
    async () => (await trial.lastTurn()).interrupted && !(await trial.screen()).includes('Working'),
  );
  trial.release('stopped');

  // Steering moves the command to the background, and Copilot reads its output once it has ended.
  await trial.begin('steered');
  await trial.enter('apricot', () => trial.hasHeard('apricot'));
  trial.release('steered');
  await trial.settles(({tools, conclusion}) => tools.length === 2 && conclusion);

  await trial.hear(pane, 'HOLD on');
  await box.ask('send', '-t', pane, 'banana');
  await trial.shows('banana');
  await trial.press('C-q', 'Queued');
  model.release();
  await trial.settles(({answer}) => answer.includes('banana'));

  await trial.turn('look at @pic.png please');
  await trial.turn('/jam plums', 'ARGUMENTS: plums');
  await box.ask('send', '-t', pane, PASTE);
  await trial.shows('Saved pasted content');
  await trial.press('Enter', () => trial.hasHeard('pasted_content file'));
  await trial.settles(({answer}) => answer.includes('pasted_content'));
  await trial.turn('PLAY plan');
  await trial.close();
  const first = await trial.sentOnResume();
  t.regex(JSON.stringify(first), /paste-\d+\.txt.*image_url.*Todos: 1 pending/);

  await trial.reopen();
  await trial.enter('/compact', async () => (await trial.lastTurn()).compacted);
  await trial.turn('cherry');
  await trial.turn('damson');
  await trial.enter('/rewind', 'Rewind to a previous point');
  await trial.press('Enter', 'Conversation only');
  await trial.press('Enter', 'Rewound the conversation');
  await trial.close();

  const {turns, unknown} = await trial.read();
  t.deepEqual(unknown, []);
  t.like(turns, [
    {prompt: 'PLAY together', tools: [{error: false}, {error: true}, {error: false}], interrupted: false},
    {prompt: 'PLAY parent', subthreads: [{report: 'played child'}]},
    {prompt: 'PLAY stopped', interrupted: true},
    {prompt: 'PLAY steered\n\napricot'},
    {prompt: 'HOLD on'},
    {prompt: 'banana'},
    {prompt: 'look at @pic.png please'},
    {prompt: '/jam plums'},
    {prompt: PASTE},
    {prompt: 'PLAY plan'},
    {prompt: 'quince', compacted: true},
    {prompt: 'cherry'},
    undefined,
  ]);
  const last = await trial.compareFork();
  t.notRegex(JSON.stringify(last), /damson/);
  await trial.compareFirstResume(first);
  await trial.compareCut('/jam', first);
});
