// The data folder, or a part of it, is deleted, moved or replaced under a running server.
import {
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmdirSync,
  rmSync,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import {dirname, join} from 'node:path';
import {setTimeout as delay} from 'node:timers/promises';
import {isDeepStrictEqual} from 'node:util';
import {socketPath} from '../../dist/storage/paths.js';
import {lockHolder} from '../../dist/storage/server-lock.js';
import {A} from '../support/atlas-sandbox.js';
import {CheckpointSandbox} from '../support/checkpoint-sandbox.js';
import {isAlive, killFamily, Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {claudeConversation} from '../support/transcripts.js';
import {until} from '../support/until.js';

/** Node's own retries do not list a folder again, so they fail on a file that a save has put there meanwhile. */
function remove(path, tries = 5) {
  try {
    rmSync(path, {recursive: true, force: true});
  } catch (error) {
    if (error.code !== 'ENOTEMPTY' || tries === 1) throw error;
    remove(path, tries - 1);
  }
}

/** The server sees only the outcome, however long a busy machine takes between two steps. */
function atOnce({serverPid}, steps) {
  process.kill(serverPid, 'SIGSTOP');
  try {
    steps();
  } finally {
    process.kill(serverPid, 'SIGCONT');
  }
}

const keyOf = box => join(box.home, '.local/share/reprise/key');
const tabsOf = async (box, ...args) => (await box.json('list', ...args)).map(({tab}) => tab);
const problemsOf = async box => JSON.parse(await box.ask('status', '--json')).problems;
const hasStored = (box, ending) => box.files(box.dataDir).some(path => path.endsWith(ending));

/** Waits until the server has something to tell, and resolves to all of it. */
function told(box, wanted = /./) {
  let text;
  return until(
    async () => wanted.test((text = (await problemsOf(box)).join('\n'))) && text,
    () => `${wanted} among the problems: ${text}`,
  );
}

/** A tab with older lines in a segment, and `last-42` on its screen. */
async function running(t, box = new Sandbox(t)) {
  await box.run('new-tab', '--name', 'kept');
  await box.enter('%1', 'seq -f line-%g 100; echo last-$((6 * 7))');
  await box.captured('%1', 'last-42');
  // A restart waits until all is saved. The new server saves the screen once more, a second later.
  await box.run('restart');
  return box;
}

async function checkRevives(t, box) {
  await box.crash();
  t.like(await box.attempt('-d'), {status: 0, stderr: ''});
  t.deepEqual(await tabsOf(box), ['kept']);
  return box.captured('%1', 'last-42');
}

const WHOLE = {
  deleted: box => remove(box.dataDir),
  'deleted with its parents and the key': box => remove(join(box.home, '.local')),
  emptied: box => readdirSync(box.dataDir).forEach(name => remove(join(box.dataDir, name))),
  'moved away': box => renameSync(box.dataDir, join(box.root, 'moved')),
};

for (const [what, spoil] of Object.entries(WHOLE)) {
  test(`a data folder that is ${what} under an idle server is saved again, and the user told what is lost`, async t => {
    const box = await running(t);
    const pid = box.serverPid;
    atOnce(box, () => spoil(box));
    await told(box, /was deleted or moved\. .*saved again\. Lost: the older scrollback of 1 pane$/m);
    t.is(box.serverPid, pid);
    t.regex((await box.attempt('-d')).stderr, /was deleted or moved/);
    t.like(await box.attempt('-d'), {status: 0, stderr: ''});
    t.regex(readFileSync(join(box.dataDir, 'server.log'), 'utf8'), /was deleted or moved/);
    t.notRegex(await checkRevives(t, box), /line-1\n|could not be read/);
  });
}

for (const [part, outcome] of [
  ['workspaces.json', /Nothing is lost$/],
  ['server.log', /Nothing is lost$/],
  ['reprise/node', /Nothing is lost$/],
  ['tail', /Nothing is lost$/],
  ['0.seg', /Lost: the older scrollback of 1 pane$/],
  ['scrollback/1', /Lost: the older scrollback of 1 pane$/],
  ['scrollback', /Lost: the older scrollback of 1 pane$/],
  ['reprise/key', /key file .* was deleted, and is written again$/],
]) {
  test(`when only ${part} is deleted, the rest is kept`, async t => {
    const box = await running(t);
    remove(box.files(box.home, {folders: true}).find(path => path.endsWith(`/${part}`)));
    t.regex(await told(box), outcome);
    t.true(existsSync(join(box.dataDir, 'node')));
    t.is((await checkRevives(t, box)).includes('line-1\n'), !outcome.source.startsWith('Lost'));
  });
}

test('a lock, its note and a socket that are deleted come back with no command to prompt it', async t => {
  const box = await running(t);
  const pid = box.serverPid;
  for (const path of [join(box.dataDir, 'lock'), join(box.dataDir, 'lock.json'), socketPath(box.dataDir)]) {
    remove(path);
    await until(() => existsSync(path) && box.serverPid === pid);
  }
  t.like(await box.json('status'), {pid, problems: []});
});

test('rm -rf succeeds under a busy, attached server, and a command right after it is saved', async t => {
  const box = await running(t);
  const terminal = await box.attach({cols: 200});
  const script = 'seq 200; until [ -e go ]; do sleep 0.05; done; while seq 200; do sleep 0.05; done';
  await box.run('split', '--', 'sh', '-c', script);
  const others = Array.from({length: 12}, (_, at) => box.write(join(box.dataDir, `other-${at}`), ''));
  // A write that has begun can still meet the deletion, so the flood starts only once the pane's files have gone.
  const stamps = () =>
    box
      .files(join(box.dataDir, 'scrollback/2'))
      .map(path => statSync(path, {throwIfNoEntry: false})?.mtimeMs);
  await until(async () => {
    const before = stamps();
    await delay(1500);
    return before.length > 1 && isDeepStrictEqual(stamps(), before);
  });
  const files = box.files(join(box.dataDir, 'scrollback/2'));
  for (const path of files) rmSync(path);
  box.write('go', '');
  // Slowly, so that saves fall due between the deletion of a folder's files and that of the folder.
  for (const path of others) await delay(100).then(() => rmSync(path));
  rmdirSync(dirname(files[0]));
  rmSync(box.dataDir, {recursive: true});
  t.like(await box.attempt('rename-tab', 'renamed'), {status: 0});
  await terminal.shows(/deleted.*Lost: the older scrollback/);
  t.notRegex(readFileSync(join(box.dataDir, 'server.log'), 'utf8'), /cannot be saved/);
  await box.crash();
  await box.run('-d');
  t.deepEqual(await tabsOf(box), ['renamed', 'renamed']);
  await box.captured('%2', '200\n');
});

test('replayed output that is in view is saved again with the screen', async t => {
  const box = await running(t);
  await box.run('stop');
  await box.run('-d');
  await box.enter('%1', 'echo new-$((6 * 7))');
  await box.captured('%1', 'new-42');
  await box.run('capture');
  remove(box.dataDir);
  await told(box, /saved again/);
  t.regex(await checkRevives(t, box), /last-42.*new-42/s);
});

test('checkpoints go on, and setups and open canvases are saved again', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('first');
  const {conversation} = await box.pane(pane);
  const canvas = await box.run('atlas', 'open', conversation);
  await box.run('canvas', 'rename', canvas, 'plans');
  await until(() => box.files(join(box.dataDir, 'setups')).some(path => path.endsWith('.json')));
  const setups = box.files(join(box.dataDir, 'setups'));
  remove(box.dataDir);
  await told(box, /Lost: .*checkpoints$/m);
  t.deepEqual(box.files(join(box.dataDir, 'setups')), setups);
  t.deepEqual(await box.listed(pane), []);
  await box.prompt(pane, 'second');
  t.deepEqual(await box.listed(pane), ['before 2', 'after 2']);
  await box.crash();
  await box.run('-d');
  t.like(await box.reaches(pane, 'idle'), {conversation});
  t.like(await box.json('canvas', 'list'), [{id: canvas, title: 'plans'}]);
  t.deepEqual(await box.listed(pane), ['before 2', 'after 2']);
});

test('a turn that is under way when the checkpoints go leaves no record of files that are gone', async t => {
  const box = new CheckpointSandbox(t);
  const pane = await box.agent('first');
  const report = event => box.ask('report', '-t', pane, '--event', event);
  await report('turn-start');
  renameSync(box.dataDir, join(box.root, 'moved'));
  await report('turn-end');
  await told(box, /Lost: .*checkpoints/);
  await box.prompt(pane, 'second');
  await box.crash();
  await box.run('-d');
  t.deepEqual(await box.listed(pane), ['before 2', 'after 2']);
});

for (const [part, left] of [
  ['checkpoints', ['later']],
  ['git', ['later']],
  ['checkpoints.json', ['earlier', 'later']],
]) {
  test(`a checkpoint that is taken right after ${part} was deleted can be restored`, async t => {
    const box = new CheckpointSandbox(t);
    await box.run('-d');
    await box.run('checkpoint', 'earlier');
    remove(box.files(box.dataDir, {folders: true}).find(path => path.endsWith(`/${part}`)));
    await box.run('checkpoint', 'later');
    await box.crash();
    const listed = await box.json('checkpoints');
    t.deepEqual(
      listed.map(({name}) => name),
      left,
    );
    box.write('a.txt', 'changed\n');
    await box.run('restore', listed.at(-1).id, '--all', '--yes');
    t.is(box.read('a.txt'), 'old');
  });
}

test('snapshots that went while no server ran cost no new checkpoint, and their records are kept', async t => {
  const box = new CheckpointSandbox(t);
  await box.run('-d');
  await box.run('checkpoint', 'earlier');
  await box.crash();
  const git = box.files(box.dataDir, {folders: true}).find(path => path.endsWith('/git'));
  renameSync(git, join(box.root, 'moved'));
  await box.run('checkpoint', 'later');
  t.deepEqual(
    (await box.json('checkpoints')).map(({name}) => name),
    ['later'],
  );
  const kept = box.files(box.dataDir).find(path => /checkpoints\.json\.lost-\d+$/.test(path));
  t.regex(readFileSync(kept, 'utf8'), /earlier/);
});

test('what only the disk had is named as lost, and a stopped workspace keeps its tabs', async t => {
  const box = new CheckpointSandbox(t);
  await box.run('atlas', 'open', (await box.pane(await box.agent('first'))).conversation);
  await box.run('stop');
  await box.run('-d', '-w', 'other');
  remove(box.dataDir);
  await told(
    box,
    /Lost: the scrollback of 1 stopped pane, checkpoints, 1 of the canvases, the setup of 1 closed/,
  );
  await box.crash();
  t.like(await box.json('workspaces'), [{name: 'main'}, {name: 'other'}]);
});

test("the server's own deleting is not taken for a loss", async t => {
  const box = await running(t);
  await box.run('close', '--yes', '-t', await box.run('new-tab'));
  claudeConversation(box.home, {id: A, cwd: box.project, prompts: ['first']});
  await box.run('canvas', 'remove', await box.run('atlas', 'open', A), '--yes');
  await box.run('purge-scrollback', '--yes');
  await until(() => hasStored(box, '.seg'));
  await box.run('clear-history');
  await until(() => !hasStored(box, '.seg'));
  remove(join(box.dataDir, 'server.log'));
  t.regex(await told(box), /^[^\n]*Nothing is lost$/);
});

for (const command of ['kill-server', 'stop']) {
  test(`${command} does not bring back a deleted folder, and says that nothing was saved`, async t => {
    const box = await running(t);
    const pid = box.serverPid;
    remove(join(box.home, '.local'));
    await t.throwsAsync(box.ask(command), {message: /not saved: the data folder .* was deleted/});
    await until(() => !isAlive(pid));
    t.false(existsSync(join(box.home, '.local')));
  });
}

test("a stop right after a pane's files were deleted still saves its screen", async t => {
  const box = await running(t);
  remove(box.files(box.dataDir, {folders: true}).find(path => /scrollback\/1\/\w+$/.test(path)));
  await box.enter('%1', 'echo new-$((6 * 7))');
  await box.captured('%1', 'new-42');
  await box.ask('stop');
  await box.run('-d');
  t.regex(await box.run('capture', '--history'), /last-42.*new-42/s);
});

test('a backup that is put in the place of the data folder is set aside whole', async t => {
  const box = await running(t);
  const backup = join(box.root, 'backup');
  await box.run('rename-tab', 'backed-up');
  await box.exec(['cp', '-a', box.dataDir, backup]);
  await box.run('rename-tab', 'kept');
  atOnce(box, () => {
    remove(box.dataDir);
    renameSync(backup, box.dataDir);
  });
  const [, aside] = /--data-dir (.*)/.exec(await told(box, /was replaced.*--data-dir/s));
  box.dataDirs.push(aside);
  t.regex((await box.attempt('doctor')).stdout, /other workspaces are kept in/);
  await box.run('-d', '--data-dir', aside);
  t.deepEqual(await tabsOf(box, '--data-dir', aside), ['backed-up']);
  t.regex(await box.run('capture', '--history', '--data-dir', aside), /line-1\n/);
  await checkRevives(t, box);
});

test('a data folder that is moved, with a link left in its place, keeps its server and its scrollback', async t => {
  const box = await running(t);
  const [pid, moved] = [box.serverPid, join(box.root, 'moved')];
  box.dataDirs.push(moved);
  renameSync(box.dataDir, moved);
  symlinkSync(moved, box.dataDir);
  box.dataDir = moved;
  await until(() => existsSync(socketPath(moved)));
  t.like(JSON.parse(await box.runProgram('status', '--json')), {pid, dataDir: moved, problems: []});
  t.regex(await checkRevives(t, box), /line-1\n/);
});

test('a server that finds a second in its place moves to a folder of its own, and both say how to reach it', async t => {
  const box = await running(t);
  const terminal = await box.attach({cols: 200});
  const first = box.serverPid;
  t.teardown(() => isAlive(first) && killFamily(first));
  const rescued = join(box.dataDir, `rescued-${first}`);
  box.dataDirs.push(rescued);
  process.kill(first, 'SIGSTOP');
  for (const path of [box.dataDir, socketPath(box.dataDir)]) remove(path);
  await box.run('new-tab', '--name', 'second');
  const second = box.serverPid;
  process.kill(first, 'SIGCONT');
  await terminal.shows(`reprise --data-dir ${rescued}`);
  t.true((await told(box)).endsWith(`reprise --data-dir ${rescued}`));
  t.deepEqual([lockHolder(rescued), box.serverPid], [first, second]);
  t.like(await box.json('status', '--data-dir', rescued), {pid: first});

  await box.run('kill-server', '--data-dir', rescued);
  t.like(await box.json('status'), {pid: second});
  await box.crash();
  for (const dataDir of [box.dataDir, rescued]) await box.run('-d', '--data-dir', dataDir);
  t.deepEqual([await tabsOf(box), await tabsOf(box, '--data-dir', rescued)], [['second'], ['kept']]);
  t.notRegex(await box.run('capture', '--history'), /last-42/);
  t.regex(await box.run('capture', '--data-dir', rescued), /last-42/);
});

test('a key file that holds another key is left alone, and the key in use is kept beside it', async t => {
  const box = await running(t);
  const key = readFileSync(keyOf(box), 'utf8');
  writeFileSync(keyOf(box), 'another\n');
  const [, beside] = /is kept as ~\/(.*)/.exec(await told(box));
  t.deepEqual(
    [keyOf(box), join(box.home, beside)].map(path => readFileSync(path, 'utf8')),
    ['another\n', key],
  );
});

test('a key from keyCommand is never written', async t => {
  const box = new Sandbox(t);
  box.configure({keyCommand: 'echo sesame-$((6 * 7))'});
  await running(t, box);
  remove(box.dataDir);
  await told(box, /saved again/);
  t.deepEqual(box.filesHolding('sesame-42'), []);
});

test('a data folder that cannot be made again is told of, and is saved once it can be', async t => {
  const box = await running(t);
  atOnce(box, () => {
    remove(box.dataDir);
    writeFileSync(box.dataDir, '');
  });
  await told(box, /cannot be saved/);
  atOnce(box, () => {
    remove(box.dataDir);
    mkdirSync(box.dataDir);
  });
  await until(async () => !/cannot be saved/.test(await problemsOf(box)) && hasStored(box, '/tail'));
  await checkRevives(t, box);
});
