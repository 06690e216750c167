import {loadAgents} from '../../dist/agents/registry.js';
import {agentCommand, decideResume, newId} from '../../dist/agents/resume.js';
import {fitVersion} from '../../dist/agents/versions.js';
import test from '../support/serial.js';

const agents = loadAgents();
const fitted = (id, version) => fitVersion(agents.get(id), {version, flags: []});
const handle = {agent: 'claude', id: 'abc', cwd: '/shop', recorded: true};
const unrecorded = {...handle, recorded: false};
const [NEW, RESUMED, ASKING] = ['new', 'resumed', 'asking'].map(outcome => ({outcome, reason: null}));
const fresh = (reason, aside) => ({outcome: 'fresh', reason, ...(aside && {aside})});
const GONE = fresh("the transcript of conversation abc is no longer in Claude Code's store", 'retry');
const TAKEN = fresh('conversation abc is open in pane %2', 'retry');

const DECISIONS = [
  ['no handle', {handle: undefined}, NEW],
  ['an assigned id with no turn', {handle: unrecorded, stored: false}, NEW],
  ['no turn, and a store that cannot be read', {handle: unrecorded}, NEW],
  ['no turn, when asking', {handle: unrecorded, stored: false, policy: 'ask'}, NEW],
  ['no turn, when never resuming', {handle: undefined, policy: 'never'}, NEW],
  ['a stored conversation', {stored: true}, RESUMED],
  ['a turn that was stored just before a crash', {handle: unrecorded, stored: true}, RESUMED],
  ['a turn, and a store that cannot be read', {}, RESUMED],
  ['a transcript that is gone', {stored: false}, GONE],
  ['a transcript that is gone, when asking', {stored: false, policy: 'ask'}, GONE],
  ['a conversation that is open elsewhere', {stored: true, owner: 'pane %2'}, TAKEN],
  ['a conversation that is open elsewhere, when asking', {owner: 'pane %2', policy: 'ask'}, TAKEN],
  ['a fork whose source is open', {handle: {...handle, fork: true}, owner: 'pane %2'}, RESUMED],
  ['a fork whose source is gone', {handle: {...handle, fork: true}, stored: false}, GONE],
  [
    'a failed attempt',
    {failure: 'it exited'},
    fresh('conversation abc could not be resumed: it exited', 'retry'),
  ],
  ['the ask setting', {policy: 'ask'}, ASKING],
  ['the never setting', {policy: 'never'}, fresh('the resume setting is "never"', 'offer')],
  ['a refusal', {policy: 'declined'}, fresh('you chose to start fresh', 'offer')],
  [
    'a prompt whose conversation was never learned',
    {handle: undefined, prompted: true},
    fresh('Claude Code did not show which conversation this pane had'),
  ],
];

for (const [name, evidence, expected] of DECISIONS) {
  test(`${name} is ${expected.outcome}`, t => {
    t.deepEqual(decideResume(agents.get('claude'), {handle, policy: 'always', ...evidence}), expected);
  });
}

test('an agent that cannot resume says so, and keeps any conversation for a later try', t => {
  const agent = {name: 'Mine', cannotResume: 'it is too old'};
  t.deepEqual(decideResume(agent, {handle, policy: 'always'}), fresh('it is too old', 'retry'));
  t.deepEqual(decideResume(agent, {handle: undefined, policy: 'always'}), fresh('it is too old'));
});

test('an id is chosen in the form that the agent wants, and only where it can be given', t => {
  t.regex(newId(fitted('opencode', '2.2.5')), /^ses_[0-9a-f]{32}$/);
  t.regex(newId(fitted('aider', '0.86.0')), /^[0-9a-f-]{36}\.md$/);
  t.not(newId(agents.get('claude')), newId(agents.get('claude')));
  t.is(newId(fitted('opencode', '1.19.5')), undefined);
});

const command = (agent, conversation, more) =>
  agentCommand(agent, {
    conversation,
    cwd: '/shop',
    inline: true,
    hooks: agent.id !== 'claude',
    userArgs: [],
    ...more,
  });

test("a command line starts, resumes or forks, and ends with the user's own words as they are", t => {
  const claude = agents.get('claude');
  t.deepEqual(command(claude, {id: 'a', resume: false}, {userArgs: ['{id}']}).args, [
    '--session-id',
    'a',
    '{id}',
  ]);
  t.deepEqual(command(claude, {id: 'a', resume: true}).args, ['--resume', 'a']);
  t.deepEqual(command(claude, {id: 'a', resume: true, fork: true}).args, ['--resume', 'a', '--fork-session']);
  t.deepEqual(command(claude, undefined, {inline: false}), {args: [], env: {}});
});

test('a switch that the user gave is not given twice', t => {
  const {args} = command(agents.get('codex'), {id: 'a', resume: true}, {userArgs: ['--no-daemon']});
  t.deepEqual(args.slice(0, 4), ['resume', 'a', '-C', '/shop']);
  t.is(args.filter(arg => arg === '--no-daemon').length, 1);
});
