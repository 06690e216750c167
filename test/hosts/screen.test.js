import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {askers, read} from '../support/askers.js';
import {A, atlasSandbox} from '../support/atlas-sandbox.js';
import {twoMachines} from '../support/host.js';
import {withSshd as test} from '../support/needing.js';
import {RepositorySandbox} from '../support/repository-sandbox.js';
import {until} from '../support/until.js';

const ON_BOX = ['--host', 'box', '-C', 'shop'];
const textOf = path => (existsSync(path) ? readFileSync(path, 'utf8') : '');

test("the panes are the host's, and the keys, the look and the clipboard are this machine's", async t => {
  const {near, far} = twoMachines(t);
  near.configure({prefix: 'C-a', baseIndex: 0, 'copyMode.command': 'cat > ~/copied', 'colors.accent': 'red'});
  far.configure({prefix: 'C-x', 'copyMode.command': 'cat > ~/wrong', rootKeys: {e: 'detach'}, mouse: false});
  const terminal = await near.attach({args: ON_BOX, env: {EDITOR: 'vi'}});
  t.regex(terminal.bar, /^ box:shop {2}0 shell .* C-a \? help/);
  t.regex(terminal.cells(23)[terminal.find('0 shell').x].style, /\b31\b/);
  terminal.keys('echo "in $PWD"', 'Enter');
  await terminal.shows(`in ${far.project}`);
  terminal.keys('C-a', 'c', 'cat -v', 'Enter', 'C-a', 'C-a', 'Enter');
  await terminal.shows('^A');
  terminal.keys('C-a', '0');
  await terminal.shows(`in ${far.project}`);
  // These are vi's keys, by this machine's editor.
  terminal.keys('C-a', '[', 'k', '0', 'v', 'l', 'y');
  await until(() => textOf(join(near.home, 'copied')) === 'in');
  t.deepEqual(terminal.copied, ['in']);
  t.false([near, far].some(({home}) => existsSync(join(home, 'wrong'))));

  terminal.keys('C-a', ':', 'set prefix C-b', 'Enter', 'C-b', ':', 'set resume never', 'Enter');
  await until(() => textOf(join(far.configDir, 'config.json')).includes('never'));
  t.like(JSON.parse(textOf(join(near.configDir, 'config.json'))), {prefix: 'C-b', resume: undefined});
  t.is(JSON.parse(textOf(join(far.configDir, 'config.json'))).prefix, 'C-x');
  terminal.keys('C-b', 'd');
  t.is((await terminal.ended()).code, 0);
  t.regex(terminal.text, /\[detached from box:shop\]/);
  await until(async () => near.serverPid === undefined && (await far.json('status')).clients === 0);
});

test('review, restore, rewind, History and worktrees work on a host', async t => {
  const far = new RepositorySandbox(t, {files: {'code.js': 'const limit = 10;\n'}});
  const {near} = twoMachines(t, {far});
  const pane = await far.agent('do edit code.js const limit = 25', 'do edit other.js more');
  const terminal = await near.attach({args: ON_BOX, cols: 120, rows: 30});
  terminal.keys('C-b', 'v');
  await terminal.shows(/\+ const limit = 25/);
  terminal.keys(']', 'j', 'c', 'Why?', 'Enter');
  await terminal.shows('▌ Why?');
  t.like(await far.json('review', 'comments', '-t', pane), [{path: 'code.js', text: 'Why?'}]);

  terminal.keys('q', 'C-b', ':', 'restore', 'Enter');
  await terminal.shows('other.js');
  terminal.keys('Enter');
  await terminal.shows('[x] delete other.js');
  await read();
  terminal.keys('Enter');
  await terminal.until(() => !existsSync(far.path('other.js')));
  const {conversation} = await far.pane(pane);
  terminal.keys('C-b', ':', 'rewind --turn 2 --yes', 'Enter');
  await until(async () => (await far.pane(pane)).conversation !== conversation);
  terminal.keys('C-b', ':', 'history', 'Enter');
  await terminal.shows(/History.*do edit code\.js/s);

  terminal.keys('C-g', 'C-b', ':', 'new-tab --worktree fix', 'Enter');
  await terminal.until(() => terminal.bar.includes('2 fix'));
  terminal.keys('C-b', 'W');
  await terminal.shows(/Worktrees.*fix/s);
});

test("Atlas shows the host's conversations, and opens a link here only once it has been agreed to", async t => {
  const {box: far, writeClaude} = atlasSandbox(t);
  const {near} = twoMachines(t, {far});
  writeClaude(A, ['see https://example.com/a']);
  near.install('xdg-open', '#!/bin/sh\necho "$1" > ~/opened\n');
  const terminal = await near.attach({args: [...ON_BOX, 'atlas', 'open', A]});
  await terminal.shows('ack: see https://example.com/a');
  const [{id}] = await far.json('canvas', 'list');
  terminal.keys('C-b', ':', `canvas visit ${id} n1 1`, 'Enter');
  await terminal.shows('Open https://example.com/a?');
  t.false(existsSync(join(near.home, 'opened')));
  terminal.keys('y');
  await until(() => textOf(join(near.home, 'opened')) === 'https://example.com/a\n');
});

test('typed in a pane or at the prompt, --host takes the screen there, and a dot brings it back', async t => {
  const {near, far} = twoMachines(t);
  const terminal = await near.attach();
  terminal.keys('reprise --host box -C shop', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' box:shop'));
  t.deepEqual(await Promise.all([near, far].map(async box => (await box.json('status')).clients)), [0, 1]);
  terminal.keys('C-b', ':', 'send -t .:%1 --enter echo sent-$((6*7))', 'Enter');
  await near.captured('%1', 'sent-42');
  terminal.keys('C-b', ':', 'attach --host .', 'Enter');
  await terminal.shows(/Switched to box.*sent-42/s);
  await until(async () => (await far.json('status')).clients === 0);
  terminal.keys('C-b', ':', 'last-project', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' box:shop'));
});

test('the screen outlasts a restart of either server, and a stop of its own', async t => {
  const {near, far, host} = twoMachines(t);
  const {open, tell} = askers(t, far);
  const pane = await open();
  await far.run('new-tab');
  const terminal = await near.attach({args: ON_BOX});
  const works = async word => {
    await until(async () => (await far.json('status')).clients === 1);
    await terminal.hides('Restarting');
    terminal.keys(`echo ${word}-$((6*7))`, 'Enter');
    await terminal.shows(`${word}-42`);
  };
  const [farPid, nearPid] = [far.serverPid, near.serverPid];
  terminal.keys('C-b', ':', 'restart', 'Enter');
  await until(() => far.serverPid !== farPid);
  await works('far');
  t.is(host.tries, 1);

  await near.run('kill-server');
  await works('alone');
  await tell(pane, 'Deploy?', 'blocked');
  terminal.keys('C-b', 'g');
  await terminal.shows(/! box:shop · asker.*\n +Deploy\?/);
  terminal.keys('C-g');
  t.not(near.serverPid, nearPid);

  await near.run('restart');
  await until(() => host.tries === 2 && host.linked === 1);
  await works('near');
});
