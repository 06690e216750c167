import {readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

/** `settings` are the user's own files, from the home folder. */
const AGENTS = [
  {setUp: 'claude', clear: '/clear', settings: ['.claude/settings.json'], hooked: true},
  {setUp: 'codex', clear: '/clear', settings: ['.codex/config.toml'], hooked: true},
  {setUp: 'gemini', clear: '/clear', settings: ['.gemini/settings.json'], hooked: true},
  {
    setUp: 'copilot',
    clear: '/new',
    settings: ['.copilot/config.json', '.copilot/hooks/mine.json'],
    hooked: true,
  },
  {setUp: 'opencode1', id: 'opencode', clear: '/new', settings: ['.config/opencode/opencode.json']},
  {setUp: 'opencode2', id: 'opencode', clear: '/new', settings: ['.config/opencode/opencode.json']},
  {setUp: 'qwen', clear: '/clear', settings: ['.qwen/settings.json'], hooked: true},
  {setUp: 'pi', clear: '/new', settings: ['.pi/agent/settings.json'], hooked: true},
];

for (const {setUp, id = setUp, clear, settings, hooked} of AGENTS) {
  test(`${setUp}: after a switch and kill -9, each pane resumes the conversation that it last had`, async t => {
    const {box, say, status, stored} = await withRealAgents(t, setUp);
    const kept = await box.run('new-tab', '--agent', id);
    await status(kept, 'idle');
    // Both start before either has a turn, which is when one Gemini deletes the other's file.
    const switched = await box.run('new-tab', '--agent', id);
    await status(switched, 'idle');
    t.deepEqual(await say(kept, 'apricot'), ['apricot']);
    t.deepEqual(await say(switched, 'banana'), ['banana']);
    const abandoned = (await box.pane(switched)).conversation;

    await box.run('send', '-t', switched, '--enter', clear);
    await until(
      async () => (await box.pane(switched)).conversation !== abandoned,
      () => box.run('capture', '-t', switched),
    );
    t.deepEqual(await say(switched, 'cherry'), ['cherry']);
    const before = (await box.json('list')).map(({conversation}) => conversation);
    t.is(new Set([...before, abandoned, null]).size, 4);

    for (const pane of [kept, switched]) await stored(pane, 1);
    await box.crash();
    await box.run('revive');
    t.deepEqual(await say(kept, 'damson'), ['apricot', 'damson']);
    t.deepEqual(await say(switched, 'elder'), ['cherry', 'elder']);
    const after = (await box.json('list')).map(({conversation, launch}) => [conversation, launch]);
    t.deepEqual(
      after,
      before.map(conversation => [conversation, {outcome: 'resumed', reason: null}]),
    );

    for (const file of settings)
      t.notRegex(readFileSync(box.path(`../${file}`), 'utf8').replaceAll(box.root, ''), /reprise|hook\.js/i);
    if (hooked)
      t.true(
        readFileSync(box.path('../hook-ran'), 'utf8').length >= 5,
        "the user's own hook ran for each prompt",
      );
  });
}
