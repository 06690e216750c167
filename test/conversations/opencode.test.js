import {chmodSync, readFileSync, writeFileSync} from 'node:fs';
import fc from 'fast-check';
import Database from 'libsql';
import {transcripts} from '../../dist/agents/opencode/transcripts.js';
import {loadAgents} from '../../dist/agents/registry.js';
import {agentStoreOf} from '../../dist/agents/store.js';
import {Failure} from '../../dist/base/failure.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {readingOf, said} from '../support/stored-conversations.js';
import {writeLines} from '../support/transcripts.js';

const TABLES = `
  create table session (id, parent_id, directory, title, revert);
  create table message (id, session_id, time_created, time_updated, data);
  create table part (id, message_id, data);
  create table session_v2 (id, parent_id, directory, title, revert);
  create table session_message (id, session_id, type, seq, time_updated, data);
  create table session_part (message_id, ordinal, data);
  create table session_inbox (id, session_id, type, payload, enqueued_seq, time_created);`;

/** Stands in for OpenCode's two commands: it prints one file for an export, and copies an import to another. */
const PROGRAM = `#!/bin/sh
for last; do :; done
case "$*" in *"export "*) cat "$HOME/exported";; *) cp "$last" "$HOME/imported";; esac
`;

const text = (text, more) => ({type: 'text', text, ...more});
const tool = (id, state) => ({type: 'tool', id, name: 'shell', state: {status: 'completed', ...state}});
const json = value => (typeof value === 'string' ? value : JSON.stringify(value));

const v1 = {
  user: (...parts) => ({role: 'user', parts}),
  assistant: (...parts) => ({role: 'assistant', finish: 'stop', parts}),
};
const v2 = {
  user: (text, more) => ({type: 'user', text, ...more}),
  assistant: (...content) => ({type: 'assistant', finish: 'stop', time: {created: 1, completed: 2}, content}),
};

/** Message N gets the id `msg_N` unless it has one. A `data` that is given is stored as it is. */
function conversation(t, version, given) {
  const home = scratchFolder(t);
  const declared = loadAgents().get('opencode');
  const env = {HOME: home, PATH: `${home}:/usr/bin:/bin`};
  const agentStore = agentStoreOf({...declared, ...declared.versions[2 - version]}, {cwd: home}, env);
  chmodSync(writeLines(`${home}/opencode`, [PROGRAM]), 0o755);
  const database = new Database(writeLines(`${agentStore.home}/opencode/opencode.db`, []));
  t.teardown(() => database.close());
  database.exec(TABLES);
  const insert = (table, ...values) =>
    database.prepare(`insert into ${table} values (${values.map(() => '?').join()})`).run(values);
  const table = version === 2 ? 'session_v2' : 'session';
  insert(table, 'ses_a', null, '/shop', 'Jam', null);
  const messages = given.map((message, at) => ({id: `msg_${at}`, ...message}));
  for (const [at, {id, type, parts = [], data, ...rest}] of messages.entries()) {
    if (version === 2) insert('session_message', id, 'ses_a', type, at, 5, json(data ?? rest));
    else insert('message', id, 'ses_a', at, 5, json(data ?? rest));
    for (const [index, part] of parts.entries())
      if (version === 2) insert('session_part', id, index, json(part));
      else insert('part', `prt_${at}${index}`, id, json(part));
  }
  const source = async () => (await transcripts.sources(agentStore))[0];
  return {
    agentStore,
    database,
    messages,
    insert,
    source,
    read: async () => readingOf({agentStore, source: await source()}),
    undo: revert => database.prepare(`update ${table} set revert = ?`).run([json(revert)]),
    /** Resolves to what is imported. */
    async branch(before, exported = messages) {
      writeFileSync(`${home}/exported`, json({info: {id: 'ses_a', revert: {}}, messages: exported}));
      await transcripts.branch(await source(), agentStore, {before});
      return JSON.parse(readFileSync(`${home}/imported`, 'utf8'));
    },
  };
}

test('an undo takes its turns away before the next prompt, and is seen as a change', async t => {
  const {read, undo, source, branch} = conversation(t, 2, [
    v2.user('one'),
    v2.assistant(text('first')),
    v2.user('undone'),
  ]);
  const {stamp} = await source();
  undo({messageID: 'msg_2'});
  t.not((await source()).stamp, stamp);
  t.deepEqual(said((await read()).turns), ['one / first']);
  const {info, messages} = await branch(Infinity);
  t.deepEqual([Object.keys(info), messages.length], [['id'], 2]);
});

test('version 1: an undo can end in the middle of a message', async t => {
  const {read, undo} = conversation(t, 1, [
    v1.user(text('one')),
    v1.assistant(text('first'), text('undone')),
    v1.user(text('two')),
  ]);
  undo({messageID: 'msg_1', partID: 'prt_11'});
  t.deepEqual(said((await read()).turns), ['one / first']);
});

test('version 1: only what the user sent is a prompt, and only what the model did is in a turn', async t => {
  const {read} = conversation(t, 1, [
    v1.user(text('A plugin’s notice', {ignored: true})),
    v1.user(text('Note: a file is open', {synthetic: true}), text('one')),
    v1.user(text('<system-reminder>A task has ended.</system-reminder>\n')),
    v1.user(text('Go on.\n<!-- OMO_INTERNAL_INITIATOR -->')),
    v1.user(text('[SYSTEM DIRECTIVE: TODO CONTINUATION] Go on.')),
    v1.assistant(text('first')),
    v1.user(text('The following tool was executed by the user', {synthetic: true})),
    v1.assistant(tool('mine', {output: 'ok'})),
    v1.user({type: 'subtask', command: 'review', prompt: 'Review the changes.'}),
    v1.user({type: 'compaction'}),
    {...v1.assistant(), summary: true, error: {name: 'APIError'}},
    v1.user({type: 'file', filename: 'pic.png'}),
    v1.user(text('too long')),
    v1.user({type: 'compaction', auto: true, overflow: true}),
    {...v1.assistant(text('summary')), summary: true},
    v1.user(text('too long')),
    v1.assistant(text('last')),
  ]);
  const {turns, unknown} = await read();
  t.deepEqual(said(turns), ['one / first', '/review / ', 'pic.png / ', 'too long / last']);
  t.like(turns, [
    {tools: [undefined], conclusion: 'first'},
    {compacted: false, interrupted: false},
    {compacted: false},
    {compacted: true},
  ]);
  t.deepEqual(unknown, {});
});

test('version 2: a skill is a turn if it is answered, and a turn starts at what the editor sent for it', async t => {
  const {read} = conversation(t, 2, [
    {type: 'skill', name: 'jam', text: 'Boil the fruit.'},
    v2.assistant(text('boiled')),
    {type: 'compaction', status: 'failed'},
    {type: 'idle', outcome: 'failed'},
    {type: 'skill', name: 'stew', text: 'Stew it.'},
    {type: 'synthetic', text: '<system-reminder>Note: The user opened the file "a".</system-reminder>'},
    v2.user('two'),
    {type: 'idle', outcome: 'interrupted'},
  ]);
  t.like((await read()).turns, [
    {prompt: '/jam', answer: 'boiled', compacted: false, interrupted: false},
    {prompt: 'two', at: 5, interrupted: true},
    undefined,
  ]);
});

test('a command has failed if its status is not zero, and an error has its text', async t => {
  const parts = [
    tool('a', {content: [text('ok')], metadata: {exit: 0}}),
    tool('b', {output: 'no', metadata: {exit: 3}}),
    tool('c', {output: 'killed', metadata: {exit: null}}),
    tool('d', {status: 'error', error: {type: 'aborted', message: 'stopped'}}),
    tool('e', {status: 'error', error: 'refused'}),
  ];
  for (const {read} of [
    conversation(t, 1, [v1.user(text('one')), v1.assistant(...parts)]),
    conversation(t, 2, [v2.user('one'), v2.assistant(...parts)]),
    conversation(t, 2, [v2.user('one'), {...v2.assistant(), parts}]),
  ]) {
    const [{tools}] = (await read()).turns;
    t.deepEqual(
      tools.map(({result, error}) => `${result} ${error}`),
      ['ok false', 'no true', 'killed true', 'stopped true', 'refused true'],
    );
  }
});

test('a subagent’s report, and the reply to it, go to the turn that launched it', async t => {
  const {read} = conversation(t, 2, [
    v2.user('one'),
    v2.assistant(tool('a', {content: [text('launched')], metadata: {sessionID: 'ses_b', status: 'running'}})),
    v2.user('two'),
    v2.assistant(text('sure')),
    {type: 'synthetic', text: '<subagent sessionID="ses_b" state="completed">\nfound it\n</subagent>'},
    v2.assistant(text('it is done')),
  ]);
  const {turns} = await read();
  t.deepEqual(said(turns), ['one / it is done', 'two / sure']);
  t.deepEqual(turns[0].subthreads, [{id: 'ses_b', report: 'found it'}]);
});

test('unknown and damaged rows are counted, and cost only themselves', async t => {
  const older = await conversation(t, 1, [
    v1.user(text('one'), {type: 'song', text: 'la'}),
    {data: '{"role":"assi'},
    {role: 'critic'},
    v1.assistant('{"type":"te', text('first')),
  ]).read();
  t.deepEqual(
    [said(older.turns), older.unknown],
    [['one / first'], {'part song': 1, critic: 1, 'damaged row': 2}],
  );
  const newer = await conversation(t, 2, [
    v2.user('one'),
    {type: 'song'},
    {type: 'idle', data: '{'},
    v2.assistant(text('first')),
  ]).read();
  t.like(newer, {turns: [{answer: 'first', interrupted: false}], unknown: {song: 1, 'damaged row': 1}});
});

test('a database of another shape, or none at all, is a failure that says why', async t => {
  const {database, agentStore, read} = conversation(t, 2, [v2.user('one')]);
  database.exec('alter table session_message rename column seq to place');
  await t.throwsAsync(read, {instanceOf: Failure, message: /opencode\.db: no such column: seq/});
  database.exec('drop table session_message');
  await t.throwsAsync(transcripts.sources(agentStore), {instanceOf: Failure, message: /no such table/});
  writeLines(`${agentStore.home}/opencode/opencode-dev.db`, [
    'This is no database, though it is long enough for a header.',
  ]);
  database.exec('drop table session_v2');
  await t.throwsAsync(transcripts.sources(agentStore), {instanceOf: Failure, message: /not a database/});
});

test('a branch is refused where it would lose a part of the turns that it keeps', async t => {
  const {branch, messages} = conversation(t, 2, [
    v2.user('one'),
    v2.assistant(text('first'), {type: 'song'}),
    {type: 'dance'},
    v2.user('two'),
    {type: 'assistant', data: '{'},
  ]);
  t.like((await branch(3)).messages, [
    {text: 'one'},
    {content: [text('first'), {type: 'song'}]},
    {type: 'dance'},
    undefined,
  ]);
  await t.throwsAsync(branch(3, messages.toSpliced(2, 1)), {
    message: /would lose a message of the type "dance"/,
  });
  await t.throwsAsync(branch(3, messages.with(1, {...messages[1], content: []})), {
    message: /would lose a part/,
  });
  await t.throwsAsync(branch(Infinity), {message: /would lose a damaged message/});
});

test('version 2: a branch has the answer that never ended and the notice that waits, which no export has', async t => {
  const unfinished = {...v2.assistant(tool('a', {status: 'running'})), time: {created: 7}};
  const {branch, messages, insert} = conversation(t, 2, [
    v2.user('one'),
    unfinished,
    {type: 'shell', status: 'running'},
  ]);
  insert('session_inbox', 'msg_9', 'ses_a', 'synthetic', json({text: 'It printed ok.'}), 1, 8);
  t.like((await branch(Infinity, messages.slice(0, 1))).messages, [
    {text: 'one'},
    {content: unfinished.content, time: {completed: 7}},
    {type: 'synthetic', text: 'It printed ok.'},
    undefined,
  ]);
});

test('a branch has new ids in the old order, and leaves those of the provider and the model alone', async t => {
  // These are the ids of OpenCode's own fork, which differ only at their ends.
  const ids = [4, 5, 6].map(seq => `msg_2c47e4ec2001sLPux2E2rSe7oc_${seq}`);
  const foreign = [
    text('first', {native: {itemId: `msg_${'0a'.repeat(24)}`}}),
    tool('a', {input: {id: 'ses_a'}}),
  ];
  const {branch} = conversation(t, 2, [
    v2.user('one', {id: ids[0]}),
    {...v2.assistant(...foreign), id: ids[1]},
    {type: 'compaction', id: ids[2], metadata: {keepID: ids[0]}},
  ]);
  const {info, messages} = await branch(Infinity);
  const renamed = messages.map(({id}) => id);
  t.is(new Set([...ids, ...renamed, 'ses_a', info.id]).size, 8);
  t.deepEqual(renamed.toSorted(), renamed);
  t.deepEqual([messages[1].content, messages[2].metadata], [foreign, {keepID: renamed[0]}]);
});

for (const [version, {user, assistant}] of [v1, v2].map((shape, at) => [at + 1, shape])) {
  test(`version ${version}: an unknown message, part or field changes no turn, and lost messages no earlier one`, async t => {
    const words = ['apricot', 'banana', 'cherry'];
    const whole = words.map(word => `${word} / ack: ${word}`);
    const name = fc.stringMatching(/^later[A-Z][a-z]{0,6}$/);
    const changes = [fc.nat(5), fc.nat(6), name, fc.jsonValue({maxDepth: 2})];
    const property = fc.asyncProperty(...changes, async (at, kept, type, value) => {
      const messages = words.flatMap(word => [
        user(version === 1 ? text(word) : word),
        assistant(text(`ack: ${word}`, {[type]: value}), {type, value}),
      ]);
      messages[at][type] = value;
      messages.splice(kept);
      messages.splice(at, 0, version === 1 ? {role: type, value} : {type, value});
      const {turns} = await conversation(t, version, messages).read();
      const ended = Math.floor(kept / 2);
      t.deepEqual(said(turns).slice(0, ended), whole.slice(0, ended));
      t.is(turns.length, Math.ceil(kept / 2));
    });
    await fc.assert(property, {seed: 15, numRuns: 15});
  });
}
