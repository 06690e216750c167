import test from 'ava';
import {Jobs} from '../../dist/base/jobs.js';
import {PromptQueue} from '../../dist/features/queue/prompt-queue.js';
import {Caption} from '../../dist/mux/pane/caption.js';
import {PaneStatus} from '../../dist/mux/pane/status.js';
import {TestClock} from '../support/test-clock.js';
import {until} from '../support/until.js';

/** An idle agent that has been sent the first of two queued prompts. */
async function queueOfTwo() {
  const [clock, sent] = [new TestClock(), []];
  let queue;
  const status = new PaneStatus(clock, from => queue?.statusChanged(from, status.current));
  status.set('idle');
  const pane = {
    id: '%1',
    record: {},
    mux: {jobs: new Jobs()},
    launcher: {},
    status,
    caption: new Caption(() => {}),
    watch: {run: {agent: {}}},
    output: {emulator: {modes: {bracketedPaste: true}}},
    input: {
      ahead: {isHolding: false},
      composer: {mayHoldText: false},
      paste: text => sent.push(String(text)),
      key() {},
    },
  };
  const store = {openStrings: () => [], sealStrings() {}, update() {}, savedBriefly: async () => {}};
  queue = new PromptQueue(pane, {store, clock, limits: {holdsUpPrompts: () => pane.isAtLimit}});
  queue.prompts = ['one', 'two'].map(text => ({text, at: null}));
  await until(() => status.stale);
  return {clock, sent, status, pane, queue};
}

test('the next prompt waits for the turn to end, however long that takes', async t => {
  const {clock, sent, status, pane} = await queueOfTwo();
  status.set('working');
  await clock.advance(20_000);
  t.deepEqual([sent, pane.caption.tags], [['one'], ['1 queued: after this turn']]);
  status.set('done');
  await clock.advance(100);
  t.deepEqual([sent, pane.caption.tags], [['one', 'two'], []]);
});

test('a prompt that starts no turn is followed by the next after about three seconds', async t => {
  const {clock, sent} = await queueOfTwo();
  await clock.advance(2999);
  t.deepEqual(sent, ['one']);
  await clock.advance(201);
  t.deepEqual(sent, ['one', 'two']);
});

test('the label and the listing follow what the next prompt waits for', async t => {
  const {clock, status, pane, queue} = await queueOfTwo();
  const seen = [];
  const note = async () => {
    await clock.advance(1000);
    seen.push([queue.waitOf(queue.prompts[0]).waitsFor, ...pane.caption.tags]);
  };
  status.set('working');
  pane.input.composer.mayHoldText = true;
  await note();
  for (const next of ['blocked', 'done']) await note(status.set(next));
  pane.isAtLimit = true;
  await note();
  queue.prompts = [{text: 'later', at: clock.wall() + 60_000}];
  await note();
  t.regex(seen.pop().join(), /^time,1 at \d\d:\d\d$/);
  await note(await clock.advance(60_000));
  await note(queue.setHold('all', 'user'));
  t.deepEqual(seen, [
    ['turn', '1 queued: after this turn'],
    ['answer', '1 queued: answer first'],
    ['draft', '1 queued: draft in the way'],
    ['limit', '1 queued: usage limit'],
    ['limit', '1 queued: usage limit'],
    ['release', '1 held'],
  ]);
});

for (const [ending, why] of Object.entries({
  idle: 'interrupted',
  error: 'turn failed',
  exited: 'agent ended',
}))
  test(`a turn that ends in ${ending} holds the rest`, async t => {
    const {clock, sent, status, pane} = await queueOfTwo();
    status.set('working');
    await clock.advance(1000);
    status.set(ending);
    await clock.advance(20_000);
    t.deepEqual([sent, pane.caption.tags], [['one'], [`1 held: ${why}`]]);
  });
