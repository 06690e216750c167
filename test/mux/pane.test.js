// Real programs in the panes of a multiplexer whose clock the test moves.
import {existsSync, readFileSync, renameSync, writeFileSync} from 'node:fs';
import {join} from 'node:path';
import {Mux} from '../../dist/mux/mux.js';
import {startWorkspace} from '../../dist/mux/opening.js';
import {Viewer} from '../../dist/mux/view/viewer.js';
import {reopenLog} from '../../dist/storage/log.js';
import {stateFile} from '../../dist/storage/paths.js';
import {enter, muxInProcess, shows} from '../support/mux-in-process.js';
import test from '../support/serial.js';
import {until} from '../support/until.js';

for (const [ms, isKept] of [
  [5000, false],
  [5001, true],
])
  test(`a clean exit ${ms} ms after the pane's own last input ${isKept ? 'keeps' : 'closes'} the pane`, async t => {
    const {clock, workspace, open} = await muxInProcess(t);
    const [quiet, busy] = [await open(), await open()];
    enter(quiet, 'until [ -e go ]; do sleep 0.02; done; exit 0');
    await clock.advance(ms);
    enter(busy, 'touch go');
    await (isKept ? shows(quiet, 'exited with status 0') : until(() => quiet.launcher.phase === 'closed'));
    t.deepEqual([...workspace.panes.keys()], isKept ? [quiet.id, busy.id] : [busy.id]);
  });

test("a shell's output counts as activity only once its greeting and its prompt have had their time", async t => {
  const {clock, workspace, open} = await muxInProcess(t);
  const step = name => `until [ -e ${name} ]; do sleep 0.02; done; echo ${name}-$((6 * 7))`;
  const {project} = workspace.record;
  writeFileSync(join(project, '.profile'), `${step('early')}; ${step('late')}\n`);
  const pane = await open();
  for (const [name, ms, isUnchanged] of [
    ['early', 5000, true],
    ['late', 1, false],
  ]) {
    await clock.advance(ms);
    writeFileSync(join(project, name), '');
    await shows(pane, `${name}-42`);
    t.is(pane.unchangedSinceDivider, isUnchanged);
  }
});

test("an extension hears a pane's life in order, whatever another one throws", async t => {
  const {mux, workspace, open} = await muxInProcess(t);
  await open();
  const heard = [];
  const logFile = join(mux.store.dataDir, 'log');
  reopenLog(logFile);
  const faulty = {
    onPane({type}) {
      if (type === 'status') throw new TypeError('a fault that the test causes');
    },
  };
  mux.extensions.push(faulty, {onPane: ({type, to}) => type === 'status-shown' || heard.push(to ?? type)});
  const pane = await open({kind: 'script', argv: ["printf '\\033]7501;state=working\\007'; read -r _"]});
  await pane.status.waitFor(['working']);
  enter(pane, '');
  await pane.status.waitFor(['exited']);
  await workspace.closePanes([pane]);
  t.deepEqual(heard, ['opened', 'launching', 'program-started', 'working', 'program-ended', 'closed']);
  t.regex(readFileSync(logFile, 'utf8'), /a fault that the test causes/);
});

test('a relaunch waits for the program that an earlier relaunch is still ending', async t => {
  const {open} = await muxInProcess(t);
  const script =
    'trap "sleep 0.2; echo ended >> log; exit" HUP; echo began >> log; echo ready; while :; do sleep 0.02; done';
  const pane = await open({kind: 'script', argv: [script]});
  await shows(pane, 'ready');
  await Promise.all([pane.launcher.relaunch(), pane.launcher.relaunch()]);
  const log = () => readFileSync(join(pane.record.cwd, 'log'), 'utf8').trim().split('\n');
  await until(() => log().length === 3);
  t.deepEqual(log(), ['began', 'ended', 'began']);
});

test('a change of a record is saved, and resizes the panes, with nothing more said', async t => {
  const {mux, workspace, open} = await muxInProcess(t);
  const pane = await open();
  mux.store.update(workspace.record, {size: {cols: 50, rows: 10}});
  await mux.store.saved();
  t.deepEqual(pane.output.emulator.size, {cols: 50, rows: 10});
  t.deepEqual(JSON.parse(readFileSync(stateFile(mux.store.dataDir))).workspaces[0].size, {
    cols: 50,
    rows: 10,
  });
});

test("a pane takes a client's size before it gets that client's key", async t => {
  const {workspace, open} = await muxInProcess(t);
  const pane = await open();
  const attach = cols => new Viewer({caller: {env: {}, size: {cols, rows: 25}}, send() {}}, workspace);
  const [narrow] = [attach(50), attach(100)];
  const widths = [];
  pane.program.input = () => widths.push(pane.output.emulator.size.cols);
  narrow.receive({type: 'text', text: 'x'});
  t.deepEqual(widths, [50]);
});

test('a state that was loaded from the previous save is written again by a revival that changes nothing', async t => {
  const {mux, clock, workspace, open} = await muxInProcess(t);
  await open();
  await workspace.stop('');
  const {dataDir} = mux.store;
  renameSync(stateFile(dataDir), `${stateFile(dataDir)}.previous`);
  const next = await Mux.load({dataDir, configDir: mux.config.folder, clock}, []);
  const revived = startWorkspace(next, {env: {}, screen: false}, next.store.state.workspaces[0]);
  await next.store.saved();
  t.true(existsSync(stateFile(dataDir)));
  await revived.stop('');
});
