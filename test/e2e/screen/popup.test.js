import {existsSync, mkdirSync} from 'node:fs';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

test('a popup floats over the panes in the focused folder, takes every key but the prefix, and follows a resize', async t => {
  const box = new Sandbox(t);
  mkdirSync(box.path('web'));
  await box.run('set', 'rootKeys', 'M-x', 'close');
  const [terminal, other] = [await box.attach(), await box.attach()];
  terminal.keys('C-b', '%', 'cd web; seq 9; echo beneath-$((1 + 1))', 'Enter');
  await terminal.shows('beneath-2');
  terminal.keys(
    'C-b',
    ':',
    'popup -T scratch',
    'Enter',
    'basename "$PWD"; stty size; head -n 1 | cat -v',
    'Enter',
  );
  await terminal.shows(/│web +│.*\n.*│16 62 +│/);
  t.regex(terminal.text, /┌ scratch ─+┐[^]*└ C-b x close ─+┘/);
  t.regex(terminal.lines[0], /┬/);
  t.notRegex(other.text, /scratch/);

  terminal.keys('M-x', 'C-b', 'C-b', 'Enter');
  await terminal.shows(/│\^\[x\^B +│.*\n.*│\^\[x\^B +│/);
  terminal.keys('C-b', 'c');
  await terminal.shows('Leave the popup first; C-b x closes it');
  t.regex((await box.attempt('restart')).stderr, /a client has a popup open/);
  terminal.resize(100, 31);
  await terminal.shows(/┌ scratch ─{69}┐/);
  terminal.keys('stty size; reprise send "typed for the pane"', 'Enter');
  await terminal.shows('22 78');
  await other.shows('typed for the pane');

  terminal.keys('false', 'Enter', 'exit', 'Enter');
  await terminal.hides('scratch');
  t.regex(terminal.text, /beneath-2/);
  t.is((await box.json('list')).length, 2);
});

test('from a shell a popup is waited for; its error or its answer stays to be read, and its program ends with it', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  t.regex((await box.attempt('popup')).stderr, /no client shows the workspace/);
  const terminal = await box.attach();
  t.regex(
    (await box.attempt('popup', '--', 'no such')).stderr,
    /not a program on PATH; for shell text, use --shell/,
  );
  t.like(await box.attempt('popup', '--width', '101%'), {status: 2});

  const failing = box.attempt('popup', '--shell', 'echo broken; exit 3');
  await terminal.shows(/│broken[^]*exited with status 3 · Esc close/);
  terminal.keys('touch stray', 'Enter');
  t.like(await failing, {status: 1});
  await terminal.hides('broken');

  const asking = box.attempt('popup', '--', 'sh', '-c', 'echo name?; read name; touch "$name"');
  await terminal.shows('│name?');
  terminal.keys('given', 'Enter');
  t.like(await asking, {status: 0});
  t.true(existsSync(box.path('given')));
  t.false(existsSync(box.path('stray')));

  for (const [name, end] of Object.entries({
    closed: () => terminal.keys('C-b', 'x', 'y'),
    gone: () => terminal.close(),
  })) {
    const running = box.attempt(
      'popup',
      '--',
      'sh',
      '-c',
      `trap 'touch ${name}; exit' HUP; echo until ${name}; read _`,
    );
    await terminal.shows(`│until ${name}`);
    await end();
    t.regex((await running).stderr, /the popup was closed/);
    await until(() => existsSync(box.path(name)));
  }
});
