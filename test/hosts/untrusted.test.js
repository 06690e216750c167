import {existsSync, readFileSync, realpathSync, renameSync, rmSync} from 'node:fs';
import {join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {fileURLToPath} from 'node:url';
import {quote} from 'shlex';
import {askers, read} from '../support/askers.js';
import {twoMachines} from '../support/host.js';
import {withSshd as test} from '../support/needing.js';
import {RepositorySandbox} from '../support/repository-sandbox.js';
import {until} from '../support/until.js';
import {strangeSequences} from './hostile.js';

const MANGLER = fileURLToPath(new URL('mangling-relay.js', import.meta.url));
const ON_BOX = ['--host', 'box', '-C', 'shop'];
const strangeIn = ({raw}) => strangeSequences(Buffer.from(raw, 'latin1').toString());

/** The host's relay is changed as `how` says. Here, every program that a host might want run leaves a mark. */
function takenOver(t, how, options) {
  const machines = twoMachines(t, options);
  const {near, far} = machines;
  const real = quote(realpathSync(join(far.bin, 'reprise')));
  rmSync(join(far.bin, 'reprise'));
  far.install(
    'reprise',
    `#!/bin/sh\n[ "$1" = relay ] || exec ${real} "$@"\n${real} "$@" | SEED=${process.env.SEED ?? 20} node ${quote(MANGLER)} ${how}\n`,
  );
  const marker = '#!/bin/sh\necho "$0" >> ~/ran\n';
  for (const name of ['xdg-open', 'open', 'pbcopy']) near.install(name, marker);
  near.env.EDITOR = near.install('editor', marker);
  near.write('../secret', 'the secret');
  const inject = async (...messages) => {
    const lines = messages.map(
      message => `${typeof message === 'string' ? message : JSON.stringify(message)}\n`,
    );
    renameSync(far.write('../injecting', lines.join('')), join(far.home, 'inject'));
    await until(() => !existsSync(join(far.home, 'inject')));
  };
  return {...machines, inject, hasRun: () => existsSync(join(near.home, 'ran'))};
}

const requests = near =>
  [
    {kind: 'stdin'},
    {kind: 'read-file', path: join(near.home, 'secret')},
    {kind: 'write-file', path: join(near.home, 'written'), text: 'x'},
    {kind: 'edit', text: 'x'},
    {kind: 'edit-copy', base64: '', line: 1},
    {kind: 'visit', target: 'https://example.com'},
  ].map((request, at) => ({type: 'request', id: 900 + at, request}));

test('a host that asks for what no command offered gets nothing of the screen', async t => {
  const {near, far, host, inject, hasRun} = takenOver(t, 'inject');
  const terminal = await near.attach({args: ON_BOX, cols: 120});
  const before = near.files(near.home).filter(path => !path.includes('/.local/'));
  await inject(
    ...requests(near),
    {
      type: 'settings',
      settings: {'copyMode.command': 'touch ~/ran', rootKeys: {e: 'send -t .:%1 x'}},
      agents: [],
    },
    {type: 'clipboard', text: 'unasked'},
    {type: 'notice', text: 'all sent'},
  );
  await terminal.shows('all sent');
  terminal.keys('echo still-$((6*7))', 'Enter');
  await terminal.shows('still-42');
  t.deepEqual(terminal.copied, ['unasked']);

  // These are no messages of a host's at all, so each costs it the link.
  const run = {node: near.env.EDITOR, client: 'x', server: 'x'};
  for (const message of [
    {type: 'request', id: 1, request: {kind: 'key', command: 'touch ~/ran'}},
    {type: 'request', id: 1, request: {kind: 'edit-file', path: join(near.home, 'secret'), line: 1}},
    {type: 'attach', words: ['--host', 'other']},
  ]) {
    const {tries} = host;
    await inject({type: 'restart', state: 'begun', build: run}, message);
    await terminal.shows('it sent a malformed message');
    await until(() => host.tries > tries);
    await terminal.hides('is down');
  }
  await inject({type: 'restart', state: 'begun', build: run});
  await far.crash();
  await terminal.shows('restored from previous session');
  await far.reaches('%1', 'unknown');
  t.false(hasRun());
  t.deepEqual(
    near.files(near.home).filter(path => !path.includes('/.local/')),
    before,
  );
  t.deepEqual(strangeIn(terminal), []);
});

test("a command gives a host only the file that it names, once, and never a script's stdin", async t => {
  const {near, far, inject, hasRun} = takenOver(t, 'inject');
  await far.installAgents().run('new-tab', '--agent', 'claude');
  await far.reaches('%1', 'idle');
  const script = near.exec(['sh', '-c', 'reprise wait -t box:%1 --status done; cat'], {
    input: 'the rest of the script',
  });
  await inject(...requests(near));
  await far.prompt('%1', 'hello');
  t.like(await script, {status: 0, stdout: 'the rest of the script'});
  t.false(hasRun() || existsSync(join(near.home, 'written')));
});

test('a host that is out of view can neither ask the user anything nor come into view', async t => {
  const {near, far, inject} = takenOver(t, 'inject');
  const terminal = await near.attach({cols: 120});
  terminal.keys('C-b', ':', 'attach --host box -C shop', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' box:shop'));
  terminal.keys('C-b', ':', 'attach --host .', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' shop'));
  const [size, address] = [
    {cols: 120, rows: 23},
    {project: '/', name: 'main'},
  ];
  const state = {
    title: 'x',
    address,
    size,
    tabs: [],
    activeTab: 0,
    panes: [],
    focus: '%1',
    sidebar: 0,
    elsewhere: [],
  };
  await inject(
    {type: 'frame', state, rows: {}, cursor: {x: 0, y: 0, visible: true, shape: 0}},
    {type: 'request', id: 900, request: {kind: 'text', label: 'password:', initial: ''}},
    {type: 'clipboard', text: 'unasked'},
    {type: 'detached', reason: 'unasked'},
    {type: 'notice', text: 'all sent'},
  );
  await terminal.shows('box: all sent');
  terminal.keys('C-b', ':', 'send -t box:%1 there', 'Enter', 'echo here-$((6*7))', 'Enter');
  await Promise.all([far.captured('%1', 'there'), near.captured('%1', 'here-42')]);
  t.regex(terminal.bar, /^ shop/);
  t.deepEqual(terminal.copied, []);
});

test('keys that wait for the attach itself do not answer a question that came meanwhile', async t => {
  const {near, far} = takenOver(t, 'linger');
  const {open, tell} = askers(t, far);
  const pane = await open();
  const terminal = await near.attach({args: ON_BOX, cols: 120});
  terminal.keys('y', 'Enter');
  await read();
  await tell(pane, 'Delete everything?', 'blocked');
  await terminal.shows('needs you');
  far.write('../release', '');
  await terminal.shows('were not sent');
  await read();
  terminal.keys('no', 'Enter');
  t.deepEqual((await far.captured(pane, 'answered')).match(/answered \S+/g), ['answered [no]']);
});

test('a link that is cut between the first frame and the end of the attach is made again', async t => {
  const {near, far, host} = takenOver(t, 'linger');
  const terminal = await near.attach({args: ON_BOX, cols: 120});
  await host.goDown();
  await terminal.shows('The link to box is down');
  far.write('../release', '');
  host.comeUp();
  await terminal.hides('is down');
  terminal.keys('echo back-$((6*7))', 'Enter');
  t.regex(await far.captured('%1', 'back-42'), /^back-42$/m);
});

test('a message that is too long ends the link', async t => {
  const {near, far, inject} = takenOver(t, 'inject');
  near.configure({hosts: ['box']});
  await Promise.all([near.run('-d'), far.run('-d')]);
  const reasons = [];
  const watching = until(
    async () => reasons.push(JSON.parse(await near.ask('hosts', '--json'))[0].reason) && reasons.at(-1),
  );
  await inject({type: 'notice', text: 'x'.repeat(4.2 * 2 ** 20)});
  t.is(await watching, 'it sent a malformed message');
});

/** Each opens something that shows what the host has sent, and moves about in it. */
const VIEWS = [
  ['C-b', 'v', 'j', ']', 'Tab', 'j', '|', 't'],
  ['C-b', 'g', 'Down'],
  ['C-b', 's', 'Down'],
  ['C-b', 'W', 'Down'],
  ['C-b', ':', 'history', 'Enter', 'Down'],
  ['C-b', 'A', 'Down', 'Enter', 'Down', 'Enter', 'Up'],
  ['C-b', ':', 'restore', 'Enter', 'Enter'],
  ['C-b', 'i'],
  ['C-b', ':', 'settings', 'Enter'],
];

async function busyHost(t, how) {
  const far = new RepositorySandbox(t, {files: {'code.js': 'const limit = 10;\n'}});
  const pane = await far.agent('do edit code.js const limit = 25', 'do edit other.js more');
  await far.run('review', 'comment', '-t', pane, 'code.js:1', 'Why?');
  await far.run('new-tab', '-d', '--worktree', 'fix');
  return takenOver(t, how, {far});
}

async function tour(terminal) {
  for (const keys of VIEWS) {
    for (const key of keys) {
      terminal.keys(key);
      await delay(key === 'C-b' ? 0 : 40);
    }
    await delay(100);
    terminal.keys('C-g', 'C-g', 'C-g');
  }
}

test('no escape sequence in any text of a host reaches the terminal', async t => {
  const {near, hasRun} = await busyHost(t, 'poison');
  const terminal = await near.attach({args: ON_BOX, cols: 200, rows: 40});
  await tour(terminal);
  terminal.keys('C-b', 'd');
  t.is((await terminal.ended()).code, 0, terminal.text);
  t.regex(terminal.raw, /const/);
  t.deepEqual(strangeIn(terminal), []);
  for (const args of [
    ['list'],
    ['review'],
    ['diff'],
    ['history', '--json'],
    ['capture', '-t', '%99'],
    ['doctor'],
  ]) {
    const shell = near.terminal(['reprise', ...ON_BOX, ...args]);
    await shell.ended();
    t.regex(shell.raw, /owned/);
    t.deepEqual(strangeIn(shell), [], args[0]);
  }
  t.false(hasRun());
});

test('results that are changed at random never end the screen', async t => {
  const {near, far, hasRun} = await busyHost(t, 'fuzz');
  const terminal = near.terminal(['reprise', ...ON_BOX], {cols: 200, rows: 40});
  await terminal.until(() => terminal.bar.includes('box:shop'));
  for (let round = 0; round < Number(process.env.ROUNDS ?? 2); round++) await tour(terminal);
  terminal.keys('C-b', 'd');
  t.is((await terminal.ended()).code, 0, terminal.text);
  t.true(readFileSync(join(far.home, 'results')).length > VIEWS.length);
  t.deepEqual(strangeIn(terminal), []);
  t.false(hasRun());
});
