/** A tab's focus and geometry. */
import type {Rect, Side, Size} from '../base/geometry.js';
import type {TabRecord} from './records.js';
import {minimumSize, panesOf, place, remove, type Tree} from './split-tree.js';

export function newTab(name: string, tree: Tree, icon?: string): TabRecord {
  return {name, icon, tree, focus: panesOf(tree)[0] ?? '', zoomed: false};
}

/**
 * The part of a workspace's area that a split tab's panes share. The top row is the border of the
 * topmost panes. On a terminal too small for the tree it is larger than the area, and is cropped.
 */
export function splitArea(tree: Tree, size: Size): Rect {
  const least = minimumSize(tree);
  return {x: 0, y: 1, cols: Math.max(size.cols, least.cols), rows: Math.max(size.rows - 1, least.rows)};
}

/** The panes in view. A lone or zoomed one has no border. */
export function visibleRects({tree, zoomed, focus}: TabRecord, size: Size): Map<string, Rect> {
  return zoomed || typeof tree === 'string'
    ? new Map([[focus, {x: 0, y: 0, ...size}]])
    : place(tree, splitArea(tree, size));
}

/** Every pane's rectangle, those behind a zoomed pane included. */
export function allRects(tab: TabRecord, size: Size): Map<string, Rect> {
  return new Map([...visibleRects({...tab, zoomed: false}, size), ...visibleRects(tab, size)]);
}

/** The changes that give a pane the focus. */
export const withFocus = (tab: TabRecord, pane: string): Partial<TabRecord> =>
  pane === tab.focus ? {} : {focus: pane, lastFocus: tab.focus, zoomed: false};

/** The pane `steps` after another in reading order, going round. */
export function paneAfter(tree: Tree, pane: string, steps: number): string {
  const panes = panesOf(tree);
  return panes.at((panes.indexOf(pane) + steps) % panes.length) ?? pane;
}

/** The changes that take a pane out of a tab. Undefined if it is the tab's last. */
export function withoutPane(tab: TabRecord, size: Size, pane: string): Partial<TabRecord> | undefined {
  const tree = remove(tab.tree, splitArea(tab.tree, size), pane);
  if (tree === undefined) return undefined;
  const {lastFocus} = tab;
  const focus =
    tab.focus === pane
      ? (lastFocus ?? paneAfter(tab.tree, pane, panesOf(tab.tree)[0] === pane ? 1 : -1))
      : tab.focus;
  return {
    tree,
    focus,
    lastFocus: lastFocus === pane || lastFocus === focus ? undefined : lastFocus,
    zoomed: false,
  };
}

/** The pane across a border, going round at the edge if it `wraps`. Of several, the one last in focus wins, else the first. */
export function neighbour(
  tab: TabRecord,
  size: Size,
  pane: string,
  side: Side,
  {wraps = true} = {},
): string | undefined {
  const area = splitArea(tab.tree, size);
  const rects = place(tab.tree, area);
  const from = rects.get(pane);
  if (!from) return undefined;
  const sideways = side === 'left' || side === 'right';
  const [start, length, crossStart, crossLength] = sideways
    ? (['x', 'cols', 'y', 'rows'] as const)
    : (['y', 'rows', 'x', 'cols'] as const);
  const follows = (a: Rect, b: Rect): boolean =>
    (a[start] + a[length] + 1 - b[start]) % (wraps ? area[length] + 1 : Infinity) === 0;
  const candidates = [...rects]
    .filter(
      ([id, rect]) =>
        id !== pane && (side === 'right' || side === 'down' ? follows(from, rect) : follows(rect, from)),
    )
    .filter(
      ([, rect]) =>
        rect[crossStart] <= from[crossStart] + from[crossLength] &&
        from[crossStart] <= rect[crossStart] + rect[crossLength],
    )
    .map(([id]) => id);
  return candidates.find(id => id === tab.lastFocus) ?? candidates[0];
}
