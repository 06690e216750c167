import {existsSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const command = 'touch begun && tail -f begun';

/** `asks` is the key that allows the call, for an agent that stops to ask. */
const AGENTS = [
  {setUp: 'claude', tool: 'Bash', asks: 'Enter', args: ['--permission-mode', 'default']},
  {
    setUp: 'codex',
    tool: 'exec_command',
    named: 'exec',
    input: {cmd: command, yield_time_ms: 30_000},
    args: ['--yolo'],
  },
  {setUp: 'copilot', tool: 'bash', asks: 'Enter'},
  {setUp: 'opencode1', id: 'opencode', tool: 'bash'},
  {setUp: 'opencode2', id: 'opencode', tool: 'shell'},
  {setUp: 'qwen', tool: 'run_shell_command', asks: 'Enter', args: ['--approval-mode', 'default']},
  {setUp: 'pi', tool: 'bash', input: {command}},
];

for (const {
  setUp,
  id = setUp,
  tool,
  named = tool,
  input = {command, description: 'waits'},
  asks,
  args = [],
} of AGENTS) {
  test(`${setUp}: a crash in the middle of a tool call is resumed, and the badge names the call`, async t => {
    const {box, answer, status} = await withRealAgents(t, setUp);
    const pane = await box.run('new-tab', '--agent', id, '--', ...args);
    await status(pane, 'idle');
    await box.run('send', '-t', pane, '--enter', `TOOL ${tool} ${JSON.stringify(input)}`);
    // The hook that says so may come late, and must not come after the answer.
    if (asks) await status(pane, 'blocked').then(() => delay(1500));
    const begun = () => existsSync(box.path('begun'));
    if (asks) await answer(pane, asks, begun);
    await until(begun, () => box.run('capture', '-t', pane));
    await status(pane, 'working');
    // The crash must fall after the agent's own write of the call, and it does not say when that is.
    await delay(1500);

    await box.crash();
    const terminal = await box.attach({cols: 120});
    await terminal.shows(`Resumed, ${named} unfinished`);
    t.regex((await box.pane(pane)).launch.reason, /touch begun.*check its effects/);
    await status(pane, 'idle');
    t.is((await box.pane(pane)).launch.outcome, 'resumed');
  });
}

test('gemini: a permission dialog is blocked', async t => {
  const {box, status} = await withRealAgents(t, 'gemini');
  const pane = await box.run('new-tab', '--agent', 'gemini');
  await status(pane, 'idle');
  await box.run('send', '-t', pane, '--enter', `TOOL run_shell_command ${JSON.stringify({command})}`);
  await status(pane, 'blocked');
  t.like(await box.pane(pane), {status: 'blocked', unseen: true});
});
