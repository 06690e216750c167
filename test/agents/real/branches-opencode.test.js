import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {TOOLS} from '../support/agent-tools.js';
import {BranchTrial} from '../support/branch-trial.js';

function prepare(box) {
  box.write('.opencode/commands/stew.md', '---\ndescription: Stews\n---\nStew slowly $ARGUMENTS\n');
  const path = box.path('../.config/opencode/opencode.json');
  const settings = JSON.parse(readFileSync(path, 'utf8'));
  settings.provider.mock.models.mock = {
    attachment: true,
    modalities: {input: ['text', 'image'], output: ['text']},
  };
  box.write(path, JSON.stringify(settings));
}

for (const agent of ['opencode1', 'opencode2']) {
  test(`${agent}: a branch sends the model what its own resume would`, async t => {
    const trial = await BranchTrial.start(t, agent, prepare);
    const {box, model, pane} = trial;
    const {run, spawn} = TOOLS[agent];
    model.scripts.parent = [spawn('child')];
    model.scripts.crashed = [[run('touch crashed.began; sleep 600'), run('echo quick')]];

    await trial.turn('PLAY together');
    await trial.hear(pane, 'PLAY parent');
    await trial.settles(
      ({subthreads, conclusion}) =>
        subthreads[0]?.report && conclusion.includes(agent === 'opencode2' ? 'played child' : 'played'),
    );
    await trial.begin('stopped');
    await trial.press(['Escape', 'Escape'], 'interrupted');

    await trial.begin('steered');
    await box.ask('send', '-t', pane, '--enter', 'apricot');
    trial.release('steered');
    await trial.settles(({answer}) => answer.includes('apricot'));

    await box.ask('send', '-t', pane, box.path('pic.png'));
    await trial.shows('[Image');
    await trial.enter('banana', () => trial.hasHeard('banana'));
    await trial.settles(({answer}) => answer.includes('banana'));
    await trial.turn('/stew pears', 'Stew slowly pears');

    await trial.begin('crashed');
    await until(async () => (await trial.lastTurn()).tools[1]?.result);
    await box.crash();
    const first = await trial.compareFork();
    t.regex(JSON.stringify(first), /image_url.*quick/);

    await trial.reopen();
    await trial.enter('/compact', async () => (await trial.lastTurn()).compacted);
    await trial.turn('cherry');
    await trial.turn('damson');
    await trial.enter('/undo', 'reverted');
    await trial.settles(({prompt}) => prompt === 'cherry');
    await trial.close();

    const {turns, unknown} = await trial.read();
    t.deepEqual(unknown, []);
    t.like(turns, [
      {prompt: 'PLAY together', tools: [{error: false}, {error: true}, {error: false}], interrupted: false},
      {prompt: 'PLAY parent'},
      {prompt: 'PLAY stopped', interrupted: true},
      {prompt: 'PLAY steered'},
      {prompt: 'apricot'},
      {prompt: '[Image 1] banana'},
      {prompt: 'Stew slowly pears'},
      {prompt: 'PLAY crashed'},
      {prompt: 'quince', compacted: true},
      {prompt: 'cherry'},
      undefined,
    ]);
    const last = await trial.compareFork();
    t.notRegex(JSON.stringify(last), /damson/);
    await trial.compareCut('apricot', first);
  });
}
