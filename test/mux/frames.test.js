import {addSplit} from '../../dist/mux/new-panes.js';
import {Viewer} from '../../dist/mux/view/viewer.js';
import {muxInProcess} from '../support/mux-in-process.js';
import test from '../support/serial.js';

/** Two silent panes side by side, and a client that keeps the rows that it is sent. */
async function viewedPanes(t) {
  const {mux, clock, workspace, open} = await muxInProcess(t);
  const silent = {kind: 'script', cwd: workspace.record.project, argv: ['read -r _']};
  const left = await open(silent);
  const right = workspace.pane(
    await addSplit(workspace, left, silent, {env: left.launcher.env, direction: 'row'}),
  );
  const rows = {};
  const send = frame => {
    if (frame.type !== 'frame') return;
    for (const [pane, changed] of Object.entries(frame.rows)) rows[pane] = {...rows[pane], ...changed};
    if (!frame.isEcho) queueMicrotask(() => viewer.frames.drawn());
  };
  const viewer = new Viewer({caller: {env: {}}, send}, workspace);
  const firstRowsAfter = async ms => {
    await mux.store.saved();
    await clock.advance(ms);
    return [left, right].map(({id}) => rows[id][0]);
  };
  await firstRowsAfter(100);
  return {left, right, firstRowsAfter};
}

test('a synchronized frame paints once, while another pane goes on painting', async t => {
  const {left, right, firstRowsAfter} = await viewedPanes(t);
  left.print(Buffer.from('\x1b[?2026hhalf'));
  right.print(Buffer.from('tick'));
  t.deepEqual(await firstRowsAfter(400), ['', 'tick']);
  left.print(Buffer.from('\rwhole\x1b[?2026l'));
  t.deepEqual(await firstRowsAfter(16), ['whole', 'tick']);
});

test('a synchronized frame that is never closed holds the picture for 700 ms', async t => {
  const {left, firstRowsAfter} = await viewedPanes(t);
  left.print(Buffer.from('\x1b[?2026hleft open'));
  t.deepEqual(await firstRowsAfter(699), ['', '']);
  t.deepEqual(await firstRowsAfter(1), ['left open', '']);
});
