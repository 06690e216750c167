import {readFileSync, renameSync, rmSync} from 'node:fs';
import {A, atlasSandbox, B, C, runningAtlas} from '../../support/atlas-sandbox.js';
import test from '../../support/serial.js';
import {claude, writeLines} from '../../support/transcripts.js';

test('a context is what is wired upstream, and references alone, as edited', async t => {
  const {box, writeRows, writeCodex} = await runningAtlas(t);
  const calls = ['kept', 'dropped'].flatMap(id => [
    claude.call(id, 'Bash', {command: 'ls'}),
    claude.result(id, `${id} result`),
  ]);
  const path = writeRows(
    A,
    ['apple', 'banana', 'cherry'].flatMap((prompt, at) => [
      claude.prompt(prompt),
      ...(at === 0 ? calls : []),
      claude.answer(`answer ${at}`),
    ]),
  );
  const transcript = readFileSync(path);
  writeCodex(B, ['damson', 'elder']);
  const id = await box.run('atlas', 'merge', A, B);
  const canvas = (action, ...words) => box.ask('canvas', action, id, ...words);
  const words = async node =>
    [
      ...new Set(
        (await canvas('compile', node)).match(
          /apple|banana|cherry|damson|elder|fig|grape|kept|dropped|answer \d|EDITED/g,
        ),
      ),
    ].join();
  t.is(await words('n3'), 'apple,kept,dropped,answer 0,banana,answer 1,cherry,answer 2');

  await canvas('edit', 'n1', 'answer', 'EDITED');
  await canvas('exclude', 'n1', '2');
  await canvas('delete', 'n2');
  await canvas('refer', 'n5', 'n3');
  await canvas('note', 'fig', '--into', 'n3');
  await canvas('file', box.write('notes.txt', '\ufeffgrape\r\n'), '--into', 'n1');
  t.is(await words('n3'), 'elder,grape,apple,kept,EDITED,fig,cherry,answer 2');
  await t.throwsAsync(canvas('wire', 'n3', 'n1'), {message: /would form a cycle/});
  await canvas('cut', 'n1', 'n3');
  t.is(await words('n3'), 'elder,fig,cherry,answer 2');

  await box.crash();
  t.is(await box.run('canvas', 'undo', id), 'Undone: cut n1 from n3');
  t.regex(await box.run('canvas', 'compile', id, 'n3'), /EDITED/);
  t.deepEqual(readFileSync(path), transcript);
  t.deepEqual([box.filesHolding('EDITED'), box.filesHolding('banana')], [[], [path]]);
});

test('a mirror catches up, waits for a missing source, and outlives a deleted one', async t => {
  const {box, writeClaude} = atlasSandbox(t);
  const path = writeClaude(A, ['apple']);
  const id = await box.run('atlas', 'open', A);
  renameSync(path, `${path}.away`);
  t.like(await box.json('canvas', 'show', id), {conversations: [{missing: true, subscribed: true}]});
  writeClaude(A, ['apple', 'banana']);
  t.like(await box.json('atlas', 'list', '--changed'), [{id: A, canvas: id}]);
  t.is(await box.run('atlas', 'open', 'aaaa'), id);
  t.deepEqual(await box.json('atlas', 'list', '--changed'), []);
  rmSync(path);
  t.is(await box.run('atlas', 'open', A), id);
  t.like(await box.json('canvas', 'show', id), {
    nodes: [
      {
        id: 'n1',
        conversation: A,
        prompt: 'apple',
        answer: 'ack: apple',
        agent: 'claude',
        turnId: 'u0',
        cwd: box.project,
      },
      {prompt: 'banana'},
    ],
    wires: [{from: 'n1', to: 'n2'}],
  });
});

test('deleting every node ends the subscription, and only reopening the card renews it', async t => {
  const {box, writeClaude, shape} = await runningAtlas(t);
  writeClaude(A, ['apple']);
  const id = await box.ask('atlas', 'open', A);
  await box.ask('canvas', 'delete', id, 'n1');
  await box.ask('canvas', 'undo', id);
  writeClaude(A, ['apple', 'banana']);
  t.deepEqual((await shape(id)).prompts, ['apple']);
  await box.ask('canvas', 'delete', id, 'n1');
  await box.ask('atlas', 'open', A);
  t.deepEqual((await shape(id)).wires, ['apple>banana']);

  await box.ask('canvas', 'edit', id, 'n2', 'prompt', 'mine');
  t.regex((await box.attempt('atlas', 'remirror', A)).stderr, /--yes/);
  await box.ask('atlas', 'remirror', A, '--yes');
  t.deepEqual((await shape(id)).wires, ['apple>banana']);
});

test('a chapter grows at the tail, and carried context comes back where it belongs', async t => {
  const {box, writeClaude, writeCodex, shape} = await runningAtlas(t);
  writeClaude(A, ['apple', 'banana']);
  writeCodex(B, ['chapter']);
  const id = await box.ask('atlas', 'open', A);
  await box.ask('atlas', 'mount', B, id);
  writeCodex(B, ['chapter', '$reprise', 'more']);
  const [experiment, continuation] = [
    await box.ask('canvas', 'experiment', id, 'n1'),
    await box.ask('canvas', 'continue', id, 'n1'),
  ];
  await box.crash();
  await box.run('-d');
  writeCodex(C, ['unrelated', `Look: ${experiment}\ntry`, 'further']);
  writeClaude(C.replaceAll('c', 'd'), [`${continuation}\ngo on`], box.home);
  t.deepEqual((await shape(id)).wires.map(wire => wire.replace(/\s+/g, ' ')).sort(), [
    'Look: try>further',
    'apple>Look: try',
    'apple>banana',
    'banana>chapter',
    'chapter>more',
    'more>go on',
  ]);
  t.is(await box.ask('atlas', 'open', C), id);
});

test('sources are switched, added and recognised by their format', async t => {
  const {box, writeClaude, writeCodex} = await runningAtlas(t);
  const listed = async (...words) =>
    JSON.parse(await box.ask('atlas', 'list', '--json', '--sort', 'name', ...words)).map(({title}) => title);
  box.write('old/deep/other.jsonl', '{"a": 1}\nnot JSON\n');
  renameSync(writeClaude(A, ['archived']), box.path('old/deep/any name.jsonl'));
  writeCodex(B, ['main', 'needle']);
  writeCodex(C, ['helper'], {thread_source: 'subagent', parent_thread_id: B});
  t.deepEqual(await listed(), ['main']);
  await box.ask('atlas', 'add', 'old');
  t.deepEqual(await listed('--subthreads'), ['archived', 'helper', 'main']);
  t.deepEqual(await listed('NEEDLE'), ['main']);
  t.deepEqual(await listed('--hide', 'codex'), ['archived']);
  t.not(await box.ask('atlas', 'open', C), await box.ask('atlas', 'open', B));
  t.regex(await box.ask('canvas', 'compile', await box.ask('atlas', 'open', A), 'n1'), /ack: archived/);
  await box.ask('atlas', 'disable', 'codex');
  await box.ask('atlas', 'disable', 'old');
  t.deepEqual(await listed(), []);
});

test('an integration is installed only on request, and a changed one is replaced only with consent', async t => {
  const {box} = await runningAtlas(t);
  const integration = async () =>
    JSON.parse(await box.ask('atlas', 'sources', '--json')).find(({id}) => id === 'claude').integration;
  const {path, state} = await integration();
  t.is(state, 'absent');
  await box.ask('atlas', 'install', 'claude');
  t.like(await integration(), {state: 'enabled'});
  box.write(path, 'mine');
  t.like(await integration(), {state: 'outdated'});
  await t.throwsAsync(box.ask('atlas', 'install', 'claude'), {message: /--yes/});
  t.is(readFileSync(path, 'utf8'), 'mine');
  await box.ask('atlas', 'uninstall', 'claude', '--yes');
  t.like(await integration(), {state: 'absent'});
});

test('bad input is refused by name, and changes nothing', async t => {
  const {box, writeClaude, shape} = await runningAtlas(t);
  writeClaude(A, ['apple']);
  const id = await box.ask('atlas', 'open', A);
  for (const [words, message] of [
    [['show', 'zz'], /no canvas zz/],
    [['delete', id, 'n1', 'n9'], /no node n9/],
    [['edit', id, 'n1', 'title', 'x'], /prompt/],
    [['edit', id, 'n1', 'prompt'], /no terminal for an editor/],
    [['exclude', id, 'n1', '1'], /no attachment 1/],
    [['file', id, 'absent.txt'], /no file/],
    [['file', id, box.write('binary', 'a\0b')], /not UTF-8 text/],
    [['undo', id], /nothing to undo/],
    [['remove', id], /--yes/],
  ])
    await t.throwsAsync(box.ask('canvas', ...words), {message});
  t.deepEqual((await shape(id)).prompts, ['apple']);
});

test("a log's colour codes are left out, and text in UTF-16 is refused", async t => {
  const {box, writeRows} = await runningAtlas(t);
  const log = '\x1b[1;32mPASS\x1b[0m';
  writeRows(A, [claude.prompt('test'), claude.call('t', 'Bash', {}), claude.result('t', log)]);
  const id = await box.ask('atlas', 'open', A);
  await box.ask('canvas', 'file', id, box.write('test.log', log), '--into', 'n1');
  await box.run('canvas', 'note', id, '--stdin', '--into', 'n1', {input: log});
  t.deepEqual((await box.ask('canvas', 'compile', id, 'n1')).match(/.*PASS.*/g), ['PASS', 'PASS', 'PASS']);
  t.like(await box.attempt('canvas', 'note', id, '--stdin', {input: Buffer.from('\ufeffhi', 'utf16le')}), {
    status: 1,
    stderr: 'reprise: standard input is not UTF-8 text; convert it with iconv\n',
  });
});

test('an anchor is found in a long paste that Copilot has moved to a file', async t => {
  const {box, writeClaude, shape} = await runningAtlas(t);
  writeClaude(A, ['apple']);
  const id = await box.ask('atlas', 'open', A);
  const folder = `${box.home}/.copilot/session-state/${B}`;
  box.write(`${folder}/files/paste-1.txt`, await box.ask('canvas', 'continue', id, 'n1'));
  const tag = name => `<pasted_content file="${folder}/files/${name}" size="40.8 KB" lines="21" />`;
  writeLines(`${folder}/events.jsonl`, [
    {type: 'session.start', id: 'e0', data: {sessionId: B, context: {cwd: box.project}}},
    {type: 'user.message', id: 'e1', data: {content: `${tag('paste-1.txt')}go on`}},
    {type: 'user.message', id: 'e2', data: {content: tag('paste-gone.txt')}},
  ]);
  t.deepEqual((await shape(id)).wires, ['apple>go on', `go on>${tag('paste-gone.txt')}`]);
});
