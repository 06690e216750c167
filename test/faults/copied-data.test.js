// A data folder is copied while it is in use, and the copy is opened beside it with --data-dir.
import {join} from 'node:path';
import {AgentSandbox} from '../support/agent-sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

/** Resolves to a `run` for the copy's server. */
async function copyOf(box) {
  const copy = join(box.root, 'copy');
  box.dataDirs.push(copy);
  // A file of a save under way may vanish under cp, which says so and copies the rest.
  await box.exec(['cp', '-a', box.dataDir, copy]);
  return (...args) => box.run('--data-dir', copy, ...args);
}

test('the copy of a busy data folder has its scrollback, and neither server disturbs the other', async t => {
  const box = new AgentSandbox(t);
  await box.run('new-tab', '--name', 'kept');
  await box.enter('%1', 'echo old-$((6 * 7))');
  await box.captured('%1', 'old-42');
  await box.run('restart');
  await box.enter('%1', 'while echo busy; do sleep 0.05; done');
  const {pid} = await box.json('status');
  const inCopy = await copyOf(box);
  await inCopy('-d');
  t.regex(await inCopy('capture', '--history'), /old-42/);
  await inCopy('rename-tab', 'copied');
  await inCopy('new-tab');
  t.like(JSON.parse(await inCopy('status', '--json')), {panes: 2, problems: []});
  await inCopy('delete', '--yes');
  t.like(await box.json('status'), {pid, panes: 1, problems: []});
  await box.crashAndRevive();
  t.like(await box.pane('%1'), {tab: 'kept'});
  await box.captured('%1', 'old-42');
});

// Only the first stand-in keeps a record of who has a conversation open, or has its id among its arguments.
for (const agent of ['claude', 'codex', 'vibe']) {
  test(`the copy leaves ${agent} the conversation that the original has open, and resumes it once that has stopped`, async t => {
    const box = new AgentSandbox(t);
    const pane = await box.open(agent);
    await box.say(pane, 'first');
    const {conversation} = await box.listed(pane, listed => listed.conversation);
    await until(() => box.files(box.dataDir).some(path => path.endsWith('/tail')));
    const inCopy = await copyOf(box);
    const revived = async () => {
      await inCopy('-d');
      let text;
      await until(
        async () =>
          /restored from(?!.*restored from).*stand-in/s.test(
            (text = await inCopy('capture', '--history', '-t', pane)),
          ),
        () => text,
      );
      return text;
    };
    t.regex(await revived(), new RegExp(`conversation ${conversation} is open in process \\d+`));
    t.regex(await box.say(pane, 'second'), /first.*second/);

    await box.run('stop');
    await inCopy('stop');
    await revived();
    t.like(JSON.parse(await inCopy('list', '--json')), [{conversation}]);
  });
}
