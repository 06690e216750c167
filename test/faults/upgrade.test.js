// A server and a client that go on running after their package was replaced, or removed, on disk.
import {mkdirSync, renameSync, rmSync, symlinkSync, truncateSync} from 'node:fs';
import {join} from 'node:path';
import Database from 'libsql';
import {PNG} from 'pngjs';
import {A, atlasSandbox} from '../support/atlas-sandbox.js';
import {otherBuild, otherProtocol} from '../support/other-build.js';
import {killFamily} from '../support/sandbox.js';
import test from '../support/serial.js';
import {claude} from '../support/transcripts.js';
import {until} from '../support/until.js';

/** Has the sandbox run a copy of the build. `install` replaces that copy whole, as npm does. */
function installedCopy(t) {
  const atlas = atlasSandbox(t);
  const {box} = atlas;
  const root = join(box.root, 'installed');
  const uninstall = () => rmSync(root, {recursive: true, force: true});
  const install = (...patches) => {
    const built = join(otherBuild(box, ...patches), '../..');
    uninstall();
    renameSync(built, root);
  };
  install();
  rmSync(join(box.bin, 'reprise'));
  symlinkSync(join(root, 'dist/cli.js'), join(box.bin, 'reprise'));
  return {...atlas, install, uninstall};
}

const unusable = (text, path) => (path.endsWith('.js') ? 'throw new Error("another build");' : text);

for (const [what, upgrade] of [
  ['replaced by one that shares no script with it', ({install}) => install(unusable)],
  ['removed', ({uninstall}) => uninstall()],
]) {
  test(`Atlas, history, pictures and overlays first open after the package was ${what}`, async t => {
    const copy = installedCopy(t);
    const {box, writeRows} = copy;
    const terminal = await box.attach({cols: 130, rows: 30});
    upgrade(copy);

    const data = Buffer.alloc(128, Buffer.from([200, 10, 20, 255]));
    box.write('chart.png', PNG.sync.write({width: 8, height: 4, data}));
    writeRows(A, [claude.prompt('plot 日本 😀'), claude.answer('See **chart.png**')]);
    terminal.keys('C-b', 'A');
    await terminal.shows(/plot 日本 😀.*claude/);
    terminal.keys('Enter');
    await terminal.shows('▀▀▀▀▀▀▀▀');
    terminal.keys('C-b', 'A');
    for (const [command, shown] of [
      ['history', 'plot 日本'],
      ['keys', 'Keys and commands'],
      ['settings', 'colors.accent'],
      ['tree', 'Workspaces'],
    ]) {
      terminal.keys('C-b', ':', command, 'Enter');
      await terminal.shows(shown);
      terminal.keys('C-g');
      await terminal.hides(shown);
    }
    t.regex(await box.ask('history'), /plot 日本 😀/);

    // An agents.json of the user's is checked against the drivers of the build that runs.
    box.write(join(box.configDir, 'agents.json'), JSON.stringify({claude: {name: 'Renamed'}}));
    await until(async () => (await box.ask('agents', '--json')).includes('Renamed'));
    terminal.keys('C-b', 'd');
    t.like(await terminal.ended(), {code: 0});
  });
}

test('what cannot be held in memory names the restart, and works after it', async t => {
  const {box, install, uninstall} = installedCopy(t);
  await box.run('-d');
  const pane = await box.ask('new-tab', '--agent', 'claude');
  await box.prompt(pane, 'apple');
  const {conversation, pid} = await box.pane(pane);
  uninstall();

  const wayOut = /is missing; if Reprise was upgraded or moved, run "reprise restart"/;
  await t.throwsAsync(box.ask('-d', '--layout', 'pair'), {message: wayOut});
  await killFamily(pid);
  await box.reaches(pane, 'exited');
  await box.ask('send-keys', '-t', pane, 'Enter');
  await box.captured(pane, wayOut);

  install();
  await box.run('restart');
  await box.ask('send-keys', '-t', pane, 'Enter');
  t.like(await box.reaches(pane, 'idle'), {conversation, launch: {outcome: 'resumed'}});
});

test("OpenCode's store is read with the new build's libsql, and without one the restart is named", async t => {
  const {box, install, uninstall} = installedCopy(t);
  box.install('opencode', '#!/bin/sh\necho 2.0.0\n');
  await box.run('-d');
  const folder = join(box.home, '.local/share/opencode');
  mkdirSync(folder, {recursive: true});
  const database = new Database(join(folder, 'opencode.db'));
  database.exec(`
    create table session_v2 (id, parent_id, directory, title);
    create table session_message (id, session_id, type, seq, time_updated, data);
    insert into session_v2 values ('ses_a', null, '${box.project}', 'Jam');
    insert into session_message values ('m1', 'ses_a', 'user', 1, 4, '{"text": "one"}');`);
  database.close();

  // This comes first, since a worker that has loaded the library stays for a moment.
  uninstall();
  await t.throwsAsync(box.ask('show', 'ses_a'), {message: /libsql cannot be loaded.*"reprise restart"/});
  install(unusable);
  t.regex(await box.ask('history'), /Jam/);
  t.regex(await box.ask('show', 'ses_a'), /one/);
});

test("an agent's hooks, which run from the new build, are heard by the old server whatever their protocol", async t => {
  const {box, install} = installedCopy(t);
  box.env.STAND_IN_HOOKS = '1';
  await box.run('-d');
  const pane = await box.ask('new-tab', '--agent', 'claude');
  await box.reaches(pane, 'idle');
  install(otherProtocol);

  await box.ask('goal', '-t', pane, 'set', 'ship it');
  const [{env}] = box.launches;
  const hook = await box.exec([env.REPRISE_NODE, env.REPRISE_HOOK, 'turn-start'], {env, input: '{}'});
  t.regex(hook.stdout, /ship it/);
});

test('a script of the client that is missing or cut short is named in one line, with the remedy', async t => {
  const {box} = installedCopy(t);
  const script = join(box.root, 'installed/dist/client/doctor-entry.js');
  for (const damage of [() => truncateSync(script, 1000), () => rmSync(script)]) {
    damage();
    const {status, stderr} = await box.attempt('doctor');
    t.is(status, 1);
    t.regex(stderr, /^reprise: client\/doctor-entry.js cannot be loaded .*; install Reprise again\n$/);
  }
});
