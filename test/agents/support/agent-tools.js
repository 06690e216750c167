// Each agent's tool calls, as steps of the mock model's scripts, and the arguments with which it asks no permission.
import {existsSync} from 'node:fs';
import {until} from '../../support/until.js';

const TEXT = 'new\n';
const task = script => ({description: 'help', prompt: `PLAY ${script}`});

export const TOOLS = {
  claude: {
    args: ['--permission-mode', 'acceptEdits', '--allowedTools', 'Bash'],
    write: path => ['Write', {file_path: path, content: TEXT}],
    run: command => ['Bash', {command}],
    spawn: (script, more) => ['Agent', {...task(script), ...more}],
  },
  codex: {
    args: ['--yolo'],
    write: path => ['apply_patch', `*** Begin Patch\n*** Add File: ${path}\n+${TEXT}*** End Patch\n`],
    // The call returns after this time, and a slow command runs on.
    run: cmd => ['exec_command', {cmd, yield_time_ms: 2000}],
    spawn: script => ['collaboration.spawn_agent', {task_name: 'help', message: `PLAY ${script}`}],
  },
  copilot: {
    args: ['--yolo'],
    write: path => ['create', {path, file_text: TEXT}],
    run: command => ['bash', {command, description: 'run'}],
    spawn: script => [
      'task',
      {...task(script), name: 'help', agent_type: 'general-purpose', mode: 'background'},
    ],
  },
  gemini: {
    args: ['--yolo'],
    write: path => ['write_file', {file_path: path, content: TEXT}],
    run: command => ['run_shell_command', {command}],
    spawn: script => ['invoke_agent', {agent_name: 'generalist', prompt: `PLAY ${script}`}],
  },
  opencode1: {
    args: [],
    write: path => ['write', {filePath: path, content: TEXT}],
    run: command => ['bash', {command}],
    spawn: script => ['task', {...task(script), subagent_type: 'general'}],
  },
  opencode2: {
    args: [],
    write: path => ['write', {path, content: TEXT}],
    run: command => ['shell', {command}],
    spawn: script => ['subagent', {...task(script), agent: 'general', background: true}],
  },
  pi: {
    args: [],
    write: path => ['write', {path, content: TEXT}],
    run: command => ['bash', {command}],
  },
  qwen: {
    args: ['--yolo'],
    write: path => ['write_file', {file_path: path, content: TEXT}],
    run: command => ['run_shell_command', {command}],
    spawn: (script, more) => ['agent', {...task(script), ...more}],
  },
};

export const openWithTools = (box, agent, ...args) =>
  box.run('new-tab', '--agent', agent.replace(/\d$/, ''), '--', ...args, ...TOOLS[agent].args);

export const appears = (box, path) => until(() => existsSync(box.path(path)));

/** The id of the checkpoint before a turn, once there is one. A script waits for it where no hook holds the agent. */
export const checkpointBefore = (box, pane, number) =>
  until(
    async () =>
      (await box.json('checkpoints', '-t', pane)).find(({turn, when}) => turn === number && when === 'before')
        ?.id,
  );
