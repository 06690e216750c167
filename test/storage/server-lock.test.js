import {spawn} from 'node:child_process';
import {once} from 'node:events';
import fs, {
  cpSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import {syncBuiltinESMExports} from 'node:module';
import {join} from 'node:path';
import {socketPath} from '../../dist/storage/paths.js';
import {findHolder, lockHolder, takeLock} from '../../dist/storage/server-lock.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';

const CONTENDER = `
  const {takeLock} = await import('${new URL('../../dist/storage/server-lock.js', import.meta.url)}');
  process.on('message', dataDir => process.send(takeLock(dataDir) !== undefined)).send('ready');`;

/** As 0.1.0 writes and reads it. */
const IDENTITY = process.platform === 'linux' ? '[\\da-f-]{36} \\d+' : '.+';

async function contender(t, ...args) {
  const child = spawn(process.execPath, ['--input-type=module', '-e', CONTENDER, ...args], {
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  const kill = () => (child.kill('SIGKILL'), exited);
  t.teardown(kill);
  await once(child, 'message');
  return {child, kill, take: async dataDir => (child.send(dataDir), (await once(child, 'message'))[0])};
}

test('the lock has one holder until it is released', t => {
  const dataDir = scratchFolder(t);
  t.is(lockHolder(dataDir), undefined);
  const lock = takeLock(dataDir);
  t.deepEqual([lockHolder(dataDir), takeLock(dataDir)], [process.pid, undefined]);
  lock.release();
  t.is(lockHolder(dataDir), undefined);
  t.truthy(takeLock(dataDir));
  t.deepEqual(readdirSync(join(dataDir, 'lock')), ['3']);
});

test('of servers that start at once exactly one wins, on a new folder and after the winner is killed', async t => {
  let running = await Promise.all(Array.from({length: 5}, () => contender(t)));
  const dataDirs = Array.from({length: 20}, () => scratchFolder(t));
  let free = dataDirs;
  while (running.length > 1) {
    for (const dataDir of free) {
      const won = await Promise.all(running.map(({take}) => take(dataDir)));
      t.deepEqual(
        running.filter((_, index) => won[index]).map(({child}) => child.pid),
        [lockHolder(dataDir)],
      );
    }
    const victim = running.find(({child}) => child.pid === lockHolder(dataDirs[0]));
    free = dataDirs.filter(dataDir => lockHolder(dataDir) === victim.child.pid);
    await victim.kill();
    running = running.filter(each => each !== victim);
  }
});

test("a backup's higher lock, copied over a held one, replaces it and can be taken back", t => {
  const dataDir = scratchFolder(t);
  const lock = takeLock(dataDir);
  t.is(lock.state(), 'held');
  symlinkSync('free', join(dataDir, 'lock/8'));
  t.is(lock.state(), 'replaced');
  t.is(lock.takeAgain(dataDir).state(), 'held');
  t.is(lockHolder(dataDir), process.pid);
});

test('a note that is deleted the moment that it is written counts as gone', t => {
  const [dataDir, write] = [scratchFolder(t), fs.writeFileSync];
  const replaceWrite = writeFileSync => {
    Object.assign(fs, {writeFileSync});
    syncBuiltinESMExports();
  };
  t.teardown(() => replaceWrite(write));
  replaceWrite((path, ...rest) => {
    write(path, ...rest);
    rmSync(path);
  });
  t.is(takeLock(dataDir).state(), 'gone');
});

test('a stopped server still holds the lock', async t => {
  const dataDir = scratchFolder(t);
  const {child, take} = await contender(t);
  await take(dataDir);
  child.kill('SIGSTOP');
  t.is(takeLock(dataDir), undefined);
});

test('a lock that is damaged, or whose pid now belongs to another process, is no obstacle', t => {
  for (const make of [
    path => writeFileSync(path, ''),
    path => symlinkSync(`${process.pid}:an earlier boot`, path),
  ]) {
    const dataDir = scratchFolder(t);
    mkdirSync(join(dataDir, 'lock'));
    make(join(dataDir, 'lock', '7'));
    t.truthy(takeLock(dataDir));
  }
});

test('the lock of 0.1.0, which has no note, holds for as long as its process lives, and not in a copy', async t => {
  const [dataDir, copy] = [scratchFolder(t), scratchFolder(t)];
  const {child, take, kill} = await contender(t, '/usr/lib/reprise/dist/server/main.js', dataDir);
  await take(dataDir);
  rmSync(join(dataDir, 'lock.json'));
  t.regex(readlinkSync(join(dataDir, 'lock/1')), new RegExp(`^${child.pid}:${IDENTITY}$`));
  t.deepEqual([lockHolder(dataDir), takeLock(dataDir)], [child.pid, undefined]);
  cpSync(dataDir, copy, {recursive: true, verbatimSymlinks: true});
  t.is(lockHolder(copy), process.platform === 'linux' ? undefined : child.pid);
  await kill();
  t.truthy(takeLock(dataDir));
});

test('a holder that has gone is known to be so after a reboot, and only then if it ran elsewhere', async t => {
  const dataDir = scratchFolder(t);
  const {take, kill} = await contender(t);
  await take(dataDir);
  await kill();
  const path = join(dataDir, 'lock.json');
  const note = JSON.parse(readFileSync(path, 'utf8'));
  const isInDoubt = (changes, beatAt) => {
    writeFileSync(path, JSON.stringify({...note, ...changes}));
    utimesSync(path, beatAt, beatAt);
    return findHolder(dataDir) !== undefined;
  };
  const [now, beforeBoot] = [new Date(), new Date(0)];
  t.false(isInDoubt({}, now));
  t.false(isInDoubt({host: 'former-name'}, now));
  t.false(isInDoubt({boot: 'another'}, beforeBoot));
  t.true(isInDoubt({boot: 'another'}, now));
  t.true(isInDoubt({boot: 'another', host: 'one-with-a-slow-clock'}, beforeBoot));
  t.is(takeLock(dataDir, {silent: '1:another claim'}), undefined);
  t.truthy(takeLock(dataDir, {silent: note.claim}));
});

test('a data folder that cannot be written has one server, even once it can be', t => {
  const obstacle = join(scratchFolder(t), 'state');
  const dataDir = join(obstacle, 'reprise');
  for (const spare of ['lock', 'lock.json'])
    t.teardown(() => rmSync(socketPath(dataDir).replace(/sock$/, spare), {recursive: true}));
  writeFileSync(obstacle, '');
  const lock = takeLock(dataDir);
  t.deepEqual([lockHolder(dataDir), takeLock(dataDir)], [process.pid, undefined]);
  rmSync(obstacle);
  t.deepEqual([takeLock(dataDir), lockHolder(dataDir)], [undefined, process.pid]);
  lock.release();
  t.truthy(takeLock(dataDir));
});
