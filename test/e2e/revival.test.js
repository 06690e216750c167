import {existsSync, mkdirSync, readFileSync, rmSync} from 'node:fs';
import {isAlive, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const shapeOf = async box => ({
  panes: (await box.json('list')).map(({id, tab, tabNumber, cwd, focused, width, height}) => {
    return {id, tab, tabNumber, cwd, focused, width, height};
  }),
  workspaces: (await box.json('workspaces')).map(({name, layout, tabs}) => ({
    name,
    layout,
    tabs: tabs.map(({name, icon, active, focus}) => ({name, icon, active, focus})),
  })),
});

/** The place of every border on the screen. */
const bordersOf = ({lines}) => lines.map(line => [...line.matchAll(/[│├┤┬┴┼]/g)].map(({index}) => index));

test('tabs, names, icons, order, splits, sizes, focus and the layout are the same after kill -9', async t => {
  const box = new Sandbox(t);
  box.write('web/.keep', '');
  const tabs = [{name: 'api', icon: '🚀', split: 'row', panes: [{size: 2}, {cwd: 'web'}]}, {name: 'docs'}];
  const layout = box.write('../three.json', JSON.stringify({tabs}));
  const size = {cols: 120, rows: 40};
  const before = await box.attach({args: ['--layout', layout], ...size});
  before.keys('C-b', 'c', 'C-b', '%', 'C-b', '"', 'C-b', 'M-Left', 'C-b', 'o');
  before.keys('C-b', ',', 'C-u', '日本 logs', 'Enter', 'C-b', ':', 'set-icon 🔥', 'Enter');
  before.keys('C-b', '<');
  await before.until(() => /1 🚀 api +2 🔥 日本 logs +3 docs +no agents found/.test(before.bar));
  const [shape, borders, bar] = [await shapeOf(box), bordersOf(before), before.bar];
  t.deepEqual(shape.panes.map(({id, width, focused}) => [id, width, focused]).slice(2, 5), [
    ['%4', 55, true],
    ['%5', 64, false],
    ['%6', 64, false],
  ]);
  t.is(shape.workspaces[0].layout, layout);

  await box.crash();
  await before.ended();
  const after = await box.attach(size);
  t.deepEqual(await shapeOf(box), shape);
  t.deepEqual(bordersOf(after), borders);
  await after.until(() => after.bar === bar);
  after.keys('echo in $REPRISE_PANE.', 'Enter');
  await after.shows('in %4.');
});

test('a zoomed pane comes back zoomed, with its split beneath', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const pane = await box.run('split', '--right');
  await box.run('resize-pane', '-t', pane, '--width', '20');
  await box.run('zoom');
  await box.crash();
  const terminal = await box.attach();
  t.like(await box.pane(pane), {width: 80, focused: true});
  terminal.keys('C-b', 'z');
  await terminal.until(() => terminal.lines[1].includes('│'));
  t.is((await box.pane(pane)).width, 20);
});

test('splits keep their proportions on a terminal of another size', async t => {
  const box = new Sandbox(t);
  await box.attach({cols: 81});
  await box.run('resize-pane', '-t', await box.run('split', '--right'), '--width', '20');
  await box.crash();
  await box.attach({cols: 161});
  t.like(await box.json('list'), [{width: 120}, {width: 40}]);
});

test('a shell restarts in its last folder, though nothing asked for it to be saved', async t => {
  const box = new Sandbox(t);
  const folder = box.path('src/a folder');
  mkdirSync(folder, {recursive: true});
  const before = await box.attach();
  before.keys('cd src/a*', 'Enter');
  // The first screen can come before the first save.
  const saved = `${box.dataDir}/workspaces.json`;
  await until(() => existsSync(saved) && readFileSync(saved, 'utf8').includes(folder));
  await box.crash();
  const after = await box.attach();
  after.keys('pwd', 'Enter');
  await after.shows(folder);
  t.is((await box.pane('%1')).cwd, folder);
});

test("a shell whose folder is gone starts in the project's, and says so", async t => {
  const box = new Sandbox(t);
  box.write('old/.keep', '');
  const pane = await box.run('new-tab', '--cwd', 'old');
  await box.crash();
  rmSync(box.path('old'), {recursive: true});
  await box.run('-d');
  await box.enter(pane, 'echo "in $PWD."');
  t.regex(await box.captured(pane, `in ${box.project}.`), /the folder ~\/shop\/old is gone/);
});

test('a one-off command waits for Enter before it runs again, however often it is revived', async t => {
  const box = new Sandbox(t);
  const pane = await box.run('new-tab', '--', 'sh', '-c', 'echo run >> runs; echo up; exec sleep 999');
  await box.captured(pane, /^up/m);
  await box.crash();
  await box.run('-d');
  await box.crash();
  const terminal = await box.attach();
  await terminal.shows("press Enter to run again: sh -c 'echo run >> runs");
  terminal.keys('x');
  t.like(await box.pane(pane), {status: 'exited', pid: null});
  t.is(readFileSync(box.path('runs'), 'utf8'), 'run\n');
  terminal.keys('Enter');
  await terminal.shows(/run again.*\nup/s);
  t.is(readFileSync(box.path('runs'), 'utf8'), 'run\nrun\n');
});

test('a change that a command acknowledged survives an instant kill -9', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  const changes = [
    [['new-tab', '--name', 'two'], 'shell two'],
    [['rename-tab', '-t', '%1', 'one'], 'one two'],
    [['close', '--yes', '-t', 'one'], 'two'],
  ];
  for (const [command, names] of changes) {
    const pid = box.serverPid;
    await box.run(...command);
    process.kill(pid, 'SIGKILL');
    await box.run('-d');
    t.is((await box.json('list')).map(({tab}) => tab).join(' '), names);
  }
});

test("a pane's id is never used again, not even after its workspace is deleted", async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  await box.run('close', '--yes', '-t', await box.run('new-tab'));
  await box.crash();
  t.is(await box.run('new-tab'), '%3');
  await box.run('delete', '--yes');
  t.is(await box.run('new-tab'), '%4');
});

test('stop ends the programs and the server, and the next launch brings all back', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  terminal.keys('echo last-$((6 * 7))', 'Enter');
  await terminal.shows('last-42');
  const [{pid}, server] = [await box.pane('%1'), box.serverPid];
  await box.run('stop');
  t.deepEqual(await terminal.ended(), {code: 0, signal: 0});
  t.false(isAlive(pid));
  await until(() => !isAlive(server));
  await (await box.attach()).shows(/last-42\n.*restored from previous session/s);
});

test('SIGTERM to the server saves the last output', async t => {
  const box = new Sandbox(t);
  const terminal = await box.attach();
  terminal.keys('echo last-$((6 * 7))', 'Enter');
  await terminal.shows('last-42');
  const server = box.serverPid;
  process.kill(server, 'SIGTERM');
  await until(() => !isAlive(server));
  await box.run('-d');
  t.regex(await box.run('capture'), /last-42\n.*restored from previous session/s);
});

test("a revived pane has the new client's environment, and none was stored", async t => {
  const box = new Sandbox(t);
  await box.run('-d', {env: {TOKEN: 'first-secret', TMUX: '/nowhere,1,0', CLAUDECODE: '1'}});
  await box.enter('%1', 'echo "${#TOKEN}|$TMUX|$CLAUDECODE|"');
  await box.captured('%1', '12|||');
  await box.crash();
  await box.run('-d', {env: {TOKEN: 'second'}});
  await box.enter('%1', 'echo "<$TOKEN>"');
  await box.captured('%1', '<second>');
  t.deepEqual(box.filesHolding('first-secret'), []);
});

test('revive --all brings back every project, and passes over one whose folder is gone', async t => {
  const box = new Sandbox(t);
  for (const folder of ['../blog', '../gone']) mkdirSync(box.path(folder));
  for (const flags of [[], ['-w', 'spike'], ['-C', '../blog'], ['-C', '../gone']])
    await box.run('-d', ...flags);
  await box.crash();
  rmSync(box.path('../gone'), {recursive: true});
  t.like(await box.attempt('revive', '--all'), {
    status: 0,
    stderr: 'reprise: gone stays stopped, because ~/gone is gone\n',
  });
  t.deepEqual(
    (await box.json('workspaces')).map(({title, running}) => `${title} ${running}`),
    ['shop true', 'shop/spike true', 'blog true', 'gone false'],
  );
  await box.run('-C', '../gone', 'delete', '--yes');
  t.is((await box.json('workspaces')).length, 3);
  t.false(existsSync(box.path('../gone')));
});
