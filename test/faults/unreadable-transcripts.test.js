import {mkdirSync, readFileSync, symlinkSync, utimesSync, writeFileSync} from 'node:fs';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {claude, claudeConversation, codex, writeLines} from '../support/transcripts.js';

const [A, B, C] = ['a', 'b', 'c'].map(digit => `${digit.repeat(8)}-0000-4000-8000-000000000000`);
const GARBAGE = 'not json\nnor this\n';

function withOne(t) {
  const box = new Sandbox(t).installAgents();
  const path = claudeConversation(box.home, {id: A, cwd: box.project, prompts: ['apricot']});
  utimesSync(path, 1000, 1000);
  return {box, path, beside: id => path.replace(A, id)};
}

const rollout = (box, id) => `${box.home}/.codex/sessions/2026/01/02/rollout-2026-01-02T03-04-05-${id}.jsonl`;

test("a file of garbage is listed with the reason, in the project that its store's folder names", async t => {
  const {box, beside} = withOne(t);
  writeFileSync(beside(B), GARBAGE);
  writeFileSync(beside(C), '');
  const reason = 'no turn was understood: damaged line (2)';
  t.like(await box.json('history'), [
    {id: B, cwd: box.project, turns: 0, unreadable: reason},
    {id: A, unreadable: null},
    undefined,
  ]);
  t.true((await box.run('history')).includes(`${B}  [unreadable: ${reason}]`));
  t.like(await box.json('atlas', 'list'), [{id: B, unreadable: reason}, {id: A}]);
  for (const words of [
    ['show', B],
    ['resume', '--fork', B],
    ['resume', B, 'hello'],
    ['atlas', 'open', B],
  ]) {
    const {status, stdout, stderr} = await box.attempt(...words);
    t.deepEqual([status, stdout, stderr.includes(reason)], [1, '', true], words.join(' '));
  }
  t.like(await box.attempt('history', 'apricot'), {
    status: 0,
    stderr: `reprise: 1 conversation could not be searched: ${B}: ${reason}\n`,
  });

  const terminal = await box.attach({args: ['resume'], cols: 160});
  await terminal.shows(/unreadable.*Cannot be read: no turn was understood/);
  terminal.keys('Enter');
  await terminal.shows('Its agent may be able to open it');
  t.notRegex(terminal.text, /as a branch/);
  terminal.keys('Enter');
  await terminal.until(async () => (await box.json('list')).some(({conversation}) => conversation === B));
});

test("a pane's conversation that can no longer be read keeps its title, and is not branched", async t => {
  const {box, path} = withOne(t);
  await box.reaches(await box.run('resume', '-d', A), 'idle');
  const canvas = await box.run('atlas', 'open', A);
  const whole = readFileSync(path);
  writeFileSync(path, GARBAGE);
  t.like(await box.json('history'), [{title: 'apricot', cwd: box.project, turns: 0}]);
  for (const words of [
    ['fork', '--yes'],
    ['rewind', '--turn', '1', '--yes'],
    ['handoff', '--to', 'codex'],
  ]) {
    const {status, stderr} = await box.attempt(...words);
    t.deepEqual([status, /cannot be read: .*damaged line/.test(stderr)], [1, true], words[0]);
  }
  t.is(await box.run('atlas', 'open', A), canvas);
  t.regex(await box.run('canvas', 'show', canvas), /cannot be read: no turn was understood[^]*apricot/);
  writeFileSync(path, whole);
  t.like(await box.json('history'), [{turns: 1, unreadable: null}]);
});

test("one of an unknown project is mentioned, is listed with --all, and is never the project's latest", async t => {
  const {box} = withOne(t);
  writeLines(`${rollout(box, B)}.zst`, ['not compressed at all']);
  const {stdout, stderr} = await box.attempt('history');
  t.notRegex(stdout, /bbbb/);
  t.regex(stderr, /1 conversation of an unknown project cannot be read/);
  t.regex(await box.run('history', '--all'), /codex .*unreadable: .*cannot be decompressed.*folder unknown/);
  t.like(JSON.parse(await box.run('--continue', '--json')), {id: A});
  t.like(JSON.parse(await box.run('resume', '--json', '-d', B)), {id: B});
});

test('a canvas says why its source cannot be read', async t => {
  const {box} = withOne(t);
  const path = writeLines(rollout(box, B), [codex.header(B, box.project), ...codex.turn('banana')]);
  const canvas = await box.run('atlas', 'open', B);
  await box.exec(['mv', path, `${path}.zst`]);
  t.regex(await box.run('canvas', 'show', canvas), /cannot be read: .*cannot be decompressed/);
});

test('a store that cannot be listed is named with the reason, and hides no other', async t => {
  const {box} = withOne(t);
  box.write('../.local/share/opencode/opencode.db', 'not a database');
  mkdirSync(`${box.home}/.claude/projects`, {recursive: true});
  symlinkSync('loop', `${box.home}/.claude/projects/loop`);
  for (const words of [['history'], ['atlas', 'list']]) {
    const {status, stdout, stderr} = await box.attempt(...words);
    t.deepEqual([status, stdout.includes('apricot')], [0, true]);
    t.regex(stderr, /Conversations of Claude Code cannot be listed: ELOOP/);
    t.regex(stderr, /Conversations of OpenCode cannot be listed: .*not a database/);
  }
  await (await box.attach({args: ['resume'], cols: 120})).shows('OpenCode cannot be listed');
  t.notRegex(readFileSync(`${box.dataDir}/server.log`, 'utf8'), /./);
});

test('a file that cannot be seen hides no other of its store', async t => {
  const {box, beside} = withOne(t);
  symlinkSync(beside(B), beside(B));
  const {stdout, stderr} = await box.attempt('history');
  t.regex(stdout, /apricot/);
  t.regex(stderr, /ELOOP.*bbbbbbbb/);
});

test('show and handoff say what was not understood', async t => {
  const {box, path} = withOne(t);
  await box.reaches(await box.run('resume', '-d', A), 'idle');
  t.deepEqual((await box.json('show', A)).unknown, {});
  writeFileSync(path, GARBAGE, {flag: 'a'});
  t.like(await box.json('show', A), {turns: [{prompt: 'apricot'}], unknown: {'damaged line': 2}});
  t.regex(await box.run('show', A), /\nNot understood, and not shown: damaged line \(2\)$/);
  t.regex((await box.attempt('handoff', '--to', 'codex')).stderr, /may be missing here: damaged line \(2\)/);
});

test('a file that begins in mid-turn takes its title from its first prompt, or else from its answer', async t => {
  const {box, beside} = withOne(t);
  const opening = [claude.result('c', 'done'), claude.answer('All tests pass')];
  writeLines(beside(B), claude.chain(B, box.project, [...opening, claude.prompt('now ship it')]));
  writeLines(beside(C), claude.chain(C, box.project, opening));
  const titles = Object.fromEntries((await box.json('history')).map(({id, title}) => [id, title]));
  t.deepEqual(titles, {[A]: 'apricot', [B]: 'now ship it', [C]: 'All tests pass'});
  const terminal = await box.attach({args: ['resume'], cols: 120});
  await terminal.shows('now ship it');
  terminal.keys('ship', 'Enter');
  await terminal.shows('1 (no prompt recorded) All tests pass');
});

test('going back to before the first turn keeps the summary that a file begins with', async t => {
  const {box, beside} = withOne(t);
  const summary = claude.prompt('The cart was half done', {isCompactSummary: true});
  writeLines(beside(B), claude.chain(B, box.project, [summary, claude.prompt('go'), claude.answer('gone')]));
  const pane = await box.run('resume', '-d', B);
  await box.reaches(pane, 'idle');
  await box.run('undo', '-t', pane, '--yes');
  const text = readFileSync(beside((await box.pane(pane)).conversation), 'utf8');
  t.deepEqual([text.includes('half done'), text.includes('gone')], [true, false]);
});

test("doctor counts each agent's unknown rows and unreadable conversations, and starts no server", async t => {
  const {box, path, beside} = withOne(t);
  const findings = async () =>
    (await box.json('doctor')).flatMap(({check, ...rest}) => (check === 'transcripts' ? rest : []));
  t.deepEqual(await findings(), [{state: 'ok', detail: 'claude: 1 conversation checked', remedy: null}]);

  writeFileSync(path, '{"type":"mood"}\n{"type":"mood"}\n', {flag: 'a'});
  writeLines(rollout(box, C), [codex.header(C, box.project), ...codex.turn('one', {type: 'weather'})]);
  box.write('../.local/share/opencode/opencode.db', 'not a database');
  const [ofClaude, ofCodex, ofOpenCode, ...others] = await findings();
  t.like(ofClaude, {
    state: 'warning',
    detail: 'claude: 1 conversation checked; rows not understood: mood (2)',
  });
  t.regex(ofClaude.remedy, new RegExp(`^"reprise show ${A}"`));
  t.is(ofCodex.detail, 'codex: 1 conversation checked; rows not understood: weather (1)');
  t.regex(ofOpenCode.detail, /^opencode: conversations cannot be listed: .*not a database/);
  t.deepEqual(others, []);

  writeFileSync(beside(B), GARBAGE);
  t.regex((await findings())[0].detail, /^claude: 2 conversations checked; 1 cannot be read; rows/);

  writeFileSync(beside(C), '');
  symlinkSync('loop', `${box.home}/.claude/projects/loop`);
  t.regex((await findings())[0].detail, /^claude: 2 conversations checked; .*mood \(2\).*; other .*ELOOP/);
  t.deepEqual(box.files(box.dataDir), []);
});
