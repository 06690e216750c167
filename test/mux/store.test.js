import {existsSync, mkdirSync, rmdirSync} from 'node:fs';
import {paneFolder} from '../../dist/scrollback/history-files.js';
import {Store} from '../../dist/mux/store.js';
import {stateFile} from '../../dist/storage/paths.js';
import {scratchFolder} from '../support/scratch-folder.js';
import test from '../support/serial.js';
import {TestClock} from '../support/test-clock.js';

async function storeWithPanes(t) {
  const dataDir = scratchFolder(t);
  const panes = ['%1', '%2'];
  for (const pane of panes) mkdirSync(paneFolder(dataDir, pane), {recursive: true});
  const clock = new TestClock();
  const open = () => Store.open(dataDir, {report() {}, withdraw() {}}, clock);
  const stored = () => panes.filter(pane => existsSync(paneFolder(dataDir, pane)));
  return {dataDir, clock, store: await open(), open, stored};
}

test("a closed pane's scrollback that a crash left is deleted by the next server, and no other pane's", async t => {
  const {store, open, stored} = await storeWithPanes(t);
  void store.discardScrollback('%2', new Promise(() => {}));
  await store.saved();
  t.deepEqual(stored(), ['%1', '%2']);
  const next = await open();
  t.deepEqual(stored(), ['%1']);
  t.is(next.newPaneId(), '%3');
  await next.saved();
});

test("a closed pane's scrollback is deleted even when the state cannot be saved", async t => {
  const {dataDir, store, stored} = await storeWithPanes(t);
  await store.flush();
  // A file cannot be renamed over a folder.
  mkdirSync(`${stateFile(dataDir)}.previous`);
  await store.discardScrollback('%2');
  t.truthy(store.failure);
  t.deepEqual(stored(), ['%1']);
  rmdirSync(`${stateFile(dataDir)}.previous`);
  await store.flush();
});

test('the changes of one run of code are told once, after the last of them, and a change to the same value not at all', async t => {
  const {store, open} = await storeWithPanes(t);
  const seen = [];
  store.onChange = () => seen.push(store.state.nextPane);
  for (const nextPane of [10, 11]) store.update(store.state, {nextPane});
  await store.saved();
  store.update(store.state, {nextPane: 11});
  t.false(store.isSaving);
  t.deepEqual([seen, (await open()).state.nextPane], [[11], 11]);
});

test('a save that failed is tried again two seconds later', async t => {
  const {dataDir, clock, store} = await storeWithPanes(t);
  await store.flush();
  mkdirSync(`${stateFile(dataDir)}.previous`);
  store.newPaneId();
  await store.flush();
  rmdirSync(`${stateFile(dataDir)}.previous`);
  await clock.advance(1999);
  await t.throwsAsync(store.saved(), {message: /cannot be saved/});
  await clock.advance(1);
  await t.notThrowsAsync(store.saved());
});
