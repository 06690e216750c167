import {mkdirSync, symlinkSync} from 'node:fs';
import {join} from 'node:path';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';

/** The pane that a command with these arguments is about. */
const target = async (box, ...args) => /^Pane +(%\d+)/.exec(await box.run('info', ...args))[1];

/** The options with which a command runs as it does in a pane. */
async function inPane(box, pane, ...flags) {
  return {env: {REPRISE_SOCKET: (await box.json('status', ...flags)).socket, REPRISE_PANE: pane}};
}

function otherDataDir(box, name) {
  box.dataDirs.push(join(box.home, name));
  return box.dataDirs.at(-1);
}

test("-t takes an id from any folder, or a tab's name for its focused pane", async t => {
  const box = new Sandbox(t);
  await box.run('new-tab', '--name', 'api');
  await box.run('split');
  await box.run('new-tab', '--name', 'web');
  t.is(await target(box), '%3');
  t.is(await target(box, '-t', 'api'), '%2');
  t.is(await target(box, '-t', '%1', {cwd: '/'}), '%1');
  await box.run('new-tab', '--name', 'api');
  for (const [name, stderr] of [
    ['api', 'reprise: 2 tabs are named "api"; give a pane\'s id: %2, %4\n'],
    ['wbe', 'reprise: there is no tab "wbe"; did you mean "web"?\n'],
    ['%9', 'reprise: there is no pane %9; "reprise list" shows the panes\n'],
  ])
    t.like(await box.attempt('close', '--yes', '-t', name), {status: 1, stderr});
});

test('the default is the calling pane, wherever its folder and the focus are, unless flags say otherwise', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  await box.run('-d', '-w', 'spike');
  await box.run('new-tab', '-w', 'spike');
  await box.enter('%2', 'cd /; reprise info; reprise new-tab -d');
  await box.captured('%2', /Pane +%2.*^%4/ms);
  t.like(await box.json('list', '-w', 'spike'), [{id: '%2'}, {focused: true}, {id: '%4', cwd: box.project}]);
  const caller = await inPane(box, '%2');
  t.is(await target(box, '-w', 'main', caller), '%1');
  t.is(await target(box, '-C', '.', caller), '%1');
});

test('a script that outlives its pane does not act on the focused one', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const caller = await inPane(box, await box.run('new-tab'));
  await box.run('close', '--yes', caller);
  const {status, stderr} = await box.attempt('close', '--yes', caller);
  t.is(status, 1);
  t.regex(stderr, /pane %2, which this was started in, has closed; .* -t/);
  t.is(await target(box, '-t', 'shell', caller), '%1');
});

test("a project is its git work tree's top folder, by whatever path it is reached", async t => {
  const box = new Sandbox(t);
  await box.exec(['git', 'init']);
  mkdirSync(box.path('src/deep'), {recursive: true});
  symlinkSync(box.project, box.path('../link'));
  await box.run('-d', {cwd: box.path('src/deep')});
  await box.run('-C', 'link/src', 'new-tab', {cwd: box.home});
  t.like(await box.json('list'), [{cwd: box.path('src/deep')}, {cwd: box.path('src')}]);
  t.deepEqual(
    (await box.json('workspaces')).map(({project}) => project),
    [box.project],
  );
});

test("--data-dir beats REPRISE_DATA_DIR, which beats the calling pane's server", async t => {
  const box = new Sandbox(t);
  const [flag, variable, own] = ['flag', 'variable', `own-${'long'.repeat(40)}`].map(name =>
    otherDataDir(box, name),
  );
  for (const dataDir of [flag, variable, own]) {
    await box.run('-d', '--data-dir', dataDir);
    await box.run('new-tab', '--data-dir', dataDir);
  }
  const caller = await inPane(box, '%1', '--data-dir', own);
  const both = {env: {...caller.env, REPRISE_DATA_DIR: variable}};
  t.is((await box.json('status', caller)).dataDir, own);
  t.is((await box.json('status', both)).dataDir, variable);
  t.is((await box.json('status', '--data-dir', '../flag', both)).dataDir, flag);
  t.is(await target(box, caller), '%1');
  t.is(await target(box, both), '%2', "another server's %1 is not the calling pane");
  t.deepEqual(box.files(box.dataDir), []);
});

test('the XDG variables place the settings, the data and the key', async t => {
  const box = new Sandbox(t);
  const dataDir = otherDataDir(box, 'state/reprise');
  const folders = {XDG_CONFIG_HOME: 'config', XDG_STATE_HOME: 'state', XDG_DATA_HOME: 'data'};
  const env = Object.fromEntries(Object.entries(folders).map(([name, path]) => [name, join(box.home, path)]));
  await box.run('-d', {env});
  t.like(await box.json('status', {env}), {dataDir, configDir: join(box.home, 'config/reprise')});
  t.deepEqual(box.files(env.XDG_DATA_HOME), [join(box.home, 'data/reprise/key')]);
});

test('--config-dir selects settings only, and beats REPRISE_CONFIG_DIR', async t => {
  const box = new Sandbox(t);
  box.write('../work/config.json', '{"prefix": "C-a"}');
  await box.run('new-tab', '--name', 'shared');
  await box.run('stop');
  const terminal = await box.attach({
    args: ['--config-dir', '../work'],
    env: {REPRISE_CONFIG_DIR: '../play'},
  });
  t.regex(terminal.bar, /1 shared .* C-a \? help/);
  t.is(box.files(box.path('../work')).length, 1);
});

test('a client that names another config folder is told so and refused', async t => {
  const box = new Sandbox(t);
  await box.run('-d', '--config-dir', '../work');
  const refusal = /reads its settings from .*work, not .*play; stop it with "reprise kill-server"/;
  for (const naming of [['--config-dir', '../play'], [{env: {REPRISE_CONFIG_DIR: '../play'}}]]) {
    const {status, stderr} = await box.attempt('new-tab', ...naming);
    t.is(status, 1);
    t.regex(stderr, refusal);
  }
  const terminal = box.terminal(['reprise', '--config-dir', '../play'], {cols: 250});
  t.is((await terminal.ended()).code, 1);
  t.regex(terminal.text, refusal);
  t.is(await box.run('new-tab'), '%2');
  await box.run('kill-server', '--config-dir', '../play');
});

test('plain reprise inside a pane switches that client, and never nests', async t => {
  const box = new Sandbox(t);
  mkdirSync(box.path('../blog'));
  const terminal = await box.attach();
  terminal.keys('reprise', 'Enter');
  await terminal.shows('This is already shop');
  terminal.keys('cd ../blog && reprise; echo status-$?', 'Enter');
  await terminal.until(() => terminal.bar.startsWith(' blog '));
  await box.captured('%1', /Switched to blog.*status-0/s);
  t.like(await box.json('workspaces'), [{clients: 0}, {clients: 1}]);
});

test('a pane can close itself, and stop its own workspace', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  await box.enter(await box.run('new-tab', '--name', 'brief'), 'reprise close --yes');
  await terminal.until(async () => !(await box.pane('%2')));
  terminal.keys('reprise stop', 'Enter');
  await terminal.ended();
  t.like(await box.json('workspaces'), [{running: false, tabs: [{name: 'shell'}]}]);
});
