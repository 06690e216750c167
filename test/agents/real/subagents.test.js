import {readdirSync, readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {appears, checkpointBefore, openWithTools, TOOLS} from '../support/agent-tools.js';
import {withRealAgents} from '../support/real-agents.js';

const SLOW = 'touch ../began; until [ -e ../go ]; do sleep 0.1; done; echo new > slow.txt';
const AUTHORS = {'edited.txt': 'named', 'quick.txt': 'probable', 'slow.txt': 'probable'};

const takenBack = ({files}) =>
  Object.fromEntries(files.filter(({chosen}) => chosen).map(({path, author}) => [path, author]));

/** OpenCode says that it is working for as long as anything runs in the background. */
const turnEnded = (box, pane, agent) =>
  agent === 'opencode2' ||
  until(async () => (await box.json('checkpoints', '-t', pane)).some(({when}) => when === 'after'));

/** Reprise waits a few seconds for a call that Copilot logs late, and a stalled disk can hold the log up for longer. */
const copilotLogs = (box, text) =>
  until(() =>
    box
      .files(box.path('../.copilot/session-state'))
      .some(path => path.endsWith('events.jsonl') && readFileSync(path, 'utf8').includes(text)),
  );

for (const agent of ['claude', 'codex', 'copilot', 'opencode2', 'qwen']) {
  test(`${agent}: what a background subagent writes, between turns and across one, goes with its turn`, async t => {
    const {box, model, status} = await withRealAgents(t, agent);
    const {write, run, spawn} = TOOLS[agent];
    const pane = await openWithTools(box, agent);
    const send = async prompt => {
      await box.run('send', '-t', pane, '--enter', prompt);
      await until(() => model.turn(prompt));
    };
    model.scripts = {
      parent: [spawn('child'), () => box.write('../answered', '')],
      child: [
        () => appears(box, '../start'),
        write(box.path('edited.txt')),
        run('echo new > quick.txt'),
        run(SLOW),
      ],
    };
    await status(pane, 'idle');
    await send('PLAY parent');
    await appears(box, '../answered');
    await turnEnded(box, pane, agent);
    box.write('early.md', 'mine');
    box.write('../start', '');
    await appears(box, '../began');
    box.write('meanwhile.md', 'mine');
    // Copilot takes no prompt while a subagent's command runs.
    await (agent === 'copilot' ? copilotLogs(box, 'slow.txt') : send('banana'));
    box.write('../go', '');
    await appears(box, 'slow.txt');

    const result = await box.json('restore', '-t', pane, await checkpointBefore(box, pane, 1), '--yes');
    t.deepEqual(takenBack(result), AUTHORS);
    t.deepEqual(readdirSync(box.project).sort(), ['early.md', 'meanwhile.md']);
  });
}

for (const agent of ['gemini', 'opencode1']) {
  test(`${agent}: what a subagent writes while the turn waits for it goes with that turn`, async t => {
    const {box, model, say} = await withRealAgents(t, agent);
    const {write, run, spawn} = TOOLS[agent];
    const pane = await openWithTools(box, agent);
    model.scripts = {
      parent: [() => checkpointBefore(box, pane, 1), spawn('child')],
      child: [
        write(box.path('edited.txt')),
        run('echo new > quick.txt'),
        run('sleep 1 && echo new > slow.txt'),
      ],
    };
    await say(pane, 'PLAY parent');
    box.write('notes.md', 'mine');
    const result = await box.json('restore', '-t', pane, await checkpointBefore(box, pane, 1), '--yes');
    t.deepEqual(takenBack(result), AUTHORS);
    t.deepEqual(readdirSync(box.project), ['notes.md']);
  });
}

for (const [agent, call] of [
  ['claude', ['Bash', {command: SLOW, run_in_background: true}]],
  ['codex', TOOLS.codex.run(SLOW)],
  ['copilot', ['bash', {command: SLOW, description: 'run', mode: 'async'}]],
  ['gemini', ['run_shell_command', {command: SLOW, is_background: true}]],
  ['opencode2', ['shell', {command: SLOW, background: true}]],
  ['qwen', ['run_shell_command', {command: SLOW, is_background: true}]],
]) {
  test(`${agent}: what a command writes after its turn has ended goes with that turn`, async t => {
    const {box, model, status} = await withRealAgents(t, agent);
    const pane = await openWithTools(box, agent);
    model.scripts = {
      parent: [() => checkpointBefore(box, pane, 1), call, () => box.write('../answered', '')],
    };
    await status(pane, 'idle');
    await box.run('send', '-t', pane, '--enter', 'PLAY parent');
    await appears(box, '../answered');
    await turnEnded(box, pane, agent);
    box.write('meanwhile.md', 'mine');
    box.write('../go', '');
    await appears(box, 'slow.txt');
    await box.run('rewind', '-t', pane, '--turn', '1', '--scope', 'both', '--yes');
    t.deepEqual(readdirSync(box.project), ['meanwhile.md']);
  });
}
