import {existsSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {Sandbox} from '../../support/sandbox.js';
import test from '../../support/serial.js';
import {until} from '../../support/until.js';

const PROJECT_FILE = '.reprise/layout.json';
const layoutOf = (...panes) => JSON.stringify({tabs: [{name: 'dev', split: 'row', panes}]});
const logging = word => ({command: `echo ${word} >> ran; exec cat`});
const ran = box => (existsSync(box.path('ran')) ? readFileSync(box.path('ran'), 'utf8') : '');

test('the presets open their panes, and an agent that is not installed is a shell with a note', async t => {
  const box = new Sandbox(t);
  box.install('claude', '#!/bin/sh\n[ $# = 1 ] || cat\n');
  const agents = {};
  for (const name of ['solo', 'agent-shell', 'grid', 'pair']) {
    await box.run('-d', '-w', name, '--layout', name);
    agents[name] = await box.json('list', '-w', name);
  }
  t.deepEqual(
    Object.values(agents).map(panes => panes.length),
    [1, 2, 4, 2],
  );
  t.deepEqual(
    agents.pair.map(({agent}) => agent),
    ['claude', null],
  );
  await box.run('send', '-t', agents.pair[1].id, '--enter', 'echo $((6 * 7))');
  t.regex(await box.captured(agents.pair[1].id, '42'), /Codex.* not installed/);
});

test("a user's layout gives names, icons, sizes and folders, and its commands rerun on revival", async t => {
  const box = new Sandbox(t);
  box.write('web/index.html', '');
  const panes = [{...logging('mine'), size: 3}, {cwd: 'web'}];
  box.write(
    join(box.configDir, 'layouts/mine.json'),
    JSON.stringify({tabs: [{name: 'api', icon: '★', split: 'row', panes}, {name: 'spare'}]}),
  );
  const terminal = await box.attach({args: ['--layout', 'mine']});
  t.regex(terminal.bar, /1 ★ api {2}2 spare/);
  t.like(await box.json('list'), [{width: 59}, {width: 20, cwd: box.path('web')}, {tab: 'spare'}]);
  await until(() => ran(box) === 'mine\n');
  await box.crash();
  await box.run('-d', '--layout', 'mine');
  await until(() => ran(box) === 'mine\nmine\n');
  t.is((await box.json('list')).length, 3);
});

test('save-layout writes a layout that gives the same tabs again', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  await box.run('split', '--right', '--', 'sh', '-c', 'echo "it\'s" >> ran; cat');
  terminal.keys('C-b', '"', 'C-b', 'M-Left', 'C-b', 'c', 'C-b', ':', 'save-layout', 'Enter', 'work', 'Enter');
  await terminal.shows('Saved ~/.config/reprise/layouts/work.json');
  await box.run('-d', '-w', 'copy', '--layout', 'work');
  const shape = async name =>
    (await box.json('list', '-w', name)).map(({tab, width, height}) => [tab, width, height]);
  t.deepEqual(await shape('copy'), await shape('main'));
  await until(() => ran(box) === "it's\nit's\n");
  t.is((await box.attempt('save-layout', 'work')).status, 1);
});

test("a project's commands run only once seen and trusted, and again after the file changes", async t => {
  const box = new Sandbox(t);
  box.write(PROJECT_FILE, layoutOf(logging('first'), {agent: 'claude', args: ['--model', 'a\x1b[8mb']}));
  const asked = box.terminal(['reprise']);
  await asked.shows('Run these commands');
  t.regex(asked.text, /echo first >> ran; exec cat[^]*claude --model 'a\\u\{1b\}\[8mb'/);
  t.is(ran(box), '');
  asked.keys('y');
  await until(() => ran(box) === 'first\n');
  await box.attach({args: ['-w', 'second']});
  await until(() => ran(box) === 'first\nfirst\n');

  box.write(PROJECT_FILE, layoutOf(logging('changed'), {}));
  const askedAgain = box.terminal(['reprise', '-w', 'third']);
  await askedAgain.shows('The layout file has changed');
  askedAgain.keys('n');
  await askedAgain.shows('not trusted');
  await box.crash();
  await box.run('revive', '--all');
  await until(() => ran(box) === 'first\n'.repeat(4));
  t.notRegex(ran(box), /changed/);
});

test('keys typed before the question was shown do not trust a project, and reach its first pane', async t => {
  const box = new Sandbox(t);
  box.write(PROJECT_FILE, layoutOf({}, logging('unseen')));
  const terminal = box.terminal(['sh', '-c', 'stty raw; echo ready; exec reprise']);
  await terminal.shows('ready');
  terminal.keys('yes $((6 * 7)) | head -1', 'Enter');
  await terminal.shows(/Run these commands|1 dev/);
  t.regex(terminal.text, /Run these commands/);
  terminal.keys('n');
  await terminal.shows('1 dev');
  await box.captured('%2', 'not trusted');
  await box.captured('%1', '42');
  t.is(ran(box), '');
});

test("with nobody to ask, a project's commands wait for --trust", async t => {
  const box = new Sandbox(t);
  box.write(PROJECT_FILE, layoutOf(logging('script'), {}));
  t.regex((await box.attempt('-d')).stderr, /did not run/);
  await box.captured('%1', 'not trusted');
  t.is(ran(box), '');
  await box.run('-d', '--layout', 'project', '--trust');
  await until(() => ran(box) === 'script\n');
});

test("a mistake in a project's layout is named, and still ends in a shell", async t => {
  const box = new Sandbox(t);
  box.write(PROJECT_FILE, '{"tabs": [{"comand": "x"}]}');
  const terminal = await box.attach({cols: 200});
  await terminal.shows(/layout\.json:1:\d+.*"command"/);
  t.regex(terminal.bar, /1 shell/);
});
