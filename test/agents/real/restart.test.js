import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const LINES = 300;

for (const {agent, args, write} of [
  {
    agent: 'claude',
    args: ['--permission-mode', 'acceptEdits'],
    write: path => `Write ${JSON.stringify({file_path: path, content: 'hi\n'})}`,
  },
  {
    agent: 'codex',
    args: ['--yolo'],
    write: path =>
      `apply_patch ${JSON.stringify(`*** Begin Patch\n*** Add File: ${path}\n+hi\n*** End Patch\n`)}`,
  },
]) {
  test(`${agent}: a restart in the middle of a streaming answer keeps its pid, every line once, and its checkpoints`, async t => {
    const {box, model, say, status, recorded} = await withRealAgents(t, agent);
    const pane = await box.run('new-tab', '--agent', agent, '--', ...args);
    await say(pane, 'apricot');
    const {pid, conversation} = await box.pane(pane);
    const lines = Array.from({length: LINES}, (_, at) => `row ${at + 1};`);
    model.streams = {pieces: lines.map(line => `${line}\n\n`), everyMs: 20};
    await box.ask('send', '-t', pane, '--enter', `TOOL ${write(box.path('made.txt'))}`);
    await box.captured(pane, 'row 20;');
    await box.run('restart');
    t.like(await box.pane(pane), {pid, conversation, status: 'working'});
    await status(pane, 'done');
    t.deepEqual((await box.captured(pane, lines.at(-1))).match(/row \d+;/g), lines);

    model.streams = undefined;
    t.is((await say(pane, 'cherry')).length, 3);
    await recorded(conversation, 3);
    const checkpoints = await until(() =>
      box.json('checkpoints', '-t', pane).then(all => all.at(-1).turn === 3 && all),
    );
    t.deepEqual(
      checkpoints.map(({when, turn}) => `${when} ${turn}`),
      [1, 2, 3].flatMap(turn => [`before ${turn}`, `after ${turn}`]),
    );
    t.like(await box.json('restore', checkpoints[2].id, '--dry-run'), {
      files: [{path: 'made.txt', author: 'named'}],
    });
    t.is(readFileSync(`${box.dataDir}/server.log`, 'utf8'), '');
  });
}

test('a restart is refused during a headless turn, and names it', async t => {
  const {box, model, say, recorded} = await withRealAgents(t, 'claude');
  const pane = await box.run('new-tab', '--agent', 'claude');
  await say(pane, 'apricot');
  const {conversation} = await box.pane(pane);
  await recorded(conversation, 1);
  const headless = box.run('--resume', conversation, '--fork', '--auto-approve', 'HOLD banana');
  await until(() => model.turn('banana'));
  t.regex((await box.attempt('restart')).stderr, /not restarted, because a headless turn is in progress/);
  model.release();
  t.regex(await headless, /ack: HOLD banana/);
});
