import {readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {transcripts} from '../../dist/agents/qwen/transcripts.js';
import {Rewound} from '../../dist/agents/parsing/format.js';
import {turnsOf} from '../../dist/agents/parsing/turns.js';
import test from '../support/serial.js';
import {all, readingOf, said, store} from '../support/stored-conversations.js';
import {claude} from '../support/transcripts.js';

const ID = 'aaaaaaaa-0000-4000-8000-000000000000';

const at = seconds => ({timestamp: new Date(seconds * 1000).toISOString()});
const row = (type, parts, more) => ({
  type,
  message: {parts: [parts].flat().map(part => (typeof part === 'string' ? {text: part} : part))},
  ...more,
});
const prompt = (parts, more) => row('user', parts, more);
const answer = (parts, more) => row('assistant', parts, more);
const call = (id, name = 'run_shell_command') => ({functionCall: {id, name, args: {}}});
const result = (id, response, more) =>
  row('tool_result', {functionResponse: {id, name: 'run_shell_command', response}}, more);
const system = (subtype, systemPayload, more) => ({type: 'system', subtype, systemPayload, ...more});
const command = (rawCommand, sentToModel, more) => [
  system('slash_command', {phase: 'invocation', rawCommand, sentToModel}, more),
  system('slash_command', {phase: 'result', rawCommand, outputHistoryItems: []}, more),
];

async function stored(t, lines) {
  const {write, locate, agentStore} = store(t, 'qwen');
  write(`projects/-shop/chats/${ID}.jsonl`, lines);
  const located = await locate(ID);
  const branch = async before => locate((await all('branch', {...located, before}))[0]);
  const from = offset => transcripts.stepsFrom(located.source, agentStore, offset);
  return {...(await readingOf(located)), branch, from, write, agentStore};
}

const conversation = (t, rows) => stored(t, claude.chain(ID, '/shop', rows));

test('a real transcript is read whole, with nothing unknown', async t => {
  const text = readFileSync(new URL('../fixtures/transcripts/qwen/0.24.4.jsonl', import.meta.url), 'utf8');
  const {turns, cwd, unknown} = await stored(t, [text]);
  t.deepEqual([cwd, unknown], ['/home/u/shop', {}]);
  t.like(turns, [
    {
      prompt: 'PLAY together',
      answer: 'played together',
      tools: [{error: false}, {error: true}, {name: 'write_file', error: false}],
      written: ['/home/u/shop/made.txt'],
      interrupted: false,
    },
    {prompt: 'PLAY stopped', interrupted: true},
    {prompt: 'PLAY steered\n\napricot', interrupted: false},
    {prompt: 'look at @pic.png please'},
    {prompt: '/jam plums'},
    {prompt: 'PLAY parent', subthreads: [{report: 'played child'}]},
    {prompt: 'quince', compacted: true},
    undefined,
  ]);
});

test('a prompt is what was typed, without what a hook, an editor or Qwen Code added', async t => {
  const hook = '<qwen:user-prompt-submit-context>\nBe brief.\n</qwen:user-prompt-submit-context>';
  const {turns} = await conversation(t, [
    prompt('<system-reminder>It is Monday.</system-reminder>'),
    prompt(['see @a', '\n--- Content from referenced files ---', 'the file']),
    prompt(['two', hook]),
    prompt(['expanded', hook], {systemPayload: {displayText: 'three', hookContext: 'Be brief.'}}),
    prompt('Check the build.', {subtype: 'cron'}),
    prompt('Go on.', {subtype: 'goal_runtime'}),
    prompt({inlineData: {mimeType: 'image/png', data: ''}}),
  ]);
  t.deepEqual(
    turns.map(({prompt}) => prompt),
    ['see @a', 'two', 'three', ''],
  );
});

test('a slash command is a turn, as typed, if it went to the model', async t => {
  const {turns} = await conversation(t, [
    ...command('/help', false),
    prompt('one'),
    ...command('/stew pears', true),
    prompt('Stew slowly pears'),
    ...command('/goal ship it', false),
    prompt('Work on the goal.', {subtype: 'goal_runtime'}),
    prompt('Go on.', {subtype: 'goal_runtime'}),
    // An older release, and then an editor.
    ...command('/model', undefined, at(10)),
    prompt('four', at(15)),
    ...command('/init', undefined, at(20)),
    prompt('Write a QWEN.md.', at(20.1)),
    prompt('/about'),
    prompt('/review'),
    answer('fine'),
  ]);
  t.deepEqual(said(turns), [
    'one / ',
    '/stew pears / ',
    '/goal ship it / ',
    'four / ',
    '/init / ',
    '/review / fine',
  ]);
});

test('a turn starts at its command, for a branch and for reading on', async t => {
  const {turns, branch, from} = await conversation(t, [
    prompt('one'),
    system('at_command', {userText: 'see @a'}),
    prompt('see @a'),
    ...command('/stew pears', true),
    prompt('Stew slowly pears'),
  ]);
  t.notRegex(readFileSync((await branch(turns[1].at)).source.path, 'utf8'), /@a/);
  t.notRegex(readFileSync((await branch(turns[2].at)).source.path, 'utf8'), /stew/);
  t.like((await turnsOf(from(turns[2].at), {}).next()).value, {id: 'u5', prompt: '/stew pears'});
});

test('a rewind takes its turns away at once, whatever is written beside the chain', async t => {
  const {turns, from, unknown} = await conversation(t, [
    prompt('one'),
    answer('first'),
    prompt('undone'),
    answer('never mind'),
    system('rewind', {}, {parentUuid: 'u1'}),
    system('session_artifact_event', {}, {parentUuid: 'u3'}),
    {type: 'weather', parentUuid: 'u3'},
  ]);
  t.deepEqual(said(turns), ['one / first']);
  t.deepEqual(unknown, {});
  const {turns: before} = await conversation(t, [prompt('one'), answer('first'), prompt('undone')]);
  t.throws(() => [...from(before[1].at)], {instanceOf: Rewound});
});

test('failed and cancelled calls are marked, and the pieces of one message are all read', async t => {
  const output = code => ({
    output: `Command: x\nOutput: Exit Code: 9\nExit Code: ${code}\nSignal: (none)\nProcess Group PGID: 7`,
  });
  const {turns} = await conversation(t, [
    prompt('one'),
    answer(call('a')),
    answer([call('b'), call('c')], {uuid: 'u1', parentUuid: 'u0'}),
    result('a', output(0), {parentUuid: 'u1'}),
    result('b', output(2)),
    result('c', {error: {message: 'no'}}),
    prompt('two'),
    answer(call('d')),
    result('d', {error: '[Operation Cancelled]'}, {toolCallResult: {status: 'cancelled'}}),
  ]);
  t.like(turns, [
    {tools: [{error: false}, {error: true}, {error: true, result: '{"message":"no"}'}], interrupted: false},
    {tools: [{error: true}], interrupted: true},
  ]);
});

test('a subagent’s report, and the reply to it, go to the turn that launched it', async t => {
  const notice = '<task-notification><task-id>child</task-id><result>found it</result></task-notification>';
  const {turns} = await conversation(t, [
    prompt('one'),
    answer(call('a', 'agent')),
    result('a', {output: 'Background agent launched successfully.\ntask_id: child (internal)'}),
    prompt('two'),
    answer('sure'),
    prompt(notice, {subtype: 'notification'}),
    answer('it is done'),
  ]);
  t.deepEqual(said(turns), ['one / it is done', 'two / sure']);
  t.deepEqual(turns[0].subthreads, [{id: 'child', report: 'found it'}]);
});

test('a conversation that another one started is not the user’s', async t => {
  const {turns} = await conversation(t, [
    system('parent_session', {parentSessionId: 'b'}),
    prompt('inner'),
    answer('done'),
  ]);
  t.deepEqual(turns, []);
});

test('unknown rows and parts are counted, and a branch keeps them', async t => {
  const {turns, unknown, branch} = await conversation(t, [
    prompt('one'),
    system('weather'),
    {type: 'song'},
    answer([{hologram: {}}, {text: 'first', mood: 'glad'}]),
    prompt('Sing.', {subtype: 'chorus'}),
    {type: 'loose', uuid: undefined, parentUuid: undefined},
  ]);
  const expected = {'system weather': 1, song: 1, 'part hologram': 1, 'user chorus': 1, loose: 1};
  t.deepEqual([said(turns), unknown], [['one / first'], expected]);
  t.deepEqual((await readingOf(await branch(Infinity))).unknown, expected);
});

test('a branch has the background subagents of the turns that it keeps, as its own', async t => {
  const {turns, branch, write, agentStore} = await conversation(t, [
    prompt('one', at(10)),
    prompt('two', at(20)),
  ]);
  for (const [name, seconds, isBackgrounded] of [
    ['early', 11, true],
    ['awaited', 12, false],
    ['late', 21, true],
  ]) {
    const path = `projects/-shop/subagents/${ID}/agent-${name}`;
    write(`${path}.meta.json`, [{parentSessionId: ID, createdAt: at(seconds).timestamp, isBackgrounded}]);
    write(`${path}.jsonl`, [{sessionId: ID}]);
  }
  const {id} = (await branch(turns[1].at)).source;
  const folder = join(agentStore.home, 'projects/-shop/subagents', id);
  t.like(
    readdirSync(folder).map(name => [name, JSON.parse(readFileSync(join(folder, name), 'utf8'))]),
    [['agent-early.jsonl', {sessionId: id}], ['agent-early.meta.json', {parentSessionId: id}], undefined],
  );
});
