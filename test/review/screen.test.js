import {readFileSync} from 'node:fs';
import {setTimeout as delay} from 'node:timers/promises';
import test from 'ava';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {wrapGit} from '../support/gated-git.js';
import {numbered, RepositorySandbox} from '../support/repository-sandbox.js';
import {until} from '../support/until.js';

const mouse = (button, {x, y}, end = 'M') => `\x1b[<${button};${x + 1};${y + 1}${end}`;
const styleAt = (terminal, text) => {
  const {x, y} = terminal.find(text);
  return terminal.cells(y)[x].style;
};

async function reviewed(t, options) {
  const box = new RepositorySandbox(t, {files: {'code.js': 'const limit = 10;\n', 'long.txt': numbered(90)}});
  const pane = await box.agent(
    'do edit code.js const limit = 25',
    'do run sed -i -e s/^line.20/twenty/ -e s/^line.70/seventy/ long.txt',
  );
  const terminal = await box.attach(options);
  terminal.keys('C-b', 'v');
  await terminal.shows('The conversation');
  return {box, pane, terminal};
}

test('a review has its files, colours and marked words, steps through turns, searches, and goes side by side', async t => {
  const {terminal} = await reviewed(t, {rows: 16});
  t.regex(terminal.text, /2 files \+3 −3\n M code\.js +\+1 −1\n M long\.txt +\+2 −2/);
  await terminal.until(() => styleAt(terminal, 'const limit = 25') === '35');
  t.regex(styleAt(terminal, '25'), /\b7\b/);

  terminal.keys('/', 'SEVENTY', 'Enter');
  await terminal.shows('Nothing matches');
  terminal.keys('/', 'seventy', 'Enter');
  await terminal.shows('70 + seventy');
  terminal.keys('g', 'Tab', ']');
  await terminal.shows('20 + twenty');
  terminal.keys('t');
  await terminal.shows('Turn 2 of 2 > do run sed');
  terminal.keys('t');
  await terminal.shows('Turn 1 of 2 > do edit code.js');
  t.notRegex(terminal.text, /long\.txt/);

  terminal.resize(160, 16);
  await terminal.shows(/1 - const limit = 10; +│ +1 \+ const limit = 25/);
  terminal.keys('|');
  await terminal.shows(/- const limit = 10;\n/);
  terminal.resize(12, 4);
  terminal.keys('2', 'Space', 'G');
  terminal.resize(80, 16);
  await terminal.shows('line 73');
  terminal.keys('q');
  await terminal.shows('heard:');
});

test('the loop on the screen: comment by keys and by a drag, take back, edit, send, and come back to what is new', async t => {
  const {box, pane, terminal} = await reviewed(t, {rows: 40, env: {EDITOR: 'echo >> ~/edited'}});
  terminal.keys(']', 'j', 'c', 'Why remove?', 'Enter');
  await terminal.shows(/- const limit = 10;\n +▌ Why remove\?/);
  terminal.type(mouse(0, terminal.find('line 19')) + mouse(0, terminal.find('line 21'), 'm'));
  terminal.keys('c', 'These three', 'Enter');
  await terminal.shows(/line 21\n +▌ 3 lines\n +▌ These three/);
  t.like(await box.json('review', 'comments', '-t', pane), [
    {line: 1, removed: true},
    {line: 19, endLine: 21},
  ]);

  terminal.keys('e');
  await until(() => box.read('../edited') === `+21 ${box.path('long.txt')}`);
  await terminal.shows('These three');
  terminal.keys(']', 'x');
  await terminal.shows('Take back a hunk of long.txt?');
  terminal.keys('y');
  await terminal.shows('u undoes it');
  t.is(box.read('long.txt'), numbered(90).replace('line 20', 'twenty').trimEnd());
  terminal.keys('u');
  await terminal.shows(/Undo what was taken back[^]*1 to go back/);
  terminal.keys('Enter');
  await terminal.shows('70 + seventy');

  terminal.keys('S');
  await box.captured(pane, /heard: .*I reviewed/s);
  await box.reaches(pane, 'done');
  await box.prompt(pane, 'do edit a.txt after');
  terminal.keys('C-b', 'v');
  await terminal.shows('New since your last look');
  t.regex(terminal.text, /1 file \+1 −1/);
});

test('a comment on the heading of a file or a hunk goes to its first changed line', async t => {
  const {box, pane, terminal} = await reviewed(t, {rows: 40});
  terminal.keys('c', 'On the file', 'Enter');
  await terminal.shows('▌ On the file');
  terminal.keys(']', 'c', 'On the hunk', 'Enter');
  await terminal.shows('▌ On the hunk');

  t.like(await box.json('review', 'comments', '-t', pane), [
    {path: 'code.js', line: 1},
    {path: 'long.txt', line: 20},
  ]);
});

test('the border notices a repository that is made under it', async t => {
  const box = new CheckpointSandbox(t);
  const terminal = await box.attach();
  await box.exec(['git', 'init', '-q', '-b', 'trunk']);

  t.truthy(await terminal.shows('trunk +2 −0'));
});

test('the border has the branch and the changed lines, follows any editor, and runs no git while nothing changes', async t => {
  const box = new RepositorySandbox(t, {
    files: {'deep/er/c.txt': 'old\n', '.gitattributes': 'a.txt filter=spy\n'},
  });
  const {pane, path} = await box.worktree('fix/retry');
  box.commit({'b.txt': 'one\ntwo\n'}, 'Change b', path);
  await box.run('split', '-t', '%1', '--right', '-c', path, '--', 'cat');
  box.git('config', 'filter.spy.clean', 'touch ~/spied; cat');
  wrapGit(box, 'echo >> ~/runs');
  const terminal = await box.attach({cols: 120});
  await terminal.shows(/cat · main ─.*cat +· fix\/retry \+2 −1/);

  box.writeAll({'deep/er/c.txt': 'new\n', 'a.txt': 'new\n', 'fresh/folder/d.txt': 'a\n'});
  await terminal.shows('main +3 −2');
  box.write('fresh/folder/d.txt', 'a\nb\n');
  await terminal.shows('main +4 −2');
  t.is(box.read('../spied'), undefined);
  box.git('checkout', '-qb', 'other');
  box.commit({}, 'Commit all');
  await terminal.shows('cat · other ─');

  box.git('merge', '-q', '--no-edit', 'fix/retry');
  box.git('branch', '-f', 'main', 'other');
  await terminal.shows(/fix\/retry ─/);

  const runs = () => readFileSync(box.path('../runs')).length;
  const isQuiet = async () => {
    const before = runs();
    await box.enter(pane, 'output is no change');
    box.write('debug.log', String(before));
    await delay(1500);
    return runs() === before;
  };
  t.true(await until(isQuiet));
});
