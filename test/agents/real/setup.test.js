import {existsSync, mkdirSync, readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {MockModel} from '../support/mock-model.js';
import {withRealAgents} from '../support/real-agents.js';

const COMMIT =
  'git init -q && echo .claude/worktrees > .gitignore && git add . && git -c user.name=test -c user.email=test@example.com commit -qm start';

async function lab(t, agent) {
  const tools = await withRealAgents(t, agent);
  const {box, model, answer, status} = tools;
  const shows = (pane, wanted) =>
    until(
      async () => wanted.test(await box.ask('capture', '-t', pane)),
      async () => `${wanted} in pane ${pane}:\n${await box.ask('capture', '-t', pane)}`,
    );
  const conversation = async pane => (await box.pane(pane)).conversation;
  return {
    ...tools,
    shows,
    conversation,
    request: word => JSON.parse(model.requests.findLast(({prompts}) => prompts.at(-1)?.includes(word)).body),
    /** Types one of the agent's own commands. With `confirmed`, Enter answers the dialog that may come first. */
    async command(pane, line, shown, confirmed) {
      await status(pane, 'idle,done');
      await box.ask('send', '-t', pane, '--enter', line);
      await shows(pane, shown);
      if (confirmed)
        await answer(pane, 'Enter', async () => confirmed.test(await box.ask('capture', '-t', pane)));
    },
    /** A rewind leaves the turn's prompt in the composer. */
    async rewind(pane, turn, prompt) {
      await box.run('rewind', '-t', pane, '--turn', String(turn), '--yes');
      await shows(pane, new RegExp(`[❯›]\\s${prompt}[^❯›]*$`));
      await box.run('send-keys', '-t', pane, 'C-u');
    },
  };
}

/** Tells Claude Code that the user trusts a folder. */
function trust(box, folder) {
  const settings = JSON.parse(readFileSync(box.path('../.claude.json'), 'utf8'));
  settings.projects[folder] = {hasTrustDialogAccepted: true};
  box.write('../.claude.json', JSON.stringify(settings));
}

/** The rows of a conversation's file. */
function rowsOf(box, store, id) {
  const path = box.files(join(box.home, store)).findLast(path => path.endsWith(`${id}.jsonl`));
  return readFileSync(path, 'utf8').trim().split('\n').map(JSON.parse);
}

test('claude: mode, model, effort and added folders hold in every way of reopening', async t => {
  const {box, say, status, shows, command, request, stored, conversation, crashAndRevive, rewind} = await lab(
    t,
    'claude',
  );
  const extra = box.path('../extra');
  mkdirSync(extra);
  trust(box, extra);
  await box.run('-d');
  const args = ['--permission-mode', 'acceptEdits', '--model', 'haiku', '--disallowedTools', 'WebFetch'];
  let pane = await box.run('new-tab', '--agent', 'claude', '--', ...args);
  await say(pane, 'apricot');
  await command(pane, '/model sonnet', /Switch model\?|Set model to/, /Set model to/);
  await command(pane, '/effort low', /Set effort level/);
  await command(
    pane,
    `/add-dir ${extra}`,
    /Yes, for this session|as a working directory/,
    /as a working directory/,
  );
  await box.run('send-keys', '-t', pane, 'S-Tab');
  await shows(pane, /plan mode on/);
  await say(pane, 'banana');
  await stored(pane, 2);
  // Claude Code saved the model and the effort as defaults, which another pane could change.
  box.write('../.claude/settings.json', '{}');

  const isAsItWas = (way, word) => {
    const body = request(word);
    t.like(body, {model: request('banana').model, output_config: {effort: 'low'}}, way);
    return body;
  };
  const holds = async (way, pane, word) => {
    await say(pane, word);
    const {tools} = isAsItWas(way, word);
    t.false(
      tools.some(({name}) => name === 'WebFetch'),
      way,
    );
    const id = await conversation(pane);
    const isPrompt = row => row.turnOrigin && row.message.content === word;
    const rows = await until(
      () => rowsOf(box, '.claude/projects', id).some(isPrompt) && rowsOf(box, '.claude/projects', id),
    );
    t.is(rows.find(isPrompt).permissionMode, 'plan', way);
    t.true(
      readFileSync(`/proc/${(await box.pane(pane)).pid}/cmdline`, 'utf8').includes(`--add-dir\0${extra}\0`),
      way,
    );
  };
  t.regex(request('banana').model, /sonnet/);

  const fork = await box.run('fork', '-t', pane, '--yes');
  await holds('fork', fork, 'cherry');
  await box.run('close', '-t', fork, '--yes');
  await crashAndRevive();
  await holds('revival', pane, 'damson');
  await stored(pane, 3);
  await rewind(pane, 2, 'banana');
  await holds('rewind to before the changes', pane, 'elder');
  await stored(pane, 2);
  const {id: checkpoint} = (await box.json('checkpoints', '-t', pane)).find(
    ({turn, when}) => turn === 1 && when === 'after',
  );
  await box.run('restore', checkpoint, '-t', pane, '--scope', 'conversation', '--yes');
  await holds('restore', pane, 'fig');
  await stored(pane, 2);
  await rewind(pane, 1, 'apricot');
  await holds('rewind to an empty conversation', pane, 'grape');
  const {id} = await stored(pane, 1);
  await box.run('close', '-t', pane, '--yes');
  await box.run('--resume', id, '--auto-approve', 'hazel');
  t.false(isAsItWas('headless', 'hazel').tools.some(({name}) => name === 'WebFetch'));
  pane = await box.run('resume', id, '-d');
  await holds('history, after a headless turn', pane, 'juniper');

  // Claude Code's own resume takes up neither a mode nor a model in which no turn was taken.
  await command(pane, '/model opus', /Switch model\?|Set model to Opus/, /Set model to Opus/);
  // Its transcript lags its screen, and only the transcript tells of a model.
  await until(() => /Set model to \S*Opus/.test(JSON.stringify(rowsOf(box, '.claude/projects', id))));
  await box.run('send-keys', '-t', pane, 'S-Tab', 'S-Tab');
  await shows(pane, /manual mode on/);
  await crashAndRevive();
  await status(pane, 'idle');
  await shows(pane, /manual mode on.*\s*$/);
  await box.run('queue', '-t', pane, 'add', 'TOOL Write {"file_path": "asked.txt", "content": "x"}');
  await status(pane, 'blocked');
  t.regex(request('asked.txt').model, /opus/);
  t.false(existsSync(box.path('asked.txt')));
});

test('claude: the setup follows an approved plan, /clear and its own /resume', async t => {
  const {box, say, answer, status, shows, command, request, stored, conversation, crashAndRevive} = await lab(
    t,
    'claude',
  );
  await box.run('-d');
  const other = await box.run('new-tab', '--agent', 'claude', '--', '--model', 'sonnet');
  await say(other, 'apricot');
  const {id} = await stored(other, 1);
  await box.run('close', '-t', other, '--yes');

  const pane = await box.run('new-tab', '--agent', 'claude', '--', '--permission-mode', 'plan');
  await status(pane, 'idle');
  await box.run('send', '-t', pane, '--enter', 'TOOL ExitPlanMode {}');
  await status(pane, 'blocked');
  await shows(pane, /1\. Yes/);
  await answer(pane, 'Enter');
  await status(pane, 'done');
  const modeShown = async () => /[⏸⏵] ([a-z ]+) on\b[^⏸⏵]*$/.exec(await box.ask('capture', '-t', pane))?.[1];
  const mode = await until(async () => ![undefined, 'plan mode'].includes(await modeShown()) && modeShown());
  const planned = await conversation(pane);
  await command(pane, '/clear', /./);
  await until(async () => (await conversation(pane)) !== planned);
  await command(pane, `/resume ${id}`, /ack: apricot/);
  await until(async () => (await conversation(pane)) === id);
  const resumedIn = await until(modeShown);
  await crashAndRevive();
  await say(pane, 'banana');
  t.is(request('banana').model, request('apricot').model);
  t.is(await modeShown(), resumedIn);

  await box.run('close', '-t', pane, '--yes');
  const reopened = await box.run('resume', planned, '-d');
  await status(reopened, 'idle');
  await shows(reopened, new RegExp(`${mode} on`));
});

test('claude: another provider is never sent the conversation unasked', async t => {
  const {box, model, status, shows, stored, crashAndRevive} = await lab(t, 'claude');
  const second = await MockModel.start(t);
  const say = async (pane, word) => {
    await status(pane, 'idle,done');
    await box.ask('send', '-t', pane, '--enter', word);
    await until(() => second.turn(word));
    await status(pane, 'done');
    return second.turn(word);
  };
  await box.run('-d');
  await box.enter('%1', `ANTHROPIC_BASE_URL=${second.url} claude`);
  await say('%1', 'apricot');
  const {id} = await stored('%1', 1);
  const fork = await box.run('fork', '-t', '%1', '--yes');
  t.deepEqual(await say(fork, 'banana'), ['apricot', 'banana']);
  await box.run('close', '-t', fork, '--yes');

  await crashAndRevive();
  await shows('%1', /ANTHROPIC_BASE_URL had another value/);
  t.regex((await box.attempt('send', '-t', '%1', '--enter', 'cherry')).stderr, /ANTHROPIC_BASE_URL/);
  const headless = await box.attempt('--resume', id, 'damson');
  t.is(headless.status, 1);
  t.regex(headless.stderr, /ANTHROPIC_BASE_URL/);
  await box.run('send-keys', '-t', '%1', 'Enter');
  await shows('%1', /a shell instead/);
  await box.enter('%1', `ANTHROPIC_BASE_URL=${second.url} reprise resume ${id}`);
  t.deepEqual(await say('%1', 'elder'), ['apricot', 'elder']);
  t.deepEqual(model.requests, []);
  t.deepEqual(
    box.filesHolding(second.url).filter(path => path.startsWith(box.dataDir)),
    [],
  );
});

for (const {way, args = [], enter} of [
  {way: '--worktree with no name', args: ['--worktree']},
  {way: 'EnterWorktree', enter: 'TOOL EnterWorktree {"name": "side"}'},
]) {
  test(`claude: after ${way}, the conversation and its branches go on in that worktree`, async t => {
    const {box, say, stored, crashAndRevive, rewind} = await lab(t, 'claude');
    await box.exec(['sh', '-c', COMMIT]);
    await box.run('-d');
    const write = name => `TOOL Write {"file_path": "${name}", "content": "x"}`;
    let pane = await box.run(
      'new-tab',
      '--agent',
      'claude',
      '--',
      '--permission-mode',
      'acceptEdits',
      ...args,
    );
    await say(pane, enter ?? 'apricot');
    const [name] = readdirSync(box.path('.claude/worktrees'));
    const worktree = box.path(`.claude/worktrees/${name}`);
    box.write(join(worktree, 'sub/work'), 'x');
    await say(pane, 'TOOL Bash {"command": "cd sub"}');
    await stored(pane, 2);
    const worksThere = async (how, pane) => {
      await say(pane, write(how));
      t.true(existsSync(join(worktree, how)), how);
      t.is((await box.pane(pane)).cwd, worktree, how);
    };
    await crashAndRevive();
    await worksThere('revival', pane);
    await stored(pane, 3);
    const fork = await box.run('fork', '-t', pane, '--yes');
    await worksThere('fork', fork);
    await box.run('close', '-t', fork, '--yes');
    await rewind(pane, 3, 'TOOL Write');
    await worksThere('rewind', pane);
    const {id} = await stored(pane, 3);
    await box.run('close', '-t', pane, '--yes');
    await box.run('--resume', id, '--auto-approve', write('headless'));
    t.true(existsSync(join(worktree, 'headless')));
    pane = await box.run('resume', id, '-d');
    await worksThere('history', pane);
    t.deepEqual(readdirSync(box.path('.claude/worktrees')), [name]);
  });
}

test('claude: a folder that it was sent to with /cd is where it comes back', async t => {
  const {box, say, command, stored, crashAndRevive} = await lab(t, 'claude');
  const other = box.path('../other');
  mkdirSync(other);
  trust(box, other);
  const pane = await box.run('new-tab', '--agent', 'claude', '--', '--permission-mode', 'acceptEdits');
  await say(pane, 'apricot');
  await command(pane, `/cd ${other}`, /Moved to/);
  await until(async () => (await box.pane(pane)).cwd === other);
  await stored(pane, 1);
  await crashAndRevive();
  t.is((await say(pane, 'TOOL Write {"file_path": "moved", "content": "x"}'))[0], 'apricot');
  t.true(existsSync(join(other, 'moved')));
});

test('codex: permissions, plan mode, model and effort hold in every way of reopening', async t => {
  const {box, say, shows, command, request, stored, conversation, crashAndRevive, rewind} = await lab(
    t,
    'codex',
  );
  mkdirSync(box.path('../extra'));
  await box.run('-d');
  const args = ['--yolo', '-m', 'gpt-6-sol', '--add-dir', box.path('../extra')];
  let pane = await box.run('new-tab', '--agent', 'codex', '--', ...args);
  const keys = (...keys) => box.run('send-keys', '-t', pane, ...keys);
  await say(pane, 'apricot');
  await stored(pane, 1);
  await box.run('checkpoint', 'unchanged', '-t', pane);
  await say(pane, 'blackberry');
  await command(pane, '/permissions', /4\. Read Only/);
  await keys('4');
  await shows(pane, /requested: Read Only/);
  await command(pane, '/model', /Select Model/);
  await keys('2');
  await shows(pane, /Select Reasoning Level/);
  await keys('Down', 'Down', 's');
  await shows(pane, /GPT-6\.2-Sol high/);
  await keys('S-Tab');
  await shows(pane, /Plan mode/);

  const holds = async (way, pane, word, mode = 'plan') => {
    await say(pane, word);
    const id = await conversation(pane);
    await until(() =>
      rowsOf(box, '.codex/sessions', id).some(({payload}) => payload.last_agent_message?.includes(word)),
    );
    const {payload} = rowsOf(box, '.codex/sessions', id).findLast(({type}) => type === 'turn_context');
    t.like(payload, {sandbox_policy: {type: 'read-only'}, approval_policy: 'on-request'}, way);
    t.is(payload.collaboration_mode?.mode ?? 'default', mode, way);
    t.like(request(word), {model: 'gpt-6.2-sol', reasoning: {effort: 'medium'}}, way);
  };
  await crashAndRevive();
  await holds('revival, with no turn since the changes', pane, 'banana');
  const fork = await box.run('fork', '-t', pane, '--yes');
  await holds('fork', fork, 'cherry');
  await box.run('close', '-t', fork, '--yes');
  await stored(pane, 3);
  await rewind(pane, 2, 'blackberry');
  await holds('rewind to before the changes', pane, 'elder');
  await stored(pane, 2);
  await box.run('restore', 'unchanged', '-t', pane, '--scope', 'conversation', '--yes');
  await holds('restore', pane, 'damson');
  const {id} = await stored(pane, 2);
  await box.run('close', '-t', pane, '--yes');
  await box.run('--resume', id, '--auto-approve', 'fig');
  t.is(request('fig').model, 'gpt-6.2-sol');
  pane = await box.run('resume', id, '-d');
  await holds('history, after a headless turn', pane, 'grape');
  await stored(pane, 4);
  await rewind(pane, 1, 'apricot');
  await holds('rewind to an empty conversation', pane, 'hazel');
});

test('codex: less permission holds before a first turn, under another key, and after its own /resume', async t => {
  const {box, say, status, shows, command, stored, crashAndRevive} = await lab(t, 'codex');
  mkdirSync(box.path('../extra'));
  await box.run('-d');
  let pane = await box.run('new-tab', '--agent', 'codex', '--', '--yolo', '--add-dir', box.path('../extra'));
  const sandboxIn = async (word, turns) => {
    await say(pane, word);
    const {id} = await stored(pane, turns);
    return rowsOf(box, '.codex/sessions', id).findLast(({type}) => type === 'turn_context').payload
      .sandbox_policy.type;
  };
  const choose = async (key, name) => {
    await command(pane, '/permissions', new RegExp(`${key}\\. ${name}`));
    await box.run('send-keys', '-t', pane, key);
    await shows(pane, new RegExp(`(requested:|updated to) ${name}`));
  };
  await choose('1', 'Ask for approval');
  await crashAndRevive();
  t.is(await sandboxIn('apricot', 1), 'workspace-write');

  await choose('4', 'Read Only');
  box.env.OPENAI_API_KEY = 'dummy';
  await crashAndRevive();
  await status(pane, 'blocked');
  await box.run('send-keys', '-t', pane, '1');
  t.is(await sandboxIn('banana', 2), 'read-only');

  const {conversation} = await box.pane(pane);
  await box.run('close', '-t', pane, '--yes');
  pane = await box.run('new-tab', '--agent', 'codex');
  t.is(await sandboxIn('cherry', 1), 'workspace-write');
  await command(pane, `/resume ${conversation}`, /ack: banana/);
  await until(async () => (await box.pane(pane)).conversation === conversation);
  await crashAndRevive();
  t.is(await sandboxIn('damson', 3), 'read-only');
});

test('codex: a provider that its settings no longer have leaves a pane that can start', async t => {
  const {box, say, shows, command, crashAndRevive} = await lab(t, 'codex');
  const pane = await box.run('new-tab', '--agent', 'codex');
  await say(pane, 'apricot');
  const {conversation} = await box.pane(pane);
  await command(pane, '/clear', /./);
  await until(async () => (await box.pane(pane)).conversation !== conversation);
  const settings = readFileSync(box.path('../.codex/config.toml'), 'utf8');
  box.write(
    '../.codex/config.toml',
    settings.replace('= "mock"\n', '= "other"\n').replace('providers.mock', 'providers.other'),
  );
  await crashAndRevive();
  await shows(pane, /Start Anyway/);
  t.regex((await box.pane(pane)).launch.reason, /^it exited with status 1, saying: \w[^[$]*`mock` not found/);
  await box.run('send-keys', '-t', pane, '1');
  t.deepEqual(await say(pane, 'banana'), ['banana']);
});

test('codex: text that its approval dialog drops is followed by no Enter', async t => {
  const {box, status, shows} = await lab(t, 'codex');
  const pane = await box.run('new-tab', '--agent', 'codex', '--', '-s', 'read-only', '-a', 'on-request');
  const call = {cmd: 'touch asked', sandbox_permissions: 'require_escalated', justification: 'May I?'};
  await status(pane, 'idle');
  await box.run('send', '-t', pane, '--enter', `TOOL exec_command ${JSON.stringify(call)}`);
  await status(pane, 'blocked');
  await shows(pane, /Yes, proceed/);
  for (const text of ['and then the tests', 'two\nlines']) {
    const sent = await box.attempt('send', '-t', pane, '--enter', text);
    t.is(sent.status, 1);
    t.regex(sent.stderr, /is asking something/);
  }
  t.is((await box.pane(pane)).status, 'blocked');
  t.false(existsSync(box.path('asked')));
});

test('codex: its own worktree, and a folder that it was sent to with /cd, are where it comes back', async t => {
  const {box, say, command, stored, crashAndRevive} = await lab(t, 'codex');
  await box.exec(['sh', '-c', `${COMMIT} && mkdir sub`]);
  const inWorktree = await box.run('new-tab', '--agent', 'codex', '--', '--yolo', '--worktree');
  const moved = await box.run('new-tab', '--agent', 'codex', '--', '--yolo');
  const touch = name => `TOOL exec_command {"cmd": "touch ${name}"}`;
  await say(inWorktree, touch('before'));
  await say(moved, 'apricot');
  await command(moved, `/cd ${box.path('sub')}`, /Working directory changed/);
  await Promise.all([
    stored(inWorktree, 1),
    stored(moved, 1),
    until(async () => (await box.pane(moved)).cwd === box.path('sub')),
  ]);
  await crashAndRevive();
  await say(inWorktree, touch('after'));
  t.deepEqual(await say(moved, touch('moved')), ['apricot', touch('moved')]);
  const {cwd} = await box.pane(inWorktree);
  t.regex(cwd, /\.codex\/worktrees\//);
  t.deepEqual([join(cwd, 'before'), join(cwd, 'after'), box.path('sub/moved')].map(existsSync), [
    true,
    true,
    true,
  ]);
});
