import {writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {loadAgents} from '../../dist/agents/registry.js';
import {agentStoreOf, storeOf} from '../../dist/agents/store.js';
import {fitVersion} from '../../dist/agents/versions.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

function load(t, content) {
  const folder = scratchFolder(t);
  writeFileSync(join(folder, 'agents.json'), typeof content === 'string' ? content : JSON.stringify(content));
  return loadAgents(folder);
}

test("a user's agent needs only a command, and joins the packaged ones", t => {
  const agents = load(t, '{\n// Mine.\n"mine": {"command": "my-agent"}}');
  t.like(agents.get('mine'), {id: 'mine', name: 'mine', command: 'my-agent', resume: {strategy: 'none'}});
  t.is(agents.size, loadAgents().size + 1);
});

test('an override changes only the keys that it gives', t => {
  t.deepEqual(load(t, {claude: {command: '~/claude'}}).get('claude'), {
    ...loadAgents().get('claude'),
    command: '~/claude',
  });
});

test('an override holds for every version', t => {
  const agent = load(t, {copilot: {resume: {strategy: 'none'}}}).get('copilot');
  t.like(fitVersion(agent, {version: '1.0.102', flags: []}), {
    reportsStatus: true,
    cannotResume: 'agents.json gives GitHub Copilot CLI no resume strategy',
  });
});

test("an agent that borrows a driver has that agent's ways to move its store, unless it lists its own", t => {
  const borrowing = {command: 'x', driver: 'opencode'};
  const agents = load(t, {mine: borrowing, other: {...borrowing, elsewhere: []}});
  t.like(agents.get('mine').elsewhere, [{variable: 'OPENCODE_DB'}]);
  t.deepEqual(agents.get('other').elsewhere, []);
});

test("a user's own home or store holds though an XDG variable is set, as it did in release 0.1.0", t => {
  const resume = {strategy: 'session-store', args: ['--resume', '{id}'], store: '~/work/{id}'};
  const env = {HOME: '/me', XDG_CONFIG_HOME: '/config', XDG_DATA_HOME: '/data'};
  const storeIn = (agents, id) => storeOf(agentStoreOf(agents.get(id), {cwd: '/'}, env));
  const agents = load(t, {cursor: {resume}, term2: {home: {default: '~/work'}}});
  t.deepEqual(storeIn(agents, 'cursor').paths, ['~/work/{id}']);
  t.is(storeIn(agents, 'term2').folder, '/me/work');
  const versioned = load(t, {cursor: {versions: [{range: '*', resume}]}}).get('cursor');
  t.deepEqual(
    versioned.elsewhere.map(({variable}) => variable),
    ['CURSOR_CONFIG_DIR'],
  );
  t.is(storeIn(load(t, {cursor: {command: 'mine'}}), 'cursor').folder, '/config');
});

const mine = entry => ({mine: {command: 'x', ...entry}});
const args = ['--resume', '{id}'];
const MISTAKES = [
  ['broken JSON', '{"mine": ', /agents\.json:1/],
  ['no command', {mine: {}}, /command/],
  ['a misspelt key', mine({comand: 'y'}), /comand/],
  ['an id that is a path', {'../mine': {command: 'x'}}, /letters, digits and dashes/],
  ['an unknown strategy', mine({resume: {strategy: 'latest', args}}), /latest/],
  ['a strategy with no arguments', mine({resume: {strategy: 'reported-id'}}), /needs "args"/],
  ['no way to assign the id', mine({resume: {strategy: 'assigned-id', args}}), /needs "start"/],
  ['no store to search', mine({resume: {strategy: 'session-store', args}}), /needs a "store"/],
  ['resuming the latest', mine({resume: {strategy: 'history-file', args: ['--continue']}}), /must name/],
  ['one id for every pane', mine({resume: {strategy: 'history-file', args, id: 'a.md'}}), /\{uuid\}/],
  ['a broken pattern', mine({title: {idle: '('}}), /regular expression/],
  ['a broken range', mine({versions: [{range: 'new'}]}), /range of versions/],
  ['a store that nothing moves', mine({elsewhere: [{store: '{id}'}]}), /a "flag", a "variable"/],
  ['a flag with no dash', mine({elsewhere: [{flag: 'dir'}]}), /expected a flag/],
  ['a home for one platform', mine({home: {default: {darwin: '~/a'}}}), /linux/],
  ['a driver that is a path', mine({driver: '../claude'}), /has a driver/],
];

for (const [name, content, message] of MISTAKES) {
  test(`agents.json is refused, by name, for ${name}`, t => {
    t.regex(t.throws(() => load(t, content), {message}).message, /agents\.json/);
  });
}
