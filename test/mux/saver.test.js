import {setImmediate as turn} from 'node:timers/promises';
import {SaveRounds} from '../../dist/mux/pane/save-rounds.js';
import {PaneSaver} from '../../dist/mux/pane/saver.js';
import {defaultSettings} from '../../dist/settings/table.js';
import test from '../support/serial.js';
import {TestClock} from '../support/test-clock.js';

/** `saves` has the time of each write, which `save` carries out. */
function saverOf(save = async () => {}) {
  const [clock, reports, saves] = [new TestClock(), [], []];
  const mux = {
    clock,
    saveRounds: new SaveRounds(clock),
    config: {settings: defaultSettings()},
    store: {beforeWriting: async () => {}, journal: {isMissing: false}},
    problems: {report: text => reports.push(text), withdraw: () => reports.push('withdrawn')},
  };
  const output = {
    tailLines: () => [],
    history: {amend: () => undefined, save: () => (saves.push(clock.now()), save())},
  };
  const saver = new PaneSaver({id: '%1', mux, output, refreshRecord: async () => {}});
  mux.panes = [{saver}];
  return {saver, mux, clock, reports, saves};
}

for (const [closes, expected] of [
  [false, 1],
  [true, 0],
]) {
  test(`a write that fails ${closes ? 'once its pane has closed is not' : 'is'} reported`, async t => {
    let fail;
    const {saver, mux, reports} = saverOf(() => new Promise((_, reject) => (fail = reject)));
    saver.touch();
    const saving = saver.save();
    await turn();
    if (closes) mux.panes = [];
    fail(new Error('ENOENT'));
    await saving;
    t.is(reports.length, expected);
  });
}

test('output that never pauses is saved every 400 ms, and a quiet pane writes nothing', async t => {
  const {saver, clock, saves} = saverOf();
  for (let step = 0; step < 10; step++) {
    saver.touch();
    await clock.advance(100);
  }
  await clock.advance(60_000);
  t.deepEqual(saves, [400, 800, 1200]);
});

for (const [keyAt, savedAt] of [
  [250, 400],
  [350, 353],
  [399, 400],
]) {
  test(`a key ${400 - keyAt} ms before a round has it run at ${savedAt} ms, and never later`, async t => {
    const {saver, mux, clock, saves} = saverOf();
    saver.touch();
    await clock.advance(keyAt);
    mux.saveRounds.keyPressed();
    await clock.advance(1);
    mux.saveRounds.keyPressed();
    await clock.advance(60_000);
    t.deepEqual(saves, [savedAt]);
  });
}

test('a write that keeps failing is reported once, and tried every two seconds until it works', async t => {
  let failures = 3;
  const {saver, clock, saves, reports} = saverOf(async () => {
    if (failures-- > 0) throw new Error('disk full');
  });
  saver.touch();
  await clock.advance(60_000);
  t.deepEqual(saves, [400, 800, 2400, 4400]);
  t.deepEqual(reports, ['Scrollback cannot be saved, and is kept in memory: disk full', 'withdrawn']);
});

test('no write begins while a restart is imminent', async t => {
  const {saver, mux, clock, saves} = saverOf();
  mux.restarting = 'imminent';
  saver.touch();
  await clock.advance(1000);
  mux.restarting = undefined;
  await clock.advance(1000);
  t.deepEqual(saves, [1200]);
});
