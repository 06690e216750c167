import {chmodSync, mkdirSync, readdirSync, readFileSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const stateOf = box => join(box.dataDir, 'workspaces.json');
const tabsOf = async box => (await box.json('list')).map(({tab}) => tab);

/** No file can grow, as on a full disk. */
const FULL = ['sh', '-c', 'ulimit -f 0; exec "$@"', 'sh'];
/** Root too is held to a file's mode. */
const UNPRIVILEGED =
  process.getuid() === 0 ? ['setpriv', '--bounding-set=-dac_override,-dac_read_search'] : [];

async function storeTabs(box, ...names) {
  for (const name of names) await box.run('new-tab', '--name', name);
  await box.enter('%1', 'echo old-$((6 * 7))');
  await box.captured('%1', 'old-42');
  await box.run('select-tab', '1');
  await box.run('stop');
}

for (const [fault, spoil] of Object.entries({
  empty: () => '',
  'cut short': text => text.slice(0, text.length / 2),
  'of the wrong shape': text => text.replace('"activeTab": 0', '"activeTab": 9'),
})) {
  test(`state that is ${fault} is kept aside, and the previous save is loaded`, async t => {
    const box = new Sandbox(t);
    await storeTabs(box, 'one', 'two');
    const damaged = spoil(readFileSync(stateOf(box), 'utf8'));
    writeFileSync(stateOf(box), damaged);
    await (await box.attach()).shows('Saved state was damaged');
    t.deepEqual(await tabsOf(box), ['one', 'two']);
    const kept = box.files(box.dataDir).filter(path => path.includes('.damaged-'));
    t.deepEqual(
      kept.map(path => readFileSync(path, 'utf8')),
      [damaged],
    );
  });
}

test('with both saves damaged a new workspace opens, and takes no id of the old', async t => {
  const box = new Sandbox(t);
  await storeTabs(box, 'one');
  for (const path of [stateOf(box), `${stateOf(box)}.previous`]) writeFileSync(path, 'null');
  t.regex((await box.attempt('-d')).stderr, /damaged .*; starting empty\n$/);
  t.like(await box.json('list'), [{id: '%2'}]);
  await box.run('purge-scrollback', '--yes');
  t.deepEqual(box.files(join(box.dataDir, 'scrollback/1')), []);
});

test('damage is told to a command that opens no workspace, since its server will not stay to tell it', async t => {
  const box = new Sandbox(t);
  await storeTabs(box, 'one');
  writeFileSync(stateOf(box), '{');
  t.regex((await box.attempt('workspaces')).stderr, /^reprise: Saved state was damaged/);
});

test('state from a newer Reprise is refused, and left as it is', async t => {
  const box = new Sandbox(t);
  const newer = '{"version": 99}';
  box.write(stateOf(box), newer);
  const {status, stderr} = await box.attempt('-d');
  t.is(status, 1);
  t.regex(stderr, /^reprise: .*workspaces.json was written by a newer Reprise; upgrade to open it\n$/);
  t.is(readFileSync(stateOf(box), 'utf8'), newer);
});

test('the draft of a save that a crash interrupted is cleared away', async t => {
  const box = new Sandbox(t);
  box.write(`${stateOf(box)}.0123456789ab.tmp`, '{"vers');
  await box.run('-d');
  t.false(readdirSync(box.dataDir).some(name => name.includes('0123456789ab')));
});

test('a data folder that is a file is refused, with the way out', async t => {
  const box = new Sandbox(t);
  const {status, stderr} = await box.attempt('-d', '--data-dir', box.write('file', ''));
  t.is(status, 1);
  t.regex(stderr, /^reprise: .*file is not a folder; .*--data-dir.*\n$/);
});

test('when the disk fails under a running server, panes work, changes say so, and all is saved later', async t => {
  const box = new Sandbox(t);
  await box.exec([...UNPRIVILEGED, 'reprise', '-d']);
  const terminal = await box.attach({cols: 160});
  const folders = () => [
    box.dataDir,
    ...box
      .files(box.dataDir, {folders: true})
      .filter(path => /\/([0-9a-f]{16}|scrollback|journal)$/.test(path)),
  ];
  await until(() => box.files(box.dataDir).some(path => path.endsWith('/tail')));
  for (const folder of folders()) chmodSync(folder, 0o500);

  const {status, stderr} = await box.attempt('rename-tab', 'renamed');
  t.is(status, 1);
  t.regex(stderr, /^reprise: the change holds for now, but cannot be saved: EACCES/);
  await terminal.shows('Workspaces cannot be saved');
  t.regex((await box.json('status')).problems[0], /^Workspaces cannot be saved/);
  await t.throwsAsync(box.ask('restart'), {message: /because workspaces cannot be saved/});
  await box.enter('%1', 'echo kept-$((6 * 7))');
  await terminal.shows(/kept-42.*Scrollback cannot be saved/s);
  // With no output after the change of folder, it is the listing that notices it.
  await box.enter('%1', 'until [ -e go ]; do sleep 0.1; done; cd ..; sleep 999');
  await box.captured('%1', 'sleep 999');
  box.write('go', '');
  await until(async () => (await box.pane('%1')).cwd === box.home);

  for (const folder of folders()) chmodSync(folder, 0o700);
  await until(() => box.filesHolding('renamed').includes(stateOf(box)));
  await box.run('stop');
  await box.run('-d');
  t.deepEqual(await tabsOf(box), ['renamed']);
  t.regex(await box.run('capture'), /kept-42/);
});

for (const [level, depth] of [
  ['all scrollback', 0],
  ["a pane's scrollback", 1],
  ["a key's scrollback", 2],
]) {
  test(`when the folder of ${level} cannot be read, the workspace revives, says so and can be deleted`, async t => {
    const box = new Sandbox(t);
    await storeTabs(box, 'one');
    const folder = join(box.dataDir, 'scrollback');
    const closed = [folder, ...box.files(folder, {folders: true})][depth];
    chmodSync(closed, 0);
    const revived = await box.exec([...UNPRIVILEGED, 'reprise', '-d']);
    t.is(revived.status, 0);
    t.regex(revived.stderr, /scrollback of pane %1 cannot be read/);
    await box.enter('%1', 'echo new-$((6 * 7))');
    await box.captured('%1', 'new-42');
    t.regex((await box.attempt('delete', '--yes')).stderr, /scrollback of pane %1 cannot be deleted/);
    await until(() => box.serverPid === undefined);
    chmodSync(closed, 0o700);
    t.deepEqual(await box.json('workspaces'), []);
    t.deepEqual(readdirSync(folder), [], 'the next server finishes the deletion');
  });
}

test('stop fails when it could not save, and a last try saves if the disk is back', async t => {
  const box = new Sandbox(t);
  for (const [isBack, status, tab] of [
    [false, 1, 'shell'],
    [true, 0, 'renamed'],
  ]) {
    await box.exec([...UNPRIVILEGED, 'reprise', '-d']);
    chmodSync(box.dataDir, 0o500);
    await box.attempt('rename-tab', 'renamed');
    if (isBack) chmodSync(box.dataDir, 0o700);
    t.is((await box.attempt('stop')).status, status);
    chmodSync(box.dataDir, 0o700);
    t.like(await box.json('workspaces'), [{tabs: [{name: tab}]}]);
  }
});

test('output that cannot be saved outlasts a restart, is told of only while it lasts, and is never dropped in silence', async t => {
  const box = new Sandbox(t);
  await box.exec([...UNPRIVILEGED, 'reprise', '-d']);
  const folder = () => box.files(box.dataDir, {folders: true}).find(path => /\/[0-9a-f]{16}$/.test(path));
  const problems = async () => JSON.parse(await box.ask('status', '--json')).problems;
  await until(folder);
  chmodSync(folder(), 0o500);
  await box.enter('%1', 'echo kept-$((6 * 7))');
  await box.captured('%1', 'kept-42');
  await t.throwsAsync(box.ask('restart', '--stop', '--yes'), {
    message: /scrollback cannot be saved.*without --stop/,
  });
  await box.run('restart');
  await box.captured('%1', 'kept-42');
  await until(async () => (await problems()).length === 1);

  chmodSync(folder(), 0o700);
  await t.throwsAsync(box.ask('restart', '--stop'), {message: /add --yes/});
  t.deepEqual(await problems(), []);

  chmodSync(folder(), 0o500);
  await box.enter('%1', 'echo lost-$((6 * 7))');
  await box.captured('%1', 'lost-42');
  await t.throwsAsync(box.ask('stop'), {message: /^stopped, but the latest output is not saved: EACCES/});
  chmodSync(folder(), 0o700);
});

const LAUNCHES = {
  'on a full disk': box => box.terminal([...FULL, 'reprise'], {cols: 160}),
  'with a read-only data folder': async box => {
    await box.exec(['chmod', '-R', 'a-w', box.dataDir]);
    return box.terminal([...UNPRIVILEGED, 'reprise'], {cols: 160});
  },
};

for (const [where, launch] of Object.entries(LAUNCHES)) {
  test(`a launch ${where} revives all, says that it cannot save, and spoils nothing`, async t => {
    const box = new Sandbox(t);
    await storeTabs(box, 'one', 'two');
    const terminal = await launch(box);
    await terminal.shows(/old-42.*cannot be saved/s);
    terminal.keys('echo new-$((6 * 7))', 'Enter');
    await terminal.shows('new-42');
    // Each of these is one more fault that cannot be logged.
    for (const name of ['a', 'b']) t.is((await box.attempt('new-tab', '-w', name)).status, 1);
    await terminal.shows('Scrollback cannot be saved');
    t.like(await box.json('status'), {pid: box.serverPid, clients: 1});
    await box.crash();
    await box.exec(['chmod', '-R', 'u+w', box.dataDir]);
    t.like(await box.attempt('-d'), {status: 0, stderr: ''});
    t.deepEqual(await tabsOf(box), ['one', 'two']);
    t.regex(await box.run('capture'), /old-42/);
  });
}

test('a first launch in a home that cannot be written still gives a working terminal', async t => {
  const box = new Sandbox(t);
  mkdirSync(join(box.home, '.local'), {mode: 0o500});
  const terminal = box.terminal([...UNPRIVILEGED, 'reprise'], {cols: 160});
  await terminal.shows('cannot be saved');
  terminal.keys('echo new-$((6 * 7))', 'Enter');
  await terminal.shows('new-42');
  t.deepEqual(readdirSync(join(box.home, '.local')), []);
});
