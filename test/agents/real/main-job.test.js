import test from '../../support/serial.js';
import {withRealAgents} from '../support/real-agents.js';
import {until} from '../../support/until.js';

test('after kill -9, two panes of each agent in one folder each resume their own conversation', async t => {
  const {box, say, stored} = await withRealAgents(t, 'claude', 'codex');
  const panes = [];
  for (const [agent, word] of [
    ['claude', 'apricot'],
    ['claude', 'banana'],
    ['codex', 'cherry'],
    ['codex', 'damson'],
  ]) {
    panes.push({word, id: await box.run('new-tab', '--agent', agent)});
  }
  for (const {id, word} of panes) t.deepEqual(await say(id, word), [word]);
  for (const {id} of panes) await stored(id, 1);
  const conversations = async () => (await box.json('list')).map(({conversation}) => conversation);
  const before = await conversations();
  t.is(new Set(before).size, 4);
  await box.captured(panes[3].id, 'ack: damson');

  await box.crash();
  const terminal = await box.attach();
  await terminal.until(() => terminal.bar.includes('Resumed'));
  for (const [index, {id, word}] of panes.entries())
    t.deepEqual(await say(id, `again${index}`), [word, `again${index}`]);
  t.deepEqual(await conversations(), before);
  t.regex(
    await box.run('capture', '-t', panes[0].id, '--history'),
    /ack: apricot[^]*restored from previous session[^]*ack: again0/,
  );
});

for (const agent of ['claude', 'codex']) {
  test(`Shift+Enter makes a new line in ${agent}`, async t => {
    const {box, model, status} = await withRealAgents(t, agent);
    const pane = await box.run('new-tab', '--agent', agent);
    const terminal = await box.attach();
    await status(pane, 'idle');
    terminal.type('upper');
    await terminal.shows('upper');
    terminal.type('\x1b[13;2u');
    terminal.type('lower');
    await terminal.shows('lower');
    // Codex takes an Enter on the heels of fast typing for part of a paste.
    await box.run('send', '-t', pane, '--enter', '.');
    t.deepEqual(await terminal.until(() => model.turn('lower')), ['upper\nlower.']);
  });

  test(`quitting ${agent} leaves a shell, and C-b i brings its conversation back`, async t => {
    const {box, say} = await withRealAgents(t, agent);
    const pane = await box.run('new-tab', '--agent', agent);
    const terminal = await box.attach();
    await say(pane, 'elder');
    await box.run('send', '-t', pane, '--enter', '/exit');
    await terminal.shows(/^\$$/m);
    t.is((await box.pane(pane)).agent, null);
    terminal.keys('C-b', 'i');
    await terminal.shows('Set aside');
    terminal.keys('y');
    await until(async () => (await box.pane(pane)).agent === agent);
    t.deepEqual(await say(pane, 'fig'), ['elder', 'fig']);
  });
}
