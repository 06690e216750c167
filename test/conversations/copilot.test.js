import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {transcripts} from '../../dist/agents/copilot/transcripts.js';
import {turnsOf} from '../../dist/agents/parsing/turns.js';
import test from '../support/serial.js';
import {all, readingOf, said, store} from '../support/stored-conversations.js';

const ID = 'aaaaaaaa-0000-4000-8000-000000000000';

const event = (type, data = {}, more = {}) => ({type, data, ...more});
const prompt = (content, data, more) => event('user.message', {content, ...data}, more);
const answer = (content, data, more) => event('assistant.message', {content, ...data}, more);
const calls = (...ids) => answer('', {toolRequests: ids.map(toolCallId => ({toolCallId, name: 'bash'}))});
const result = (toolCallId, content, data) =>
  event('tool.execution_complete', {toolCallId, success: true, result: {content}, ...data});
const paste = name => `<pasted_content file="/elsewhere/files/${name}" size="30 KB" lines="9" />`;

async function conversation(t, rows, beside = {}) {
  const {write, locate} = store(t, 'copilot');
  const numbered = rows.map((row, at) => (typeof row === 'string' ? row : {id: `e${at}`, ...row}));
  write(`session-state/${ID}/events.jsonl`, numbered);
  for (const [name, text] of Object.entries(beside)) write(`session-state/${ID}/${name}`, [text]);
  const located = await locate(ID);
  const branch = async before => locate((await all('branch', {...located, before}))[0]);
  return {...(await readingOf(located)), located, branch};
}

test('a real transcript is read whole, with nothing unknown', async t => {
  const text = readFileSync(
    new URL('../fixtures/transcripts/copilot/1.0.102.jsonl', import.meta.url),
    'utf8',
  );
  const {turns, cwd, unknown} = await conversation(t, [text]);
  t.deepEqual([cwd, unknown], ['/home/u/shop', {}]);
  t.like(turns, [
    {
      prompt: 'PLAY together',
      answer: 'played together',
      tools: [{error: false}, {error: true}, {name: 'create', error: false}],
      written: ['/home/u/shop/made.txt'],
      interrupted: false,
    },
    {prompt: 'PLAY parent', tools: [{name: 'task'}, undefined], subthreads: [{report: 'played child'}]},
    {prompt: 'PLAY stopped', interrupted: true},
    {prompt: 'PLAY steered\n\napricot', interrupted: false},
    {prompt: 'HOLD on'},
    {prompt: 'banana', answer: 'ack: banana'},
    {prompt: 'look at @pic.png please'},
    {prompt: '/jam plums'},
    undefined,
  ]);
});

test('what Copilot put in the user’s role is no turn', async t => {
  const {turns} = await conversation(t, [
    prompt('<skill-context name="jam">\nBoil it.\n</skill-context>'),
    prompt('<skill-context name="jam">Boil it.</skill-context>\n\none'),
    prompt('Boil it.', {source: 'skill-jam'}),
    prompt('Go on.', {isAutopilotContinuation: true}),
    prompt('', {agentMode: 'autopilot'}),
    prompt('<system_notification>A command has ended.</system_notification>'),
    answer('first'),
    prompt('<b>two</b>', {agentMode: 'autopilot'}),
    prompt('', {attachments: [{type: 'blob'}]}),
  ]);
  t.deepEqual(said(turns), ['one / first', '<b>two</b> / ', ' / ']);
});

test('the reason for which a hook kept Copilot going is no turn, though the same words may be typed later', async t => {
  const {turns} = await conversation(t, [
    prompt('one'),
    event('hook.end', {hookType: 'agentStop', output: {decision: 'block', reason: 'Run the tests.'}}),
    prompt('Run the tests.', {delivery: 'queued'}),
    answer('they pass'),
    prompt('Run the tests.'),
  ]);
  t.deepEqual(said(turns), ['one / they pass', 'Run the tests. / ']);
});

test('a command has failed if its status is not zero, however the release says so', async t => {
  const {turns} = await conversation(t, [
    prompt('one'),
    calls('a', 'b', 'c', 'd', 'e'),
    result('e', 'it said <exited with exit code 1>\n<exited with exit code 0>'),
    result('d', 'ok\n<shellId: 1 completed with exit code 0>', {shellExecution: {exitCode: 0}}),
    result('c', 'no\n<shellId: 2 completed with exit code 2>'),
    result('b', 'no\n<exited with exit code 127>'),
    result('a', 'no', {shellExecution: {exitCode: 3}}),
  ]);
  t.deepEqual(
    turns[0].tools.map(({error}) => error),
    [true, true, true, false, false],
  );
  t.false(turns[0].interrupted);
});

test("a failed request cuts its turn short, unless it was a subagent's", async t => {
  const error = (errorType, more) => event('session.error', {errorType}, more);
  const {turns, unknown} = await conversation(t, [
    ...[prompt('one'), error('quota')],
    ...[prompt('two'), error('query', {agentId: 'child'}), answer('yes'), error('other')],
  ]);
  t.deepEqual([turns.map(({interrupted}) => interrupted), unknown], [[true, false], {}]);
});

test('a subagent in the background reports with its own last words', async t => {
  const inner = [{parentToolCallId: 'a'}, {agentId: 'child'}];
  const {turns} = await conversation(t, [
    prompt('one'),
    calls('a'),
    event('subagent.started', {toolCallId: 'a'}, inner[1]),
    result('a', 'Agent started in background with agent_id: child.'),
    prompt('inner', {}, inner[1]),
    answer('first'),
    prompt('two'),
    answer('found it', ...inner),
  ]);
  t.deepEqual(said(turns), ['one / first', 'two / ']);
  t.deepEqual(turns[0].subthreads, [{id: 'a', report: 'found it'}]);
});

test('a file that begins in the middle of a turn is read, and a compaction that failed is none', async t => {
  const time = '2026-01-02T03:04:05.000Z';
  const {turns} = await conversation(t, [
    result('lost', 'ok'),
    answer('first', {}, {timestamp: time}),
    event('session.compaction_complete', {success: false}),
    prompt('two'),
    event('session.compaction_complete', {success: true}),
  ]);
  t.like(turns, [
    {prompt: '', answer: 'first', time, compacted: false},
    {prompt: 'two', compacted: true},
  ]);
});

test('the workspace gives the name that the user chose, and the folder where the transcript has none', async t => {
  const about = async (start, yaml) => {
    const {cwd, title} = await conversation(t, [event('session.start', start), prompt('one')], {
      'workspace.yaml': yaml,
    });
    return [cwd, title];
  };
  t.deepEqual(await about({}, "cwd: /old\nname: 'Jo''s: jam'\nuser_named: true\n"), ['/old', "Jo's: jam"]);
  t.deepEqual(await about({context: {cwd: '/shop'}}, 'cwd: /moved\nname: one\nuser_named: false\n'), [
    '/shop',
    undefined,
  ]);
});

test('unknown events and damaged lines are counted, and a branch keeps the first', async t => {
  const {turns, unknown, hasGaps, branch} = await conversation(t, [
    prompt('one'),
    {type: 'session.weather'},
    event('assistant.song', {content: 'la'}),
    event('model.messages_snapshot'),
    {type: 'assistant.turn_end'},
    '{"type":"assist\n',
    answer('first'),
  ]);
  t.deepEqual(said(turns), ['one / first']);
  t.deepEqual([unknown, hasGaps], [{'session.weather': 1, 'assistant.song': 1, 'damaged line': 1}, true]);
  t.deepEqual((await readingOf(await branch(Infinity))).unknown, {'session.weather': 1, 'assistant.song': 1});
  t.falsy((await conversation(t, [prompt('one'), event('session.weather')])).hasGaps);
});

test('a branch that stops before a skill does not have the skill in force', async t => {
  const {turns, branch, located} = await conversation(t, [
    prompt('one'),
    answer('first'),
    event('skill.invoked', {trigger: 'user-invoked'}),
    prompt('/jam plums'),
  ]);
  t.notRegex(readFileSync((await branch(turns[1].at)).source.path, 'utf8'), /skill/);
  const {value} = await turnsOf(
    transcripts.stepsFrom(located.source, located.agentStore, turns[1].at),
    {},
  ).next();
  t.like(value, {id: 'e3', prompt: '/jam plums', at: turns[1].at});
});

test('a branch has its own workspace, without the pastes and checkpoints of the turns that it leaves out', async t => {
  const {turns, branch} = await conversation(
    t,
    [
      prompt(paste('paste-1.txt')),
      event('session.compaction_complete', {checkpointNumber: 1}),
      prompt(`${paste('paste-1.txt')} ${paste('paste-2.txt')}`),
      event('session.compaction_complete', {checkpointNumber: 2}),
    ],
    {
      'files/paste-1.txt': 'plums',
      'files/paste-2.txt': 'pears',
      'checkpoints/index.md': '| # | Title |\n| 1 | One |\n| 2 | Two |\n',
      'checkpoints/001-one.md': '',
      'checkpoints/002-two.md': '',
      'plan.md': '',
      'inuse.7.lock': '',
      'workspace.yaml': `id: ${ID}\ncwd: /shop\nname: Jam\nsummary_count: 2\n`,
    },
  );
  const cut = await branch(turns[1].at);
  const folder = dirname(cut.source.path);
  t.deepEqual(readdirSync(folder, {recursive: true}).sort(), [
    'checkpoints',
    'checkpoints/001-one.md',
    'checkpoints/index.md',
    'events.jsonl',
    'files',
    'files/paste-1.txt',
    'plan.md',
    'workspace.yaml',
  ]);
  t.is(readFileSync(join(folder, 'checkpoints/index.md'), 'utf8'), '| # | Title |\n| 1 | One |\n');
  t.is(
    readFileSync(join(folder, 'workspace.yaml'), 'utf8'),
    `id: ${cut.source.id}\ncwd: /shop\nsummary_count: 1\n`,
  );
  t.deepEqual(said((await readingOf(cut)).turns), ['plums / ']);
  t.true(existsSync(join(dirname((await branch(Infinity)).source.path), 'files/paste-2.txt')));
});

test('a conversation from before Copilot had folders is branched without its neighbours', async t => {
  const {write, locate} = store(t, 'copilot');
  write(`session-state/${ID}.jsonl`, [prompt('one'), answer('first')]);
  const branch = await locate((await all('branch', {...(await locate(ID)), before: Infinity}))[0]);
  t.deepEqual(readdirSync(dirname(branch.source.path)), ['events.jsonl']);
  t.deepEqual(said((await readingOf(branch)).turns), ['one / first']);
});
