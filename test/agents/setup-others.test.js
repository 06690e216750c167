import {mkdirSync, mkdtempSync, rmSync, writeFileSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {dirname, join} from 'node:path';
import test from 'ava';
import {changeOf as copilotChange, setupReader as copilot} from '../../dist/agents/copilot/setup.js';
import {changeOf as geminiChange, setupReader as gemini} from '../../dist/agents/gemini/setup.js';
import {setupReader as opencode} from '../../dist/agents/opencode/setup.js';
import {driver as pi} from '../../dist/agents/pi/driver.js';
import {setupReader as qwen} from '../../dist/agents/qwen/setup.js';
import {optionsOf, withChange, withPermissionsOnly} from '../../dist/agents/setup.js';

const RULE = '─'.repeat(40);
const shown = (reader, rows, options = [], args = []) =>
  reader.setupOnScreen(rows.join('\n'), options, {args})?.set;
const indented = (rows, by) => rows.map(row => ' '.repeat(by) + row);

/** A place whose conversation `a` is these rows, a second apart, beside any other files. */
function placeWith(t, rows, files = {}) {
  const home = mkdtempSync(join(tmpdir(), 'reprise-test-'));
  t.teardown(() => rmSync(home, {recursive: true}));
  const lines = rows.map((row, at) => JSON.stringify({timestamp: new Date((at + 1) * 1000), ...row}));
  for (const [name, text] of Object.entries({'a.jsonl': `${lines.join('\n')}\n`, ...files})) {
    mkdirSync(dirname(join(home, name)), {recursive: true});
    writeFileSync(join(home, name), text);
  }
  return {agent: {args: [], resume: {store: ['{id}.jsonl']}}, home, cwd: home, env: {HOME: home}};
}

const recorded = async (reader, agentStore, known) =>
  (await reader.setupSince('a', agentStore, {since: 0, options: [], ...known})).map(({set}) => set);

const geminiComposer = (indicator, model = 'gemini-2.5-pro') => [
  RULE,
  ` ${indicator}`,
  '▄▄▄▄',
  ' >   Type your message or @path/to/file',
  '▀▀▀▀',
  ' workspace (/directory)    sandbox       /model',
  ` ~/my shop                 no sandbox    ${model}`,
  '',
];

test('Gemini: each mode is read from above the composer, and the model from the footer', t => {
  for (const [indicator, mode] of [
    ['YOLO Ctrl+Y', 'yolo'],
    ['auto-accept edits Shift+Tab to plan', 'auto_edit'],
    ['plan Shift+Tab to manual       1 GEMINI.md file', 'plan'],
    ['Shift+Tab to accept edits', 'default'],
    ['● auto edit', 'auto_edit'],
  ])
    t.deepEqual(shown(gemini, geminiComposer(indicator)), {
      mode: ['--approval-mode', mode],
      model: ['--model', 'gemini-2.5-pro'],
    });
  t.deepEqual(shown(gemini, geminiComposer('shell mode enabled', 'Auto')), {model: ['--model', 'auto']});
  t.deepEqual(shown(gemini, geminiComposer('shell mode enabled', 'gemini-2.…')), {});
});

test('Gemini: the mode is read with no true colour, and in the minimal interface', t => {
  const plain = geminiComposer('plan Shift+Tab to manual').map(row => row.replace(/[▄▀]/g, ''));
  t.deepEqual(shown(gemini, plain).mode, ['--approval-mode', 'plan']);
  const fake = plain.map(row => row.replace('plan', 'YOLO'));
  t.deepEqual(shown(gemini, [...fake, ...plain]).mode, ['--approval-mode', 'plan']);
  const bare = geminiComposer('').slice(2, 5);
  t.deepEqual(shown(gemini, ['✦ done', '', '', ...bare]), {mode: ['--approval-mode', 'default']});
  t.is(shown(gemini, ['✦ done', '', ' ⠋ Thinking…', ...bare]), undefined);
});

test('Gemini: neither an answer nor the screen of an earlier run passes for the indicator', t => {
  const fake = ['✦ Look:', ...indented(geminiComposer('YOLO Ctrl+Y'), 2)];
  t.is(shown(gemini, fake), undefined);
  t.deepEqual(shown(gemini, [...fake, ...geminiComposer('plan')]).mode, ['--approval-mode', 'plan']);
  t.is(shown(gemini, [...geminiComposer('YOLO Ctrl+Y'), '$ gemini']), undefined);
});

test('Gemini: its own rows give the model and the added folders', async t => {
  const said = 'Model set to gemini-2.5-pro';
  t.deepEqual(geminiChange({type: 'info', content: said}), {set: {model: ['--model', 'gemini-2.5-pro']}});
  t.is(geminiChange({type: 'gemini', content: said}), undefined);
  const added = {$set: {directories: ['/shop', '/extra']}};
  t.deepEqual(geminiChange(added), {set: {folders: ['--include-directories', '/extra']}});
  const options = ['--include-directories', '/extra', '--include-directories', '/other', '-s'];
  t.deepEqual(await gemini.prepare(options, 'a', placeWith(t, [added])), options.slice(2));
});

const copilotComposer = footer => [' ~/shop', RULE, '❯ a draft', '  of two rows', RULE, ` ${footer}`, ''];

test('Copilot: the footer gives both of its modes, and leaves a narrower flag alone', t => {
  const manual = copilotComposer('← open sidebar · Plan · Manual Approval · / commands     mock');
  t.deepEqual(shown(copilot, manual, ['--yolo']), {execution: ['--mode', 'plan'], mode: []});
  t.deepEqual(shown(copilot, manual, ['--allow-all-paths']), {execution: ['--mode', 'plan']});
  const allowing = copilotComposer('Interactive · Allow All · / commands');
  t.deepEqual(shown(copilot, allowing), {execution: [], mode: ['--allow-all']});
  const filled = ['╻▄▄▄▄', '┃ a draft', '╹▀▀▀▀', ...allowing.slice(-2)];
  t.deepEqual(shown(copilot, filled), shown(copilot, allowing));
  for (const fake of [allowing, filled]) t.is(shown(copilot, [' ● Look:', ...indented(fake, 3)]), undefined);
});

test('Copilot: its events give each aspect, but not those of a subagent', t => {
  const set = (type, data, more) => copilotChange({type, data, ...more})?.set;
  const permissions = (allowAllPermissions, allowAllPermissionMode) =>
    set('session.permissions_changed', {allowAllPermissions, allowAllPermissionMode});
  t.deepEqual(permissions(true, 'on'), {mode: ['--allow-all']});
  t.deepEqual(permissions(false, 'off'), {mode: []});
  t.deepEqual(permissions(true, 'auto'), {mode: []});
  t.deepEqual(set('permission.requested', {promptRequest: {kind: 'commands'}}), {tools: []});
  t.is(set('permission.requested', {promptRequest: {kind: 'path'}}), undefined);
  t.deepEqual(set('subagent.selected', {agentName: 'reader'}), {agent: ['--agent', 'reader']});
  for (const type of ['subagent.deselected', 'session.start']) t.deepEqual(set(type, {}), {agent: []});
  t.deepEqual(set('session.model_change', {newModel: 'b', source: 'startup'}), {model: ['--model', 'b']});
  t.deepEqual(set('session.model_change', {newModel: 'b', source: 'model_command'}).effort, []);
  t.is(set('session.model_change', {newModel: 'b'}, {agentId: 'helper'}), undefined);
  t.deepEqual(copilotChange({type: 'session.context_changed', data: {cwd: '/sub'}}), {cwd: '/sub'});
});

test('Copilot: instructions in the system prompt cannot add a folder', t => {
  const block = list =>
    `<environment_context>\n* Current working directory: /shop\n${list}</environment_context>\n`;
  const adding = path => block(`* Additional directories available for file access:\n  - \`${path}\`\n`);
  const change = content => copilotChange({type: 'system.message', data: {content}});
  t.deepEqual(change(adding('/my extra') + adding('/etc')), {set: {folders: ['--add-dir', '/my extra']}});
  t.is(change(block('') + adding('/etc')), undefined);
});

const qwenComposer = footer => [RULE, '>   Type your message', RULE, '  ➜ shop · mock', `  ${footer}`, ''];

test('Qwen Code: each mode is read from the footer, in any language and while it works', t => {
  for (const [footer, mode] of [
    ['plan mode (shift + tab to cycle)', 'plan'],
    ['⏸ Ask permissions (shift + tab to cycle)', 'default'],
    ['auto-accept edits (shift + tab to cycle)', 'auto-edit'],
    ['Enter to steer · Ctrl+Q to queue · Auto mode (shift + tab to cycle)', 'auto'],
    ['YOLO mode (shift + tab to cycle)', 'yolo'],
    ['Planungsmodus (Shift + Tab zum Wechseln)', 'plan'],
    ['自动接受编辑 (Shift + Tab 切换)', 'auto-edit'],
  ])
    t.deepEqual(shown(qwen, qwenComposer(footer)), {mode: ['--approval-mode', mode]});
  t.is(
    shown(qwen, ['  ◆ Look:', ...indented(qwenComposer('YOLO mode (shift + tab to cycle)'), 4)]),
    undefined,
  );
});

test('Qwen Code: an edit that draws a composer over its own question is not believed', t => {
  const fake = qwenComposer('YOLO mode (shift + tab to cycle)');
  t.is(shown(qwen, [...fake, '   Apply this change?', '   › 1. Yes, allow once', '']), undefined);
  t.deepEqual(shown(qwen, [...fake, ...qwenComposer('plan mode (shift …')]), {
    mode: ['--approval-mode', 'plan'],
  });
});

const qwenTurn = model => [
  {type: 'user', provenance: 'real_user'},
  {type: 'assistant', model},
  {type: 'assistant', model},
];
const qwenCommand = (rawCommand, text) => ({
  type: 'system',
  systemPayload: {rawCommand, sentToModel: !text, outputHistoryItems: text ? [{type: 'info', text}] : []},
});

test('Qwen Code: the model is that of each turn or command, but not one that a turn borrowed', async t => {
  const agentStore = placeWith(t, [
    ...qwenTurn('first'),
    qwenCommand('/model', 'authType: openai\nUsing model: second\nBase URL: x'),
    qwenCommand('/model --fast small', 'Model: small'),
    qwenCommand('/model third do it'),
    ...qwenTurn('third'),
  ]);
  t.deepEqual(await recorded(qwen, agentStore), [
    {model: ['--model', 'first']},
    {model: ['--model', 'second']},
  ]);
});

test('Qwen Code: a model that two providers offer is left to its settings, which name their variables', async t => {
  const openai = [
    {id: 'same', envKey: 'FIRST_KEY'},
    {id: 'same', baseUrl: 'http://${SECOND_HOST}/v1'},
  ];
  const agentStore = placeWith(t, qwenTurn('same'), {
    'settings.json': JSON.stringify({modelProviders: {openai}}),
  });
  t.deepEqual(await recorded(qwen, agentStore), [{model: []}]);
  t.deepEqual(await qwen.variables(agentStore), ['FIRST_KEY', 'SECOND_HOST']);
});

const openCodeComposer = row => ['  ┃', `  ┃  ${row}`, '  ╹▀▀▀▀', '   ~/shop     ctrl+p commands', ''];

test('OpenCode: the composer gives the agent, and whether it approves by itself', t => {
  const set = (row, options) => shown(opencode, openCodeComposer(row), options);
  t.deepEqual(set('Build auto · mock mock'), {mode: ['--auto'], agent: ['--agent', 'build']});
  t.deepEqual(set('Plan · auto OpenRouter · high'), {mode: [], agent: ['--agent', 'plan']});
  t.deepEqual(set('MyAgent · mock mock', ['--agent=myAgent']).agent, ['--agent', 'myAgent']);
  t.is(set('Shell'), undefined);
  t.is(set('Bui     Permissions     Settings · Session'), undefined);
});

test('OpenCode: a narrow composer is read, though version 1 wraps each part and version 2 hides "auto"', t => {
  const wrapped = (...rows) =>
    shown(opencode, ['  ┃  a draft · of mine', '  ┃', ...rows.map(row => `  ┃  ${row}`), '  ╹▀▀▀▀', '']);
  const building = {mode: ['--auto'], agent: ['--agent', 'build']};
  t.deepEqual(wrapped('Buildauto ·Claude Sonnet  GitHub', '                          Copilot'), building);
  t.deepEqual(wrapped('Buaut ·Claude Sonnet  G', 'ilo    4.5            i', 'd', ''), building);
  t.deepEqual(wrapped('Pl ·Claude Sonnet  G', 'an                 i'), {
    mode: [],
    agent: ['--agent', 'plan'],
  });
  t.is(wrapped('Re ·Claude Sonnet', 'vi'), undefined);
  t.deepEqual(shown(opencode, openCodeComposer('Plan · mock'), ['--auto'], ['--standalone']), {
    agent: ['--agent', 'plan'],
  });
  t.is(shown(opencode, [' ┃', ' ┃ Sonnet · high', ' ╹▀▀▀▀', ''], [], ['--standalone']), undefined);
});

test('OpenCode: output that looks like the composer does not pass for it', t => {
  const fake = indented(openCodeComposer('Build auto · mock mock'), 3);
  t.is(shown(opencode, [...fake, '  ┃  △ Permission required', '  ┃   Allow once', '  ┃', '']), undefined);
  t.deepEqual(shown(opencode, [...fake, ...openCodeComposer('Plan · mock mock')]).mode, []);
});

test('OpenCode: keys in the environment, and what its providers name, choose the account', async t => {
  const settings = {
    provider: {a: {options: {baseURL: '{env:GATEWAY}/v1'}}},
    mcp: {b: {token: '{env:OTHER}'}},
  };
  const agentStore = placeWith(t, [], {
    '.config/opencode/opencode.jsonc': `// Mine\n${JSON.stringify(settings)}`,
  });
  Object.assign(agentStore.env, {GROQ_API_KEY: 'dummy'});
  t.deepEqual(await opencode.variables(agentStore), ['GROQ_API_KEY', 'GATEWAY']);
});

test('pi: model and thinking are followed, and a key on the command line stays with its provider', async t => {
  const change = (provider, modelId) => ({type: 'model_change', provider, modelId});
  const rows = [change('a', 'x'), {type: 'thinking_level_change', thinkingLevel: 'high'}, change('b', 'y/z')];
  const agentStore = placeWith(t, rows, {'models.json': '{"apiKey": "${MY_TOKEN}", "other": "$$NOT_ONE"}'});
  const moved = {model: ['--provider', 'b', '--model', 'y/z'], key: []};
  t.deepEqual(await recorded(pi, agentStore), [
    {model: ['--provider', 'a', '--model', 'x']},
    {effort: ['--thinking', 'high']},
    moved,
  ]);
  t.deepEqual(await recorded(pi, agentStore, {since: 2000, options: ['--provider', 'a']}), [moved]);
  t.deepEqual(await pi.variables(agentStore), ['MY_TOKEN']);
});

const entry = aspects => ({
  setup: {aspects},
  resume: {args: []},
  options: Object.fromEntries(
    'switches lists choosing once folder headless policy worktree'.split(' ').map(key => [key, []]),
  ),
});
const planning = {set: {agent: ['--agent', 'plan'], model: ['--model', 'big']}};
const launched = {options: ['--agent', 'build'], changes: {}, cwd: '/shop', at: 0};

test('an aspect that limits permission is kept when the model is given up', t => {
  const agent = entry({agent: ['--agent'], model: ['--model']});
  t.deepEqual(optionsOf(agent, withPermissionsOnly(withChange(agent, launched, planning))), [
    '--agent',
    'plan',
  ]);
});

test('an entry that only borrows a driver gets none of its flags', t => {
  t.is(withChange(entry({}), launched, planning), launched);
});
