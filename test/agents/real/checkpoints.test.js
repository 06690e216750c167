import {existsSync, readFileSync} from 'node:fs';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';
import {withRealAgents} from '../support/real-agents.js';

const tool = (name, input) => `TOOL ${name} ${JSON.stringify(input)}`;

test('Claude Code and Codex side by side: a restore takes back only its own, in each scope', async t => {
  const {box, model, say, status} = await withRealAgents(t, 'claude', 'codex');
  box.write('b.txt', 'old\n');
  const read = name => (existsSync(box.path(name)) ? readFileSync(box.path(name), 'utf8').trim() : undefined);
  const disk = () => ['a.txt', 'b.txt', 'notes.md'].map(read);
  const claude = await box.run(
    'new-tab',
    '--agent',
    'claude',
    '--',
    '--permission-mode',
    'acceptEdits',
    '--allowedTools',
    'Bash',
  );
  const codex = await box.run('split', '--right', '--agent', 'codex', '--', '--yolo');
  const before = async (pane, number) => {
    const found = (await box.json('checkpoints', '-t', pane)).find(
      ({turn, when}) => turn === number && when === 'before',
    );
    t.false(found.approximate);
    return found.id;
  };
  const restore = async (pane, turn, scope) =>
    box.run('restore', '-t', pane, await before(pane, turn), '--scope', scope, '--yes');
  const writeA = tool('Write', {file_path: box.path('a.txt'), content: 'claude\n'});
  const patchB = tool(
    'apply_patch',
    '*** Begin Patch\n*** Update File: b.txt\n@@\n-old\n+codex\n*** End Patch\n',
  );
  await Promise.all([say(claude, 'apricot'), say(codex, 'banana')]);
  await Promise.all([say(claude, writeA), say(codex, patchB)]);
  box.write('notes.md', 'mine');
  t.deepEqual(disk(), ['claude', 'codex', 'mine']);

  await restore(claude, 2, 'files');
  t.deepEqual(disk(), [undefined, 'codex', 'mine']);
  t.deepEqual(await say(claude, 'cherry'), ['apricot', writeA, 'cherry']);
  await box.run('restore', '--undo', '--yes');

  await restore(claude, 3, 'conversation');
  t.deepEqual(disk(), ['claude', 'codex', 'mine']);
  t.deepEqual(await say(claude, 'damson'), ['apricot', writeA, 'damson']);

  await restore(claude, 2, 'both');
  t.deepEqual(disk(), [undefined, 'codex', 'mine']);
  t.deepEqual(await say(claude, 'elder'), ['apricot', 'elder']);
  await restore(codex, 2, 'both');
  t.deepEqual(disk(), [undefined, 'old', 'mine']);
  t.deepEqual(await say(codex, 'fig'), ['banana', 'fig']);

  // A command's files are probable, and a file saved by hand in a turn that is then interrupted is not the agent's.
  for (const [pane, name, command] of [
    [claude, 'c.txt', tool('Bash', {command: 'echo made > c.txt'})],
    [codex, 'd.txt', tool('exec_command', {cmd: 'echo made > d.txt'})],
  ]) {
    await say(pane, command);
    await box.run('send', '-t', pane, '--enter', `HOLD ${name}`);
    await until(() => model.turn(`HOLD ${name}`));
    box.write('notes.md', name);
    await box.run('send-keys', '-t', pane, 'Escape');
    await status(pane, 'idle,done');
    const {files} = await box.json('restore', '-t', pane, await before(pane, 3), '--dry-run');
    t.deepEqual(
      files.map(({path, author}) => [path, author]),
      [[name, 'probable']],
    );
    t.is((await box.json('checkpoints', '-t', pane)).at(-1).when, 'after');
  }
});
