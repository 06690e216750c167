import {utimesSync} from 'node:fs';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {claudeConversation} from '../../support/transcripts.js';

const idOf = start => `${start.padEnd(8, '0')}-0000-4000-8000-000000000000`;

/** Each is a second newer than the one before. */
function withConversations(t, ...conversations) {
  const box = new Sandbox(t).installAgents();
  for (const [at, [start, prompts, cwd = '.']] of conversations.entries()) {
    box.write(`${cwd}/file`, '');
    utimesSync(
      claudeConversation(box.home, {id: idOf(start), cwd: box.path(cwd), prompts}),
      1000 + at,
      1000 + at,
    );
  }
  return box;
}

test('history lists this project and its worktrees, searches full text, and stores no title in the clear', async t => {
  const box = withConversations(
    t,
    ['a1', ['apricot', 'jam']],
    ['a2', ['banana'], '../tree'],
    ['b', ['cherry'], '../other'],
  );
  box.write('.git/HEAD', '');
  box.write('../tree/.git', `gitdir: ${box.project}/.git/worktrees/tree\n`);
  const titles = async (...args) => (await box.json('history', ...args)).map(({title}) => title);
  t.deepEqual((await box.json('history'))[1], {
    id: idOf('a1'),
    agent: 'claude',
    cwd: box.project,
    title: 'apricot',
    turns: 2,
    updated: '1970-01-01T00:16:40.000Z',
    unreadable: null,
  });
  t.deepEqual(
    [await titles(), await titles('--all'), await titles('ACK: JAM')],
    [['banana', 'apricot'], ['cherry', 'banana', 'apricot'], ['apricot']],
  );
  t.is(await box.run('--resume', 'ls'), await box.run('history'));
  t.like(await box.json('show', 'a1'), {
    id: idOf('a1'),
    turns: [{number: 1, prompt: 'apricot', answer: 'ack: apricot', tools: [], files: []}, {number: 2}],
  });
  t.regex((await box.attempt('show', 'a')).stderr, /2 conversations start with a/);
  t.is((await box.exec(['grep', '-rl', 'apricot', box.dataDir])).stdout, '');
});

test('the launch forms open a conversation once, and an unknown id is an error', async t => {
  const box = withConversations(t, ['a', ['apricot']], ['b', ['banana']]);
  t.like(await box.attempt('--resume', 'c'), {status: 1, stdout: ''});
  t.like(JSON.parse((await box.attempt('--resume', 'c', '--json', 'hello')).stdout), {
    id: null,
    answer: null,
  });
  t.deepEqual(await box.json('workspaces'), []);
  t.deepEqual(
    [
      await box.run('--continue'),
      await box.run('-R'),
      await box.run('--resume', 'a'),
      await box.run('--resume', 'a', '--fork'),
    ],
    ['%1', '%1', '%2', '%3'],
  );
  const [latest, named, fork] = (await box.json('list')).map(({conversation}) => conversation);
  t.deepEqual([latest, named], [idOf('b'), idOf('a')]);
  t.like(await box.json('show', fork), {turns: [{prompt: 'apricot'}]});
  await box.run('stop');
  const terminal = await box.attach({args: ['--resume', idOf('a')]});
  await terminal.shows('earlier: apricot');
  t.like(await box.json('list'), [{focused: false}, {focused: true}, {focused: false}]);
});

test('the overlay previews the latest turns, pages back, and continues as a branch', async t => {
  const box = withConversations(t, ['a', Array.from({length: 25}, (_, at) => `step${at + 1}`)]);
  const terminal = await box.attach({args: ['resume'], rows: 40, cols: 120});
  await terminal.shows('ack: step25');
  terminal.keys('Enter');
  await terminal.shows('Earlier turns');
  t.notRegex(terminal.text, / 5 step5/);
  terminal.keys('Earlier', 'Enter');
  await terminal.shows(' 5 step5');
  terminal.keys('branch', 'Enter');
  await terminal.shows('earlier: step25');
  t.is((await box.json('history')).length, 2);
});

test('C-b u shows what is left behind, and puts the prompt back unsent', async t => {
  const box = withConversations(t, ['a', ['apricot', 'banana', 'cherry']]);
  const terminal = await box.attach({args: ['--continue']});
  await box.reaches('%1', 'idle');
  terminal.keys('C-b', 'u', 'Down');
  await terminal.shows(/Left behind:[^]*2 > banana[^]*3 > cherry/);
  terminal.keys('Enter');
  await terminal.shows('An unsent draft will be lost');
  terminal.keys('y');
  await terminal.shows(/earlier: apricot\n> banana$/m);
  t.like(await box.json('history'), [{turns: 1}, {id: idOf('a'), turns: 3}]);

  terminal.keys('C-b', ':', 'handoff', 'Enter');
  await terminal.shows('Hand off to');
  terminal.keys('codex', 'Enter');
  await terminal.shows('This is the latest answer');
  await box.ask('close', '--yes');

  t.regex((await box.attempt('undo')).stderr, /add --yes/);
  t.regex((await box.attempt('rewind', '--turn', '9', '--yes')).stderr, /turns 1 to 1/);
  await box.run('undo', '--yes');
  await terminal.shows(/stand-in\n> apricot$/m);
  t.is((await box.json('history')).length, 2);
});

test('handoff carries the turns asked for, with the model, and a broken store hides no other', async t => {
  const box = withConversations(t, ['a', ['apricot', 'banana', 'cherry']]);
  box.write('../.local/share/opencode/opencode.db', 'not a database');
  await box.run('--continue');
  const taker = await box.run('handoff', '--to', 'codex', '--turns', '2', '--model', 'big');
  const draft = await box.captured(taker, 'ack: cherry');
  t.regex(draft, /banana[^]*ack: banana[^]*cherry/);
  t.notRegex(draft, /apricot|heard/);
  t.deepEqual(box.launches.at(-1).args.slice(-2), ['--model', 'big']);
  await box.captured(await box.run('handoff', '-t', '%1', '--to', 'codex', '--all'), 'ack: apricot');
});

test('a conversation that is open outside is refused, not replaced by a new one', async t => {
  const box = withConversations(t, ['a', ['apricot']]);
  await box
    .terminal(['claude', '--resume', idOf('a')])
    .until(async () => (await box.exec(['ls', `${box.home}/.claude/sessions`])).stdout);
  t.regex((await box.attempt('--continue')).stderr, /is open in process \d+; add --fork/);
  t.deepEqual(await box.json('workspaces'), []);
});

test('what an agent cannot do is refused by its name', async t => {
  const box = new Sandbox(t);
  box.write(`${box.configDir}/agents.json`, '{"mine": {"name": "My Agent", "command": "cat"}}');
  await box.run('new-tab', '--agent', 'mine');
  for (const words of [
    ['fork', '--yes'],
    ['undo', '--yes'],
    ['goal', 'set', 'x'],
    ['queue', 'add', 'x'],
  ]) {
    t.regex((await box.attempt(...words)).stderr, /My Agent/, words[0]);
  }
});
