import fc from 'fast-check';
import {TabViews} from '../../dist/mux/view/tab-views.js';
import {newTab} from '../../dist/workspace/tab.js';
import test from '../support/serial.js';

const [LARGE, SMALL] = [
  {cols: 200, rows: 49},
  {cols: 80, rows: 23},
];

function workspaceWith(count) {
  const clock = {time: 0, now: () => clock.time};
  const tabs = Array.from({length: count}, (_, at) => newTab(`tab ${at}`, `%${at}`));
  const record = {size: SMALL, activeTab: 0, tabs};
  const viewers = new Set();
  const views = new TabViews({clock, store: {update: Object.assign}}, record, viewers, () => undefined);
  const use = (viewer, works) => {
    views.use(viewer, {works});
    viewer.usedAt = ++clock.time;
    views.settle();
  };
  const attach = area => {
    const viewer = {client: {caller: {screen: true}}, usedAt: 0, area};
    viewers.add(viewer);
    use(viewer, false);
    return viewer;
  };
  return {clock, record, viewers, views, use, attach};
}

test('a smaller terminal that arrives sizes the tab only if the larger has been left alone for five minutes', t => {
  const {clock, record, views, attach, use} = workspaceWith(1);
  const large = attach(LARGE);
  clock.time += 299_000;
  const small = attach(SMALL);
  t.is(views.sizeOf(record.tabs[0]), LARGE);
  clock.time += 1000;
  use(small, false);
  t.deepEqual([views.sizeOf(record.tabs[0]), record.size], [SMALL, SMALL]);
  use(large, false);
  t.is(views.sizeOf(record.tabs[0]), LARGE);
});

test("nothing that a smaller client does, short of typing in the same tab, moves or shrinks the larger one's", t => {
  const step = fc.tuple(
    fc.constantFrom('select', 'pass', 'type', 'close', 'reorder', 'return'),
    fc.nat(),
    fc.boolean(),
  );
  const check = steps => {
    const {record, viewers, views, use, attach} = workspaceWith(5);
    const large = attach(LARGE);
    let small = attach(SMALL);
    let own = record.tabs[0];
    for (const [action, number, byLarge] of steps) {
      const [viewer, tab] = [byLarge ? large : small, record.tabs[number % record.tabs.length]];
      if (action === 'select') views.activate(tab, viewer.client);
      if (action === 'select' && byLarge) own = tab;
      if (action === 'close' && tab !== own) views.setTabs(record.tabs.filter(other => other !== tab));
      if (action === 'reorder') views.setTabs(record.tabs.toReversed());
      if (action === 'return' && viewers.delete(small)) small = attach(SMALL);
      else use(viewer, action === 'type' && (byLarge || views.active(small.client) !== own));
      const other = views.active(small.client);
      t.is(views.active(large.client), own);
      t.is(views.sizeOf(own), LARGE);
      t.true(record.tabs.includes(other) && record.activeTab in record.tabs);
      if (other !== own) t.is(views.sizeOf(other), SMALL);
    }
  };
  fc.assert(fc.property(fc.array(step, {maxLength: 30}), check), {seed: 1, numRuns: 200});
});
