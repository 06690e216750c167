import {createHash, randomUUID} from 'node:crypto';
import {readdirSync, readFileSync, statSync} from 'node:fs';
import {dirname} from 'node:path';
import {eventsOf} from '../../dist/agents/gemini/messages.js';
import {emptyStore} from '../support/agent-store.js';
import test from '../support/serial.js';

const CONTEXT = {type: 'user', content: [{text: '<session_context>the folder'}]};
const TURN = [
  {type: 'user', content: [{text: 'héllo'}]},
  {type: 'gemini', content: 'hi'},
];

async function withChat(t, rowsOf, folder = '.gemini') {
  const store = await emptyStore(t, 'gemini');
  const id = randomUUID();
  store.write(`${folder}/projects.json`, {projects: {'/shop': 'shop'}});
  const path = store.write(`${folder}/tmp/shop/chats/session-t-${id.slice(0, 8)}.jsonl`, ...rowsOf(id));
  const read = () => readFileSync(path, 'utf8');
  return {...store, id, path, read, before: read()};
}

test('a lost header is put back once, above turns that stay byte for byte', async t => {
  const {driver, agentStore, id, path, read, before} = await withChat(t, () => TURN);
  const {mode} = statSync(path);
  await driver.beforeLaunch(id, agentStore);
  await driver.beforeLaunch(id, agentStore);
  const [header] = read().split('\n', 1);
  t.like(JSON.parse(header), {
    sessionId: id,
    projectHash: createHash('sha256').update('/shop').digest('hex'),
  });
  t.is(read(), `${header}\n${before}`);
  t.is(statSync(path).mode, mode);
  t.is(readdirSync(dirname(path)).length, 1);
});

test("another pane's file is repaired before a launch, under an id that its name agrees with", async t => {
  const {driver, agentStore, id, read} = await withChat(t, () => TURN);
  await driver.beforeLaunch(undefined, agentStore);
  const {sessionId} = JSON.parse(read().split('\n', 1)[0]);
  t.is(sessionId.slice(0, 8), id.slice(0, 8));
  t.like(await driver.recent(0, agentStore), [{id: sessionId}]);
});

test("a file that was written under macOS's sandbox is repaired, and counts as stored", async t => {
  const {driver, agentStore, id, read} = await withChat(t, () => TURN, '.cache/.gemini');
  await driver.beforeLaunch(id, agentStore);
  t.like(JSON.parse(read().split('\n', 1)[0]), {sessionId: id});
  t.true(await driver.hasTurns(id, agentStore));
});

for (const [name, rowsOf, hasTurns] of [
  ['a sound file', sessionId => [{sessionId}, CONTEXT, ...TURN], true],
  ['a file with no turn', sessionId => [{sessionId}, CONTEXT], false],
  ['a file with neither header nor turn', () => [CONTEXT], false],
]) {
  test(`${name} is left alone`, async t => {
    const {driver, agentStore, id, read, before} = await withChat(t, rowsOf);
    await driver.beforeLaunch(id, agentStore);
    t.is(read(), before);
    t.is(await driver.hasTurns(id, agentStore), hasTurns);
  });
}

test("another project's files are left alone", async t => {
  const {driver, agentStore, id, read, before} = await withChat(t, () => TURN);
  await driver.beforeLaunch(id, {...agentStore, cwd: '/blog'});
  t.is(read(), before);
});

test("Gemini's own notices of an added folder and of leaving plan mode are no prompts", t => {
  const kinds = content => eventsOf({id: 'a', type: 'user', content}).map(({kind}) => kind);
  t.deepEqual(kinds('- **Workspace Directories:**\n  - /shop'), []);
  t.deepEqual(kinds('User has manually exited Plan Mode. Switching to Default mode.'), []);
  t.deepEqual(kinds('leave Plan Mode'), ['prompt']);
});
