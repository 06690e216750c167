import {existsSync, readdirSync, readFileSync, statSync} from 'node:fs';
import {join} from 'node:path';
import {Probe} from '../../support/probe.js';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const LINES = Array.from({length: 3000}, (_, at) => `line-${at + 1} end`).join('\r\n');

async function start(t, env) {
  const box = new Sandbox(t);
  const terminal = await box.attach({env});
  return {box, terminal, probe: await Probe.open(box)};
}

const copied = terminal => terminal.until(() => terminal.copied.at(-1));

test('vi keys search the whole history, select and copy, and ] pastes it', async t => {
  const {terminal, probe} = await start(t, {EDITOR: 'vim'});
  await probe.ask(LINES);
  terminal.keys('C-b', '[', '?', 'line-17 ');
  await terminal.shows('line-17 end');
  terminal.keys('Enter', 'v', 'j', '$', 'y', 'C-b', ']');
  t.is(await copied(terminal), 'line-17 end\nline-18 end');
  t.regex(await probe.receive(terminal), /^line-17 end[\r\n]line-18 end$/);
});

test('emacs keys do the same, and a search that finds nothing says so', async t => {
  const {terminal, probe} = await start(t);
  await probe.ask(LINES);
  terminal.keys('C-b', '[', 'C-r', 'line-17x');
  await terminal.shows('not found');
  terminal.keys('BSpace', 'Space', 'Enter', 'C-Space', 'C-n', 'C-e', 'M-w');
  t.is(await copied(terminal), 'line-17 end\nline-18 end');
  t.is(await probe.receive(terminal), '');
});

test('PageUp opens copy mode a page up, and it holds still while output goes on', async t => {
  const {terminal, probe} = await start(t);
  await probe.ask(LINES);
  terminal.keys('C-b', 'PageUp');
  await terminal.shows('line-2960 ');
  await probe.ask('\r\nnew'.repeat(50));
  terminal.keys('C-a', 'C-Space', 'C-e', 'M-w');
  t.regex(await copied(terminal), /^line-29[5-7]\d end$/);
  await terminal.shows('new\nnew');
});

test('copy mode reaches what was replayed', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  await box.run('send', '--enter', 'echo old-$((6 * 7)); seq 500');
  await box.captured('%1', '499\n500');
  await box.run('stop');
  const terminal = await box.attach();
  await terminal.shows('restored from previous session');
  terminal.keys('C-b', '[', 'C-r', 'old-4', 'Enter', 'C-Space', 'C-e', 'M-w');
  t.is(await copied(terminal), 'old-42');
});

test("a copy also goes to the system's clipboard program, or to the one in the settings", async t => {
  const {box, terminal, probe} = await start(t, {WAYLAND_DISPLAY: 'none'});
  const holds = file =>
    until(() => existsSync(box.path(file)) && readFileSync(box.path(file), 'utf8') === 'é 日本');
  const copy = () => terminal.keys('C-b', '[', 'C-a', 'C-Space', 'C-e', 'M-w');
  box.install('pbcopy', `#!/bin/sh\ncat > ${box.path('system')}`);
  await probe.ask('é 日本');
  copy();
  t.true(await holds('system'));
  await box.run('set', 'copyMode.command', 'cat > chosen; false');
  copy();
  t.true(await holds('chosen'));
  await terminal.shows("not to the system's clipboard");
});

test('a program may set the clipboard and never read it', async t => {
  const {terminal, probe} = await start(t);
  probe.print(`\x1b]52;c;${btoa('secret')}\x07`);
  t.is(await copied(terminal), 'secret');
  t.is(await probe.ask('\x1b]52;c;?\x07'), '');
  t.is(await probe.receive(terminal, `\x1b]52;c;${btoa('secret')}\x07`), '');
  t.notRegex(terminal.raw, /\]52;\w*;\?/);
});

test("clear-history wipes a pane's history from memory, from copy mode and from disk", async t => {
  const {box, terminal, probe} = await start(t);
  const stored = () =>
    readdirSync(box.dataDir, {recursive: true})
      .filter(name => name.includes('scrollback'))
      .reduce((sum, name) => {
        const found = statSync(join(box.dataDir, name), {throwIfNoEntry: false});
        return sum + (found?.isFile() ? found.size : 0);
      }, 0);
  await probe.ask(LINES);
  await until(() => stored() > 5000);
  terminal.keys('C-b', '[', 'M-<');
  await terminal.shows('line-1 end');
  await box.run('clear-history');
  t.true(stored() < 2000);
  await terminal.hides('line-1 end');
  t.notRegex(await box.run('capture', '--history'), /line-2900/);
  await box.crash();
  await box.run('-d');
  t.notRegex(await box.captured(probe.id, 'line-3000'), /line-2900/);
});
