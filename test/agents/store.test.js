import {utimesSync} from 'node:fs';
import {isId, isStored, agentStoreOf, recentlyWritten, transcriptOf} from '../../dist/agents/store.js';
import {emptyStore} from '../support/agent-store.js';
import test from '../support/serial.js';

const ID = '01a2ae2b-841e-7ac0-9bfc-e1c4e0000001';
const idsOf = files => files.map(({id}) => id);

const PATHS = [
  ['claude', `.claude/projects/-shop/${ID}.jsonl`],
  ['codex', `.codex/sessions/2026/12/25/rollout-2026-12-25T10-00-00-${ID}.jsonl`],
  ['codex', `.codex/sessions/2026/12/25/rollout-2026-12-25T10-00-00-${ID}_2.jsonl.zst`],
  ['gemini', '.gemini/tmp/shop/chats/session-2026-12-25T10-00-01a2ae2b.jsonl'],
  ['gemini', '.cache/.gemini/tmp/shop/chats/session-2026-12-25T10-00-01a2ae2b.jsonl'],
  ['copilot', `.copilot/session-state/${ID}/events.jsonl`],
  ['qwen', `.qwen/projects/-shop/chats/${ID}.jsonl`],
  ['pi', `.pi/agent/sessions/--shop--/2026-12-25T10-00-00-000Z_${ID}.jsonl`],
  ['vibe', `.vibe/logs/session/unified/${ID}/journal/1.jsonl`],
  ['command-code', `.commandcode/projects/shop/${ID}.jsonl`],
];

for (const [agent, path] of PATHS) {
  test(`${path} is found by its id, and gives it back`, async t => {
    const {write, agentStore} = await emptyStore(t, agent);
    t.is(await transcriptOf(agentStore, ID), undefined);
    const file = write(path, {sessionId: ID});
    t.is(await transcriptOf(agentStore, ID), file);
    t.is(await transcriptOf(agentStore, `f${ID.slice(1)}`), undefined);
    t.deepEqual(idsOf(await recentlyWritten(agentStore, 0)), [ID]);
  });
}

test('a whole id can come from the file beside a transcript', async t => {
  const {write, agentStore} = await emptyStore(t, 'vibe');
  const folder = '.vibe/logs/session/session_20261225_100000_01a2ae2b';
  write(`${folder}/messages.jsonl`, {});
  t.deepEqual(await recentlyWritten(agentStore, 0), []);
  write(`${folder}/meta.json`, JSON.stringify({parent_session_id: 'older', session_id: ID}, null, 2));
  t.deepEqual(idsOf(await recentlyWritten(agentStore, 0)), [ID]);
});

test('files beside a transcript, and files written at other times, are left out', async t => {
  const {write, agentStore} = await emptyStore(t, 'command-code');
  for (const [name, seconds] of Object.entries({early: 1, right: 2, 'right.prompts': 2, late: 3}))
    utimesSync(write(`.commandcode/projects/shop/${name}.jsonl`), seconds, seconds);
  t.deepEqual(idsOf(await recentlyWritten(agentStore, 2000, {until: 3000})), ['right']);
});

test('a store that is not known says neither yes nor no', async t => {
  const {agentStore, driver} = await emptyStore(t, 'amp');
  t.is(await isStored(agentStore, driver, ID), undefined);
});

test("a handle's home replaces the default, and may be relative to its folder", async t => {
  const {agent} = (await emptyStore(t, 'codex')).agentStore;
  t.deepEqual(
    [undefined, '/work', '.codex'].map(home => agentStoreOf(agent, {cwd: '/shop', home}, {HOME: '/me'}).home),
    ['/me/.codex', '/work', '/shop/.codex'],
  );
});

test('an id is never a path or a flag', t => {
  t.deepEqual([ID, 'ses_1', '', '..', 'a/b', '--yolo', 'a b', 7].filter(isId), [ID, 'ses_1']);
});
