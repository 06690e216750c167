import {mkdirSync, utimesSync, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import Database from 'libsql';
import {split} from 'shlex';
import {homeForRelaunch, homeIn} from '../../dist/agents/launch-home.js';
import {databaseOf} from '../../dist/agents/opencode/database.js';
import {transcripts} from '../../dist/agents/opencode/transcripts.js';
import {loadAgents} from '../../dist/agents/registry.js';
import {agentStoreOf, transcriptOf} from '../../dist/agents/store.js';
import {locateStore, withHome} from '../../dist/agents/store-location.js';
import {fitVersion} from '../../dist/agents/versions.js';
import {emptyStore} from '../support/agent-store.js';
import test from '../support/serial.js';

const ID = '01a2ae2b-841e-7ac0-9bfc-e1c4e0000001';
const agents = loadAgents();

/** The place of a launch such as `NAME=~/value pi --flag`, as a revival finds it with none of those variables. */
async function launched(t, line, files = {}) {
  const words = split(line);
  const [id, ...args] = words.filter(word => !/^\w+=/.test(word));
  const {write, agentStore} = await emptyStore(t, id);
  const {HOME} = agentStore.env;
  for (const [path, content] of Object.entries(files)) write(path, content);
  const env = Object.fromEntries(words.filter(word => /^\w+=/.test(word)).map(word => word.split('=')));
  const origin = {cwd: join(HOME, 'shop'), home: homeIn(agentStore.agent, env, args)};
  return {HOME, write, agentStore: agentStoreOf(agentStore.agent, origin, {HOME})};
}

const PI = `t_${ID}.jsonl`;
const QWEN = `projects/-shop/chats/${ID}.jsonl`;
const CURSOR = `chats/0a/${ID}/store.db`;
const CLINE = `${ID}/${ID}.json`;
const qwenSetting = runtimeOutputDir => ({advanced: {runtimeOutputDir}});

const STORES = [
  ['PI_CODING_AGENT_SESSION_DIR=~/b pi --session-dir ~/x --session-dir=a', `shop/a/${PI}`],
  ['PI_CODING_AGENT_SESSION_DIR=~/b pi', `b/${PI}`, {'.pi/agent/settings.json': {sessionDir: '~/c'}}],
  ['pi', `c/${PI}`, {'.pi/agent/settings.json': {sessionDir: '~/c'}}],
  [
    'pi',
    `shop/d/${PI}`,
    {'.pi/agent/settings.json': {sessionDir: '~/c'}, 'shop/.pi/settings.json': {sessionDir: 'd'}},
  ],
  ['PI_CODING_AGENT_DIR=~/x pi --agent-dir ~/e', `e/sessions/--shop--/${PI}`],
  ['pi --agent-dir ~/e', `f/${PI}`, {'e/settings.json': {sessionDir: '~/f'}}],
  ['pi -- --session-dir a', `.pi/agent/sessions/--shop--/${PI}`],
  ['PI_CODING_AGENT_SESSION_DIR= pi', `.pi/agent/sessions/--shop--/${PI}`],
  [
    'pi --verbose',
    `.pi/agent/sessions/--shop--/${PI}`,
    {'.pi/agent/settings.json': {sessionDir: 7}, 'shop/.pi/settings.json/folder': '{'},
  ],
  [
    'pi --offline',
    `.pi/agent/sessions/--shop--/${PI}`,
    {
      '.pi/agent/settings.json': '{"sessionDir": "~/c",}',
      'shop/.pi/settings.json': '// Mine.\n{"sessionDir": "d"}',
    },
  ],
  [
    'pi --approve',
    `.pi/agent/sessions/--shop--/${PI}`,
    {'.pi/agent/settings.json': {sessionDir: '~/c'}, 'shop/.pi/settings.json': {sessionDir: null}},
  ],
  [
    'qwen',
    `b/${QWEN}`,
    {
      '.qwen/settings.json': `\ufeff${JSON.stringify(qwenSetting('~/b'))}`,
      'shop/.qwen/settings.json': JSON.stringify(qwenSetting('~/a')).slice(0, -1),
    },
  ],
  ['QWEN_HOME=~/x QWEN_RUNTIME_DIR=~/a qwen', `a/${QWEN}`, {'x/settings.json': qwenSetting('~/b')}],
  ['QWEN_HOME=~/x qwen', `b/${QWEN}`, {'x/settings.json': qwenSetting('${HOME}/b')}],
  [
    'qwen',
    `shop/.qwen/${QWEN}`,
    {'shop/.qwen/settings.json': `// Mine.\n${JSON.stringify(qwenSetting('.qwen'))}`},
  ],
  ['COPILOT_HOME=~/b copilot --config-dir ~/a', `a/session-state/${ID}/events.jsonl`],
  ['CURSOR_CONFIG_DIR=~/a XDG_CONFIG_HOME=~/b cursor', `a/${CURSOR}`],
  ['XDG_CONFIG_HOME=~/b cursor', `b/cursor/${CURSOR}`],
  ['XDG_CONFIG_HOME=~/b cursor', `.cursor/${CURSOR}`],
  ['CLINE_SESSION_DATA_DIR=~/b cline --data-dir ~/a', `a/sessions/${CLINE}`],
  ['CLINE_SESSION_DATA_DIR=~/b CLINE_DATA_DIR=~/c cline', `b/${CLINE}`],
  ['CLINE_DATA_DIR=~/c cline --config ~/d', `c/sessions/${CLINE}`],
  ['CLINE_DIR=~/e cline --config ~/d', `d/data/sessions/${CLINE}`],
  ['CLINE_DIR=~/e cline', `e/data/sessions/${CLINE}`],
  ['TERM2_CONVERSATIONS_DIR=~/a XDG_DATA_HOME=~/b term2', `a/${ID}.jsonl`],
];

for (const [line, path, files] of STORES) {
  test(`${line} has its conversation in ${path}`, async t => {
    const {write, agentStore} = await launched(t, line, files);
    const file = write(path, {});
    t.is(await transcriptOf(agentStore, ID), file);
  });
}

test('a conversation in the usual store does not count while the agent looks elsewhere', async t => {
  const {write, agentStore} = await launched(t, 'QWEN_RUNTIME_DIR=~/a qwen');
  write(`.qwen/${QWEN}`, {});
  t.is(await transcriptOf(agentStore, ID), undefined);
});

test('a setting counts though another line of its file is not UTF-8, as it does for the agent', async t => {
  const {HOME, write, agentStore} = await launched(t, 'pi');
  writeFileSync(write('.pi/agent/settings.json'), '{"theme": "café", "sessionDir": "/moved"}', 'latin1');
  t.is(agentStoreOf(agentStore.agent, agentStore, {HOME}).elsewhere?.folder, '/moved');
});

test('term2 has a store for each platform, and follows XDG_DATA_HOME only on Linux', t => {
  const locate = (platform, env) =>
    locateStore(agents.get('term2'), {cwd: '/shop'}, {env: {HOME: '/me', ...env}, platform});
  const onMac = {home: '/me/Library/Application Support/term2-nodejs/conversations', elsewhere: undefined};
  t.deepEqual(locate('darwin'), onMac);
  t.deepEqual(locate('darwin', {XDG_DATA_HOME: '/data'}), onMac);
  t.is(locate('linux').home, '/me/.local/share/term2-nodejs/conversations');
  t.is(locate('linux', {XDG_DATA_HOME: '/data'}).elsewhere.folder, '/data');
});

test("a later launch gets the first one's variables, with a flag's value among them, and no others", t => {
  const pi = agents.get('pi');
  const home = homeIn(pi, {}, ['--session-dir', '/a']);
  t.deepEqual(withHome(pi, {PI_CODING_AGENT_DIR: '/since', PATH: '/bin'}, home), {
    PATH: '/bin',
    PI_CODING_AGENT_SESSION_DIR: '/a',
  });
  const cline = agents.get('cline');
  t.deepEqual(withHome(cline, {}, homeIn(cline, {}, ['--data-dir', '/a'])), {});
});

test('a home that release 0.1.0 stored keeps its one variable, and takes the rest from the launch', t => {
  const launch = {
    env: {PI_CODING_AGENT_DIR: '/since', OPENCODE_DB: 'mine.db'},
    args: ['--session-dir', '/a'],
  };
  t.deepEqual(homeForRelaunch(agents.get('pi'), '/work', launch), {
    PI_CODING_AGENT_DIR: '/work',
    PI_CODING_AGENT_SESSION_DIR: '/a',
  });
  t.deepEqual(homeForRelaunch(agents.get('opencode'), undefined, launch), {OPENCODE_DB: 'mine.db'});
  t.is(homeForRelaunch(agents.get('codex'), '/work', launch), '/work');
});

function writeDatabase(path, ids, writtenAt = 1) {
  mkdirSync(dirname(path), {recursive: true});
  const database = new Database(path);
  database.exec(`create table session_v2 (id, title, parent_id);
    create table session_message (session_id, time_updated);`);
  for (const id of ids)
    database.exec(`insert into session_v2 values ('${id}', null, null);
      insert into session_message values ('${id}', 1);`);
  database.close();
  utimesSync(path, writtenAt, writtenAt);
  return path;
}

for (const [line, path] of [
  ['opencode', '.local/share/opencode/opencode-stable.db'],
  ['OPENCODE_DB=mine.db XDG_DATA_HOME=~/data opencode', 'data/opencode/mine.db'],
  ['OPENCODE_DB=other.db kilo', '.local/share/kilo/kilo.db'],
  ['KILO_DB=mine.db kilo', '.local/share/kilo/mine.db'],
  ['kilo', '.local/share/kilo/kilo-rc.db'],
  ['kilo', '.local/share/kilo/opencode-rc.db'],
]) {
  test(`${line} has its conversation in ${path}`, async t => {
    const {HOME, agentStore} = await launched(t, line);
    const file = writeDatabase(join(HOME, path), ['ses_a']);
    t.is(databaseOf(agentStore, 'ses_a'), file);
  });
}

test("each of OpenCode's conversations is read from its channel's file, and a copy from the newer", async t => {
  const {HOME, agentStore} = await launched(t, 'opencode');
  const usual = writeDatabase(`${HOME}/.local/share/opencode/opencode.db`, ['ses_a', 'ses_copied'], 1);
  const stable = writeDatabase(
    `${HOME}/.local/share/opencode/opencode-stable.db`,
    ['ses_b', 'ses_copied'],
    2,
  );
  const expected = {ses_a: usual, ses_b: stable, ses_copied: stable};
  const sources = await transcripts.sources(agentStore);
  t.is(sources.length, 3);
  t.deepEqual(Object.fromEntries(sources.map(({id, path}) => [id, path])), expected);
  for (const [id, path] of Object.entries(expected)) t.is(databaseOf(agentStore, id), path);
});

test('a preview build of OpenCode, whose version is 0.0.0 and its channel, is not too old to resume', t => {
  t.is(fitVersion(agents.get('opencode'), {version: '0.0.0', flags: []}).cannotResume, undefined);
});
