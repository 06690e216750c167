/** Moves the borders of a running pane. */
import {type Direction, moveBorder} from '../workspace/split-tree.js';
import {splitArea, visibleRects} from '../workspace/tab.js';
import type {Pane} from './pane/pane.js';
import type {Workspace} from './workspace.js';

export function resizeBy(
  workspace: Workspace,
  {id}: Pane,
  move: {direction: Direction; by: number; trailing?: boolean},
): void {
  const tab = workspace.tabOf(id);
  const tree = moveBorder(tab.tree, splitArea(tab.tree, workspace.record.size), {pane: id, ...move});
  workspace.mux.store.update(tab, {tree, zoomed: false});
}

export function resizeTo(
  workspace: Workspace,
  pane: Pane,
  {direction, length}: {direction: Direction; length: number},
  {trailing = false} = {},
): void {
  const {id} = pane;
  const tab = workspace.tabOf(id);
  const lengthIn = (tree: typeof tab.tree): number =>
    visibleRects({...tab, tree, zoomed: false}, workspace.record.size).get(id)?.[
      direction === 'row' ? 'cols' : 'rows'
    ] ?? length;
  const by = length - lengthIn(tab.tree);
  // For a pane that is last in its split, the border that moves is the one before it, and so it moves the other way.
  const after = (cells: number): number =>
    lengthIn(
      moveBorder(tab.tree, splitArea(tab.tree, workspace.record.size), {
        pane: id,
        direction,
        by: cells,
        trailing,
      }),
    );
  const backwards = !trailing && Math.abs(after(-by) - length) < Math.abs(after(by) - length);
  resizeBy(workspace, pane, {direction, by: backwards ? -by : by, trailing});
}
