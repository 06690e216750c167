import {once} from 'node:events';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {Jobs} from '../../dist/base/jobs.js';
import test from '../support/serial.js';

const job = (what, more) => ({what, onRestart: 'wait', onStop: 'cancel', ...more});
const untilCancelled = signal => once(signal, 'abort').then(() => signal.throwIfAborted());

test('a stop cancels what can be, waits for what must finish, and lets nothing more begin', async t => {
  const jobs = new Jobs();
  let finish;
  const cancelled = t.throwsAsync(jobs.run(job('turn'), untilCancelled), {message: 'the server stopped'});
  const restore = jobs.run(job('restore', {onStop: 'finish'}), async signal => {
    await new Promise(resolve => (finish = resolve));
    return signal.aborted;
  });
  let left;
  const stopping = jobs.stop(0).then(names => (left = names));
  await cancelled;
  await t.throwsAsync(
    jobs.run(job('late'), () => t.fail()),
    {message: 'the server stopped'},
  );
  await nextTurn();
  t.is(left, undefined);
  finish();
  t.deepEqual([await restore, await stopping], [false, []]);
});

test('a stop names the cancelled jobs that outlast its deadline', async t => {
  const jobs = new Jobs();
  void jobs.run(job('stuck'), () => new Promise(() => {}));
  t.deepEqual(await jobs.stop(1), ['stuck']);
});

test("a job is cancelled with its caller's reason, and does not begin if that came first", async t => {
  const [jobs, caller, reason] = [new Jobs(), new AbortController(), new Error('gone')];
  const running = jobs.run(job('turn', {signal: caller.signal}), untilCancelled);
  caller.abort(reason);
  await t.throwsAsync(running, {is: reason});
  await t.throwsAsync(
    jobs.run(job('next', {signal: caller.signal}), () => t.fail()),
    {is: reason},
  );
});

test('a job is found by its kind for as long as it runs, however it ends', async t => {
  const jobs = new Jobs();
  const failing = jobs.run(job('turn', {onRestart: 'refuse'}), async () => {
    await nextTurn();
    throw new Error('failed');
  });
  t.deepEqual([jobs.find({onRestart: 'refuse'}), jobs.find({onRestart: 'wait'})], ['turn', undefined]);
  await t.throwsAsync(failing);
  t.is(jobs.find({onRestart: 'refuse'}), undefined);
});
