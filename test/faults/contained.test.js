import {randomUUID} from 'node:crypto';
import {once} from 'node:events';
import {chmodSync, readFileSync, renameSync} from 'node:fs';
import {createConnection} from 'node:net';
import {spawnSync} from 'node:child_process';
import fc from 'fast-check';
import {socketPath} from '../../dist/storage/paths.js';
import {Sandbox} from '../support/sandbox.js';
import test from '../support/serial.js';
import {claudeConversation} from '../support/transcripts.js';

const CONTROL = /[^\P{Cc}\n\t]/u;

test('another TMPDIR, XDG_RUNTIME_DIR or a very long data folder finds the same server', async t => {
  const box = new Sandbox(t);
  const dataDir = `${box.home}/${'long/'.repeat(40)}data`;
  box.dataDirs.push(dataDir);
  await box.run('-d', '--data-dir', dataDir, {env: {TMPDIR: box.bin, XDG_RUNTIME_DIR: box.bin}});
  t.like(await box.json('status', '--data-dir', dataDir, {env: {TMPDIR: box.project}}), {dataDir, panes: 1});
});

const hasOwnMounts = spawnSync('unshare', ['--mount', 'mount', '-t', 'tmpfs', 'none', '/mnt']).status === 0;

(hasOwnMounts ? test : test.skip)(
  "a socket folder that is another user's, or that others can write, is refused",
  async t => {
    const box = new Sandbox(t);
    const folder = socketPath(box.dataDir).replace(/\/[^/]+$/, '');
    for (const options of ['mode=777', 'mode=700,uid=12345']) {
      const {status, stderr} = await box.exec([
        'unshare',
        '--mount',
        'sh',
        '-c',
        `mount -t tmpfs -o ${options} none ${folder} && reprise -d`,
      ]);
      t.is(status, 1);
      t.regex(stderr, /is not a folder that only you can write/);
    }
  },
);

test('programs that print noise, a frozen client and a client that sends nonsense harm no other pane or client', async t => {
  const box = new Sandbox(t);
  const [frozen, terminal] = [await box.attach(), await box.attach()];
  process.kill(frozen.pid, 'SIGSTOP');
  const noises = [
    Buffer.from(fc.sample(fc.noBias(fc.nat(255)), {seed: 1, numRuns: 200_000})),
    'x\x1b[999999999b'.repeat(10_000),
    `\x1b]2;${'x'.repeat(3_000_000)}`,
    '\x1b]7501;state=working\x07\x1b]7501;state=done\x07\x1b]52;c;aGk=\x07'.repeat(1000),
  ];
  for (const [at, noise] of noises.entries())
    await box.ask(
      'new-tab',
      '-d',
      '--',
      'sh',
      '-c',
      `stty -echo; while cat ${box.write(`noise${at}`, noise)}; do :; done`,
    );
  for (const nonsense of ['null\n', '{"type":"hello"}\n', '{"type":"command","words":7}\n', '\0\0\n']) {
    const socket = createConnection(socketPath(box.dataDir)).resume();
    socket.write(nonsense);
    await once(socket, 'close');
  }
  terminal.keys('echo fine$((1+1))', 'Enter');
  await terminal.shows('fine2');
  await box.run('restart');
  process.kill(frozen.pid, 'SIGCONT');
  await frozen.shows('fine2');
  terminal.keys('echo fine$((1+2))', 'Enter');
  await frozen.shows('fine3');
  t.is(readFileSync(`${box.dataDir}/server.log`, 'utf8'), '');
});

test('no command prints a control character that came from outside', async t => {
  const box = new Sandbox(t).installAgents();
  const evil = 'a\x1b]2;x\x07\x9b31m\x9d\rb';
  renameSync(box.project, (box.project = `${box.home}/${evil}`));
  const id = randomUUID();
  claudeConversation(box.home, {id, cwd: box.project, prompts: [evil]});
  const pane = await box.run(
    'new-tab',
    '--name',
    evil,
    '--',
    'sh',
    '-c',
    `printf '\\033]2;%s\\007' "$0"; cat`,
    evil,
  );
  await box.run('checkpoint', evil);
  box.write(evil, `${evil}\n`);
  const [[{id: checkpoint}], canvas] = [await box.json('checkpoints'), await box.run('atlas', 'open', id)];
  const listings = [
    'list',
    'workspaces',
    'history',
    `show ${id}`,
    'checkpoints',
    `diff ${checkpoint} --all`,
    `restore ${checkpoint} --all --dry-run`,
    'storage',
    'atlas list',
    'canvas list',
    `canvas show ${canvas}`,
    `canvas node ${canvas} n1`,
  ];
  const lines = [
    ...listings,
    ...listings.map(line => `${line} --json`),
    `info -t ${pane}`,
    'capture',
    `canvas compile ${canvas} n1`,
    `canvas continue ${canvas} n1`,
    `export ${id} record.json`,
  ];
  for (const line of lines) {
    const {status, stdout, stderr} = await box.attempt(...line.split(' '));
    t.is(status, 0, `${line}: ${stderr}`);
    t.notRegex(stdout + stderr, CONTROL, line);
  }
  t.notRegex((await box.attempt('select-pane', '-t', `${evil}?`)).stderr, CONTROL);
});

test('input past the limit, or that is not UTF-8, is refused', async t => {
  const box = new Sandbox(t);
  claudeConversation(box.home, {id: randomUUID(), cwd: box.project, prompts: ['one']});
  await box.run('-d');
  t.regex(
    (await box.exec(['sh', '-c', 'yes | reprise send --stdin'])).stderr,
    /standard input may hold at most 64 MB/,
  );
  const canvas = await box.run('atlas', 'open', (await box.json('history'))[0].id);
  t.regex(
    (await box.attempt('canvas', 'note', canvas, '--stdin', {input: Buffer.from('é', 'latin1')})).stderr,
    /not UTF-8/,
  );
});

test('the log gets no text that a parser quotes', async t => {
  const box = new Sandbox(t);
  const script = `import {log} from '${new URL('../../dist/storage/log.js', import.meta.url)}';
    for (const fail of [() => JSON.parse('sec' + 'ret'), () => process.kill('sec' + 'ret'), () => process.chdir('/absent')]) try { fail() } catch (error) { log(error) }`;
  const {stderr} = await box.exec(['node', box.write('log.mjs', script)]);
  t.regex(stderr, /SyntaxError\n +at [^]*ERR_INVALID_ARG_TYPE\n +at [^]*ENOENT.*absent/);
  t.notRegex(stderr, /secret/);
});

test('doctor passes a sound installation, starts no server, and says how to mend each fault', async t => {
  const box = new Sandbox(t).installAgents();
  const troubles = async options => {
    const {status, stdout} = await box.attempt('doctor', '--json', options ?? {});
    return [
      status,
      ...JSON.parse(stdout).flatMap(({check, state, remedy}) =>
        state === 'ok' ? [] : `${check} ${state}: ${remedy}`,
      ),
    ];
  };
  t.deepEqual(await troubles(), [0]);
  t.deepEqual(box.files(box.dataDir), []);

  await box.captured(await box.run('new-tab', '--', 'echo', 'stored'), 'stored');
  for (const folder of ['scrollback', 'scrollback/1']) box.write(`${box.dataDir}/${folder}/.DS_Store`, '');
  t.deepEqual(await troubles({env: {REPRISE_CONFIG_DIR: box.path('elsewhere')}}), [
    1,
    'server failed: stop it with "reprise kill-server", or give another --data-dir',
  ]);
  await box.run('kill-server');
  box.write(`${box.dataDir}/workspaces.json`, '{"version": 99}');
  const key = `${box.home}/.local/share/reprise/key`;
  renameSync(key, `${key}.away`);
  chmodSync(box.dataDir, 0o755);
  box.configure({prefx: 'C-a'});
  box.install('codex', '#!/bin/sh\nexit 1\n');
  box.install('git', '#!/bin/sh\nexit 1\n');
  t.deepEqual(await troubles({env: {LANG: 'C'}}), [
    1,
    'settings failed: correct that line',
    `data folder failed: chmod 700 ${box.dataDir}`,
    'saved state failed: upgrade Reprise',
    `key failed: put the old key back as ${key}`,
    'terminal warning: set LANG to a UTF-8 locale, such as C.UTF-8',
    'git warning: install git',
    'codex warning: run "codex --version" to see why',
  ]);
});
