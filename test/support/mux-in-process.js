// A multiplexer inside the test's own process, on a clock that the test moves. It has no key, no socket and no feature.
import {mkdirSync, mkdtempSync, realpathSync, rmSync} from 'node:fs';
import {tmpdir} from 'node:os';
import {join} from 'node:path';
import {Mux} from '../../dist/mux/mux.js';
import {addTabs, lonePane} from '../../dist/mux/new-panes.js';
import {startWorkspace} from '../../dist/mux/opening.js';
import {TestClock} from './test-clock.js';
import {until} from './until.js';

export async function muxInProcess(t) {
  const project = realpathSync(mkdtempSync(join(tmpdir(), 'reprise-test-')));
  const [dataDir, configDir] = [join(project, 'data'), join(project, 'config')];
  mkdirSync(dataDir);
  const clock = new TestClock();
  const mux = await Mux.load({dataDir, configDir, clock}, []);
  const env = {HOME: project, PATH: '/usr/bin:/bin', SHELL: '/bin/sh'};
  const record = {project, name: 'main', size: {cols: 80, rows: 24}, activeTab: 0, tabs: [], panes: []};
  const workspace = startWorkspace(mux, {env, screen: false}, record);
  t.teardown(async () => {
    await workspace.stop('');
    rmSync(project, {recursive: true, force: true});
  });

  /** Opens a tab with a shell, or with what `spec` says. */
  const open = async spec => {
    const tab = lonePane(workspace, {kind: 'shell', cwd: project, argv: [], ...spec});
    const adding = addTabs(workspace, [tab], {env, focus: true});
    mux.store.update(mux.store.state, {workspaces: [record]});
    await adding;
    return workspace.pane(tab.tree);
  };
  return {mux, clock, workspace, open};
}

export function enter(pane, line) {
  pane.input.text(line);
  pane.input.key({name: 'Enter', mods: 0});
}

export const shows = (pane, text) =>
  until(
    () => pane.output.capture().includes(text),
    () => `${text} in:\n${pane.output.capture()}`,
  );
