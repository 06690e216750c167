import {fileURLToPath} from 'node:url';
import {Sandbox} from '../support/sandbox.js';
import serial from '../support/serial.js';

const test = process.platform === 'linux' ? serial : serial.skip;
const NODE_OPTIONS = `--require=${JSON.stringify(fileURLToPath(new URL('support/as-musl.cjs', import.meta.url)))}`;

test('on musl the server refuses to start, and it and doctor say how to build node-pty', async t => {
  const box = new Sandbox(t);
  const env = {NODE_OPTIONS};
  const remedy = /^install python3, make and g\+\+, then run: npx node-gyp rebuild -C .*\/node-pty'?$/;
  const {status, stderr} = await box.attempt('-d', {env});
  const [cause, advice] = stderr.trim().split('; ');
  t.deepEqual([status, box.serverPid], [1, undefined]);
  t.regex(cause, /node-pty comes built for glibc/);
  t.regex(advice, remedy);
  const [finding] = JSON.parse((await box.attempt('doctor', '--json', {env})).stdout);
  t.like(finding, {check: 'installation', state: 'failed'});
  t.regex(finding.remedy, remedy);
});

test('once node-pty is built there, panes open', async t => {
  const box = new Sandbox(t);
  const env = {NODE_OPTIONS, NODE_PTY_BUILT: '1'};
  const pane = await box.run('new-tab', {env});
  await box.enter(pane, 'echo $((6 * 7))');
  await box.captured(pane, /^42$/m);
  t.like(JSON.parse((await box.attempt('doctor', '--json', {env})).stdout)[0], {state: 'ok'});
});
