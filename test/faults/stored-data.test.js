import {existsSync, lstatSync, readFileSync, renameSync, rmSync, watch, writeFileSync} from 'node:fs';
import {dirname, join} from 'node:path';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const keyOf = box => join(box.home, '.local/share/reprise/key');
const scrollbackOf = (box, pane = '%') => box.files(join(box.dataDir, 'scrollback', pane.slice(1)));

async function say(box, word, pane = '%1') {
  await box.enter(pane, `echo ${word}-$((6 * 7))`);
  await box.captured(pane, `${word}-42`);
}

/** Leaves a stopped workspace whose pane said `word`-42. */
async function store(box, word) {
  await box.run('-d');
  await say(box, word);
  await box.run('stop');
}

test('closing a pane deletes its scrollback, and deleting the workspace deletes the rest', async t => {
  const box = new Sandbox(t);
  const panes = [await box.run('new-tab'), await box.run('split'), await box.run('-w', 'kept', 'new-tab')];
  const stored = () => panes.map(pane => scrollbackOf(box, pane).length > 0);
  await until(() => stored().every(Boolean));
  await box.enter(panes[1], 'yes');
  await box.run('close', '--yes', '-t', panes[1]);
  t.deepEqual(stored(), [true, false, true]);
  await box.run('delete', '--yes');
  t.deepEqual(stored(), [false, false, true]);
  await box.crash();
  await box.run('-w', 'kept', 'delete', '--yes');
  t.deepEqual(scrollbackOf(box), []);
  t.deepEqual(await box.json('workspaces'), []);
});

for (const [what, words, before] of [
  ['closing a pane', ['close', '-t', '%1'], ['new-tab']],
  ['deleting a workspace', ['delete'], ['new-tab']],
  ['deleting a stopped workspace', ['delete'], ['stop']],
]) {
  test(`a crash while ${what} never brings a pane back without its output`, async t => {
    const box = new Sandbox(t);
    await store(box, 'mine');
    await box.run('-w', 'other', '-d');
    await box.run('-d');
    await box.run(...before);
    const [server, folder] = [box.serverPid, dirname(scrollbackOf(box, '%1')[0])];
    const watcher = watch(folder, () => {
      if (existsSync(join(folder, 'tail'))) return;
      watcher.close();
      process.kill(server, 'SIGKILL');
    });
    t.teardown(() => watcher.close());
    await box.attempt(...words, '--yes');
    await until(() => box.serverPid === undefined);
    await box.run('-d');
    t.is(await box.pane('%1'), undefined);
    t.deepEqual(scrollbackOf(box, '%1'), []);
  });
}

test('with scrollback.persist off, history is in memory only and the tabs still come back', async t => {
  const box = new Sandbox(t);
  box.configure({'scrollback.persist': false});
  await box.run('new-tab', '--name', 'private');
  await box.enter('%1', 'seq 1000');
  await box.captured('%1', /^1\n.*^1000$/ms);
  await box.run('stop');
  t.deepEqual(scrollbackOf(box), []);
  await box.run('-d');
  t.is((await box.pane('%1')).tab, 'private');
  t.notRegex(await box.run('capture', '--history'), /1000/);
});

for (const [answer, left] of [
  ['y', false],
  ['n', true],
]) {
  test(`turning scrollback.persist off offers to delete what is stored, and takes "${answer}"`, async t => {
    const box = new Sandbox(t);
    await store(box, 'old');
    const terminal = await box.attach();
    box.configure({'scrollback.persist': false});
    await terminal.shows('Delete the stored scrollback');
    terminal.keys(answer);
    await terminal.hides('Delete the stored scrollback');
    await say(box, 'new');
    t.regex(await box.run('capture', '--history'), /old-42/);
    await box.run('stop');
    t.is(scrollbackOf(box).length > 0, left);
  });
}

test('with no terminal, turning scrollback.persist off deletes nothing and names the command', async t => {
  const box = new Sandbox(t);
  await store(box, 'old');
  t.regex((await box.attempt('set', 'scrollback.persist', 'off')).stderr, /"reprise purge-scrollback"/);
  t.regex((await box.attempt('-d')).stderr, /"reprise purge-scrollback"/);
  t.not(scrollbackOf(box).length, 0);
  await box.run('purge-scrollback', '--yes');
  t.deepEqual(scrollbackOf(box), []);
});

const TURNING_OFF = {
  'by the command': async box => {
    await box.run('-d');
    await box.run('set', 'scrollback.persist', 'false');
    await box.run('stop');
  },
  'in the file, with no server': box => box.configure({'scrollback.persist': false}),
  'in the file, while another workspace runs': async box => {
    await box.run('-d', '-w', 'other');
    box.configure({'scrollback.persist': false});
  },
};

for (const [how, turnOff] of Object.entries(TURNING_OFF)) {
  test(`with scrollback.persist turned off ${how}, nothing is replayed until it is on again`, async t => {
    const box = new Sandbox(t);
    await store(box, 'old');
    await turnOff(box);
    t.regex((await box.attempt('revive')).stderr, /"reprise purge-scrollback"/);
    await say(box, 'unsaved');
    await box.run('restart');
    t.notRegex(await box.run('capture', '--history'), /old|restored/);
    await box.run('stop');
    await box.run('set', 'scrollback.persist', 'true');
    await box.run('revive');
    const replayed = await box.run('capture', '--history');
    t.regex(replayed, /old-42.*restored/s);
    t.notRegex(replayed, /unsaved|could not be read/);
  });
}

for (const purges of [false, true]) {
  test(`turning scrollback.persist on in a pane that replayed nothing ${purges ? 'does not bring back what was purged' : 'adds to what is stored'}`, async t => {
    const box = new Sandbox(t);
    const numbers = (from, to) => Array.from({length: to - from + 1}, (_, at) => String(from + at));
    const count = async (from, to) => {
      await box.enter('%1', `seq ${from} ${to}`);
      await box.captured('%1', `\n${to}\n`);
    };
    await box.run('-d');
    await count(1, 100);
    await box.run('stop');
    box.configure({'scrollback.persist': false});
    await box.run('-d');
    await count(101, 200);
    if (purges) await box.run('purge-scrollback', '--yes');
    await box.run('set', 'scrollback.persist', 'true');
    await count(201, 300);
    await box.run('stop');
    await box.run('-d');
    const replayed = await box.run('capture', '--history');
    t.deepEqual(replayed.match(/(?<=^|^\$ )\d+$/gm), numbers(purges ? 101 : 1, 300));
    t.notRegex(replayed, /could not be read/);
  });
}

test('scrollback.limitMB bounds the files of a pane, and the oldest lines go first', async t => {
  const box = new Sandbox(t);
  box.configure({'scrollback.limitMB': 0.1});
  await box.run('-d');
  await box.enter('%1', 'seq 100000');
  await box.captured('%1', /^100000$/m);
  await box.run('stop');
  t.true(scrollbackOf(box).reduce((sum, path) => sum + lstatSync(path).size, 0) <= 100_000);
  await box.run('-d');
  const kept = (await box.run('capture', '--history')).match(/^\d+$/gm).map(Number);
  t.true(kept.length > 10_000);
  t.true(kept.every((number, at) => number === 100_001 - kept.length + at));
});

test('keyCommand asks on the terminal, and takes the place of the key file', async t => {
  const box = new Sandbox(t);
  box.configure({keyCommand: 'printf "Passphrase: " >&2; read -r phrase; echo "$phrase"'});
  const unlock = async () => {
    const terminal = box.terminal(['reprise']);
    await terminal.shows('Passphrase:');
    terminal.keys('open sesame', 'Enter');
    await terminal.shows('1 shell');
    return terminal;
  };
  await unlock();
  await say(box, 'sealed');
  await box.run('stop');
  await (await unlock()).shows(/sealed-42.*restored/s);
  t.false(existsSync(keyOf(box)));
  t.deepEqual(box.filesHolding('sesame'), []);
});

test('a keyCommand that fails leaves a working pane that stores nothing and loses nothing', async t => {
  const box = new Sandbox(t);
  box.configure({keyCommand: `cat ${box.write('../secret', 'words')}`});
  await store(box, 'old');
  const contents = () => scrollbackOf(box).map(path => readFileSync(path));
  const before = contents();
  renameSync(box.path('../secret'), box.path('../away'));
  const terminal = await box.attach({cols: 120});
  await terminal.shows('No key, so scrollback is neither replayed nor saved: keyCommand ended with status 1');
  await say(box, 'unsaved');
  await box.run('stop');
  t.deepEqual(contents(), before);
  renameSync(box.path('../away'), box.path('../secret'));
  await box.run('-d');
  t.regex(await box.run('capture'), /old-42/);
});

test('an agent whose options could not be stored, for want of a key, asks on revival', async t => {
  const box = new Sandbox(t).installAgents();
  box.configure({keyCommand: 'false'});
  const pane = await box.run('new-tab', '--agent', 'claude', '--', '--permission-mode', 'plan');
  await box.run('stop');
  await box.run('-d');
  t.regex(await box.captured(pane, 'Start Anyway'), /its options cannot be read/);
  t.like(await box.pane(pane), {pid: null, launch: {outcome: 'asking'}});
  await box.run('send-keys', '-t', pane, '1');
  await box.reaches(pane, 'idle');
  t.false(box.launches.at(-1).args.includes('plan'));
});

for (const [fault, spoil] of Object.entries({
  wrong: path => writeFileSync(path, 'another key'),
  missing: path => rmSync(path),
})) {
  test(`with a ${fault} key each pane works and says why, and all is back with the right one`, async t => {
    const box = new Sandbox(t).installAgents();
    await box.run('-d');
    const command = await box.run('new-tab', '--', 'echo', 'sealed words');
    const agent = await box.run('new-tab', '--agent', 'claude');
    await box.prompt(agent, 'apple');
    await store(box, 'old');
    const key = readFileSync(keyOf(box));
    spoil(keyOf(box));
    await box.run('-d');
    t.regex(await box.run('capture', '-t', '%1'), /^\[earlier output is stored under another key/);
    await box.captured(command, 'cannot be read without the key');
    await box.captured(agent, 'earlier: apple');
    await store(box, 'new');
    writeFileSync(keyOf(box), key);
    await box.run('-d');
    t.regex(await box.run('capture', '-t', '%1'), /old-42/);
    await box.captured(command, "run again: echo 'sealed words'");
  });
}

test('a damaged scrollback file costs only its own lines, and the gap is marked', async t => {
  const box = new Sandbox(t);
  await box.run('-d');
  await box.enter('%1', 'seq 1000');
  await store(box, 'last');
  writeFileSync(
    scrollbackOf(box).find(path => path.endsWith('.seg')),
    'rubbish',
  );
  await box.run('-d');
  t.regex(await box.run('capture', '--history'), /could not be read.*last-42.*restored/s);
});

test('folders are 0700 and files 0600 whatever the umask, and the project is left alone', async t => {
  const box = new Sandbox(t);
  await box.exec(['sh', '-c', 'umask 0; reprise -d']);
  await box.enter('%1', 'umask; seq 1000');
  await box.captured('%1', /^0000\n.*^1000$/ms);
  const {socket} = await box.json('status');
  t.is(lstatSync(socket).mode & 0o777, 0o600);
  await box.run('set', 'mouse', 'off');
  await box.run('stop');
  const modes = box
    .files(box.home, {folders: true})
    .filter(path => path.includes('/reprise', box.home.length));
  t.true(modes.includes(keyOf(box)));
  for (const path of modes) {
    const stats = lstatSync(path);
    if (!stats.isSymbolicLink()) t.is(stats.mode & 0o777, stats.isDirectory() ? 0o700 : 0o600, path);
  }
  t.deepEqual(box.files(box.project, {folders: true}), []);
});
