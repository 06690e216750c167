import {CheckpointSandbox} from '../../support/checkpoint-sandbox.js';
import test from '../../support/serial.js';

const SCOPES = /Files only[^]*Conversation only[^]*Both/;

async function step(screen, shown, ...keys) {
  await screen.shows(shown);
  screen.keys(...keys);
}

test("C-b R Enter Enter takes back the last turn's files, and the same keys undo that", async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('do edit a.txt first', 'do edit a.txt second; edit c.txt new');
  const [first, second] = [{'a.txt': 'first', 'b.txt': 'old'}, box.tree];
  const screen = await box.attach();
  const takeBack = async (offered, previewed, result) => {
    const before = box.tree;
    screen.keys('C-b', 'R');
    await step(screen, offered, 'Enter');
    await screen.shows(previewed);
    t.deepEqual(box.tree, before);
    screen.keys('Enter');
    await screen.shows(result);
    return box.tree;
  };
  const onTop = label => new RegExp(`─ │\\n│ {2}${label}`);
  const lastTurn = onTop("Take back the last turn's files +2 files");
  t.deepEqual(await takeBack(lastTurn, /before turn 2[^]*-second[^]*\+first/, 'Restored 2 files'), first);
  const undo = onTop("Undo what was last taken back.*\n│ {2}Take back turn 1's files");
  t.deepEqual(await takeBack(undo, /-first[^]*\+second/, 'Restored 2 files'), second);

  // A turn that changed nothing is passed over, from a shell too, and what the user has edited since stays.
  await box.prompt(pane, 'thanks');
  box.write('c.txt', 'mine');
  screen.keys('C-b', 'c');
  t.deepEqual(
    await takeBack(onTop("Take back turn 2's files"), '1 to go back · 1 not ticked', 'Restored 1 file'),
    {...first, 'c.txt': 'mine'},
  );

  await box.run('send', '-t', pane, '--enter', 'do edit b.txt new; hold ../never');
  await box.captured(pane, 'holding');
  t.like(
    await takeBack(
      onTop("Take back this turn's files +still running"),
      'is working in this',
      'Restored 1 file',
    ),
    {'a.txt': 'first', 'b.txt': 'old'},
  );
});

test('the overlay leads to any checkpoint and its files, with coloured diffs and boxes to untick', async t => {
  const box = new CheckpointSandbox(t);
  await box.agent('do edit a.txt new; edit b.txt new; edit c.txt new');
  box.write('notes.md', 'mine');
  await box.agent();
  const screen = await box.attach();
  screen.keys('C-b', 'R');
  await step(screen, /Go back ─[^]*In "do edit a.txt new/, 'Enter');
  await step(screen, /Take back[^]*Before turn 1[^]*After turn 1/, 'Down', 'Enter');
  await step(screen, SCOPES, 'Enter');
  await screen.shows(
    /3 to go back · 1 changed by others, kept[^]*\[x\] change a.txt[^]*\[x\] delete c.txt[^]*-new[^]*\+old/,
  );
  const colours = ['-new', '+old']
    .map(text => screen.find(text))
    .map(({x, y}) => screen.cell(x, y).getFgColor());
  t.deepEqual(colours, [1, 2]);
  screen.keys('Tab');
  await step(screen, '[x] delete notes.md', 'Tab', 'Down', 'Space');
  await screen.shows('[ ] change b.txt');
  box.write('c.txt', 'mine');
  screen.keys('Enter');
  await step(screen, /\[ \] change b.txt[^]*\[ \] delete c.txt +also changed by others/, 'Enter');
  await screen.shows('Restored 1 file');
  t.deepEqual(box.tree, {'a.txt': 'old', 'b.txt': 'new', 'c.txt': 'mine', 'notes.md': 'mine'});
});

test('the rewind overlay offers the scopes, and a binding with --yes still asks', async t => {
  const box = new CheckpointSandbox(t);
  box.configure({keys: {U: 'restore --undo --yes'}});
  const pane = await box.agent('one', 'do edit a.txt new');
  const screen = await box.attach();
  screen.keys('C-b', 'u');
  await step(screen, 'Go back to before this prompt', 'Enter');
  await screen.shows(/What goes back to before turn 2[^]*The files stay as they are/);
  await step(screen, SCOPES, 'Down', 'Enter');
  await step(screen, '[x] change a.txt', 'Enter');
  await step(screen, /continues on a branch after turn 1[^]*\(y\/n\)/, 'y');
  await box.captured(pane, /earlier: one\n> do edit a.txt new/);
  t.is(box.read('a.txt'), 'old');
  screen.keys('C-b', 'U');
  await step(screen, '[x] change a.txt', 'Enter');
  await step(screen, /Undo what was taken back[^]*\(y\/n\)/, 'n');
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
  await step(screen, '3 to go back', 'Tab');
  await step(screen, '2 to go back', 'notes', 'Enter');
  // That Enter only ended the filter, which was hiding a ticked file.
  await step(screen, /> {3}[^]*\/end.ts[^]*Enter put back/, 'Enter');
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
  await step(screen, '60 to go back', 'Enter');
  await screen.shows('(y/n)');
  t.regex(screen.text, /continues on a branch[^]*is working, and will be stopped/);
});

test('after a rewind of the conversation alone, the turn that was left behind is the one to take back', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('do edit a.txt new', 'do edit b.txt new');
  await box.run('undo', '-t', pane, '--yes');
  const screen = await box.attach();
  screen.keys('C-b', 'R', 'Enter', 'Enter');
  await screen.shows('Restored 1 file');
  t.deepEqual(box.tree, {'a.txt': 'new', 'b.txt': 'old'});
});
