import {mkdirSync} from 'node:fs';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';

const prompts = (terminal, text) => terminal.until(() => terminal.bar === `: ${text}`.trimEnd());

test('the prompt completes commands, options and targets', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  await box.run('new-tab', '-d', '--name', 'my logs');
  await terminal.shows('my logs');
  terminal.keys('C-b', ':', 'ren', 'Tab');
  await terminal.shows('rename-workspace  rename-tab');
  terminal.keys('Tab', 'Tab', ' --ta', 'Tab', '"my l', 'Tab');
  await prompts(terminal, "rename-tab --target 'my logs'");
  terminal.keys('"a b"', 'Enter');
  await terminal.shows('2 a b');
  t.is((await box.pane('%2')).tab, 'a b');
});

test('the prompt recalls earlier lines, and keeps the one being typed', async t => {
  const terminal = await new Sandbox(t).attach();
  terminal.keys(
    'C-b',
    ':',
    'rename-tab one',
    'Enter',
    'C-b',
    ':',
    'rename-tab two',
    'Enter',
    'C-b',
    ':',
    'draft',
  );
  for (const [key, line] of [
    ['Up', 'rename-tab two'],
    ['Up', 'rename-tab one'],
    ['Down', 'rename-tab two'],
    ['Down', 'draft'],
  ]) {
    terminal.keys(key);
    await prompts(terminal, line);
  }
  terminal.keys('Up', 'Up', 'Up', 'C-w', '\x1b[200~pasted\x1b[201~', 'Enter');
  await terminal.shows('1 pasted');
  t.regex(terminal.bar, /help$/);
});

test("the prompt shows a command's output, and a mistake leaves the client running", async t => {
  const terminal = await new Sandbox(t).attach();
  for (const [line, shown] of Object.entries({
    splat: 'did you mean "split"',
    'rename-tab "open': /quot/i,
    'wait --status idle': 'only in a shell',
    'select-tab 7': /no .*7/,
    'split-window -h': '┬',
    list: /PANE.*\n.*%1.*\n.*%2/,
  })) {
    terminal.keys('C-b', ':', line, 'Enter');
    await terminal.shows(shown);
  }
  t.is(terminal.exit, undefined);
});

test('? lists keys and commands, filters them, and runs the one chosen', async t => {
  const box = new Sandbox(t);
  box.configure({keys: {'|': 'split --right'}});
  const terminal = await box.attach();
  terminal.keys('C-b', '?', 'side by side');
  await terminal.shows(/C-b % +Split[^]*C-b \| +Split|C-b \| +Split[^]*C-b % +Split/);
  t.notRegex(terminal.text, /Open a tab/);
  terminal.keys('Enter');
  await terminal.shows(/^ bash ─+┬/);
  terminal.keys('C-b', '?', 'zzzz');
  await terminal.shows('Nothing matches');
  terminal.keys('C-u', 'copy and leave');
  await terminal.shows(/vi +Enter y[^]*emacs +M-w/);
  terminal.keys('C-u', 'clear-history', 'Enter');
  await prompts(terminal, 'clear-history');
});

test("w lists every project's tabs and panes with a preview, and goes to the one chosen", async t => {
  const box = new Sandbox(t);
  const blog = box.path('../blog');
  mkdirSync(blog);
  await box.run('new-tab', '-C', blog, '--name', 'drafts', '--', 'sh', '-c', 'echo first post; cat');
  const terminal = await box.attach();
  terminal.keys('C-b', 'w');
  await terminal.shows(/blog[^]*1 drafts[^]*shop[^]*1 shell/);
  terminal.keys('drafts');
  await terminal.shows('first post');
  terminal.keys('Enter');
  await terminal.hides('Workspaces');
  await terminal.shows(/^ blog {2}1 drafts/m);
  t.is(terminal.lines[0], 'first post');
});

test('s lists workspaces, stopped ones too, and choosing one revives it', async t => {
  const box = new Sandbox(t);
  await box.run('new-tab', '-w', 'old', '--name', 'notes');
  await box.run('stop', '-w', 'old');
  const terminal = await box.attach();
  terminal.keys('C-b', 's');
  await terminal.shows(/shop\/old +stopped/);
  t.notRegex(terminal.text, /1 notes/);
  terminal.keys('Down');
  await terminal.shows('Enter brings it back');
  terminal.keys('Enter', 'echo $((6 * 7))', 'Enter');
  await terminal.shows(/^(\$ )?42$/m);
  t.regex(terminal.bar, /^ shop\/old {2}1 notes/);
});
