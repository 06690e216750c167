import test from 'ava';
import {StatusWatch} from '../../dist/mux/tracking/status-watch.js';

function watched() {
  const time = {now: 0};
  const pane = {
    mux: {clock: {wall: () => time.now}},
    status: {current: 'idle', since: 0},
    setStatus: current => (pane.status = {current, since: time.now}),
  };
  const watch = new StatusWatch(pane, {agent: {}, driver: {}}, {isCurrent: () => true, turnBegan() {}});
  return {time, pane, watch};
}

test('a file that lags does not begin again a turn that hooks have ended, unless it goes on saying so', t => {
  const {time, pane, watch} = watched();
  watch.hooked('working');
  watch.hooked('done');
  watch.filed('working');
  t.is(pane.status.current, 'done');
  time.now = 3000;
  watch.filed('working');
  t.is(pane.status.current, 'working');
});

test('with no hook for the start of a turn, the file is believed at once', t => {
  const {pane, watch} = watched();
  watch.hooked('done');
  watch.filed('working');
  t.is(pane.status.current, 'working');
});
