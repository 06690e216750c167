import {readFileSync} from 'node:fs';
import {readFromBookmark} from '../../dist/transcripts/following.js';
import test from '../support/serial.js';
import {all, outline, readingOf, said, store} from '../support/stored-conversations.js';
import {claude} from '../support/transcripts.js';

const A = 'aaaaaaaa-0000-4000-8000-000000000000';
const {prompt, answer, call, result} = claude;

/** A row in the user's role, as releases wrote it before they marked who it was from. */
const unmarked = (content, more) => prompt(content, {turnOrigin: undefined, ...more});
const blocks = (...texts) => texts.map(text => ({type: 'text', text}));
const partOf = (id, row, more) => ({...row, message: {...row.message, id}, ...more});
const command = (name, args = '') =>
  unmarked(
    `<command-message>${name}</command-message>\n<command-name>/${name}</command-name>\n<command-args>${args}</command-args>`,
  );
const steer = (text, more) => ({
  type: 'attachment',
  attachment: {type: 'queued_command', prompt: text, ...more},
});
const system = (subtype, more) => ({type: 'system', subtype, ...more});
const chain = rows => claude.chain(A, '/shop', rows);

/** `branch` resolves to the rows of a branch that is cut at a place. */
async function stored(t, lines) {
  const {write, locate} = store(t, 'claude');
  const path = write(`projects/-shop/${A}.jsonl`, lines);
  const located = await locate(A);
  const branch = async (before = Infinity, to = '/shop') => {
    const [id] = await all('branch', {...located, before, from: '/shop', to});
    return readFileSync(path.replace(A, id), 'utf8')
      .trim()
      .split('\n')
      .map(line => JSON.parse(line));
  };
  return {...(await readingOf(located)), located, branch};
}

const claudeTurns = async (t, rows, ...after) => (await stored(t, [...chain(rows), ...after])).turns;
const namesOf = rows => rows.map(({uuid, type}) => uuid ?? type).join(' ');

test('the live branch is read through a compaction, without what was injected or rewound', async t => {
  const turns = await claudeTurns(
    t,
    [
      claude.prompt('one'),
      claude.answer('first'),
      claude.prompt('undone'),
      claude.answer('never mind'),
      {type: 'system', subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: 'u1'},
      claude.prompt('summary', {isCompactSummary: true}),
      claude.prompt('<command-name>/compact</command-name>', {turnOrigin: undefined}),
      claude.prompt('Stop hook feedback', {isMeta: true}),
      claude.prompt('<pasted_content id="1">\ntwo\n</pasted_content>'),
      {type: 'attachment', attachment: {type: 'queued_command', prompt: 'and more'}},
      claude.answer('second'),
    ],
    {type: 'unheard-of'},
    '{"type":"user","uuid":"torn',
  );
  t.deepEqual(said(turns), ['one / first', 'two\n\nand more / second']);
  t.like(turns, [
    {number: 1, id: 'u0', compacted: true},
    {number: 2, compacted: false},
  ]);
});

test('calls are paired with results, parallel ones too, and files and truncation are marked', async t => {
  const [turn, cutShort] = await claudeTurns(t, [
    claude.prompt('edit'),
    claude.call('r', 'Read', {file_path: 'a.txt'}),
    claude.call('w', 'Write', {file_path: '/shop/b.txt'}),
    claude.result('r', 'x'.repeat(5000), {parentUuid: 'u1'}),
    claude.result('w', 'written', {parentUuid: 'u2'}),
    claude.prompt('run'),
    claude.call('b', 'Bash', {command: 'make'}),
  ]);
  t.like(turn, {
    files: ['/shop/a.txt', '/shop/b.txt'],
    written: ['/shop/b.txt'],
    interrupted: false,
    tools: [{truncated: true}, {result: 'written', truncated: false}],
  });
  t.regex(turn.tools[0].result, /^x{2000}… \[truncated\]$/);
  t.is(turn.tools[1].at, turn.tools[0].at, 'a branch never parts parallel calls');
  t.like(cutShort, {interrupted: true, tools: [{name: 'Bash', result: null}]});
});

test("a subagent's report folds into the turn that launched it", async t => {
  const turns = await claudeTurns(t, [
    claude.prompt('delegate'),
    claude.call('a', 'Agent', {}),
    claude.result('a', 'launched', {toolUseResult: {status: 'async_launched', agentId: 'child'}}),
    claude.prompt('meanwhile'),
    claude.answer('sure'),
    claude.prompt(
      '<task-notification><task-id>child</task-id><result>found it</result></task-notification>',
      {turnOrigin: 'task_notification'},
    ),
    claude.answer('it is done'),
  ]);
  t.deepEqual(said(turns), ['delegate / it is done', 'meanwhile / sure']);
  t.true(turns[0].endAt > turns[1].endAt);
  t.deepEqual(turns[0].subthreads, [{id: 'child', report: 'found it'}]);
});

const PARALLEL = [
  prompt('look'),
  partOf('m', call('a', 'Bash', {command: 'slow'})),
  partOf('m', call('b', 'Skill', {skill: 'prune'})),
  result('b', 'Launching skill: prune'),
  unmarked('Cut the dead wood.', {isMeta: true}),
  {type: 'attachment', attachment: {type: 'command_permissions'}},
  partOf('m', call('c', 'Read', {file_path: 'c'})),
  result('c', 'read'),
  result('a', 'ran', {parentUuid: 'u1'}),
  answer('seen'),
];

test('calls that lie beside the line because the first ended last are read, and copied with all that came of them', async t => {
  const {turns, branch} = await stored(t, chain([...PARALLEL, prompt('next')]));
  t.like(turns[0], {interrupted: false, tools: [{result: 'ran'}, {name: 'Skill'}, {result: 'read'}]});
  t.is(new Set(turns[0].tools.map(({at}) => at)).size, 1);
  t.is(namesOf(await branch(turns[1].at)), 'u0 u1 u2 u3 u4 u5 u6 u7 u8 u9');
  t.is(namesOf(await branch(turns[0].tools[2].at)), 'u0');
});

test('a provider that gives every message one id does not bring back what was rewound', async t => {
  const rows = [
    prompt('one'),
    answer('first'),
    prompt('undone'),
    answer('no'),
    prompt('two', {parentUuid: 'u1'}),
  ];
  t.deepEqual(
    said(
      await claudeTurns(
        t,
        rows.map(row => partOf('same', row)),
      ),
    ),
    ['one / first', 'two / '],
  );
});

test('rows are read and cut in the order of the tree, wherever they were written, and one that is written twice counts once', async t => {
  const [ask, say, edit, done, end, again, reply] = chain([
    prompt('fix'),
    answer('I will.'),
    call('e', 'Edit', {file_path: 'a'}),
    result('e', 'ok'),
    answer('Fixed.'),
    prompt('more'),
    answer('Sure.'),
  ]);
  const {turns, branch} = await stored(t, [ask, done, say, say, edit, end, reply, again]);
  t.deepEqual(said(turns), ['fix / I will.\n\nFixed.', 'more / Sure.']);
  t.like(turns[0], {written: ['/shop/a'], interrupted: false});
  t.is(namesOf(await branch(turns[1].at)), 'u0 u3 u1 u2 u4');
});

test('rows that are their own ancestors are still read', async t => {
  t.deepEqual(said(await claudeTurns(t, [prompt('one', {parentUuid: 'u1'}), answer('first')])), [
    'one / first',
  ]);
});

test('a file that begins after a compaction or in the middle of a turn has that turn, with no prompt', async t => {
  const boundary = {type: 'system', subtype: 'compact_boundary', logicalParentUuid: 'elsewhere'};
  const summary = 'This session is being continued from a previous conversation. It was about a cart.';
  for (const start of [
    [boundary, unmarked('s', {isCompactSummary: true})],
    [unmarked(summary)],
    [result('x', 'late')],
  ])
    t.deepEqual(said(await claudeTurns(t, [...start, answer('Done.'), prompt('thanks')])), [
      ' / Done.',
      'thanks / ',
    ]);
});

test('what a compaction kept as it was stays, and so does a compaction that the line passes by', async t => {
  const rows = parentUuid => [
    prompt('one'),
    answer('first'),
    prompt('kept'),
    answer('as it was'),
    {
      type: 'system',
      subtype: 'compact_boundary',
      parentUuid: null,
      logicalParentUuid: 'u1',
      compactMetadata: {preservedSegment: {tailUuid: 'u3'}},
    },
    unmarked('summary', {isCompactSummary: true}),
    prompt('three', {parentUuid}),
  ];
  for (const parent of ['u5', 'u3']) {
    const {turns, branch} = await stored(t, chain(rows(parent)));
    t.deepEqual(said(turns), ['one / first', 'kept / as it was', 'three / ']);
    t.is(namesOf(await branch()), 'u0 u1 u2 u3 u4 u5 u6');
  }
});

test('a parent that a compaction took away, or a caveat that is used again, does not undo the turns in between', async t => {
  const start = [
    unmarked('Caveat: The messages below are commands.', {isMeta: true}),
    prompt('one'),
    answer('first'),
  ];
  const boundary = {type: 'system', subtype: 'compact_boundary', parentUuid: null, logicalParentUuid: 'u2'};
  for (const rest of [
    [unmarked('<bash-input>ls</bash-input>', {parentUuid: 'u0'})],
    [boundary, prompt('!ls', {parentUuid: 'u0'})],
  ])
    t.deepEqual(said(await claudeTurns(t, [...start, ...rest])), ['one / first', '!ls / ']);
});

test('after a rewind into what a compaction kept, a branch still has the compaction and the rows that it names', async t => {
  const compactMetadata = {preservedMessages: {uuids: ['u1', 'u2', 'u3']}};
  const {turns, branch} = await stored(
    t,
    chain([
      prompt('one'),
      answer('first'),
      prompt('undone'),
      answer('no'),
      {type: 'system', subtype: 'compact_boundary', parentUuid: null, compactMetadata},
      unmarked('summary', {isCompactSummary: true}),
      prompt('two', {parentUuid: 'u1'}),
    ]),
  );
  t.deepEqual(said(turns), ['one / first', 'two / ']);
  t.is(namesOf(await branch()), 'u0 u1 u2 u3 u4 u5 u6');
  t.like((await branch(turns[1].at)).slice(-2), [{uuid: 'u5'}, {leafUuid: 'u1', explicit: true}]);
});

test('a note that is written late does not undo the reply that it passes by, though the next prompt goes on from it', async t => {
  const start = [prompt('one'), call('c', 'Bash', {}), result('c', 'ran'), answer('first')];
  const late = [system('api_error', {parentUuid: 'u0'}), system('stop_hook_summary')];
  const rest = [prompt('two'), answer('second')];
  const {turns, branch} = await stored(t, chain([...start, ...late, ...rest]));
  t.deepEqual(said(turns), ['one / first', 'two / second']);
  t.is(namesOf(await branch()), 'u0 u1 u2 u3 u4 u5 u6 u7');
  t.like((await branch(turns[1].at)).at(-1), {leafUuid: 'u3'});

  const read = async (rows, ...after) => said(await claudeTurns(t, [...start, ...rows], ...after));
  const firstOnly = {type: 'last-prompt', leafUuid: 'u5', explicit: true};
  t.deepEqual(await read([...late, ...rest], firstOnly), ['one / first']);
  t.deepEqual(await read([...late, ...rest, prompt('again', {parentUuid: 'u5'})]), [
    'one / first',
    'again / ',
  ]);
  const boundary = system('compact_boundary', {parentUuid: null, logicalParentUuid: 'u5'});
  t.deepEqual(await read([...late, boundary, ...rest]), ['one / first', 'two / second']);
  const progress = {type: 'progress', data: {type: 'agent_progress'}, parentUuid: 'u1'};
  t.deepEqual(await read([...rest, progress, prompt('3')]), ['one / first', 'two / second', '3 / ']);
  const hook = {type: 'attachment', attachment: {type: 'hook_success'}, parentUuid: 'u0'};
  t.deepEqual(await read([hook, ...late, ...rest]), ['one / first', 'two / second']);
  const afterRewind = system('local_command', {parentUuid: 'u3'});
  t.deepEqual(await read([...rest, afterRewind, prompt('again')]), ['one / first', 'again / ']);
});

test('a second compaction that goes on from old rows, or from copies of them, does not undo the turns since the first', async t => {
  const compaction = logicalParentUuid => [
    system('compact_boundary', {parentUuid: null, logicalParentUuid}),
    unmarked('summary', {isCompactSummary: true}),
  ];
  for (const last of ['u6', 'u1']) {
    const rows = chain([
      prompt('one'),
      answer('first'),
      ...compaction('u1'),
      prompt('two'),
      answer('second'),
      system('stop_hook_summary', {parentUuid: 'u1'}),
      ...compaction(last),
      prompt('three'),
    ]);
    const {turns, branch} = await stored(t, rows.toSpliced(6, 0, ...rows.slice(0, 2)));
    t.deepEqual(turns.map(outline), ['one | compacted', 'two | compacted', 'three']);
    t.is(namesOf(await branch()), namesOf(rows));
  }
});

test('rows that are written again under a new parent stay in a branch, with those that follow them', async t => {
  const rows = chain([
    prompt('kept'),
    answer('as it was'),
    system('compact_boundary', {parentUuid: null, logicalParentUuid: 'u1'}),
    unmarked('summary', {isCompactSummary: true}),
    prompt('next', {parentUuid: 'u1'}),
  ]);
  const {turns, branch} = await stored(t, rows.toSpliced(4, 0, {...rows[0], parentUuid: 'u3'}, rows[1]));
  t.deepEqual(said(turns), ['kept / as it was', 'next / ']);
  t.is(namesOf(await branch()), 'u0 u1 u2 u3 u0 u1 u4');
});

test('a file whose ids were all scrubbed to one is read in its order', async t => {
  const rows = chain([prompt('one'), answer('first'), prompt('two'), answer('second')]);
  const {turns} = await stored(
    t,
    rows.map(row => ({...row, uuid: 'x', parentUuid: row.parentUuid && 'x'})),
  );
  t.deepEqual(said(turns), ['one / first', 'two / second']);
});

test('a command is a turn if the model answers it, and a skill that the model calls is none', async t => {
  const turns = await claudeTurns(t, [
    command('model', 'opus'),
    unmarked('<local-command-stdout>Set model</local-command-stdout>'),
    command('review', 'a <b>.js'),
    unmarked('Review the file.', {isMeta: true}),
    call('s', 'Skill', {}),
    result('s', 'Launching skill: prune'),
    command('prune'),
    answer('Two problems.'),
    command('login'),
    unmarked('Continue from where you left off.', {isMeta: true}),
    answer('And a third.'),
    command('cost'),
    system('scheduled_task_fire'),
    unmarked('Look again.', {isMeta: true}),
    answer('(no content)'),
    answer('No more.'),
    command('init'),
    unmarked('[Request interrupted by user]'),
    unmarked('<user-memory-input>be brief</user-memory-input>'),
    command('exit'),
  ]);
  t.deepEqual(said(turns), ['/review a <b>.js / Two problems.\n\nAnd a third.\n\nNo more.', '/init / ']);
  t.true(turns[1].interrupted);
});

test('what an editor, an app or a hook adds to a prompt is taken off, and a tag that the user wrote about stays', async t => {
  const cases = [
    [blocks('<ide_opened_file>The user opened a.</ide_opened_file>', 'Rename this'), 'Rename this'],
    ['<system_instruction>\nYou are in an app.\n</system_instruction>\n\nHello', 'Hello'],
    [
      blocks('<browser tabGroupId="1">a tab</browser>', 'Click it', '<system-reminder>x</system-reminder>'),
      'Click it',
    ],
    ['Go\n\n<system-reminder>\nPlan first.\n</system-reminder>', 'Go'],
    ['<channel source="chat" user="u">\nDeploy\n</channel>', 'Deploy'],
    ['<artifact-view-context artifact="a">{}</artifact-view-context>\n\nMake it blue', 'Make it blue'],
    [
      '<scheduled-task name="stock" file="/s.md">\nThis is an automated run of a scheduled task. Be bold.\n\nCount the stock\n</scheduled-task>',
      'Count the stock',
    ],
    [[{type: 'image', source: {}}], '[Image]'],
    ['What is <system-reminder>this</system-reminder> for?'],
    ['<task>Add a cart</task>'],
    ['<browser>Firefox</browser> hangs'],
  ];
  const turns = await claudeTurns(
    t,
    cases.map(([content]) => unmarked(content)),
  );
  t.deepEqual(
    turns.map(({prompt}) => prompt),
    cases.map(([content, typed = content]) => typed),
  );
});

test("what only stands in the user's role is no turn, unless the row says that the user typed it", async t => {
  const texts = [
    '<user-prompt-submit-hook>from a hook</user-prompt-submit-hook>',
    '<system-reminder>Mind the time.</system-reminder>',
    'Stop hook feedback:\n- run the tests',
    'Caveat: The messages below were generated by the user while running local commands. Do not reply.',
    'Unknown skill: prnue',
    '<teammate-message teammate_id="tester">idle</teammate-message>',
    '<bash-notification><shell-id>b1</shell-id></bash-notification>',
    '<side-sessions-event>The tests ended</side-sessions-event>',
    '<mcp-resource-update server="s" uri="u">changed</mcp-resource-update>',
    blocks('[Image: source: /a.png]', '[Image: source: /b.png]'),
    '/compact',
    '/compact keep the plan',
  ];
  const turns = await claudeTurns(t, [
    prompt('one'),
    ...texts.map(text => unmarked(text)),
    unmarked('from a peer', {origin: {kind: 'peer'}}),
    unmarked('from the harness', {promptSource: 'system'}),
    steer('from a plugin', {origin: {kind: 'plugin'}}),
    steer('from a timer', {isMeta: true}),
    answer('first'),
    prompt(texts[2], {origin: {kind: 'human'}}),
  ]);
  t.deepEqual(said(turns), ['one / first', `${texts[2]} / `]);
});

test("what is typed during the reply to an earlier turn's report is a turn of its own", async t => {
  const turns = await claudeTurns(t, [
    prompt('delegate'),
    call('a', 'Agent', {}),
    result('a', 'launched', {toolUseResult: {status: 'async_launched', agentId: 'child'}}),
    prompt('meanwhile'),
    unmarked('<task-notification><task-id>child</task-id><result>7</result></task-notification>'),
    answer('Seven.'),
    steer('delete them'),
    answer('Deleted.'),
  ]);
  t.deepEqual(said(turns), ['delegate / Seven.', 'meanwhile / ', 'delete them / Deleted.']);
});

test('an interrupt that the harness marks counts, and a search that the provider runs is a call with a result', async t => {
  const search = (id, content, type = 'web_search_tool_result') => ({
    type: 'assistant',
    message: {
      content: [
        {type: 'server_tool_use', id, name: 'web_search', input: {}},
        {type, tool_use_id: id, content},
      ],
    },
  });
  t.like(
    await claudeTurns(t, [
      prompt('search'),
      search('a', []),
      search('b', {type: 'web_search_tool_result_error'}),
      search('c', 'found', 'tool_result'),
      prompt('halt'),
      call('h', 'Bash', {}),
      result('h', '[Request interrupted by user for tool use]'),
      prompt('stop'),
      unmarked(blocks('[Request interrupted by user]'), {rowSource: 'harness'}),
    ]),
    [
      {interrupted: false, tools: [{error: false}, {error: true}, {result: 'found'}]},
      {interrupted: true},
      {interrupted: true},
    ],
  );
});

test("the end that a last-prompt row names counts if it is firm or another branch's, and not once more has been said", async t => {
  const rows = chain([
    prompt('one'),
    answer('1'),
    prompt('left'),
    answer('2'),
    prompt('right', {parentUuid: 'u1'}),
    answer('3'),
  ]);
  const prompts = async (...lines) => (await stored(t, lines)).turns.map(({prompt}) => prompt).join();
  const end = (leafUuid, explicit) => ({type: 'last-prompt', leafUuid, explicit});
  t.is(await prompts(...rows, end('u3')), 'one,left');
  t.is(await prompts(...rows, end('u1', true), end('u1')), 'one');
  for (const stale of ['u1', '00000000']) t.is(await prompts(...rows, end(stale)), 'one,right');
  t.is(await prompts(...rows.toSpliced(4, 0, end('u3', true))), 'one,right');
});

test('a row that is hung on an earlier one late does not end the conversation there, in the source or in a branch', async t => {
  const late = {type: 'attachment', attachment: {type: 'hook_success'}, parentUuid: 'u0'};
  const {turns, branch} = await stored(t, chain([prompt('one'), answer('first'), late]));
  t.deepEqual(said(turns), ['one / first']);
  t.like((await branch()).at(-1), {type: 'last-prompt', leafUuid: 'u1'});
});

test('a branch has the rows that are not understood and those that bear on the model, and changes nothing that was said', async t => {
  const [ask, run, ran, novel, next] = chain([
    prompt('where'),
    call('c', 'Bash', {cwd: '/shop'}),
    result('c', A),
    {type: 'hologram', message: {content: 'new'}},
    prompt('next', {parentUuid: 'u2'}),
  ]);
  const aside = type => ({type, sessionId: A});
  const {turns, unknown, branch} = await stored(t, [
    ask,
    aside('call-started'),
    run,
    ran,
    novel,
    ...['content-replacement', 'bridge-session', 'sticker'].map(aside),
    next,
  ]);
  t.deepEqual(unknown, {hologram: 1, sticker: 1});
  const rows = await branch(turns[1].at, '/other');
  t.is(namesOf(rows), 'u0 u1 u2 u3 content-replacement sticker last-prompt');
  t.deepEqual(
    rows.slice(1, 3).map(({message}) => message),
    [run.message, ran.message],
  );
  t.true(rows.every(({sessionId, cwd = '/other'}) => sessionId !== A && cwd === '/other'));
  t.regex(namesOf(await branch()), /^u0 call-started u1/);
});

test("a logged-in account's rows are known, and a branch keeps all but the checksum of the source's start", async t => {
  const asides = ['session-owner', 'repl-mode', 'resume-head-vouch'].map(type => ({type, sessionId: A}));
  const {unknown, branch} = await stored(t, [...asides, ...chain([prompt('one')])]);
  t.deepEqual([unknown, namesOf(await branch())], [{}, 'session-owner repl-mode u0']);
});

test('a branch is refused if it would keep a line that is too long to read, and allowed before that line', async t => {
  const huge = result(
    'c',
    Array.from({length: 18}, () => blocks('x'.repeat(1_000_000))[0]),
  );
  const {turns, unknown, branch} = await stored(
    t,
    chain([prompt('one'), prompt('two'), call('c', 'Read', {}), huge, answer('ok')]),
  );
  t.deepEqual(unknown, {'overlong line': 1});
  await t.throwsAsync(branch(), {message: /would lose a line of over 16 MB/});
  t.is(namesOf(await branch(turns[1].at)), 'u0');
});

test('a byte order mark, carriage returns and the zeros that a power cut leaves change nothing', async t => {
  const [first, second] = chain([prompt('one'), answer('first')]).map(row => JSON.stringify(row));
  const {turns, unknown, branch} = await stored(t, [`\uFEFF${first}\r\n\r\n\0\0\0${second}\r\n`]);
  t.deepEqual([said(turns), unknown], [['one / first'], {}]);
  t.is(namesOf(await branch()), 'u0 u1');
});

test("a teammate's and an older subagent's transcripts are sub-threads, and not the user's conversations", async t => {
  const {write, agentStore, turnsOf} = store(t, 'claude');
  const inside = (more, ...rows) => chain(rows).map(row => ({...row, ...more}));
  write(
    'projects/-shop/agent-b1.jsonl',
    inside({isSidechain: true, agentId: 'b1'}, unmarked('count'), answer('7')),
  );
  const task = unmarked('<teammate-message teammate_id="team-lead">test it</teammate-message>');
  write('projects/-shop/mate.jsonl', inside({teamName: 'shop', sessionId: 'mate'}, task, answer('done')));
  write(`projects/-shop/${A}.jsonl`, inside({teamName: 'shop'}, prompt('lead'), task));
  t.deepEqual(
    [await turnsOf('agent-b1'), await turnsOf('mate'), said(await turnsOf(A))],
    [[], [], ['lead / ']],
  );
  const [sources] = await all('locations', [{agentStore, holds: 'subthreads'}]);
  t.like(sources, [{id: 'mate'}, {id: 'agent-b1', parent: A}, undefined]);
  for (const source of sources)
    t.like((await readingOf({agentStore, source})).turns, [{number: 1}, undefined]);
});

test("a leader whose file begins with a summary that quotes a teammate is listed, and a workflow's agents are its sub-threads", async t => {
  const {write, agentStore, turnsOf} = store(t, 'claude');
  const summary = unmarked('So far:\n<teammate-message>done', {isCompactSummary: true, teamName: 'shop'});
  write(`projects/-shop/${A}.jsonl`, chain([summary, prompt('lead')]));
  const run = `projects/-shop/${A}/subagents/workflows/wf_1`;
  write(`${run}/agent-w1.jsonl`, chain([unmarked('count', {isSidechain: true, agentId: 'w1'})]));
  write(`${run}/journal.jsonl`, [{type: 'started'}]);
  t.deepEqual(said(await turnsOf(A)), ['lead / ']);
  const [sources] = await all('locations', [{agentStore, holds: 'subthreads'}]);
  t.like(sources, [{id: 'agent-w1', parent: A}, undefined]);
});

test('a reading that goes on from a bookmark has the turns of a whole one, at every row', async t => {
  const {write, locate} = store(t, 'claude');
  const rows = chain([
    ...PARALLEL,
    command('cost'),
    command('review'),
    answer('fine'),
    steer('also'),
    prompt('last'),
  ]);
  let bookmark;
  for (let count = 1; count <= rows.length; count++) {
    write(`projects/-shop/${A}.jsonl`, rows.slice(0, count));
    const located = await locate(A);
    const reading = await readFromBookmark(located, {bookmark});
    t.deepEqual(reading.turns.at(-1), (await readFromBookmark(located, {})).turns.at(-1));
    bookmark = reading.bookmark;
  }
});

test('a failed request has interrupted its turn only if the model did not go on', async t => {
  const error = {...answer('API Error: 500'), isApiErrorMessage: true};
  const turns = await claudeTurns(t, [prompt('one'), error, error, answer('yes'), prompt('two'), error]);
  t.deepEqual(turns.map(outline), ['one', 'two | interrupted']);
});

test("in a folder of copies, a file that begins with another's rows is a conversation of its own", async t => {
  const {write, agentStore, looseIn} = store(t, 'claude');
  const B = A.replaceAll('a', 'b');
  for (const name of [A, B, 'copy']) write(`copies/${name}.jsonl`, chain([prompt('one')]));
  t.deepEqual((await looseIn(`${agentStore.home}/copies`)).map(({id}) => id).sort(), [A, B]);
});

const START = ['Hello', 'PLAY three | ✓✓✗✓'];
const END = ['PLAY stopped | ✗ | interrupted', '!echo bang | compacted', 'Go on'];
const [DELEGATE, CHECK, SKILL] = ['PLAY delegate | ✓', '/check a.txt', 'PLAY skill | ✓'];

for (const [version, middle] of Object.entries({
  '0.2.126': [DELEGATE, '/user:check a.txt'],
  '1.0.23': [DELEGATE, CHECK],
  '1.0.122': [DELEGATE, CHECK],
  '2.0.76': [DELEGATE, CHECK, SKILL],
  '2.1.88': [DELEGATE, SKILL],
  '2.1.197': [DELEGATE, CHECK, SKILL],
  // Its auto mode refused the subagent.
  '2.1.286': ['PLAY delegate | ✗', SKILL],
})) {
  test(`what Claude Code ${version} wrote is read, and cut before any turn`, async t => {
    const {write, read, turnsOf, cutBefore} = store(t, 'claude');
    const fixture = new URL(`../fixtures/transcripts/claude/${version}.jsonl`, import.meta.url);
    write(`projects/-shop/${A}.jsonl`, [readFileSync(fixture, 'utf8')]);
    const {turns, cwd, unknown} = await read(A);
    t.deepEqual([turns.map(outline), cwd, unknown], [[...START, ...middle, ...END], '/home/u/shop', {}]);
    t.like(turns[1], {answer: 'played three', written: ['/home/u/shop/b.txt']});
    const gist = turn => [outline(turn), turn.id, turn.time, turn.answer];
    for (const [at, turn] of [...turns, undefined].entries())
      t.deepEqual((await turnsOf(await cutBefore(A, turn))).map(gist), turns.slice(0, at).map(gist));
  });
}
