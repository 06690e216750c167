// Takes a real agent through each state that it has, and checks its row of the overview in each.
import {execFileSync} from 'node:child_process';
import {mkdirSync, readFileSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import {withRealAgents} from './real-agents.js';

const QUESTION = {
  question: 'Which database?',
  header: 'DB',
  options: ['a', 'b'].map(label => ({label, description: label})),
};

function editJson(box, path, changes) {
  box.write(path, JSON.stringify({...JSON.parse(readFileSync(box.path(path), 'utf8')), ...changes}));
}

const openCode = shell => ({
  id: 'opencode',
  prepare: box => editJson(box, '../.config/opencode/opencode.json', {permission: {bash: 'ask'}}),
  command: [shell, {command: 'touch quince', description: 'Make a file'}],
  question: ['question', {questions: [QUESTION]}],
  repeatsInterrupt: true,
  size: null,
});

/** `size` is that of its context, and `distrust` makes it ask about a folder that it has not been told to trust. */
const AGENTS = {
  claude: {
    args: ['--permission-mode', 'default'],
    command: ['Bash', {command: 'touch quince'}],
    question: ['AskUserQuestion', {questions: [{...QUESTION, multiSelect: false}]}],
    size: 1_000_000,
    distrust() {},
  },
  codex: {
    args: ['-a', 'on-request', '-s', 'read-only', '--enable', 'default_mode_request_user_input'],
    command: [
      'exec_command',
      {cmd: 'touch quince', sandbox_permissions: 'require_escalated', justification: 'x'},
    ],
    question: ['.request_user_input', {questions: [{...QUESTION, id: 'db'}]}],
    used: 40_050,
    size: 475_000,
    distrust() {},
  },
  gemini: {
    command: ['run_shell_command', {command: 'touch quince'}],
    question: ['ask_user', {questions: [{...QUESTION, type: 'choice'}]}],
    size: null,
    distrust: box => delete box.env.GEMINI_CLI_TRUST_WORKSPACE,
  },
  copilot: {
    command: ['bash', {command: 'touch quince', description: 'Make a file'}],
    question: [
      'ask_user',
      {message: QUESTION.question, requestedSchema: {properties: {db: {type: 'string'}}}},
    ],
    interrupt: 'C-c',
    size: 128_000,
    distrust() {},
  },
  opencode1: openCode('bash'),
  opencode2: openCode('shell'),
  qwen: {
    args: ['--approval-mode', 'default'],
    command: ['run_shell_command', {command: 'touch quince', is_background: false}],
    question: ['ask_user_question', {questions: [{...QUESTION, multiSelect: false}]}],
    size: null,
    distrust: box => editJson(box, '../.qwen/settings.json', {security: {folderTrust: {enabled: true}}}),
  },
  pi: {size: 128_000, distrust: box => box.write('../new/.pi/settings.json', '{}')},
};

export async function checkEveryState(t, name) {
  const {id = name, args = [], prepare, command, question, interrupt = 'Escape', ...agent} = AGENTS[name];
  const {box, model, hear, say, answer, status, row} = await withRealAgents(t, name);
  prepare?.(box);
  const pane = await box.run('new-tab', '--agent', id, '--', ...args);
  const call = ([tool, input]) => `TOOL ${tool} ${JSON.stringify(input)}`;
  const isAnswered = async () => (await box.pane(pane)).status !== 'blocked';
  await status(pane, 'idle');

  await say(pane, 'TOKENS 40000');
  const context = {used: agent.used ?? 40_000, size: agent.size};
  t.like(await row(pane, ({context}) => context), {
    status: 'done',
    unseen: true,
    detail: 'ack: TOKENS 40000',
    context,
  });
  t.truthy((await row(pane)).task);
  t.like((await box.json('usage')).panes, [
    {id: pane, tokens: {input: 40_000, cached: 20_000, output: 50}, context},
  ]);

  if (command) {
    await hear(pane, call(command));
    await status(pane, 'blocked');
    await row(pane, ({detail}) => detail === 'Allow `touch quince`?');
    await answer(pane, 'Enter', isAnswered);
    await status(pane, 'done');
    await hear(pane, call(question));
    await status(pane, 'blocked');
    await row(pane, ({detail}) => detail?.startsWith('Which database?'));
    await answer(pane, 'Escape', isAnswered);
    // Copilot goes on with its turn when a question is dismissed.
    t.is((await row(pane, ({status}) => status !== 'working')).status, name === 'copilot' ? 'done' : 'idle');
  }

  await hear(pane, 'HOLD');
  await status(pane, 'working');
  // OpenCode wants the key twice, and may take two that come together for one.
  if (agent.repeatsInterrupt)
    await answer(pane, interrupt, async () => (await box.pane(pane)).status !== 'working');
  else await box.ask('send-keys', '-t', pane, interrupt);
  t.is((await row(pane, ({status}) => status !== 'working')).status, 'idle');
  model.release();

  // Some agents put the prompt back in the composer.
  await box.ask('send-keys', '-t', pane, 'C-u');
  await hear(pane, 'FAIL');
  await status(pane, 'error,done');
  t.is((await box.pane(pane)).status, 'error');
  t.regex((await row(pane)).detail, /mock refusal/);

  if (!agent.distrust) return;
  mkdirSync(box.path('../new'), {recursive: true});
  execFileSync('git', ['init', '--quiet'], {cwd: box.path('../new'), env: box.env});
  agent.distrust(box);
  const wary = await box.run('new-tab', '--agent', id, '--cwd', box.path('../new'));
  await status(wary, 'blocked');
  t.regex((await row(wary)).detail, /trust.*\?$/i);
  // Claude Code puts its cursor back on "No" if a key comes in the first moment.
  if (name === 'claude') await delay(1000);
  if (name === 'claude')
    await answer(wary, 'Down', async () => /❯ Yes/.test(await box.ask('capture', '-t', wary)));
  await answer(wary, 'Enter');
  await status(wary, 'idle');
  t.like(await row(wary), {unseen: false, detail: null});
}
