import {readdirSync, readFileSync, utimesSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {transcripts} from '../../dist/agents/codex/transcripts.js';
import {readFromBookmark} from '../../dist/transcripts/following.js';
import {looseSources} from '../../dist/transcripts/loose-files.js';
import test from '../support/serial.js';
import {outline, readingOf, said, store as emptyStore} from '../support/stored-conversations.js';
import {codex, writeLines} from '../support/transcripts.js';

const FIXTURES = fileURLToPath(new URL('../fixtures/transcripts/codex', import.meta.url));
const [A, B] = ['a', 'b'].map(digit => `${digit.repeat(8)}-0000-4000-8000-000000000000`);

const event = (type, more) => ({type: 'event_msg', payload: {type, ...more}});
const sent = (type, more) => ({type: 'response_item', payload: {type, ...more}});
const message = (role, text) => sent('message', {role, content: [{text}]});
const user = (text, more) => event('user_message', {message: text, ...more});
const agent = text => event('agent_message', {message: text});
const task = (...rows) => [event('task_started'), ...rows, event('task_complete')];
const turn = (prompt, ...middle) =>
  task(message('user', prompt), user(prompt), ...middle, agent(`ack: ${prompt}`));
const call = (call_id, name, input = {}) =>
  sent('function_call', {call_id, name, arguments: JSON.stringify(input)});
const script = (call_id, input) => sent('custom_tool_call', {call_id, name: 'exec', input});
const output = (call_id, text) => sent('function_call_output', {call_id, output: text});
const rollback = num_turns => event('thread_rolled_back', {num_turns});

const SCHEDULED =
  'Automation: Daily\nAutomation ID: daily\nAutomation memory: m.md\nLast run: never\n\nTidy up';

const tools = ({tools}) => tools.map(({name, error}) => (error ? `${name} failed` : name));

function store(t) {
  const own = emptyStore(t, 'codex');
  return {
    ...own,
    write: (name, rows) => own.write(`sessions/2026/01/02/rollout-2026-01-02T03-04-05-${name}.jsonl`, rows),
    branch: (id, at) => own.cutBefore(id, {at}),
  };
}

async function readRows(t, ...rows) {
  const {write, read} = store(t);
  write(A, [codex.header(A, '/shop'), ...rows.flat()]);
  const reading = await read(A);
  t.deepEqual(reading.unknown, {});
  return reading;
}

/** Puts a release's rollouts in a store, under the names that Codex gave them. */
function release(t, version) {
  const stored = store(t);
  const names = readdirSync(FIXTURES).filter(name => name.startsWith(version));
  let id;
  for (const name of names) {
    const text = readFileSync(join(FIXTURES, name), 'utf8');
    const own = /"id": ?"([^"]+)"/.exec(text)[1];
    if (name.endsWith('.json'))
      writeLines(join(stored.agentStore.home, `sessions/rollout-2025-05-18-${own}.json`), [text]);
    else if (name.includes('rewound')) stored.write(`${own}_${B}`, [text]);
    else utimesSync(stored.write(own, [text]), 1, 1);
    if (!name.includes('-')) id = own;
  }
  return {...stored, id, sides: names.filter(name => /review|subagent/.test(name)).length};
}

const FIRST = ['PLAY commands', 'PLAY patches', 'PLAY search', 'What is this?', 'HOLD on', 'Go on'];
const REVIEWED = [...FIRST, 'Check the cart', 'Thanks'];
const STEERED = [...FIRST, 'Check the cart', 'HOLD still\n\nAnd this', 'PLAY helper', 'Thanks'];
const PATCHED = ['apply_patch', 'apply_patch failed'];
const SCRIPTED = {
  prompts: STEERED,
  shell: 'exec_command',
  patches: ['apply_patch', 'exec failed', 'apply_patch'],
};

/** What a release does not write cannot be read: early ones keep no search, and the first no interrupt or compaction. */
const RELEASES = {
  '0.29.0': {prompts: [...FIRST, 'Thanks'], shell: 'shell', searches: 0, interrupted: [], compacted: []},
  '0.42.0': {prompts: REVIEWED, shell: 'shell', searches: 0},
  '0.63.0': {prompts: REVIEWED, shell: 'shell', compacted: []},
  '0.98.0': {prompts: REVIEWED, shell: 'exec_command'},
  '0.120.0': {prompts: STEERED, shell: 'exec_command'},
  '0.140.0': {prompts: STEERED, shell: 'exec_command'},
  '0.153.4': SCRIPTED,
  '0.177.3': SCRIPTED,
};

for (const [version, expected] of Object.entries(RELEASES)) {
  const {prompts, shell, patches = [...PATCHED, shell], searches = 1} = expected;
  const {interrupted = ['HOLD on'], compacted = ['Go on']} = expected;

  test(`Codex ${version}: its own rollouts are read with nothing unknown`, async t => {
    const {id, sides, agentStore, read} = release(t, version);
    const {cwd, unknown, turns} = await read(id);
    const promptsWith = flag => turns.filter(each => each[flag]).map(({prompt}) => prompt);
    t.deepEqual([cwd, unknown], ['/home/u/shop', {}]);
    t.deepEqual(promptsWith('number'), prompts);
    t.deepEqual([promptsWith('interrupted'), promptsWith('compacted')], [interrupted, compacted]);
    t.deepEqual(tools(turns[0]), [shell, `${shell} failed`]);
    t.deepEqual(tools(turns[1]), patches);
    t.deepEqual(turns[1].written, ['/home/u/shop/cart.js', '/home/u/shop/till.js']);
    t.is(tools(turns[2]).filter(name => name === 'web_search').length, searches);
    t.deepEqual(
      turns.slice(2, 6).map(({answer}) => answer),
      ['Looking.\n\nplayed search', 'ack: What is this?', '', 'ack: Go on'],
    );
    t.is(turns.at(-1).answer, 'ack: Thanks');

    const subthreads = await transcripts.subthreads(agentStore);
    t.is(subthreads.length, sides);
    for (const source of subthreads) {
      t.like(await read(source.id), {turns: []});
      const side = await readingOf({agentStore, source});
      t.deepEqual([side.unknown, side.turns.length], [{}, 1]);
      if (side.turns[0].answer !== 'played count') continue;
      t.is(source.parent, id);
      t.like(turns.at(-2).subthreads, [{id: source.id}]);
      t.regex(turns.at(-2).subthreads[0].report, /played count$/);
    }
  });

  test(`Codex ${version}: a branch before any turn has the turns before it, and nothing of that turn`, async t => {
    const {id, read, branch, sourceOf} = release(t, version);
    const {turns} = await read(id);
    for (const {number, at, prompt} of turns) {
      const made = await branch(id, at);
      t.deepEqual(said((await read(made)).turns), said(turns.slice(0, number - 1)));
      t.false(readFileSync((await sourceOf(made)).path, 'utf8').includes(prompt.split('\n')[0]));
    }
  });

  test(`Codex ${version}: following a rollout as it grows row by row gives what reading it whole does`, async t => {
    const {agentStore, write} = store(t);
    const lines = readFileSync(join(FIXTURES, `${version}.jsonl`), 'utf8').split(/(?<=\n)/);
    let [followed, bookmark] = [[]];
    for (let count = 1; count <= lines.length; count++) {
      const source = {id: A, path: write(A, lines.slice(0, count)), stamp: String(count)};
      const gained = await readFromBookmark({agentStore, source}, {bookmark, cwd: '/home/u/shop'});
      followed = [...followed.slice(0, (gained.turns[0]?.number ?? 1) - 1), ...gained.turns];
      ({bookmark} = gained);
      t.deepEqual(
        followed,
        (await readFromBookmark({agentStore, source}, {cwd: '/home/u/shop'})).turns,
        `after ${count} rows`,
      );
    }
  });
}

for (const version of ['0.63.0', '0.120.0'])
  test(`Codex ${version}: a rollout that a later Codex has migrated is read and branched as before`, async t => {
    const [old, migrated] = [release(t, version), release(t, `migrated_${version}`)];
    const [before, after] = [await old.read(old.id), await migrated.read(migrated.id)];
    const shown = ({turns}) => turns.map(each => [outline(each), each.answer, each.written]);
    t.deepEqual([shown(after), after.unknown], [shown(before), {}]);
    for (const {at, prompt} of after.turns)
      t.false(
        (await migrated.textOf(await migrated.branch(migrated.id, at))).includes(prompt.split('\n')[0]),
      );
    const subthreads = await transcripts.subthreads(migrated.agentStore);
    t.is(subthreads.length, 1);
    t.is((await readingOf({agentStore: migrated.agentStore, source: subthreads[0]})).turns.length, 1);
  });

test('a migration neither doubles a prompt nor hides a script behind the few steps that were told of', async t => {
  const prompt = id => codex.item({type: 'UserMessage', id, content: [{text: 'Go'}]});
  const patch = codex.item({type: 'FileChange', id: 'exec-1', changes: {'/shop/a': {}}});
  const {turns} = await readRows(
    t,
    task(prompt(B), prompt('item-1'), script('a', 'js'), patch, output('a', '')),
  );
  t.like(turns, [{prompt: 'Go', tools: [{name: 'exec'}, undefined], written: ['/shop/a']}, undefined]);
});

test('Codex 0.1: a conversation that is one JSON document is read, and branched as a rollout', async t => {
  const {id, agentStore, read, branch} = release(t, '0.1.');
  t.like(await looseSources(agentStore), [{id}]);
  const {turns, unknown} = await read(id);
  t.deepEqual([said(turns), unknown], [['PLAY failure / ack:'], {}]);
  t.deepEqual(tools(turns[0]), ['shell failed']);
  t.deepEqual(said((await read(await branch(id, Infinity))).turns), said(turns));
});

test('a branch of a rollout that names no provider has the one that the user has set', async t => {
  const {id, agentStore, branch, sourceOf} = release(t, '0.42.0');
  const providerOf = async made => {
    const [header] = readFileSync((await sourceOf(made)).path, 'utf8').split('\n');
    return JSON.parse(header).payload.model_provider;
  };
  writeFileSync(join(agentStore.home, 'config.toml'), '[profiles.other]\nmodel_provider = "other"\n');
  t.is(await providerOf(await branch(id, Infinity)), 'openai');
  writeFileSync(join(agentStore.home, 'config.toml'), 'model_provider = "mine"\n');
  t.is(await providerOf(await branch(id, Infinity)), 'mine');
});

test('a prompt is what was typed, without what an app or an editor put around it', async t => {
  const annotated = list =>
    `# Response annotations:\n<response-annotations>\n${JSON.stringify(list)}\n</response-annotations>\n\n## My request:\n`;
  const files = '\n# Files mentioned by the user:\n\n## a.png: /home/u/a.png\n\n';
  const cases = [
    [`${files}## My request for Codex:\nUse this logo\n`, 'Use this logo'],
    [
      '# Context from my IDE setup:\n\n## Active file: a.js\n\n## My request for Codex:\nRename it',
      'Rename it',
    ],
    [
      '<in-app-browser-context source="ui">\n# Page\n</in-app-browser-context>\n\n## My request:\nFix it',
      'Fix it',
    ],
    [`${files}## My request:\n\n`, 'a.png'],
    [
      '# Diff comments:\n\n## Comment 1\nFile: a.js\nComment:\nToo long\nSplit it\n\n## My request:\n',
      'Too long\nSplit it',
    ],
    ['<send_user_message_question_reply>[{"answer":"Yes"}]</send_user_message_question_reply>', 'Yes'],
    ['<realtime_delegation>\n<input>Run it</input>\n</realtime_delegation>', 'Run it'],
    ['<realtime_delegation><input>Is a &lt; b?</input></realtime_delegation>', 'Is a < b?'],
    [annotated([{text: 'One', annotation: 'Why?'}, {text: 'Two'}]), 'Why?'],
    [annotated([{text: 'Two'}]), 'Two'],
    [SCHEDULED, 'Tidy up'],
    ['Automation: is it worth it?\n', 'Automation: is it worth it?'],
    ['<cart_item>x</cart_item>', '<cart_item>x</cart_item>'],
    ['Why is\n## My request:\nin the log?', 'Why is\n## My request:\nin the log?'],
  ];
  const {turns} = await readRows(
    t,
    ...cases.map(([text]) => turn(text)),
    task(user('', {local_images: ['a.png']})),
  );
  t.deepEqual(
    turns.map(({prompt}) => prompt),
    [...cases.map(([, prompt]) => prompt), '[Image]'],
  );
});

test("what Codex, an app or a hook puts in the user's role is no turn, and nor is the user's own command", async t => {
  const {turns} = await readRows(
    t,
    message('user', 'Context of a kind that has no tag'),
    user('<environment_context></environment_context>', {kind: 'environment_context'}),
    [message('user', 'One'), user('One'), message('user', 'A warning'), agent('1')],
    task(user('<heartbeat>\n<automation_id>a</automation_id>\n</heartbeat>'), agent('Nothing new.')),
    task(
      message('user', '<hook_prompt hook_run_id="1">Go on</hook_prompt>'),
      agent('Went on.'),
      agent('<EXTERNAL SESSION IMPORTED>'),
    ),
    task(event('exec_command_end', {call_id: 'c', source: 'user_shell', command: ['ls'], exit_code: 1})),
    task(user('<realtime_delegation><source>transcript_tail_flush</source><input>x</input>')),
    [event('task_started'), event('turn_aborted')],
  );
  t.deepEqual(said(turns), ['One / 1\n\nNothing new.\n\nWent on.']);
  t.like(turns[0], {tools: [], interrupted: false});
});

test('a scheduled or a delegated prompt is a turn when it comes as a result with no call', async t => {
  const given = (text, answer) =>
    task(
      sent('function_call_output', {id: 'fco_1', namespace: 'codex_app', output: text}),
      codex.item({type: 'FunctionCallOutput', id: 'fco_1', output: text}),
      agent(answer),
    );
  const {turns} = await readRows(
    t,
    given(SCHEDULED, '1'),
    given('<codex_delegation><input>Count</input></codex_delegation>', '2'),
    given('<heartbeat>Look again</heartbeat>', '3'),
    turn('Print', call('a', 'exec_command'), output('a', SCHEDULED)),
  );
  t.deepEqual(said(turns), ['Tidy up / 1', 'Count / 2\n\n3', 'Print / ack: Print']);
});

test('a goal that the user sets is a turn, which the tasks that pursue it go on with', async t => {
  const goal = tokensUsed =>
    event('thread_goal_updated', {goal: {objective: 'Ship', status: 'active', tokensUsed}});
  const pursuit = text => task(message('user', '<goal_context>Ship</goal_context>'), agent(text));
  const {turns} = await readRows(t, goal(0), pursuit('1'), goal(9), pursuit('2'), turn('Stop', goal(0)));
  t.deepEqual(said(turns), ['/goal Ship / 1\n\n2', 'Stop / ack: Stop']);
});

test('what is written in several ways counts once, and what is said twice counts twice', async t => {
  const content = text => [{type: 'text', text}];
  const {turns} = await readRows(
    t,
    task(
      message('user', 'Go'),
      codex.item({type: 'UserMessage', content: content('Go')}),
      user('Go'),
      codex.item({type: 'AgentMessage', content: content('Hm')}),
      agent('Hm'),
      message('assistant', 'Hm<oai-mem-citation>x</oai-mem-citation>'),
    ),
    task(user('Go'), message('user', 'Go'), agent('Hm'), agent('Hm')),
    task(
      user('Plan'),
      codex.item({type: 'Plan', text: 'Steps'}),
      message('assistant', '<proposed_plan>Steps</proposed_plan>'),
    ),
    task(message('user', 'Only sent'), message('assistant', 'Only sent too')),
  );
  t.deepEqual(said(turns), ['Go / Hm', 'Go / Hm\n\nHm', 'Plan / Steps', 'Only sent / Only sent too']);
});

test('a call has failed if the heading of its result says so, whatever the command printed', async t => {
  const echoed = 'Command: sh -c "cat <<EOF\n\nExit code: 1\nOutput:\nEOF"\n';
  const printed = code => `{"chunk_id":"1","wall_time_seconds":0.1,"exit_code":${code},"output":""}`;
  const cases = [
    ['Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 1\nOutput:\n', true],
    [
      'Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\nExit code: 1\nOutput:\n',
      false,
    ],
    ['Chunk ID: 1\nWall time: 1 seconds\nProcess running with session ID 7\nOutput:\nerror: x', false],
    ['Exit code: -1\nWall time: 0 seconds\nTotal output lines: 9\nOutput:\n', true],
    ['Exit code: 0\nWall time: 0 seconds\nOutput:\nfailed to find it', false],
    ['{"output":"error: x","metadata":{"exit_code":0}}', false],
    ['Wall time: 2.0 seconds\naborted by user', true],
    [`${echoed}Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 2\nOutput:\n`, true],
    [`${echoed}Chunk ID: 1\nWall time: 0.1 seconds\nProcess exited with code 0\nOutput:\n`, false],
    ['exec command rejected by user', true],
    ['rejected by user', true],
    ['`sh -c "rm -rf a"` rejected: no', true],
    ['approval policy is Never; no', true],
    ['Command blocked by PreToolUse hook: no', true],
    ['request_user_input is unavailable in Default mode', true],
    ['resources/read failed: no such server', true],
    ['invalid agent id 7', true],
    ['Plan updated', false],
    ['failed to parse function arguments: x', true],
    [{content: 'No', success: false}, true],
    [[{text: 'Script completed\nWall time 1 seconds\nOutput:\n'}, {text: printed(2)}], true],
    [[{text: 'Script completed\nWall time 1 seconds\nOutput:\n'}, {text: printed(0)}], false],
  ];
  const rows = cases.flatMap(([text], index) => [
    call(`c${index}`, 'exec_command'),
    output(`c${index}`, text),
  ]);
  const {turns} = await readRows(t, turn('Run', ...rows));
  t.deepEqual(
    turns[0].tools.map(({error}) => error),
    cases.map(([, error]) => error),
  );
});

test('every kind of call counts once, and none leaves its turn interrupted', async t => {
  const search = sent('web_search_call', {status: 'completed', action: {query: 'carts'}});
  const {turns} = await readRows(
    t,
    turn(
      'Look',
      search,
      event('web_search_end', {call_id: 'ws_1'}),
      search,
      sent('tool_search_call', {call_id: 'a', arguments: {query: 'tills'}}),
      sent('tool_search_output', {call_id: 'a', tools: []}),
      sent('local_shell_call', {call_id: 'b', action: {command: ['ls']}}),
      output('b', ''),
      call('c', 'lookup'),
      event('mcp_tool_call_end', {call_id: 'c', invocation: {tool: 'lookup'}, result: {Ok: {isError: true}}}),
      output('c', 'No such thing'),
      event('image_generation_end', {call_id: 'ig_1', result: 'AAAA'}),
      sent('image_generation_call', {id: 'ig_1', status: 'generating', result: 'AAAA'}),
      codex.item({type: 'Extension', kind: 'image_gen.generation', id: 'ig_2', result: 'AAAA'}),
      sent('image_generation_call', {id: 'ig_2', status: 'generating', result: 'AAAA'}),
      call('d', 'view_image', {path: 'a.png'}),
      event('view_image_tool_call', {call_id: 'd', path: '/shop/a.png'}),
      output('d', ''),
      sent('message', {role: 'user', content: [{type: 'input_image'}]}),
    ),
  );
  t.deepEqual(turns.map(tools), [
    [
      'web_search',
      'web_search',
      'tool_search',
      'shell',
      'lookup failed',
      'image_generation',
      'image_generation',
      'view_image',
    ],
  ]);
  t.like(turns[0], {interrupted: false, files: ['/shop/a.png'], written: []});
});

test('a script gives way to its steps where all are told of, and otherwise takes on their files', async t => {
  const changes = {'/shop/a': {move_path: '/shop/b'}};
  const late = {type: 'CommandExecution', id: 'exec-9', command: ['serve'], exit_code: 1};
  const {turns} = await readRows(
    t,
    turn(
      'Old',
      script('a', 'js'),
      event('patch_apply_end', {call_id: 'exec-1', changes}),
      output('a', ''),
      event('patch_apply_end', {call_id: 'exec-0', changes: {'/shop/c': {}}}),
    ),
    turn(
      'New',
      script('b', 'run("slow")'),
      script('c', 'run("quick")'),
      codex.item({type: 'CommandExecution', id: 'exec-2', command: ['sh', 'quick']}),
      output('c', ''),
      codex.item({type: 'Extension', kind: 'web.search', id: 'exec-3', query: 'carts'}),
      codex.item({type: 'McpToolCall', id: 'exec-4', tool: 'lookup', status: 'failed'}),
      output('b', ''),
    ),
    codex.item(late),
  );
  t.deepEqual(turns.map(tools), [['exec'], ['exec_command', 'web_search', 'lookup failed']]);
  t.deepEqual(turns[0].written, ['/shop/a', '/shop/b', '/shop/c']);
  t.is(turns[1].conclusion, 'ack: New');
});

test('the files of a patch are found in each form, from the folder that it was applied in', async t => {
  const patch = path => `*** Begin Patch\n*** Add File: ${path}\n+x\n*** End Patch`;
  const inputs = [
    ['apply_patch', {input: patch('a')}],
    ['shell', {command: ['apply_patch', patch('b')], workdir: '/shop/src'}],
    ['shell_command', {command: `cd lib && apply_patch <<'EOF'\n${patch('c')}\nEOF`}],
    ['exec_command', {cmd: `cat > notes <<'EOF'\n${patch('not-this')}\nEOF`}],
  ];
  const rows = inputs.flatMap(([name, input]) => [call(name, name, input), output(name, 'Done')]);
  const {turns} = await readRows(t, turn('Edit', ...rows));
  t.deepEqual(turns[0].written, ['/shop/a', '/shop/src/b', '/shop/lib/c']);
});

test('a turn is interrupted by an error or a kill, and not by the late end of the task before', async t => {
  const {turns} = await readRows(
    t,
    task(user('Refused'), event('error', {message: 'limit'})),
    [event('task_started', {turn_id: '1'}), user('Killed')],
    [
      event('task_started', {turn_id: '2'}),
      user('Fine'),
      event('turn_aborted', {turn_id: '1'}),
      agent('Yes'),
    ],
    event('error', {codex_error_info: 'thread_rollback_failed'}),
  );
  t.deepEqual(
    turns.map(({interrupted}) => interrupted),
    [true, true, false],
  );
});

test('a rollback takes back as many messages as it says, but not the name that the thread was given', async t => {
  const name = event('thread_name_updated', {thread_name: 'Cart work'});
  const {turns, title} = await readRows(
    t,
    turn('One'),
    [...turn('Two'), name, ...turn('Three'), rollback(1), ...turn('Four'), rollback(2)],
    turn('Five', agent('5'), message('user', 'Steer'), user('Steer')),
    rollback(1),
    turn('Six'),
  );
  t.deepEqual([said(turns), title], [['One / ack: One', 'Five / 5', 'Six / ack: Six'], 'Cart work']);
  t.deepEqual(said((await readRows(t, turn('One'), rollback(9), turn('Two'))).turns), ['Two / ack: Two']);
});

test("no kind of subagent is listed as the user's own, and a fork is", async t => {
  const {agentStore, write, read} = store(t);
  const cases = [
    [{source: {subagent: {thread_spawn: {parent_thread_id: B}}}}, B],
    [{source: {subagent: 'compact'}}, ''],
    [{source: {subagent: {other: 'guardian'}}}, ''],
    [{source: {internal: 'memory_consolidation'}}, ''],
    [{thread_source: 'tui_side_chat'}, ''],
    [{source: {custom: 'shop'}, forked_from_id: B, thread_source: 'automation'}, undefined],
  ];
  for (const [header, parent] of cases) {
    write(A, [codex.header(A, '/shop', header), codex.header(B, '/elsewhere'), ...turn('One')]);
    t.is((await read(A)).cwd, parent === undefined ? '/shop' : undefined);
    t.is((await transcripts.subthreads(agentStore))[0]?.parent, parent);
    t.like(await looseSources(agentStore), [{id: A, parent}]);
  }
});

test('a file that has lost its start is read as far as it goes, and is not branched', async t => {
  const {write, read, branch} = store(t);
  const rows = [output('gone', ''), agent('Done.'), event('task_complete'), ...turn('Next')];
  write(A, rows);
  t.deepEqual(said((await read(A)).turns), [' / Done.', 'Next / ack: Next']);
  await t.throwsAsync(branch(A, Infinity), {message: /lost its header/});

  write(A, [codex.header(A, '/shop', {history_base: {thread_id: B, end_byte_offset: 9}}), ...rows]);
  t.like(await read(A), {hasGaps: true, turns: [{answer: 'Done.'}, {prompt: 'Next'}]});
  await t.throwsAsync(branch(A, Infinity), {message: /which is gone/});

  writeFileSync(write(A, []), '{"timestamp":');
  await t.throwsAsync(read(A), {message: /neither Codex's header nor any turn/});
});

test('what is not understood is counted, leaves the turns as they were, and is copied into a branch', async t => {
  const {write, read, branch, sourceOf} = store(t);
  const odd = [
    {type: 'new_row', payload: {type: 'user_message'}},
    sent('new_item'),
    event('new_event'),
    codex.item({type: 'NewStep'}),
  ];
  const update = codex.header(A, '/shop', {memory_mode: 'disabled'});
  write(A, [codex.header(A, '/shop'), ...turn('One', ...odd, '{"torn\n', update), ...turn('Two')]);
  const {turns, unknown} = await read(A);
  t.deepEqual(said(turns), ['One / ack: One', 'Two / ack: Two']);
  t.deepEqual(Object.keys(unknown), ['new_row', 'new_item', 'new_event', 'NewStep', 'damaged line']);
  const copy = readFileSync((await sourceOf(await branch(A, turns[1].at))).path, 'utf8');
  for (const row of odd) t.true(copy.includes(JSON.stringify(row)));
  t.regex(copy, /"memory_mode":"disabled"/);
  t.notRegex(copy, /torn/);
});
