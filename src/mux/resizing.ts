/** Moves the borders of a running pane. */
import {type BorderMove, type Direction, moveBorder, type Tree} from '../workspace/split-tree.js';
import {splitArea, visibleRects} from '../workspace/tab.js';
import type {Pane} from './pane/pane.js';
import type {Workspace} from './workspace.js';

type Move = Omit<BorderMove, 'pane'>;

function treeAfter(workspace: Workspace, {id}: Pane, move: Move): Tree {
  const tab = workspace.tabOf(id);
  return moveBorder(tab.tree, splitArea(tab.tree, workspace.views.sizeOf(tab)), {pane: id, ...move});
}

export function resizeBy(workspace: Workspace, pane: Pane, move: Move): void {
  workspace.mux.store.update(workspace.tabOf(pane.id), {
    tree: treeAfter(workspace, pane, move),
    zoomed: false,
  });
}

export function resizeTo(
  workspace: Workspace,
  pane: Pane,
  {direction, length}: {direction: Direction; length: number},
  {trailing = false} = {},
): void {
  const {id} = pane;
  const tab = workspace.tabOf(id);
  const lengthIn = (tree: Tree): number =>
    visibleRects({...tab, tree, zoomed: false}, workspace.views.sizeOf(tab)).get(id)?.[
      direction === 'row' ? 'cols' : 'rows'
    ] ?? length;
  const by = length - lengthIn(tab.tree);
  // For a pane that is last in its split, the border that moves is the one before it, and so it moves the other way.
  const after = (cells: number): number =>
    lengthIn(treeAfter(workspace, pane, {direction, by: cells, trailing}));
  const backwards = !trailing && Math.abs(after(-by) - length) < Math.abs(after(by) - length);
  resizeBy(workspace, pane, {direction, by: backwards ? -by : by, trailing});
}
