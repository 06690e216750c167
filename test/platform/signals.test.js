import {spawn} from 'node:child_process';
import {once} from 'node:events';
import {signalChild, signalGroup, signalProcess} from '../../dist/platform/signals.js';
import test from '../support/serial.js';

/** No signal leaves these tests. */
function spy(t) {
  const [{kill}, sent] = [process, []];
  process.kill = target => sent.push(target) > 0;
  t.teardown(() => (process.kill = kill));
  return sent;
}

test('a number that means a whole group, or everything, is never signalled', t => {
  const sent = spy(t);
  for (const pid of [0, -1, -42, NaN, 1.5, undefined]) {
    t.false(signalProcess(pid, 'SIGTERM'));
    t.false(signalGroup(pid, 'SIGTERM'));
  }
  t.false(signalGroup(1, 'SIGTERM'));
  signalGroup(42, 'SIGTERM');
  t.deepEqual(sent, [-42]);
});

test('a child is signalled only between its start and its end', async t => {
  const sent = spy(t);
  const missing = spawn('/no/such/program').on('error', () => {});
  signalChild(missing, 'SIGTERM');
  const child = spawn('/bin/sh', ['-c', ':']);
  signalChild(child, 'SIGTERM');
  await once(child, 'exit');
  signalChild(child, 'SIGTERM');
  t.deepEqual(sent, [child.pid]);
});
