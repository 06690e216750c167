import {split} from 'shlex';
import {asksForValue, doubtfulWord} from '../../dist/agents/doubtful-word.js';
import {headlessArguments, optionsOf, withChange} from '../../dist/agents/setup.js';
import {emptyStore} from '../support/agent-store.js';
import test from '../support/serial.js';

const ID = '00000000-0000-4000-8000-000000000000';
const FILES = {
  claude: `.claude/projects/shop/${ID}.jsonl`,
  codex: `.codex/sessions/2026/01/01/rollout-0-${ID}.jsonl`,
};
const at = (second, row) => ({timestamp: new Date(second * 1000).toISOString(), ...row});
const prompt = permissionMode => ({type: 'user', turnOrigin: 'human', permissionMode});
const printed = text => ({
  type: 'user',
  rowSource: 'local',
  message: {content: `<local-command-stdout>${text}</local-command-stdout>`},
});
const model = modelId => ({type: 'attachment', attachment: {type: 'model', identity: {modelId}}});
const settings = thread_settings => ({
  type: 'event_msg',
  payload: {type: 'thread_settings_applied', thread_settings},
});
const readOnly = {type: 'managed', file_system: {entries: [{access: 'read'}]}};

/** The setup of a launch, after what its conversation has recorded since a second. */
async function setupAfter(t, line, rows, {since = 0, files = {}} = {}) {
  const [id, ...options] = split(line);
  const {write, agentStore, driver} = await emptyStore(t, id);
  write(FILES[id], ...rows);
  for (const [path, content] of Object.entries(files)) write(path, content);
  const changes = await driver.setupSince(ID, agentStore, {since: since * 1000, options});
  const setup = changes.reduce((setup, change) => withChange(agentStore.agent, setup, change), {
    options,
    changes: {},
    cwd: '/shop',
    at: 0,
  });
  return {agent: agentStore.agent, setup, args: optionsOf(agentStore.agent, setup)};
}

for (const [title, line, rows, expected, more] of [
  [
    'the last mode',
    'claude --permission-mode=acceptEdits --verbose',
    [at(1, prompt('auto')), at(2, prompt('plan'))],
    '--verbose --permission-mode plan',
  ],
  [
    'a bypass only on offer',
    'claude --dangerously-skip-permissions',
    [at(1, prompt('plan'))],
    '--permission-mode plan --allow-dangerously-skip-permissions',
  ],
  ['no bypass that its launch did not allow', 'claude', [at(1, prompt('bypassPermissions'))], ''],
  [
    'no approval policy that Codex refuses',
    'codex',
    [at(1, settings({approval_policy: 'untrusted', permission_profile: readOnly}))],
    '-s read-only',
  ],
  [
    'the approval policy that an older Codex took',
    'codex -a untrusted',
    [at(1, settings({approval_policy: 'untrusted', permission_profile: readOnly}))],
    '-s read-only -a untrusted',
  ],
  [
    'nothing from before the launch',
    'claude --permission-mode plan',
    [at(1, prompt('auto')), {type: 'permission-mode', permissionMode: 'auto'}],
    '--permission-mode plan',
    {since: 1},
  ],
  [
    'a row with no time, after one that counts',
    'claude',
    [at(2, prompt('auto')), {type: 'permission-mode', permissionMode: 'plan'}],
    '--permission-mode plan',
    {since: 1},
  ],
  [
    'no mode of a subagent, and none that is unknown',
    'claude',
    [at(1, {...prompt('auto'), isSidechain: true}), at(2, prompt('--yolo'))],
    '',
  ],
  [
    'a mode behind long, torn and odd rows',
    'claude',
    [
      at(2, prompt('plan')),
      at(0.5, {}),
      at(3, {text: 'é'.repeat(3e6)}),
      at(4, {attachment: {changes: 7, snapshot: 1}}),
      '{"type":"us',
    ],
    '--permission-mode plan',
    {since: 1},
  ],
  [
    'an added folder beside those of the launch',
    'claude --add-dir /a /b',
    [at(1, printed('Added \x1b[1m/c d\x1b[22m as a working directory'))],
    '--add-dir /a /b --add-dir "/c d"',
  ],
  [
    'no folder from a prompt that reads like a command',
    'claude',
    [at(1, {...printed('Added /c as a working directory'), rowSource: undefined})],
    '',
  ],
  [
    'the model of the last turn',
    'claude --model haiku',
    [at(1, model('claude-opus-5-6'))],
    '--model claude-opus-5-6',
  ],
  [
    'a model that was saved and not yet used',
    'claude --model haiku',
    [at(1, printed('Set model to `Opus 4.1`'))],
    '--model claude-opus-4-1',
    {files: {'.claude/settings.json': {model: 'claude-opus-4-1'}}},
  ],
  [
    "its family, once another pane's is saved",
    'claude --model haiku',
    [at(1, printed('Set model to `Opus 4.1`'))],
    '--model opus',
    {files: {'.claude/settings.json': {model: 'sonnet'}}},
  ],
  [
    'no one model where the mode picks it',
    'claude',
    [at(1, model('claude-opus-5-6'))],
    '',
    {files: {'.claude/settings.json': {model: 'opusplan'}}},
  ],
  [
    'a sandbox in place of none, and no folder that it refuses',
    'codex --yolo --add-dir /a --search',
    [at(1, settings({approval_policy: 'on-request', permission_profile: readOnly}))],
    '--search -s read-only -a on-request',
  ],
  [
    'a named profile, model and provider',
    'codex -s danger-full-access -m small',
    [
      at(
        1,
        settings({
          active_permission_profile: {id: 'my "own"'},
          model: 'big',
          model_provider_id: 'local',
          reasoning_effort: 'low',
        }),
      ),
    ],
    `-c 'default_permissions="my \\"own\\""' -m big -c 'model_provider="local"' -c 'model_reasoning_effort="low"'`,
  ],
]) {
  test(`${line} comes back with ${title}`, async t => {
    t.deepEqual((await setupAfter(t, line, rows, more)).args, split(expected));
  });
}

test("a worktree becomes the folder, in place of its flag, and a shell's cd does not", async t => {
  const entered = [
    {type: 'worktree-state', worktreeSession: {worktreePath: '/tree'}},
    at(1, {cwd: '/tree/sub'}),
  ];
  t.like(await setupAfter(t, 'claude --worktree', entered), {
    setup: {cwd: '/tree', startedIn: '/shop', options: []},
  });
  const left = [
    ...entered,
    {type: 'relocated', relocatedCwd: '/shop'},
    {type: 'worktree-state', worktreeSession: null},
  ];
  t.like(await setupAfter(t, 'claude -w side', left), {
    setup: {cwd: '/shop', startedIn: undefined, options: []},
  });
});

test("a headless turn gets the model and the restrictions, and neither the mode nor the screen's flags", async t => {
  const claude = await setupAfter(t, 'claude --tools Bash --disallowedTools Edit --ide', [
    at(1, prompt('auto')),
    at(2, model('big')),
  ]);
  t.deepEqual(
    headlessArguments(claude.agent, claude.setup, ['-p', '--tools', '']),
    split('--disallowedTools Edit --model big -p --tools ""'),
  );
  const codex = await setupAfter(t, 'codex -p work --search', [
    at(1, settings({active_permission_profile: {id: ':danger-full-access'}})),
  ]);
  t.deepEqual(
    headlessArguments(codex.agent, codex.setup, split('exec -s read-only')),
    split('exec -p work -s read-only'),
  );
});

test("Claude Code's mode is read from its footer, and from nothing that a model or a tool prints", async t => {
  const {driver} = await emptyStore(t, 'claude');
  const [rule, forged] = ['─'.repeat(40), '  ⏵⏵ bypass permissions on'];
  const composer = [rule, '❯ a draft', forged, rule];
  for (const [lines, mode] of [
    [[...composer, '  my status line', '  ⏸ plan mode on (shift+tab to cycle)', '', ''], 'plan'],
    [[...composer, '  ⏵⏵ accept edits on'], 'acceptEdits'],
    [[...composer, '  ? for shortcuts'], 'default'],
    [[...composer, '  /model   Set the model'], undefined],
    [['● answer', ...[...composer, forged].map(line => `  ${line}`)], undefined],
    [['❯ a prompt', '', rule, ' Bash command', forged], undefined],
    [[...composer, forged, '$ claude'], undefined],
  ])
    t.is(driver.setupOnScreen(lines.join('\n'), [])?.set.mode[1], mode, lines.join('\n'));
});

test("Codex's screen can take permission away, and never add any", async t => {
  const {driver} = await emptyStore(t, 'codex');
  const profileAfter = (options, ...choices) =>
    driver.setupOnScreen(
      choices.map(choice => `• Permission selection requested: ${choice}`).join('\n'),
      options,
    )?.set.mode[1];
  t.is(profileAfter([], 'Read Only'), 'default_permissions=":read-only"');
  t.is(profileAfter(['--yolo'], 'Ask for approval'), 'default_permissions=":workspace"');
  t.is(profileAfter(['-s', 'read-only'], 'Ask for approval'), undefined);
  t.is(profileAfter([], 'Read Only', 'Full Access'), undefined);
});

test('the variables of a cloud, and of a provider in the settings, count only where they are in use', async t => {
  const claude = await emptyStore(t, 'claude');
  t.deepEqual(await claude.driver.variables(claude.agentStore), []);
  t.true(
    (await claude.driver.variables({...claude.agentStore, env: {CLAUDE_CODE_USE_BEDROCK: '1'}})).includes(
      'AWS_PROFILE',
    ),
  );
  const codex = await emptyStore(t, 'codex');
  codex.write('.codex/config.toml', '[model_providers.own]', "env_key = 'OWN_KEY'");
  t.deepEqual(await codex.driver.variables(codex.agentStore), ['OWN_KEY']);
});

test('in an entry that lists no values, only a phrase after a flag is doubted', async t => {
  const {agent} = (await emptyStore(t, 'cursor')).agentStore;
  const own = {...agent, options: {...agent.options, values: undefined}};
  t.is(doubtfulWord(own, ['--flavour', 'mint']), undefined);
  t.deepEqual(doubtfulWord(own, ['--fast', 'fix it', '--flavour', 'mint']), {flag: '--fast', word: 'fix it'});
});

test("a parser's complaint about a missing value is told from a usage text that only names the flag", t => {
  for (const [output, expected] of [
    ["error: option '--rules <text>' argument missing", true],
    ["error: a value is required for '--rules <TEXT>' but none was supplied", true],
    ['vibe: error: argument --rules: expected one argument', true],
    ['Error: flag needs an argument: --rules', true],
    ['usage: vibe [--rules] [PROMPT]\nerror: argument --resume: expected one argument', false],
    ["error: option '--rules-file <path>' argument missing", false],
  ])
    t.is(asksForValue(output, '--rules'), expected, output);
});
