// The whole program, with the macOS side of the platform. support/as-darwin.cjs says what stands in for macOS.
import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {readFileSync} from 'node:fs';
import {join} from 'node:path';
import {fileURLToPath} from 'node:url';
import {AgentSandbox} from '../support/agent-sandbox.js';
import {until} from '../support/until.js';
import {asDarwin, testAsDarwin as test} from './support/darwin-sandbox.js';

const mac = t => asDarwin(new AgentSandbox(t));
const countOf = (calls, file) => calls.filter(([name]) => name === file).length;
/** Listing the panes would bring the record up to date by itself. */
const isSaved = (box, folder) =>
  box.filesHolding(JSON.stringify(box.path(folder))).includes(join(box.dataDir, 'workspaces.json'));

test("a shell's folder is followed unasked, into an inner shell, and through a restart", async t => {
  const box = mac(t);
  for (const path of ['thé vert/file', 'inner/file']) box.write(path, '');
  const pane = await box.run('new-tab');
  await box.enter(pane, 'sleep 1; cd th*; sleep 1');
  await until(() => isSaved(box, 'thé vert'));
  await box.run('restart');
  await box.enter(pane, 'bash');
  await box.enter(pane, 'cd ../inner');
  await until(() => isSaved(box, 'inner'));
  t.is(readFileSync(join(box.dataDir, 'server.log'), 'utf8'), '');
});

test('an agent under a pty wrapper is noticed in the folder of the inner shell, and resumed', async t => {
  const box = mac(t);
  box.write('inner/file', '');
  const pane = await box.run('new-tab');
  await box.enter(pane, 'script -q /dev/null');
  await box.enter(pane, 'cd inner');
  await until(() => isSaved(box, 'inner'));
  await box.enter(pane, 'claude');
  await box.captured(pane, 'stand-in');
  await box.listed(pane, ({agent}) => agent === 'claude');
  await box.say(pane, 'apple');
  await box.crashAndRevive();
  t.is(await box.say(pane, 'again'), 'apple, again');
});

test('panes whose jobs print share each ps, and run no lsof or perl', async t => {
  const box = mac(t);
  box.install('chatter', '#!/bin/sh\nwhile :; do echo chat; sleep 0.1; done\n');
  for (let count = 0; count < 5; count++) {
    const pane = await box.run('new-tab');
    await box.enter(pane, 'chatter');
    await box.captured(pane, /^chat$/m);
  }
  const ticks = async count => {
    const [from, began] = [box.calls().length, performance.now()];
    await until(() => countOf(box.calls().slice(from), '/bin/ps') >= count);
    return {calls: box.calls().slice(from), ms: performance.now() - began};
  };
  await ticks(4);
  const {calls, ms} = await ticks(3);
  t.is(calls.length, countOf(calls, '/bin/ps'));
  // A slow machine only makes them rarer.
  t.true(calls.length <= ms / 400 + 2, `${calls.length} in ${ms} ms`);
});

for (const [how, lacking] of [
  ['by its open lock', 'nothing'],
  ['by its command line, if lsof fails', 'lsof'],
]) {
  test(`a Codex thread that is open outside is found ${how}`, async t => {
    const box = mac(t);
    const pane = await box.open('codex');
    await box.say(pane, 'apple');
    const {conversation} = await box.listed(pane, ({conversation}) => conversation);
    await box.run('stop');
    box.write(join(box.system, `no-${lacking}`), '');
    const lock = join(box.home, '.codex/thread-writer-locks', `${conversation}.lock`);
    const codex = box.write('../my tools/codex', 'exec 3<>"$LOCK"; echo open; read line\n');
    const args = lacking === 'lsof' ? ['resume', conversation] : [];
    const outside = spawn('/bin/sh', [codex, ...args], {env: {LOCK: lock}});
    t.teardown(() => outside.stdin.end());
    await once(outside.stdout, 'data');
    await box.run('-d');
    const {launch} = await box.reaches(pane, 'idle');
    t.is(launch.reason, `conversation ${conversation} is open in process ${outside.pid}`);

    outside.stdin.end();
    await once(outside, 'exit');
    await box.run('stop');
    await box.run('-d');
    t.is(await box.say(pane, 'again'), 'apple, again');
  });
}

test('a nested agent is seen although ps puts its start before the prompt', async t => {
  const box = mac(t);
  const claude = box.write('../my tools/claude', 'echo started; read line\n');
  const script = `
    import {spawn} from 'node:child_process';
    import {once} from 'node:events';
    import {startedAnother} from '${new URL('../../dist/agents/recognition.js', import.meta.url)}';
    import {platform} from '${new URL('../../dist/platform/current.js', import.meta.url)}';
    const child = spawn('/bin/sh', [process.env.NESTED, '-p', 'task']);
    await once(child.stdout, 'data');
    const {startedAt} = await platform.processInfo(child.pid);
    for (const since of [startedAt + 999, startedAt + 1100])
      console.log(await startedAnother({command: 'claude'}, process.pid, since));
    child.stdin.end();`;
  const preload = fileURLToPath(new URL('support/as-darwin.cjs', import.meta.url));
  const env = {AS_DARWIN: box.system, NESTED: claude};
  t.like(await box.exec(['node', '-r', preload, box.write('nested.mjs', script)], {env}), {
    stdout: 'true\nfalse\n',
  });
});

test('a server that is started over ssh warns of the Keychain, once', async t => {
  const [remote, local] = [mac(t), mac(t)];
  const env = {SSH_CONNECTION: '127.0.0.1 50000 127.0.0.1 22'};
  t.regex((await remote.attempt('-d', {env})).stderr, /Keychain.*security unlock-keychain/);
  t.is((await remote.attempt('new-tab', {env})).stderr, '');
  t.is((await local.attempt('-d')).stderr, '');
  t.is((await local.attempt('new-tab', {env})).stderr, '');
});

test("without the developer tools Apple's git is never run, and each use of it says what to install", async t => {
  const box = mac(t);
  const advice = /\/usr\/bin\/git needs the developer tools.*xcode-select --install/s;
  const pane = await box.open('claude');
  await box.say(pane, 'apple');
  t.regex((await box.attempt('checkpoint', 'one')).stderr, advice);
  t.regex((await box.attempt('fork', '-t', pane, '--worktree', 'try', '--yes')).stderr, advice);
  t.regex((await box.attempt('doctor')).stdout, advice);
  t.deepEqual(
    box.calls().filter(([file]) => /(^|\/)git$/.test(file)),
    [],
  );
});

test('with the developer tools, or another git later on PATH, checkpoints are taken', async t => {
  const [tools, other] = [mac(t), mac(t)];
  tools.write(join(tools.system, 'tools/usr/bin/git'), '');
  other.write('../brew/git', '#!/bin/sh\nexec /usr/bin/git "$@"\n', {mode: 0o755});
  other.env.PATH += `:${other.home}/brew`;
  for (const box of [tools, other]) {
    box.write('file', 'text');
    await box.run('-d');
    await box.run('checkpoint', 'one');
    t.regex(await box.run('checkpoints'), /one/);
  }
});
