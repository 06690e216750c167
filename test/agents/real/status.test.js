import {readlinkSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {BranchTrial} from '../support/branch-trial.js';
import {withRealAgents} from '../support/real-agents.js';

/** Runs Claude Code on a terminal in between, which keeps its OSC 7501 from Reprise, as an older release sends none. */
function withoutStatusReports(box) {
  const program = readlinkSync(join(box.bin, 'claude'));
  rmSync(join(box.bin, 'claude'));
  box.install(
    'claude',
    `#!/usr/bin/env node
    import(${JSON.stringify(import.meta.resolve('node-pty'))}).then(({spawn}) => {
      const agent = spawn(${JSON.stringify(program)}, process.argv.slice(2), {cols: 80, rows: 20});
      process.stdin.setRawMode(true).on('data', keys => agent.write(keys));
      agent.onData(text => process.stdout.write(text.replaceAll(']7501;', ']7599;')));
    });`,
  );
}

test('claude: a turn that the model refuses is an error by its hook alone, and has its closing checkpoint', async t => {
  const {box, status} = await withRealAgents(t, 'claude');
  withoutStatusReports(box);
  const pane = await box.run('new-tab', '--agent', 'claude');
  await box.captured(pane, '❯');
  await box.run('send-keys', '-t', pane, 'FAIL');
  await box.captured(pane, 'FAIL');
  await box.run('send-keys', '-t', pane, 'Enter');
  await status(pane, 'error');
  const checkpoints = await until(async () => {
    const all = await box.json('checkpoints', '-t', pane);
    return all.length > 1 && all;
  });
  t.deepEqual(
    checkpoints.map(({when, turn}) => `${when} ${turn}`),
    ['before 1', 'after 1'],
  );
  t.like(await box.pane(pane), {status: 'error'});
});

test('claude: its listing says what it asks permission for, and why a turn failed', async t => {
  const {box, hear, answer, status} = await withRealAgents(t, 'claude');
  const pane = await box.run('new-tab', '--agent', 'claude', '--', '--permission-mode', 'default');
  await hear(pane, 'TOOL Bash {"command": "touch quince"}');
  await status(pane, 'blocked');
  t.regex((await box.pane(pane)).detail, /^permission: .*quince/);
  await answer(pane, 'Enter');
  await status(pane, 'done');
  t.is((await box.pane(pane)).detail, null);
  await hear(pane, 'FAIL');
  await status(pane, 'error');
  t.regex((await box.pane(pane)).detail, /mock refusal/);
});

test('copilot: a turn that is interrupted as soon as it has begun does not stay at work', async t => {
  const trial = await BranchTrial.start(t, 'copilot', () => {});
  const rounds = [0, 1, 2, 3, 4, 5];
  // Its files are read every 400 ms. The pauses differ, so that some of these turns fall between two readings.
  for (const round of rounds) {
    await trial.turn(`plum ${round}`);
    await delay(round * 70);
    await trial.hear(trial.pane, `HOLD ${round}`);
    await trial.press('C-c', async () => (await trial.lastTurn()).interrupted);
    await trial.status(trial.pane, 'idle,done');
  }
  t.is((await trial.read()).turns.filter(({interrupted}) => interrupted).length, rounds.length);
});
