import {readFileSync, readlinkSync, rmSync, utimesSync} from 'node:fs';
import {join} from 'node:path';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

/** A build of another channel differs in the file that it picks by itself, with nothing in Reprise's sight to say so. */
function asAnotherChannel(box) {
  const program = readlinkSync(join(box.bin, 'opencode'));
  rmSync(join(box.bin, 'opencode'));
  box.install('opencode', `#!/bin/sh\nOPENCODE_DB=opencode-stable.db exec '${program}' "$@"\n`);
}

/** `file` is part of the path, from the home folder, of a file that the conversation is then in. */
const CASES = [
  {setUp: 'pi', by: 'a flag', args: ['--session-dir', '../moved'], file: 'moved/'},
  {setUp: 'pi', by: 'a variable in a shell', typed: 'PI_CODING_AGENT_SESSION_DIR=~/moved pi', file: 'moved/'},
  {
    setUp: 'pi',
    by: "the project's settings",
    args: ['--approve'],
    prepare: box => box.write('.pi/settings.json', JSON.stringify({sessionDir: '../moved'})),
    file: 'moved/',
  },
  {setUp: 'qwen', by: 'a variable', env: {QWEN_RUNTIME_DIR: '~/moved'}, file: 'moved/projects/'},
  {setUp: 'opencode1', by: 'its channel', prepare: asAnotherChannel, file: 'opencode/opencode-stable.db'},
  {setUp: 'opencode2', by: 'a variable', env: {OPENCODE_DB: 'mine.db'}, file: 'opencode/mine.db'},
];

for (const {setUp, by, typed, args = [], env = {}, prepare, file} of CASES) {
  test(`${setUp}: a store that is moved by ${by} is resumed, listed, branched and continued`, async t => {
    const {box, model, say, recorded, crashAndRevive} = await withRealAgents(t, setUp);
    const agent = setUp.replace(/\d$/, '');
    prepare?.(box);
    const pane = await box.run('new-tab', ...(typed ? [] : ['--agent', agent, '--', ...args]), {env});
    if (typed) await box.enter(pane, typed);
    await until(async () => (await box.pane(pane)).agent === agent);
    await say(pane, 'apricot');
    const conversation = await until(async () => (await box.pane(pane)).conversation);
    await recorded(conversation, 1);
    t.true(box.filesHolding('ack: apricot').some(path => path.includes(file)));

    await crashAndRevive();
    // With no hook, a turn that is over at once is over before Reprise has seen it begin.
    model.delayMs = agent === 'pi' ? 0 : 1500;
    t.deepEqual(await say(pane, 'banana'), ['apricot', 'banana']);
    model.delayMs = 0;
    await recorded(conversation, 2);
    await until(async () =>
      (await box.json('checkpoints', '-t', pane)).some(({when, turn}) => when === 'after' && turn === 2),
    );
    const listed = await box.json('history', '--all', {cwd: box.home});
    t.deepEqual(
      listed.map(({id, turns}) => [id, turns]),
      [[conversation, 2]],
    );

    t.is(await box.run('--resume', conversation, '--fork', 'cherry'), 'ack: cherry');
    t.deepEqual(model.requests.findLast(({prompts}) => prompts.at(-1) === 'cherry').prompts, [
      'apricot',
      'banana',
      'cherry',
    ]);
  });
}

test('codex: what it has compressed itself is listed, read through a fork, branched and resumed', async t => {
  const {box, model, say, status} = await withRealAgents(t, 'codex');
  const exec = async (...args) => {
    const {stdout} = await box.exec(['codex', 'exec', '--json', '--skip-git-repo-check', ...args]);
    return JSON.parse(stdout.split('\n', 1)[0]).thread_id;
  };
  const source = await exec('apricot');
  const fork = await exec('fork', source, 'banana');

  // Codex compresses, as it starts, the files that have not been written to for a week.
  const rollouts = () => box.files(join(box.home, '.codex/sessions'));
  for (const path of rollouts()) utimesSync(path, 1, 1);
  const config = box.path('../.codex/config.toml');
  box.write(
    config,
    readFileSync(config, 'utf8').replace('features = {', '$&local_thread_store_compression = true, '),
  );
  await status(await box.run('new-tab', '--agent', 'codex'), 'idle');
  await until(
    () => rollouts().every(path => path.endsWith('.jsonl.zst')),
    () => rollouts().join('\n'),
  );

  t.deepEqual((await box.json('history', 'apricot')).map(({id}) => id).sort(), [source, fork]);
  t.like((await box.json('show', fork)).turns, [{prompt: 'apricot'}, {prompt: 'banana'}]);
  t.is(await box.run('--resume', fork, '--fork', 'cherry'), 'ack: cherry');
  t.deepEqual(model.turn('cherry'), ['apricot', 'banana', 'cherry']);

  const pane = await box.run('new-tab', '--agent', 'codex', '--', 'resume', fork);
  t.deepEqual(await say(pane, 'damson'), ['apricot', 'banana', 'damson']);
  t.like(await box.pane(pane), {conversation: fork, launch: {outcome: 'resumed'}});
  await until(async () => (await box.json('show', fork)).turns.length === 3);
});
