import {CheckpointSandbox} from '../../support/checkpoint-sandbox.js';
import test from '../../support/serial.js';

async function step(screen, shown, ...keys) {
  await screen.shows(shown);
  screen.keys(...keys);
}

test('the overlay leads from a conversation to its files, with coloured diffs and boxes to untick', async t => {
  const box = new CheckpointSandbox(t);
  await box.agent('do edit a.txt new; edit b.txt new; edit c.txt new');
  box.write('notes.md', 'mine');
  const screen = await box.attach();
  screen.keys('C-b', 'R');
  await step(screen, /choose a conversation[^]*do edit a.txt new/, 'Enter');
  await step(screen, /after turn 1[^]*before turn 1[^]*│ {3}c.txt/, 'Down', 'Enter');
  await step(screen, /Files[^]*Conversation[^]*Both/, 'Enter');
  await screen.shows(
    /3 to restore · 1 changed by others, kept[^]*\[x\] change a.txt[^]*\[x\] delete c.txt[^]*-new[^]*\+old/,
  );
  const colours = ['-new', '+old']
    .map(text => screen.find(text))
    .map(({x, y}) => screen.cell(x, y).getFgColor());
  t.deepEqual(colours, [1, 2]);
  screen.keys('Tab');
  await step(screen, '[x] delete notes.md', 'Tab', 'Down', 'Space');
  await step(screen, '[ ] change b.txt', 'Enter');
  await screen.shows('Restore files to before turn 1? (y/n)');
  box.write('c.txt', 'mine');
  screen.keys('y');
  await step(screen, /\[ \] change b.txt[^]*\[ \] delete c.txt +also changed by others/, 'Enter');
  await step(screen, '(y/n)', 'y');
  await screen.shows('Restored 1 file');
  t.deepEqual(box.tree, {'a.txt': 'old', 'b.txt': 'new', 'c.txt': 'mine', 'notes.md': 'mine'});
});

test('the rewind overlay offers the scopes, and a binding with --yes still asks', async t => {
  const box = new CheckpointSandbox(t);
  box.configure({keys: {U: 'restore --undo --yes'}});
  const pane = await box.agent('one', 'do edit a.txt new');
  const screen = await box.attach();
  screen.keys('C-b', 'u');
  await step(screen, 'Rewind to before a turn', 'Enter');
  await step(
    screen,
    /What goes back to before turn 2[^]*Conversation[^]*Files[^]*Both/,
    'Down',
    'Down',
    'Enter',
  );
  await step(screen, '[x] change a.txt', 'Enter');
  await step(screen, /continues on a branch after turn 1[^]*\(y\/n\)/, 'y');
  await box.captured(pane, /earlier: one\n> do edit a.txt new/);
  t.is(box.read('a.txt'), 'old');
  screen.keys('C-b', 'U');
  await step(screen, '[x] change a.txt', 'Enter');
  await step(screen, /Undo the restore[^]*\(y\/n\)/, 'n');
  await screen.hides('(y/n)');
  t.is(box.read('a.txt'), 'old');
});

test('a ticked file is always in the list, Tab keeps the ticks, and a long name keeps its end', async t => {
  const box = new CheckpointSandbox(t);
  await box.agent(`do edit a.txt new; edit ${'名前/'.repeat(20)}end.ts new`);
  box.write('notes.md', 'mine');
  const screen = await box.attach();
  screen.keys('C-b', ':', 'restore ', await box.checkpoint('claude', 'before', 1), 'Enter');
  await step(screen, /\[x\] change a.txt[^]*\[x\] delete ….*\/end.ts/, 'Space', 'notes', 'Space', 'C-u');
  await step(screen, /\[ \] change a.txt[^]*\[x\] delete notes.md/, 'Tab');
  await step(screen, '3 to restore', 'Tab');
  await step(screen, '2 to restore', 'Enter');
  await step(screen, '(y/n)', 'y');
  await screen.shows('Restored 2 files');
  t.deepEqual(box.tree, {'a.txt': 'new', 'b.txt': 'old'});
});

test('a long list of files pushes no warning out of sight', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('one');
  await box.run('send', '-t', pane, '--enter', 'do run touch $(seq 60); hold ../never');
  await box.captured(pane, 'holding');
  const before = await box.checkpoint(pane, 'before', 2);
  await box.terminal(['reprise', 'restore', before]).shows(/is working in this folder[^]*\(y\/n\)/);
  const screen = await box.attach();
  screen.keys('C-b', ':', `restore ${before} --scope both`, 'Enter');
  await step(screen, '60 to restore', 'Enter');
  await screen.shows('(y/n)');
  t.regex(screen.text, /continues on a branch[^]*is working, and will be stopped/);
});
