/** The panes that work in a worktree, in any workspace, running or stopped. */
import {isMidTurn} from '../../base/status.js';
import {isWithin} from '../../git/snapshots/names.js';
import type {Checkout, Checkouts} from '../../git/worktrees/checkouts.js';
import type {Call} from '../../mux/commands/call.js';
import type {Mux} from '../../mux/mux.js';
import {addTabs, lonePane} from '../../mux/new-panes.js';
import type {Pane} from '../../mux/pane/pane.js';
import type {PaneRecord, WorkspaceRecord} from '../../workspace/records.js';
import {panesOf} from '../../workspace/split-tree.js';
import {withoutPane} from '../../workspace/tab.js';

/** A shell's record has its folder only as of the last look. */
export async function lookAtPanes(mux: Mux): Promise<void> {
  await Promise.all(mux.panes.map(pane => pane.refreshRecord()));
}

/** One worktree may lie within another, and a pane belongs to the innermost. */
export function recordsIn({store}: Mux, {all}: Checkouts, {path}: Checkout): PaneRecord[] {
  const inner = all.filter(other => other.path !== path && isWithin(path, other.path));
  return store.paneRecords.filter(
    ({cwd}) => isWithin(path, cwd) && !inner.some(other => isWithin(other.path, cwd)),
  );
}

export const agentsAmong = (mux: Mux, records: readonly PaneRecord[]): Pane[] =>
  records.flatMap(({id, agent}) => (agent === undefined ? [] : (mux.pane(id) ?? [])));

export const isAtWork = ({status, program}: Pane): boolean =>
  isMidTurn(status.current) && !status.isAtStartDialog && program !== undefined;

async function removeFromStopped(
  {store}: Mux,
  record: WorkspaceRecord,
  ids: readonly string[],
): Promise<void> {
  if (ids.length === record.panes.length) return store.remove(record);
  const active = record.tabs[record.activeTab];
  const tabs = record.tabs.filter(tab =>
    panesOf(tab.tree).every(id => {
      const changes = ids.includes(id) ? withoutPane(tab, record.size, id) : {};
      if (changes) store.update(tab, changes);
      return changes !== undefined;
    }),
  );
  const panes = record.panes.filter(({id}) => !ids.includes(id));
  store.update(record, {tabs, panes, activeTab: Math.max(0, active ? tabs.indexOf(active) : 0)});
  await Promise.all(ids.map(id => store.discardScrollback(id)));
}

/** Resolves once their programs have ended. `stays` is a folder that is not being removed. */
export async function closePanes(
  {mux, env}: Call,
  records: readonly PaneRecord[],
  {worktree, stays}: {worktree: string; stays: string},
): Promise<void> {
  for (const record of mux.store.state.workspaces) {
    const ids = record.panes.filter(pane => records.includes(pane)).map(({id}) => id);
    const workspace = mux.workspaceAt(record);
    if (ids.length === 0) continue;
    if (!workspace) {
      await removeFromStopped(mux, record, ids);
      continue;
    }
    // Someone who is attached must not be thrown out because their last tab was the worktree's.
    if (ids.length === record.panes.length && mux.viewersOf(workspace).length > 0) {
      const cwd = isWithin(worktree, record.project) ? stays : record.project;
      await addTabs(workspace, [lonePane(workspace, {kind: 'shell', cwd, argv: []})], {env, focus: true});
    }
    await workspace.closePanes(ids.map(id => ({id})));
  }
  await mux.store.flush();
}
