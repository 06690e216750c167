import {readFileSync} from 'node:fs';
import {readFromBookmark} from '../../dist/transcripts/following.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {outline, storeIn} from '../support/stored-conversations.js';

const ID = 'aaaaaaaa-0000-4000-8000-000000000000';
const HEADER = {type: 'session', version: 3, id: ID, cwd: '/shop'};

const message = (role, content, more) => ({type: 'message', message: {role, content, ...more}});
const user = text => message('user', [{type: 'text', text}]);
const reply = text => message('assistant', [{type: 'text', text}]);
const call = (id, name, more) => message('assistant', [{type: 'toolCall', id, name, arguments: {}}], more);
const result = (toolCallId, text, more) =>
  message('toolResult', [{type: 'text', text}], {toolCallId, ...more});
/** Row N gets the id `rN`, and the row before as its parent unless it names another. */
const linked = rows =>
  rows.map((row, at) => ({id: `r${at}`, parentId: at > 0 ? `r${at - 1}` : null, ...row}));

function stored(t, lines, id = ID) {
  const store = storeIn({HOME: scratchFolder(t)}, 'pi');
  store.write(`sessions/--shop--/2026_${id}.jsonl`, lines);
  return store;
}

const reading = (t, rows) => stored(t, [HEADER, ...linked(rows)]).read(ID);

const START = ['apricot', 'PLAY work | ✓✗✓'];
const END = [
  'PLAY slow | ✗ | interrupted',
  'cherry | compacted',
  'damson',
  'PLAY wait | ✓',
  'use tea',
  'FAIL now | interrupted',
  'elder',
];
const EARLY = {turns: [...START, ...END, '/quit'], title: undefined};
const LATER = {turns: [...START, '/skill:review the cart', ...END], title: 'Cart work'};

for (const [version, expected] of Object.entries({
  '0.13.2': EARLY,
  '0.31.1': EARLY,
  '0.57.1': LATER,
  '0.73.1': LATER,
  '0.85.0': LATER,
  '1.10.0': LATER,
})) {
  test(`what pi ${version} wrote is read, and cut before any turn`, async t => {
    const text = readFileSync(
      new URL(`../fixtures/transcripts/pi/${version}.jsonl`, import.meta.url),
      'utf8',
    );
    const {id} = JSON.parse(text.split('\n', 1)[0]);
    const store = stored(t, [text], id);
    const {turns, title, cwd, unknown} = await store.read(id);
    t.deepEqual({turns: turns.map(outline), title}, expected);
    t.deepEqual([cwd, unknown], ['/home/u/shop', {}]);
    t.like(turns[1], {answer: 'played work', written: ['/home/u/shop/made.txt']});
    for (const [at, turn] of turns.entries())
      t.deepEqual(await store.turnsOf(await store.cutBefore(id, turn)), turns.slice(0, at));
  });
}

test('a request that failed is an interruption only if pi did not try again', async t => {
  const failed = call('lost', 'bash', {stopReason: 'error'});
  const {turns} = await reading(t, [
    ...[user('retried'), failed, {type: 'context_edit'}, failed, reply('yes')],
    ...[user('too long'), failed, {type: 'compaction'}, reply('yes')],
    ...[user('given up'), failed, user('last'), failed],
  ]);
  t.deepEqual(turns.map(outline), [
    'retried',
    'too long | compacted',
    'given up | ? | interrupted',
    'last | ? | interrupted',
  ]);
});

test('attached files and skills are shown as they were typed', async t => {
  const {turns} = await reading(t, [
    user(
      '<file name="/shop/a">\none\ntwo\n</file>\n<file name="/shop/b.png">[Image]\n[Resized]</file>\ncompare',
    ),
    user('<skill name="tidy" location="/s/SKILL.md">\nBe neat.\n</skill>'),
    message('user', 'what is a <file name="x"></file>\n'),
  ]);
  t.deepEqual(turns.map(outline), [
    '@/shop/a @/shop/b.png compare',
    '/skill:tidy',
    'what is a <file name="x"></file>\n',
  ]);
});

test("what extensions and the user's own commands add is no turn, and is known", async t => {
  const {turns, unknown} = await reading(t, [
    ...['system', 'bashExecution', 'hookMessage', 'custom'].map(role => message(role, 'aside')),
    ...['custom', 'custom_message', 'branch_summary', 'label', 'usage'].map(type => ({
      type,
      content: 'aside',
    })),
    user('one'),
    message('assistant', null),
  ]);
  t.deepEqual([turns.map(outline), unknown], [['one'], {}]);
});

test("an early version's failed command is marked, and a script's writes are listed", async t => {
  const write = (path, status) => ({name: 'write', arguments: {path}, status});
  const {turns} = await reading(t, [
    user('one'),
    call('a', 'bash'),
    result('a', 'Command failed\n\nCommand exited with code 1', {toolName: 'bash', isError: false}),
    call('b', 'codemode'),
    result('b', '', {nestedCalls: {calls: [write('made', 'ok'), write('refused', 'error')]}}),
  ]);
  t.like(turns[0], {tools: [{error: true}, {error: false}], written: ['/shop/made', undefined]});
});

test('the last name counts whatever branch it is on, and an empty one clears it', async t => {
  const rows = [user('one'), {type: 'session_info', name: 'Cart'}, {...reply('yes'), parentId: 'r0'}];
  t.is((await reading(t, rows)).title, 'Cart');
  t.is((await reading(t, [...rows, {type: 'session_info', name: ''}])).title, undefined);
});

test("a subagent's conversation is not the user's, but a fork is", async t => {
  const child = name =>
    stored(t, [
      {...HEADER, parentSession: '/a.jsonl'},
      ...linked([{type: 'session_info', name}, user('one')]),
    ]);
  t.is((await child('Explore#a1b2c3d4').turnsOf(ID)).length, 0);
  t.is((await child('Second try').turnsOf(ID)).length, 1);
});

test('unknown rows, roles and blocks are counted and copied, and choose no branch', async t => {
  const rows = [user('one'), message('oracle'), message('assistant', [{type: 'song'}]), user('two')];
  const store = stored(t, [HEADER, ...linked([...rows, {type: 'novel', parentId: 'r0'}])]);
  const {turns, unknown} = await store.read(ID);
  t.deepEqual(turns.map(outline), ['one', 'two']);
  t.deepEqual(unknown, {'role oracle': 1, 'block song': 1, novel: 1});
  t.deepEqual((await store.read(await store.cutBefore(ID))).unknown, unknown);
});

test('a file with no header is read from where it begins, and is not branched', async t => {
  const store = stored(t, linked([user('lost'), reply('midway'), user('two')]).slice(1));
  t.like(await store.read(ID), {
    turns: [{answer: 'midway'}, {prompt: 'two'}],
    unknown: {'missing header': 1},
  });
  await t.throwsAsync(store.cutBefore(ID), {message: /has lost its header/});
});

test('a branch leaves alone a prompt that is the same word as the id', async t => {
  const store = stored(t, [{...HEADER, id: 'cart'}, ...linked([user('cart')])], 'cart');
  const branch = await store.cutBefore('cart');
  t.like(await store.turnsOf(branch), [{prompt: 'cart'}]);
  t.is(JSON.parse((await store.textOf(branch)).split('\n', 1)[0]).id, branch);
});

for (const [format, link] of Object.entries({first: rows => rows, third: linked})) {
  test(`a file in the ${format} format is read on from its last turn`, async t => {
    const rows = link([user('one'), reply('yes'), user('two'), reply('no'), user('three')]);
    const store = stored(t, [HEADER, ...rows.slice(0, 3)]);
    const readFrom = async bookmark =>
      readFromBookmark({agentStore: store.agentStore, source: await store.sourceOf(ID)}, {bookmark});
    const {bookmark} = await readFrom();
    store.write(`sessions/--shop--/2026_${ID}.jsonl`, [HEADER, ...rows]);
    t.like((await readFrom(bookmark)).turns, [
      {number: 2, answer: 'no'},
      {number: 3, prompt: 'three'},
      undefined,
    ]);
  });
}

test('a prompt that is only a picture says so', async t => {
  const {turns} = await reading(t, [message('user', [{type: 'image', data: ''}]), reply('a dot')]);
  t.deepEqual(turns.map(outline), ['[Image]']);
});
