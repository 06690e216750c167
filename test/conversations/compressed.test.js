import {execFileSync} from 'node:child_process';
import {createHash} from 'node:crypto';
import {appendFileSync, readFileSync, statSync, truncateSync, utimesSync} from 'node:fs';
import fc from 'fast-check';
import {CompressedFile, decompressedPart} from '../../dist/agents/compressed.js';
import {transcriptOf} from '../../dist/agents/store.js';
import {JOBS} from '../../dist/transcripts/jobs.js';
import {emptyStore} from '../support/agent-store.js';
import {needing} from '../support/needing.js';
import {scratchFolder} from '../support/scratch-folder.js';
import {codex, writeLines} from '../support/transcripts.js';

const test = needing('zstd');
const [A, B, C] = ['a', 'b', 'c'].map(digit => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
const rollout = id => `.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${id}.jsonl`;

function compress(path, option = '--rm') {
  execFileSync('zstd', ['-q', option, path]);
  return `${path}.zst`;
}

/** Text that does not shrink to nothing, so that its file has many blocks and takes many reads. */
const noise = length => createHash('shake256', {outputLength: length / 2}).digest('hex');

async function all(job, input) {
  const results = [];
  for await (const result of JOBS[job](input)) results.push(result);
  return results;
}

async function codexStore(t) {
  const store = await emptyStore(t, 'codex');
  const {agentStore} = store;
  const sources = async () => (await all('sources', [agentStore]))[0];
  const locate = async id => ({agentStore, source: (await sources()).find(source => source.id === id)});
  const prompts = async id => (await all('turns', {located: await locate(id)})).map(({prompt}) => prompt);
  return {...store, sources, locate, prompts};
}

test('a compressed file gives the bytes of the plain one, at any offset and in any order', async t => {
  const text = Buffer.from(`${noise(600_000)}${'x'.repeat(3_000_000)}${noise(100_000)}`);
  const path = compress(writeLines(`${scratchFolder(t)}/text`, [text.toString()]));
  const file = new CompressedFile(path);
  t.teardown(() => file.close());
  fc.assert(
    fc.property(fc.nat(text.length + 200_000), fc.nat(400_000), (at, length) =>
      file.read(Buffer.alloc(length), at).equals(text.subarray(at, at + length)),
    ),
    {seed: 5, numRuns: 100},
  );
  t.true((await decompressedPart(path, 200_000, false)).equals(text.subarray(0, 200_000)));
  t.true((await decompressedPart(path, 200_000, true)).equals(text.subarray(-200_000)));
});

test('a compressed conversation, and a fork that points into it, are listed, read, searched and branched', async t => {
  const {write, locate, prompts} = await codexStore(t);
  const long = codex.item({type: 'AgentMessage', content: noise(700_000)});
  const kept = [codex.header(A, '/shop'), ...codex.turn('one', long), ...codex.turn('two')];
  const {size} = statSync(write(rollout(A), ...kept));
  compress(write(rollout(A), ...kept, ...codex.turn('only in the source')));
  const base = {history_base: {thread_id: A, end_byte_offset: size}};
  compress(write(rollout(B), codex.header(B, '/shop', base), ...codex.turn('three'), ...codex.turn('four')));

  t.deepEqual(await prompts(A), ['one', 'two', 'only in the source']);
  t.deepEqual(await prompts(B), ['one', 'two', 'three', 'four']);
  const both = [await locate(A), await locate(B)];
  t.deepEqual(await all('search', {all: both, query: 'ACK: two'}), [true, true]);
  t.deepEqual(await all('search', {all: both, query: 'only in the'}), [true, false]);

  const before = (await all('turns', {located: both[1]}))[3].at;
  const [branch] = await all('branch', {...both[1], before, from: '/shop', to: '/shop'});
  t.deepEqual(await prompts(branch), ['one', 'two', 'three']);
  t.true(readFileSync((await locate(branch)).source.path, 'utf8').includes(JSON.stringify(long)));
});

test("a compressed conversation's setup, unfinished call and parent are read, and it is found in an added folder", async t => {
  const {write, agentStore, driver} = await codexStore(t);
  const context = {
    type: 'turn_context',
    timestamp: '2026-01-02T03:04:05Z',
    payload: {model: 'big', sandbox_policy: {type: 'read-only'}},
  };
  const long = codex.item({type: 'AgentMessage', content: noise(1_500_000)});
  const call = {type: 'response_item', payload: {type: 'function_call', call_id: 'c', name: 'exec'}};
  compress(write(rollout(A), codex.header(A, '/shop'), context, ...codex.turn('one', long), call));
  compress(write(rollout(B), codex.header(B, '/shop', {parent_thread_id: A}), ...codex.turn('child')));

  t.like(await driver.setupSince(A, agentStore, {since: 0, options: []}), [
    {set: {model: ['-m', 'big'], mode: ['-s', 'read-only']}},
  ]);
  t.like(await driver.unfinishedCall(A, agentStore), {name: 'exec'});
  t.deepEqual([await driver.isSide(A, agentStore), await driver.isSide(B, agentStore)], [false, true]);
  const [loose] = await all('locations', [{agentStore, holds: 'files'}]);
  t.deepEqual(loose.map(({id}) => id).sort(), [A, B]);
});

test('of a conversation that is there in both forms the plain file counts, and a temporary file never', async t => {
  const {write, agentStore, prompts} = await codexStore(t);
  const path = write(rollout(A), codex.header(A, '/shop'), ...codex.turn('one'));
  compress(path, '--keep');
  appendFileSync(
    path,
    codex
      .turn('two')
      .map(row => `${JSON.stringify(row)}\n`)
      .join(''),
  );
  utimesSync(path, 1, 1);
  t.is(await transcriptOf(agentStore, A), path);
  write(`${rollout(A)}.zst.1.tmp`, 'half');
  t.deepEqual(await prompts(A), ['one', 'two']);
});

test('a compressed file that is cut short says so, and hides no other conversation', async t => {
  const {write, agentStore, prompts} = await codexStore(t);
  const path = compress(write(rollout(A), codex.header(A, '/shop'), ...codex.turn('one')));
  truncateSync(path, statSync(path).size - 20);
  write(rollout(B), codex.header(B, '/shop'), ...codex.turn('two'));
  write(rollout(C), codex.header(C, '/shop', {parent_thread_id: B}), ...codex.turn('child'));
  await t.throwsAsync(prompts(A), {message: /\.jsonl\.zst cannot be decompressed/});
  t.deepEqual(await prompts(B), ['two']);
  t.like(await all('locations', [{agentStore, holds: 'subthreads'}]), [[{id: C}]]);
});
