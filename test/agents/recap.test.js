import {appendFileSync, mkdirSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import test from 'ava';
import {callInDialog, questionAbout, summaryOf} from '../../dist/agents/call-wording.js';
import {ownStatusLine} from '../../dist/agents/claude/status-line.js';
import {loadDriver} from '../../dist/agents/driver.js';
import {decodeHook} from '../../dist/agents/hook-codecs.js';
import {loadAgents} from '../../dist/agents/registry.js';
import {takesStatusLine} from '../../dist/agents/status-line.js';
import {agentStoreOf} from '../../dist/agents/store.js';
import {tokensOf} from '../../dist/transcripts/tokens.js';
import {scratchFolder} from '../support/scratch-folder.js';

const [ID, OTHER] = ['01a2cde5-594e-7960-a941-61153327ad23', '01a2cde5-594e-7960-a941-61153327ad24'];
/** This is a little later than the time in those ids. */
const TIME = '2026-12-31T21:00:00.000Z';
const agents = loadAgents();

function write(path, text) {
  mkdirSync(dirname(path), {recursive: true});
  appendFileSync(path, text);
}

async function storeOf(t, name) {
  const home = scratchFolder(t);
  const agentStore = agentStoreOf(agents.get(name), {cwd: '/shop'}, {HOME: home});
  const pathOf = id =>
    name === 'claude'
      ? join(home, `.claude/projects/-shop/${id}.jsonl`)
      : join(home, `.codex/sessions/2026/01/31/rollout-2026-01-31T17-05-00-${id}.jsonl`);
  const add = (id, ...rows) =>
    write(pathOf(id), rows.map(row => `${JSON.stringify({timestamp: TIME, ...row})}\n`).join(''));
  const follow = (await loadDriver(agents.get(name))).follow(ID, agentStore);
  const tokens = (id, counted = new Set()) => tokensOf({agentStore, id}, counted);
  return {pathOf, add, tokens, recap: () => follow({mayHaveMoved: true})};
}

const prompt = content => ({type: 'user', turnOrigin: 'human', message: {content}});
const usage = input => ({
  input_tokens: input / 4,
  cache_creation_input_tokens: input / 4,
  cache_read_input_tokens: input / 2,
  output_tokens: 50,
});
const reply = (id, input, block, more) => ({
  type: 'assistant',
  message: {id, content: [block], usage: usage(input)},
  ...more,
});
const said = text => ({type: 'text', text});
const refusal = more => ({
  type: 'assistant',
  isApiErrorMessage: true,
  error: 'rate_limit',
  message: {id: 'x', model: '<synthetic>', content: [said('API Error: 429')], usage: usage(0)},
  ...more,
});

test('a recap follows a transcript as it grows, through a row that is written in two parts', async t => {
  const {pathOf, add, recap} = await storeOf(t, 'claude');
  add(
    ID,
    prompt('add a retry'),
    reply('a', 400, {type: 'tool_use', id: 'c', name: 'Bash', input: {command: 'ls'}}),
  );
  t.like(await recap(), {prompt: 'add a retry', used: 400, ending: undefined});
  t.like([...(await recap()).calls.values()], [{command: 'ls'}]);
  add(ID, {type: 'user', message: {content: [{type: 'tool_result', tool_use_id: 'c'}]}});
  const row = `${JSON.stringify({timestamp: TIME, ...reply('b', 800, said('\n# Done\x1b[31m\n\nIt  works'))})}\n`;
  write(pathOf(ID), row.slice(0, 60));
  t.like(await recap(), {used: 400, answer: undefined});
  write(pathOf(ID), row.slice(60));
  t.like(await recap(), {
    used: 800,
    answer: '# Done It works',
    ending: {status: 'done', at: Date.parse(TIME)},
  });
  add(
    ID,
    {type: 'system', subtype: 'compact_boundary', compactMetadata: {postTokens: 90}},
    {type: 'user', message: 5},
  );
  t.like(await recap(), {used: 90, prompt: 'add a retry'});
  writeFileSync(pathOf(ID), '');
  t.like(await recap(), {used: undefined, prompt: undefined});
});

test("claude: a plain rate limit is no usage limit, and a refusal's zeros are not the context", async t => {
  const {add, recap} = await storeOf(t, 'claude');
  add(ID, prompt('one'), reply('a', 400, said('ok')), prompt('two'), refusal());
  t.like(await recap(), {used: 400, ending: {status: 'error', message: 'API Error: 429', limit: undefined}});
  add(ID, prompt('three'), refusal({quotaLimits: {status: 'rejected', resetsAt: 1798501786}}));
  add(ID, {type: 'user', message: {content: '<command-name>/model</command-name>'}});
  t.deepEqual((await recap()).ending.limit, {resetsAt: 1798501786000});
  add(ID, prompt('four'), refusal({quotaLimits: {status: 'rejected', resetsAt: 1e300}}));
  t.deepEqual((await recap()).ending.limit, {resetsAt: null});
});

test("claude: a reply counts once for all its blocks, a subagent's counts too, and a branch's copy does not", async t => {
  const {add, tokens} = await storeOf(t, 'claude');
  const first = [reply('a', 400, said('one')), reply('a', 400, said('two'))];
  add(ID, prompt('one'), ...first, refusal());
  add(`${ID}/subagents/agent-x`, reply('s', 40, said('sub'), {isSidechain: true}));
  t.deepEqual(await tokens(ID), {input: 440, cached: 220, output: 100});

  add(OTHER, prompt('one'), ...first, reply('b', 4000, said('new')));
  const counted = new Set();
  await tokens(ID, counted);
  t.deepEqual(await tokens(OTHER, counted), {input: 4000, cached: 2000, output: 50});
  add('branch', prompt('one'), reply('a', 400, said('one'), {forkedFrom: {sessionId: ID}}));
  t.deepEqual(await tokens('branch'), {input: 0, cached: 0, output: 0});
});

const event = payload => ({type: 'event_msg', payload});
const used = input => ({
  input_tokens: input,
  cached_input_tokens: input / 2,
  output_tokens: 50,
  total_tokens: input + 50,
});
const count = (total, last, [short, long] = [12, 34]) =>
  event({
    type: 'token_count',
    info: {total_token_usage: used(total), last_token_usage: used(last), model_context_window: 1000},
    rate_limits: {
      primary: {used_percent: short, window_minutes: 300, resets_at: 1000},
      secondary: {used_percent: long, window_minutes: 10080, resets_at: 2000},
    },
  });
const record = (id, input) => ({type: 'token_usage_record', payload: {response_id: id, usage: used(input)}});

test('codex: a limit resets with the last of its full windows', async t => {
  const {add, recap} = await storeOf(t, 'codex');
  const limited = event({
    type: 'task_complete',
    error: {message: 'No', codex_error_info: 'usage_limit_exceeded'},
  });
  add(ID, count(100, 100, [100, 34]), limited);
  t.like(await recap(), {used: 150, size: 1000, ending: {limit: {resetsAt: 1_000_000}}});
  t.deepEqual((await recap()).quotas.windows[1], {window: '7d', usedPercent: 34, resetsAt: 2_000_000});
  add(ID, count(100, 100, [100, 100]), limited);
  t.like(await recap(), {ending: {limit: {resetsAt: 2_000_000}}});
});

test('codex: running totals are never added up, with or without a record of each request', async t => {
  const {add, tokens} = await storeOf(t, 'codex');
  add(ID, record('a', 100), count(5100, 100), record('b', 200), count(5300, 200), count(5300, 200));
  add(`${ID}_01a2cde5-594e-7960-a941-61153327ad99`, record('c', 1000));
  add(
    '01a2cde5-594e-7960-a941-61153327ad30',
    {type: 'session_meta', payload: {session_id: ID, parent_thread_id: ID}},
    record('d', 10),
  );
  t.deepEqual(await tokens(ID), {input: 1310, cached: 655, output: 200});
  add(
    OTHER,
    {...count(50, 50), timestamp: '2026-01-01T00:00:00Z'},
    count(100, 100),
    count(300, 200),
    count(300, 200),
  );
  t.deepEqual(await tokens(OTHER), {input: 300, cached: 150, output: 100});
});

test('a call is put as a question', t => {
  const asked = (name, input) => questionAbout(summaryOf(name, input), '/shop');
  t.is(asked('Bash', {command: 'npm test\n\x1b]0;x\x07ls'}), 'Allow `npm test ls`?');
  t.is(asked('Write', {file_path: '/shop/src/a.ts'}), 'Allow editing src/a.ts?');
  t.is(
    asked('apply_patch', {command: '*** Begin Patch\n*** Add File: x\n*** Update File: y\n'}),
    'Allow editing x, y?',
  );
  t.is(asked('request_user_input', {questions: [{question: 'Which one?'}]}), 'Which one?');
  t.is(asked('mcp__db__drop', {table: 'users'}), 'Allow mcp__db__drop?');
});

test('of several open calls, the question is about the one in the dialog, and about none if that is not known', t => {
  const calls = ['npm run dev', 'rm -rf build'].map(command => summaryOf('Bash', {command}));
  const found = screen => callInDialog(calls, {screen: () => screen, cwd: '/'})?.command;
  t.is(found('Running rm -rf build\nRunning npm run dev\n│ $ rm -rf\n│ build │'), 'rm -rf build');
  t.is(found('Running rm -rf build\n $ npm run dev'), 'npm run dev');
  t.is(found('Something else'), undefined);
});

test('claude: a turn that leaves only commands running has ended, and one that waits for a subagent has not', async t => {
  const {readReport} = await loadDriver(agents.get('claude'));
  const statusFor = message => readReport({status: 'working', message}, '/').status;
  t.deepEqual(
    [
      '1 shell still running',
      '2 shells, 1 monitor still running',
      '1 shell, 1 agent still running',
      undefined,
    ].map(statusFor),
    ['done', 'done', 'working', 'working'],
  );
  const leavesWork = (...types) =>
    decodeHook({background_tasks: types.map(type => ({type}))}, {isTurn: true}).leavesWork;
  t.deepEqual(
    [leavesWork(), leavesWork('shell', 'monitor'), leavesWork('shell', 'subagent')],
    [false, false, true],
  );
});

test("claude: the user's own status line is found as Claude Code finds it", t => {
  const home = scratchFolder(t);
  const env = {CLAUDE_CONFIG_DIR: join(home, 'config'), CLAUDE_PROJECT_DIR: join(home, 'shop')};
  const line = command => JSON.stringify({statusLine: {type: 'command', command}});
  t.is(ownStatusLine(env), undefined);
  write(join(home, 'config/settings.json'), `\ufeff${line('user')}\r\n`);
  write(join(home, 'shop/.claude/settings.local.json'), '{"statusLine": ');
  t.is(ownStatusLine(env), 'user');
  write(join(home, 'shop/.claude/settings.json'), line('project'));
  t.is(ownStatusLine(env), 'project');
  writeFileSync(join(home, 'shop/.claude/settings.local.json'), line('local'));
  t.is(ownStatusLine(env), 'local');
});

test("claude: Reprise's status line never takes the place of the user's --settings", async t => {
  const [plain, wrapper] = ['plain', 'wrapper'].map(name => join(scratchFolder(t), name));
  write(plain, '#!/bin/sh\nexec real "$@"\n');
  write(wrapper, '#!/bin/sh\nexec real --settings ~/deny.json "$@"\n');
  const takes = (given, agent = agents.get('claude')) =>
    takesStatusLine(agent, {file: plain, args: [], env: {}, ...given});
  t.true(await takes({args: ['--model', 'opus'], env: {ANTHROPIC_AUTH_TOKEN: ''}}));
  t.false(await takes({args: ['--settings=mine.json']}));
  t.false(await takes({file: wrapper}));
  t.false(await takes({env: {CLAUDE_CODE_USE_BEDROCK: '1'}}));
  t.false(await takes({}, {...agents.get('claude'), args: ['--settings', 'mine.json']}));
});
