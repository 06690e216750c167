import {readFileSync, statSync, utimesSync} from 'node:fs';
import fc from 'fast-check';
import Database from 'libsql';
import {rowsOf} from '../../dist/agents/parsing/rows.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {all, said, store} from '../support/stored-conversations.js';
import {claude, codex, writeLines} from '../support/transcripts.js';

const [A, B, C] = ['a', 'b', 'c'].map(digit => `${digit.repeat(8)}-0000-4000-8000-000000000000`);

test('a giant line and a torn one in the middle cost only themselves, and a branch copies the giant whole', async t => {
  const {write, turnsOf, locate} = store(t, 'claude');
  const giant = 'é"\\'.repeat(1_000_000);
  const rows = claude.chain(A, '/shop', [
    claude.prompt('one'),
    claude.call('c', 'Read', {}),
    claude.result('c', giant),
    claude.answer('lost'),
    claude.prompt('two'),
    claude.prompt('three'),
  ]);
  const path = write(`projects/-shop/${A}.jsonl`, rows.with(3, '{"uuid":"u3","parentUu\n'));
  const read = await turnsOf(A);
  t.deepEqual(said(read), ['one / ', 'two / ', 'three / ']);
  t.true(read[0].tools[0].truncated);

  const before = readFileSync(path);
  const [id] = await all('branch', {...(await locate(A)), before: read[2].at, from: '/shop', to: '/other'});
  const copied = readFileSync(path.replace(A, id), 'utf8')
    .trim()
    .split('\n')
    .map(line => JSON.parse(line));
  t.true(copied[2].message.content[0].content === giant);
  t.deepEqual(
    copied.map(({uuid, sessionId, cwd}) => [uuid, sessionId, cwd]),
    ['u0', 'u1', 'u2', 'u4'].map(uuid => [uuid, id, '/other']),
  );
  t.true(before.equals(readFileSync(path)));
});

test('rows come out the same wherever the reads fall', t => {
  const path = `${scratchFolder(t)}/rows.jsonl`;
  const line = fc.tuple(
    fc.constantFrom('a', '中', '"', '\\', '\n'),
    fc.oneof(fc.nat(50), fc.integer({min: 60_000, max: 270_000})),
  );
  fc.assert(
    fc.property(fc.array(line, {maxLength: 6}), fc.boolean(), (shapes, ended) => {
      const texts = shapes.map(([unit, count]) => unit.repeat(count));
      writeLines(path, [texts.map(text => JSON.stringify({text})).join('\n') + (ended ? '\n' : '')]);
      const rows = [...rowsOf(path)];
      return (
        rows.length === texts.length &&
        rows.every(
          ({record, length}, at) =>
            record.text === texts[at] && length === Buffer.byteLength(JSON.stringify(record)),
        )
      );
    }),
    {seed: 5, numRuns: 40},
  );
  t.pass();
});

test("Codex: a rewound thread is read across its files, and a subagent's file is no conversation", async t => {
  const {write, turnsOf, locate} = store(t, 'codex');
  const rollout = name => `sessions/2026/01/02/rollout-2026-01-02T03-04-05-${name}.jsonl`;
  const kept = [
    codex.header(A, '/shop'),
    ...codex.turn(
      'one',
      {
        type: 'response_item',
        payload: {type: 'custom_tool_call', call_id: 'outer', name: 'exec', input: 'js'},
      },
      codex.item({
        type: 'FileChange',
        id: 'inner',
        changes: {'/shop/a.txt': {}},
        status: 'completed',
        stdout: 'Success',
      }),
      {type: 'response_item', payload: {type: 'custom_tool_call_output', call_id: 'outer', output: []}},
    ),
  ];
  const {size} = statSync(write(rollout(A), kept));
  utimesSync(write(rollout(A), [...kept, ...codex.turn('undone')]), 1, 1);
  write(rollout(`${A}_${B}`), [
    codex.header(A, '/shop', {history_base: {thread_id: A, end_byte_offset: size}}),
    ...codex.turn('two'),
    ...codex.turn('three'),
  ]);
  write(rollout(C), [codex.header(C, '/shop', {parent_thread_id: A}), ...codex.turn('child')]);

  const read = await turnsOf(A);
  t.deepEqual(said(read), ['one / ack: one', 'two / ack: two', 'three / ack: three']);
  t.like(read[0], {written: ['/shop/a.txt'], interrupted: false});
  t.deepEqual(
    read[0].tools.map(({name}) => name),
    ['apply_patch'],
  );
  t.deepEqual(await turnsOf(C), []);
  const [id] = await all('branch', {...(await locate(A)), before: read[2].at, from: '/shop', to: '/shop'});
  t.deepEqual(said(await turnsOf(id)), said(read.slice(0, 2)));
  t.deepEqual(await all('search', {all: [await locate(A)], query: 'undone'}), [false]);
  t.deepEqual(await all('search', {all: [await locate(A)], query: 'ACK:  One'}), [true]);
});

test('Gemini CLI: its log of changes is played through', async t => {
  const {write, turnsOf} = store(t, 'gemini');
  const user = (id, text) => ({id, type: 'user', content: [{text}]});
  write('.gemini/tmp/shop/chats/session-2026-01-02T03-04-aaaaaaaa.jsonl', [
    {sessionId: A, kind: 'main'},
    user('0', '<session_context>'),
    user('1', 'one'),
    {id: '2', type: 'gemini', content: 'draft'},
    {id: '2', type: 'gemini', content: 'first'},
    user('3', 'undone'),
    {$rewindTo: '3'},
    user('4', 'two'),
    {id: '5', type: 'gemini', content: ''},
    {$patch: {updates: [{id: '5', content: 'second'}]}},
  ]);
  t.deepEqual(said(await turnsOf(A)), ['one / first', 'two / second']);
});

test('pi: the tree is followed back from its last entry', async t => {
  const {write, turnsOf} = store(t, 'pi');
  const message = (id, parentId, role, text) => ({
    type: 'message',
    id,
    parentId,
    message: {role, content: [{type: 'text', text}]},
  });
  write(`sessions/--shop--/2026_${A}.jsonl`, [
    {type: 'session', id: A, cwd: '/shop'},
    message('1', null, 'user', 'one'),
    message('2', '1', 'assistant', 'first'),
    message('3', '2', 'user', 'undone'),
    message('4', '2', 'user', 'two'),
  ]);
  t.deepEqual(said(await turnsOf(A)), ['one / first', 'two / ']);
});

test("Copilot: a subagent's events and a field of another shape are passed over", async t => {
  const {write, turnsOf} = store(t, 'copilot');
  write(`session-state/${A}/events.jsonl`, [
    {type: 'user.message', data: {content: 'one'}},
    {type: 'assistant.message', data: {content: null, toolRequests: [{toolCallId: 'c', name: 'task'}]}},
    {type: 'user.message', agentId: 'child', data: {content: 'inner'}},
    {
      type: 'tool.execution_complete',
      data: {toolCallId: 'c', result: {content: 'found'}, fileEdits: [{path: '/shop/a'}]},
    },
    {type: 'assistant.message', data: {content: 'first'}},
  ]);
  t.like(await turnsOf(A), [
    {prompt: 'one', answer: 'first', written: ['/shop/a'], tools: [{result: 'found'}]},
    undefined,
  ]);
});

test('Qwen Code: only what the user typed is a prompt, and thoughts are no answer', async t => {
  const {write, turnsOf} = store(t, 'qwen');
  const row = (type, provenance, ...parts) => ({type, provenance, message: {parts}});
  write(
    `projects/-shop/chats/${A}.jsonl`,
    claude.chain(A, '/shop', [
      row('user', 'real_user', {text: 'one'}),
      row('user', 'system', {text: 'reminder'}),
      row('assistant', 'assistant_output', {text: 'hmm', thought: true}, {text: 'first'}),
    ]),
  );
  t.deepEqual(said(await turnsOf(A)), ['one / first']);
});

test("OpenCode: its database is read, without subagents' conversations", async t => {
  const {write, turnsOf, locate} = store(t, 'opencode');
  const database = new Database(write('opencode/opencode.db', []));
  const call = {
    type: 'tool',
    id: 'c',
    name: 'write',
    state: {status: 'completed', input: {path: 'a'}, content: []},
  };
  database.exec(`
    create table session_v2 (id, parent_id, directory, title);
    create table session_message (id, session_id, type, seq, time_updated, data);
    insert into session_v2 values ('ses_a', null, '/shop', 'Jam'), ('ses_b', 'ses_a', '/shop', 'child');
    insert into session_message values ('m2', 'ses_a', 'assistant', 2, 5, '${JSON.stringify({content: [call, {type: 'text', text: 'first'}]})}'),
      ('m1', 'ses_a', 'user', 1, 4, '{"text": "one"}'), ('m3', 'ses_b', 'user', 1, 4, '{"text": "inner"}');`);
  database.close();
  t.like(await turnsOf('ses_a'), [{prompt: 'one', answer: 'first', written: ['/shop/a']}]);
  t.is((await locate('ses_b')).source, undefined);
});

test('search finds a phrase in any case and script, and not in what nobody said', async t => {
  const {write, locate} = store(t, 'claude');
  write(
    `projects/-shop/${A}.jsonl`,
    claude.chain(A, '/shop', [
      claude.prompt('Say "ПРИВЕТ"\nto a.b'),
      claude.call('c', 'Read', {}),
      claude.result('c', `${'x'.repeat(9000)} needle`),
    ]),
  );
  const found = async query => (await all('search', {all: [await locate(A)], query}))[0];
  t.deepEqual(await Promise.all(['"привет" to', 'a.b', 'needle', 'a+b', 'parentUuid'].map(found)), [
    true,
    true,
    true,
    false,
    false,
  ]);
});
