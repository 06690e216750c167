import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {existsSync, readdirSync, readFileSync} from 'node:fs';
import {join} from 'node:path';
import {runBriefly} from '../../dist/platform/run-briefly.js';
import {isAlive, SYSTEM_PATH} from '../support/sandbox.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

const env = {PATH: SYSTEM_PATH};
const CHILD = new URL('../../dist/platform/child.js', import.meta.url).href;

test('a program gets its input byte for byte, and its status and both outputs come back', async t => {
  const input = '\nfirst\\\n\nlast';
  const run = await runBriefly('sh', ['-c', 'cat; echo "$1" >&2; exit 3', 'sh', '$(x) "y"'], {env, input});
  t.deepEqual(run, {status: 3, timedOut: false, stdout: input, stderr: '$(x) "y"\n'});
});

test('a program that waits for its input keeps variables that a shell would drop', async t => {
  const options = {env: {...env, 'odd-name': 'kept'}, input: 'prompt', waitsForInput: true};
  t.regex((await runBriefly('/usr/bin/env', [], options)).stdout, /^odd-name=kept$/m);
});

test('a program that cannot start says why', async t => {
  const run = await runBriefly('true', [], {env, cwd: '/no/such/folder'});
  t.like(run, {
    status: null,
    stderr: 'true could not be started: it, or the folder that it was to run in, is gone',
  });
});

test('what a program leaves running holds up nothing, and is left', async t => {
  const {status, stdout} = await runBriefly('sh', ['-c', 'sleep 600 & echo $!'], {env});
  t.is(status, 0);
  t.true(isAlive(Number(stdout)));
  process.kill(Number(stdout), 'SIGKILL');
});

test('a program that takes too long is killed, with what it started', async t => {
  const file = join(scratchFolder(t), 'pid');
  const script = `trap '' HUP TERM; sleep 600 & echo $! > '${file}'; wait`;
  t.like(await runBriefly('sh', ['-c', script], {env, timeoutMs: 300}), {status: null, timedOut: true});
  if (existsSync(file)) await until(() => !isAlive(Number(readFileSync(file, 'utf8'))));
});

test('no program outlives a parent that is killed while it is starting them', async t => {
  const cwd = scratchFolder(t);
  const parent = `
    const {Child} = await import('${CHILD}');
    const start = script => Child.start('sh', ['-c', script], {env: ${JSON.stringify(env)}, cwd: '${cwd}'});
    void start('touch $$; kill -9 $PPID; exec sleep 600');
    for (;;) await start('touch $$; exec sleep 600');`;
  for (let round = 0; round < 5; round++)
    await once(spawn(process.execPath, ['--input-type=module', '-e', parent], {stdio: 'ignore'}), 'exit');
  await until(() => !readdirSync(cwd).map(Number).some(isAlive));
  t.true(readdirSync(cwd).length >= 5);
});
