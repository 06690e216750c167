import {readlinkSync, rmSync} from 'node:fs';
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
  {setUp: 'pi', by: 'a flag', typed: 'pi --session-dir ~/moved', file: 'moved/'},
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
