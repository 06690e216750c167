import {existsSync, mkdirSync, readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {holds, until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const REPOSITORY =
  'git init -q && git -c user.name=test -c user.email=test@example.com commit --allow-empty -m start';

function editJson(box, path, edit) {
  const settings = JSON.parse(readFileSync(box.path(path), 'utf8'));
  edit(settings);
  box.write(path, JSON.stringify(settings));
}

const writing = path => `write_file ${JSON.stringify({file_path: path, content: 'hi'})}`;
const touching = tool => path =>
  `${tool} ${JSON.stringify({command: `touch ${path}`, description: 'Touch'})}`;

const openCode = {
  id: 'opencode',
  variable: 'OPENCODE_API_KEY',
  question: 'Permission required',
  configure: box =>
    editJson(box, '../.config/opencode/opencode.json', settings => {
      settings.provider.mock.models.second = {variants: {high: {reasoningEffort: 'high'}}};
      Object.assign(settings, {permission: {bash: 'ask'}, agent: {plan: {prompt: 'You only plan.'}}});
    }),
  async changeModel({press, pick}) {
    await press(['C-x', 'm'], 'Select model');
    await pick('second', /● mock/, 'Select variant');
    await pick('high', 'Default', 'second mock · high');
  },
  model: 'second',
  sent: () => ['You only plan.', '"reasoning_effort":"high"'],
};

/**
 * Each is launched with one model and leave to edit. `changeModel` comes before a turn, and `changeMode` after the
 * last one. `sent` is what else the model must then be sent, and `question` is how the agent asks about `edit`.
 */
const AGENTS = {
  gemini: {
    args: ['--yolo', '-m', 'gemini-2.5-flash'],
    variable: 'GOOGLE_GEMINI_BASE_URL',
    edit: writing,
    question: 'Apply this change?',
    async changeModel({command}) {
      await command('/model set gemini-2.5-pro ', 'Model set to');
      // A further Enter trusts the folder.
      await command('/directory add ../extra ', 'Successfully added directories');
    },
    changeMode: ({press}) => press('C-y', 'to accept edits'),
    model: 'gemini-2.5-pro',
    // It refuses an edit outside its folders, and does not ask.
    folder: '../extra',
    whenNew: ({pick}) => pick('1', 'Do you trust', 'Type your message'),
  },
  copilot: {
    args: ['--yolo', '--model', 'first'],
    variable: 'COPILOT_PROVIDER_BASE_URL',
    edit: touching('bash'),
    question: 'Do you want to run this command?',
    async changeModel({command}) {
      await command('/model second', 'Model changed');
      await command('/add-dir ../extra', 'Added directory');
      await command('/cwd sub', 'MCP Servers reloaded');
    },
    changeMode: ({command}) => command('/allow-all off', 'Interactive · Manual Approval'),
    model: 'second',
    sent: box => [
      `Current working directory: ${box.path('sub')}\\n* Additional directories available for file access:\\n  - \`${box.path('../extra')}\``,
    ],
  },
  opencode1: {
    ...openCode,
    args: ['--auto', '-m', 'mock/mock', '--agent', 'build'],
    edit: touching('bash'),
    async changeMode({press, pick}) {
      await press('Tab', 'Plan auto ·');
      await press('C-p', 'Commands');
      await pick('Disable auto-approve', 'Switch model', '┃  Plan ·');
    },
  },
  opencode2: {
    ...openCode,
    edit: touching('shell'),
    async changeModel(steps) {
      await openCode.changeModel(steps);
      await steps.command('/cd sub/', 'Moved to');
    },
    changeMode: ({press}) => press('BTab', '┃  Plan ·'),
    sent: box => [...openCode.sent(), `Working directory: ${box.path('sub')}`],
  },
  qwen: {
    args: ['--yolo', '-m', 'mock'],
    variable: 'OPENAI_BASE_URL',
    edit: writing,
    question: 'Apply this change?',
    configure: (box, url) =>
      editJson(box, '../.qwen/settings.json', settings => {
        const openai = ['mock', 'second'].map(id => ({id, envKey: 'OPENAI_API_KEY', baseUrl: `${url}/v1`}));
        settings.modelProviders = {openai};
      }),
    async changeModel({command}) {
      await command('/model second ', 'Model: second');
      await command('/directory add ../extra ', 'Successfully added directories');
    },
    async changeMode({press}) {
      await press('BTab', 'plan mode (');
      await press('BTab', 'Ask permissions (');
    },
    model: 'second',
    sent: box => [box.path('../extra')],
  },
  pi: {
    args: ['--model', 'mock/mock', '--thinking', 'off'],
    variable: 'OPENAI_API_KEY',
    configure: box =>
      editJson(box, '../.pi/agent/models.json', ({providers}) =>
        providers.mock.models.push({id: 'second', reasoning: true}),
      ),
    changeModel: ({press}) => press('C-p', /second • /),
    changeMode: ({press}) => press('BTab', 'Thinking level: minimal'),
    model: 'second',
    sent: () => ['"reasoning_effort":"minimal"'],
  },
};

/** Each step does something in a pane, and waits until the screen shows its effect. */
function stepsIn(box, pane) {
  const press = async (keys, effect) => {
    await box.ask('send-keys', '-t', pane, ...[keys].flat());
    await box.captured(pane, effect);
  };
  /** The first Enter may only accept a completion. One too many does nothing in an empty composer. */
  const command = async (text, effect) => {
    await box.ask('send', '-t', pane, '--enter', text);
    const again = setInterval(() => box.attempt('send-keys', '-t', pane, 'Enter'), 2000);
    await box.captured(pane, effect).finally(() => clearInterval(again));
  };
  /** `others` is gone from a list once the text has filtered it. */
  const pick = async (text, others, effect) => {
    await box.captured(pane, others);
    await box.ask('send-keys', '-t', pane, text);
    await until(async () => !holds(await box.ask('capture', '-t', pane), others));
    await press('Enter', effect);
  };
  return {press, command, pick};
}

for (const [name, agent] of Object.entries(AGENTS)) {
  const {id = name, args = [], folder = 'sub', sent = () => [], variable, edit, question} = agent;
  test(`${name}: a changed setup holds however the conversation is reopened`, async t => {
    const {box, model, say, hear, status, stored, crashAndRevive} = await withRealAgents(t, name);
    for (const folder of ['sub', '../extra']) mkdirSync(box.path(folder));
    agent.configure?.(box, model.url);

    const checkRequest = word => {
      const request = model.requests.findLast(({prompts}) => prompts.at(-1)?.includes(word));
      t.is(request.model, agent.model, word);
      t.deepEqual(
        sent(box).filter(text => !request.body.includes(text)),
        [],
        word,
      );
    };
    const check = async (pane, word) => {
      const file = box.path(`${folder}/${word}`);
      await hear(pane, edit ? `${word} TOOL ${edit(file)}` : word);
      checkRequest(word);
      if (!edit) return status(pane, 'done');
      await until(async () => existsSync(file) || (await box.ask('capture', '-t', pane)).includes(question));
      t.false(existsSync(file), word);
    };

    await box.run('-d');
    const pane = await box.run('new-tab', '--agent', id, '--', ...args);
    for (const prompt of ['apricot', 'banana']) await say(pane, prompt);
    await stored(pane, 2);
    await box.run('checkpoint', 'unchanged', '-t', pane);
    await agent.changeModel(stepsIn(box, pane));
    await say(pane, 'cherry');
    const {conversation} = await box.pane(pane);
    await until(async () => (await box.json('show', conversation)).turns.at(-1).answer.endsWith('cherry'));
    await agent.changeMode(stepsIn(box, pane));

    const fork = await box.run('fork', '-t', pane, '--yes');
    await check(fork, 'forked');
    await box.run('close', '-t', fork, '--yes');

    await crashAndRevive();
    await check(pane, 'revived');

    await box.run('restore', 'unchanged', '-t', pane, '--scope', 'conversation', '--yes');
    await check(pane, 'restored');

    await box.run('rewind', '-t', pane, '--turn', '2', '--yes');
    await check(pane, 'rewound');
    await until(async () => (await box.json('show', (await box.pane(pane)).conversation)).turns.length === 2);
    await box.run('rewind', '-t', pane, '--turn', '1', '--yes');
    await agent.whenNew?.(stepsIn(box, pane));
    await check(pane, 'afresh');
    await box.run('close', '-t', pane, '--yes');

    // Its leave to edit must be gone again when the conversation is reopened.
    const made = box.path(`${folder}/headless`);
    await box.run('--resume', conversation, '--auto-approve', edit ? `TOOL ${edit(made)}` : 'headless');
    checkRequest('headless');
    t.is(existsSync(made), edit !== undefined);

    const reopened = await box.run('resume', conversation);
    await check(reopened, 'reopened');

    await crashAndRevive({[variable]: `${model.url}/other`});
    await box.captured(reopened, variable);
    t.like(await box.pane(reopened), {pid: null});
  });
}

for (const name of ['gemini', 'copilot', 'qwen']) {
  test(`${name}: a worktree that it made for itself is where it comes back`, async t => {
    const {box, model, say, stored, crashAndRevive} = await withRealAgents(t, name);
    await box.exec(['sh', '-c', REPOSITORY]);
    const worktrees = async () =>
      (await box.exec(['git', 'worktree', 'list', '--porcelain'])).stdout.match(/(?<=^worktree ).*/gm);
    if (name === 'gemini')
      editJson(box, '../.gemini/settings.json', settings => (settings.experimental = {worktrees: true}));
    // Its worktrees are beside the project.
    if (name === 'copilot')
      box.write('../.copilot/config.json', JSON.stringify({trustedFolders: [box.home]}));
    await box.run('-d');
    const pane = await box.run('new-tab', '--agent', name, '--', '--worktree');
    await say(pane, 'apricot');
    await stored(pane, 1);
    const [, worktree] = await worktrees();

    await crashAndRevive();
    t.deepEqual(await say(pane, 'banana'), ['apricot', 'banana']);
    t.true(model.requests.find(({prompts}) => prompts.at(-1) === 'banana').body.includes(worktree));
    t.like(await box.pane(pane), {cwd: worktree});
    t.deepEqual(await worktrees(), [box.project, worktree]);
  });
}

test('qwen: a fork stays in the worktree that a tool entered', async t => {
  const {box, say, stored} = await withRealAgents(t, 'qwen');
  await box.exec(['sh', '-c', REPOSITORY]);
  const pane = await box.run('new-tab', '--agent', 'qwen', '--', '--yolo');
  await say(pane, 'TOOL enter_worktree {"name":"side"}');
  await stored(pane, 1);
  const fork = await box.run('fork', '-t', pane, '--yes');
  t.regex(await box.captured(fork, '⎇'), /⎇ worktree-side/);
});

test('gemini: a prompt for a revived or rewound conversation waits until its turns are loaded', async t => {
  const {box, model, say, stored, crashAndRevive} = await withRealAgents(t, 'gemini');
  await box.run('-d');
  const pane = await box.run('new-tab', '--agent', 'gemini');
  await say(pane, 'apricot');
  await stored(pane, 1);
  // With its own checkpoints on, it shows its composer and then waits for git before it loads anything.
  editJson(box, '../.gemini/settings.json', ({general}) => (general.checkpointing = {enabled: true}));
  box.install('git', '#!/bin/sh\n[ "$1" = --version ] && sleep 4\nexec /usr/bin/git "$@"\n');
  await crashAndRevive();
  t.deepEqual(await say(pane, 'banana'), ['apricot', 'banana']);
  // Here the composer of its last launch is still on the screen.
  await stored(pane, 2);
  await box.run('rewind', '-t', pane, '--turn', '2', '--yes');
  await box.run('send', '-t', pane, '--enter', ' pie');
  t.deepEqual(await until(() => model.turn('banana pie')), ['apricot', 'banana pie']);
});

test('copilot: what was chosen before the first prompt holds, though it is recorded only then', async t => {
  const {box, model, say, status, stored, crashAndRevive} = await withRealAgents(t, 'copilot');
  await box.run('-d');
  const pane = await box.run('new-tab', '--agent', 'copilot', '--', '--yolo', '--model', 'first');
  const {press, command} = stepsIn(box, pane);
  await status(pane, 'idle');
  await press('BTab', 'Plan ·');
  await crashAndRevive();
  await status(pane, 'idle');
  t.regex(await box.ask('capture', '-t', pane), /Plan · Allow All/);

  await command('/model second', 'Model changed');
  await command('/allow-all off', 'Plan · Manual Approval');
  await box.ask('list');
  await say(pane, 'apricot');
  await stored(pane, 1);
  await crashAndRevive();
  await say(pane, 'banana');
  t.like(
    model.requests.findLast(({prompts}) => prompts.at(-1)?.includes('banana')),
    {model: 'second'},
  );
});

test('copilot: a fork lacks the leave that was just taken back, though the transcript does not say so yet', async t => {
  const {box, say, hear, status, stored} = await withRealAgents(t, 'copilot');
  await box.run('-d');
  const pane = await box.run('new-tab', '--agent', 'copilot', '--', '--yolo');
  const {press, command} = stepsIn(box, pane);
  await say(pane, 'apricot');
  await stored(pane, 1);
  const path = `../.copilot/session-state/${(await box.pane(pane)).conversation}/events.jsonl`;
  const recorded = async text => {
    await until(() => readFileSync(box.path(path), 'utf8').includes(text));
    return readFileSync(box.path(path), 'utf8');
  };
  await press('BTab', 'Plan ·');
  await press('BTab', 'Autopilot ·');
  const lagging = await recorded('"newMode":"autopilot"');
  await press('BTab', 'Interactive · Allow All');
  await command('/allow-all off', 'Interactive · Manual Approval');
  await recorded('"allowAllPermissions":false');
  box.write(path, lagging);

  const fork = await box.run('fork', '-t', pane, '--yes');
  await status(fork, 'idle');
  t.regex(await box.captured(fork, /(Interactive|Autopilot) · /), /Interactive · Manual Approval/);
  await hear(fork, `TOOL ${touching('bash')(box.path('made'))}`);
  await box.captured(fork, 'Do you want to run this command?');
  t.false(existsSync(box.path('made')));
});
