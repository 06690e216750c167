import {createHash} from 'node:crypto';
import {readFileSync, truncateSync, utimesSync} from 'node:fs';
import {driver} from '../../dist/agents/gemini/driver.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {outline, readingOf, storeIn} from '../support/stored-conversations.js';

const ID = 'aaaaaaaa-0000-4000-8000-000000000000';
const HASH = createHash('sha256').update('/work/my shop').digest('hex');
const HEADER = {sessionId: ID, projectHash: HASH};

const user = (id, text, more) => ({id, type: 'user', content: [{text}], ...more});
const reply = (id, content, more) => ({id, type: 'gemini', content, model: 'flash', ...more});
const madeUp = (id, ...content) => ({id, type: 'gemini', content});
const turn = word => [user(word, word), reply(`${word}!`, `ack: ${word}`)];
const response = (id, output) => ({functionResponse: {id, name: 'run_shell_command', response: {output}}});
const command = (id, output) => ({
  id,
  name: 'run_shell_command',
  status: 'success',
  result: [response(id, output)],
});
const documentOf = (messages, more) => [JSON.stringify({...HEADER, messages, ...more}, null, 2)];
const idsOf = rows => rows.map(({id}) => id);

function emptyStore(t, {home = scratchFolder(t), cwd = '/elsewhere'} = {}) {
  const store = storeIn({HOME: home}, 'gemini', {cwd});
  let writtenAt = 0;
  /** Each file is newer than the one before. */
  const add = (lines, {folder = 'shop', minute = 1, extension = 'jsonl', id = ID} = {}) => {
    const name = `session-2026-01-01T00-0${minute}-${id.slice(0, 8)}.${extension}`;
    const path = store.write(`.gemini/tmp/${folder}/chats/${name}`, lines);
    utimesSync(path, ++writtenAt, writtenAt);
    return path;
  };
  return {...store, add, outlines: async (id = ID) => (await store.turnsOf(id)).map(outline)};
}

function logged(t, rows) {
  const store = emptyStore(t);
  store.add([HEADER, ...rows]);
  return store;
}

const START = ['apricot', 'PLAY work | ✓✗✓'];
const MIDDLE = ['PLAY slow | ✗ | interrupted', 'cherry | compacted', 'damson'];
const STEERED = [...START, '@notes.txt is what', '/review the cart', ...MIDDLE, 'PLAY wait\n\nuse tea | ✓'];
const EXPANDED = ['@notes.txt is what?', 'Review this with care: the cart'];
/** Later versions take back a turn that was stopped or refused before any reply. */
const UNANSWERED = ['HOLD on | interrupted', 'FAIL now | interrupted'];

for (const [name, expected] of Object.entries({
  '0.4.0.json': ['apricot', 'PLAY work', ...EXPANDED, 'PLAY slow', 'cherry | compacted'],
  '0.20.0.json': [...START, ...EXPANDED, ...MIDDLE, ...UNANSWERED, 'elder', 'fig'],
  '0.33.0.json': [...STEERED, ...UNANSWERED, 'elder', 'fig'],
  '0.42.0.jsonl': [...STEERED, ...UNANSWERED, 'elder', 'fig'],
  '0.56.0.jsonl': [...STEERED, 'elder', 'fig'],
  '0.72.0.jsonl': [...STEERED, 'elder'],
})) {
  const text = readFileSync(new URL(`../fixtures/transcripts/gemini/${name}`, import.meta.url), 'utf8');
  const file = {id: /"sessionId": ?"(.*?)"/.exec(text)[1], extension: name.split('.').at(-1)};

  test(`${name} is read, and cut before any turn`, async t => {
    const store = emptyStore(t);
    store.add([text], file);
    const {turns, cwd, unknown} = await store.read(file.id);
    t.deepEqual([turns.map(outline), cwd, unknown], [expected, '/home/u/shop', {}]);
    t.is(turns[1].answer, 'played work');
    t.deepEqual(turns[1].written, turns[1].tools.length > 0 ? ['/home/u/shop/made.txt'] : []);
    const gist = turn => [outline(turn), turn.id, turn.time, turn.answer];
    for (const [at, turn] of [...turns, undefined].entries()) {
      const branch = await store.turnsOf(await store.cutBefore(file.id, turn));
      t.deepEqual(branch.map(gist), turns.slice(0, at).map(gist));
    }
  });

  test(`${name} keeps its first turns wherever it breaks off after them`, async t => {
    const store = emptyStore(t);
    for (let end = text.indexOf('@notes.txt'); end < text.length; end += 499) {
      store.add([text.slice(0, end)], file);
      t.deepEqual((await store.outlines(file.id)).slice(0, 2), expected.slice(0, 2), `at ${end}`);
    }
  });
}

test("what Gemini, an editor or a hook put in the user's role is no turn and no part of one", async t => {
  const shown = {displayContent: [{text: 'one'}]};
  const store = logged(t, [
    user('a', '<hook_context>at the start</hook_context>'),
    user('b', "Here is the user's editor context as a JSON object.\n{}"),
    user('c', '/help'),
    {id: 'd', type: 'user', content: 'one<hook_context>more</hook_context>'},
    reply('e', 'first'),
    user('f', 'Please continue.', shown),
    user('g', 'System: Please continue.'),
    user('h', '[System: You successfully executed a tool but returned an empty response.]'),
    user('i', 'The tests still fail.', shown),
    {id: 'j', type: 'user', content: '[Function Response: read_many_files]tea'},
    reply('k', 'second'),
    ...turn('Please continue.'),
    ...turn('/etc/hosts has a <state_snapshot>'),
  ]);
  t.deepEqual(await store.outlines(), ['one', 'Please continue.', '/etc/hosts has a <state_snapshot>']);
});

test('a skill that the user chose leaves the turn before as it was', async t => {
  const skill = {name: 'activate_skill', args: {name: 'tidy'}};
  const store = logged(t, [
    user('a', 'one'),
    reply('b', 'first', {toolCalls: [{id: 'chosen', status: 'success', ...skill}]}),
    madeUp('c', {functionCall: skill}),
    madeUp('d', {text: '[The previous response was interrupted before it completed.]'}),
    user('e', 'the shelf', {displayContent: [{text: '/tidy the shelf'}]}),
    reply('f', '', {toolCalls: [{id: 'own', status: 'success', ...skill}]}),
  ]);
  t.deepEqual(await store.outlines(), ['one', '/tidy the shelf | ✓']);
});

test('a command has failed by the last lines of its own result, even once that is masked', async t => {
  const outputs = [
    'Output: Exit Code: 1\nExit Code: 1\nError: (none)\nExit Code: 0\nSignal: (none)',
    'Output: a log\nExit Code: 1\nand more\nProcess Group PGID: 7',
    'Output: no\nExit Code: 2',
    'Output: (empty)\nSignal: 9\nProcess Group PGID: 7',
    'Command was automatically cancelled because it exceeded the timeout',
  ];
  const result = outputs.map((output, at) => response(`c${at}`, output));
  const store = logged(t, [
    user('a', 'one'),
    reply('b', '', {toolCalls: outputs.map((_, at) => ({...command(`c${at}`), result}))}),
    {$patch: {id: 'b', toolCalls: [{id: 'c2', result: [response('c2', 'masked')]}]}},
  ]);
  t.deepEqual(await store.outlines(), ['one | ✓✓✗✗✗']);
});

const COMPACTED = [
  ...['one', 'two', 'three'].flatMap(turn),
  user('summary', '<state_snapshot>so far</state_snapshot>'),
  madeUp('accepted', {text: 'Got it. Thanks for the additional context!'}),
  user('copy', 'three'),
  madeUp('copy!', {text: 'ack: three'}),
  {$patch: {removeIds: idsOf(['one', 'two', 'three'].flatMap(turn))}},
];

test("a rewind to a compacted turn's copy undoes the turn, and one to the summary undoes all", async t => {
  const after = $rewindTo =>
    logged(t, [...COMPACTED, ...turn('four'), {$rewindTo}, ...turn('five')]).outlines();
  t.deepEqual(await after('four'), ['one', 'two', 'three | compacted', 'five']);
  t.deepEqual(await after('copy'), ['one', 'two | compacted', 'five']);
  t.deepEqual(await after('summary'), ['five']);
});

test('a log that breaks off in the middle of a compaction has each turn once', async t => {
  t.deepEqual(await logged(t, COMPACTED.slice(0, -1)).outlines(), ['one', 'two', 'three | compacted']);
});

test('a file that begins with a summary has the turns that follow it', async t => {
  t.deepEqual(await logged(t, COMPACTED.slice(6)).outlines(), ['three']);
});

test('messages that a new order leaves out come first', async t => {
  const rows = [...turn('two'), ...turn('one'), {$patch: {orderIds: idsOf(turn('two'))}}];
  t.deepEqual(await logged(t, rows).outlines(), ['one', 'two']);
});

test('a branch has what later became of the messages that it keeps', async t => {
  const store = logged(t, [
    user('hook', '<hook_context>more</hook_context>'),
    ...turn('one'),
    ...turn('two'),
    {$patch: {updates: [{id: 'one!', content: 'changed'}], removeIds: ['hook']}},
    {$set: {summary: 'Both', directories: ['/shop', '/lib']}},
  ]);
  const branch = await store.cutBefore(ID, (await store.turnsOf(ID))[1]);
  t.like(await store.read(branch), {title: undefined, turns: [{answer: 'changed'}, undefined]});
  t.regex(await store.textOf(branch), /"removeIds":\["hook"\][^]*"directories":\["\/shop","\/lib"\]/);
  t.notRegex(await store.textOf(branch), /two/);
});

test('unknown rows, messages and parts are counted and copied', async t => {
  const strange = [{$fold: 'one'}, {id: 'a', type: 'oracle'}, madeUp('b', {song: 1}), {$patch: {pinIds: []}}];
  const store = logged(t, [...turn('one'), ...strange, ...turn('two')]);
  const {turns, unknown} = await store.read(ID);
  t.deepEqual(unknown, {$fold: 1, oracle: 1, 'part song': 1, '$patch.pinIds': 1});
  t.deepEqual((await store.read(await store.cutBefore(ID, turns[1]))).unknown, unknown);
});

test('a branch is refused if it would write over an unknown change', async t => {
  const store = logged(t, [
    ...turn('one'),
    {$fold: 'one!'},
    ...turn('two'),
    {$patch: {id: 'one!', content: 'a'}},
  ]);
  await t.throwsAsync(store.cutBefore(ID, (await store.turnsOf(ID))[1]), {message: /would lose .*\$fold/});
});

test('a log with no header is listed and read, but not branched', async t => {
  const store = emptyStore(t);
  store.add([
    user('a', 'one'),
    reply('b', '', {toolCalls: [{...command('c', ''), args: {sessionId: 'other'}}]}),
  ]);
  t.like(await store.read('aaaaaaaa'), {turns: [{prompt: 'one'}], unknown: {'missing header': 1}});
  await t.throwsAsync(store.cutBefore('aaaaaaaa'), {message: /has lost its header/});
});

test('a file that cannot be read says why', async t => {
  const store = emptyStore(t);
  const path = store.add([documentOf(turn('one'))[0].slice(0, 200)], {extension: 'json'});
  await t.throwsAsync(store.read(ID), {message: /breaks off before any whole message/});
  truncateSync(path, 200 * 1024 * 1024);
  await t.throwsAsync(store.read(ID), {message: /too large to read/});
  store.add(['no JSON\n'], {id: 'bbbbbbbb'});
  await t.throwsAsync(store.read('bbbbbbbb'), {message: /neither a header nor a message/});
});

test('of the files with one id, the one that Gemini resumes is read', async t => {
  const store = emptyStore(t);
  store.add(documentOf(turn('one')), {folder: HASH, extension: 'json'});
  store.add([HEADER, ...turn('one'), ...turn('two')]);
  store.add(documentOf(turn('one')), {extension: 'json'});
  store.add(documentOf(turn('errand'), {kind: 'subagent'}), {minute: 2, extension: 'json'});
  store.add([HEADER, {$set: {messages: [user('a', '<session_context>')]}}], {minute: 3});
  t.is((await store.sources()).length, 1);
  t.deepEqual(await store.outlines(), ['one', 'two']);
  t.true(await driver.hasTurns(ID, store.agentStore));
});

test('a conversation that went on in another file is read and branched as one', async t => {
  const store = emptyStore(t);
  store.add(documentOf([...turn('three'), ...turn('four')]), {minute: 2, extension: 'json'});
  store.add(documentOf([...turn('one'), ...turn('two')]), {extension: 'json'});
  const turns = await store.turnsOf(ID);
  t.deepEqual(turns.map(outline), ['one', 'two', 'three', 'four']);
  for (const [at, turn] of turns.entries())
    t.deepEqual(await store.turnsOf(await store.cutBefore(ID, turn)), turns.slice(0, at));
});

test('a folder named by hash is matched to the launch, to a known project, or to a path that was used', async t => {
  const store = emptyStore(t);
  const add = messages => store.add(documentOf(messages), {folder: HASH, extension: 'json'});
  add(turn('one'));
  t.is((await store.read(ID)).cwd, undefined);
  const within = emptyStore(t, {home: store.home, cwd: '/work/my shop/src'});
  t.is((await within.read(ID)).cwd, '/work/my shop');
  t.not((await within.sourceOf(ID)).stamp, (await store.sourceOf(ID)).stamp);

  const read = {id: 'c', name: 'read_file', status: 'success', args: {absolute_path: '/work/my shop/src/a'}};
  add([user('a', 'one'), reply('b', '', {toolCalls: [read]})]);
  t.like(await store.read(ID), {cwd: '/work/my shop', turns: [{files: ['/work/my shop/src/a']}]});

  add(turn('one'));
  store.write('.gemini/projects.json', [{projects: {'/work/my shop': 'my-shop'}}]);
  t.is((await store.read(ID)).cwd, '/work/my shop');
});

test('a document is found in a folder of copies, under any name', async t => {
  const store = emptyStore(t);
  store.write('copies/kept.json', documentOf(turn('one'.repeat(5000)), {summary: 'Kept'}));
  store.write('copies/package.json', [{name: 'shop'}]);
  const [source, ...others] = await store.looseIn(`${store.home}/copies`);
  t.deepEqual([source.id, others], [ID, []]);
  t.is((await readingOf({agentStore: store.agentStore, source})).title, 'Kept');
});

test('a prompt that is only a picture says so', async t => {
  const store = logged(t, [user('a', '', {content: [{inlineData: {data: ''}}]}), reply('b', 'a dot')]);
  t.deepEqual(await store.outlines(), ['[Image]']);
});

test('a log whose first row was torn after its brace is not taken for a document', async t => {
  const store = emptyStore(t);
  store.add(['{\n', HEADER, ...turn('apricot')]);
  t.deepEqual(await store.outlines(), ['apricot']);
});
