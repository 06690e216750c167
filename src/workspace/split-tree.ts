/**
 * A tab's panes as a tree. A leaf is a pane's id; a split lays its children side by side (`row`)
 * or one above another (`column`), with a border of one cell between neighbours.
 *
 * Sizes are weights, so a tree fits any area and shrinking the terminal forgets nothing. Before an
 * edit they are restated in cells, so that the edit moves one border and no other.
 */
import {clamp, type Rect, type Size} from '../base/geometry.js';

export type Direction = 'row' | 'column';
export type Tree = string | Split;

export interface Split {
  direction: Direction;
  children: Child[];
}

export interface Child {
  size: number;
  tree: Tree;
}

/** A pane has at least two columns, because the emulator needs room for a wide character. */
const SMALLEST: Size = {cols: 2, rows: 1};

const along = (direction: Direction): keyof Size => (direction === 'row' ? 'cols' : 'rows');
const sum = (numbers: readonly number[]): number => numbers.reduce((total, number) => total + number, 0);

export function panesOf(tree: Tree): string[] {
  return typeof tree === 'string' ? [tree] : tree.children.flatMap(child => panesOf(child.tree));
}

export function renamePanes(tree: Tree, rename: (pane: string) => string): Tree {
  if (typeof tree === 'string') return rename(tree);
  return {...tree, children: tree.children.map(child => ({...child, tree: renamePanes(child.tree, rename)}))};
}

export function minimumSize(tree: Tree): Size {
  if (typeof tree === 'string') return SMALLEST;
  const sizes = tree.children.map(child => minimumSize(child.tree));
  const extent = (axis: keyof Size): number => {
    const lengths = sizes.map(size => size[axis]);
    return axis === along(tree.direction) ? sum(lengths) + lengths.length - 1 : Math.max(...lengths);
  };
  return {cols: extent('cols'), rows: extent('rows')};
}

/** Each child's length in cells: in proportion, then with the too small made up from whichever has most to spare. */
function lengthsOf({direction, children}: Split, area: Size): number[] {
  const axis = along(direction);
  const room = area[axis] - (children.length - 1);
  const total = sum(children.map(({size}) => size));
  let weight = 0;
  const shares = children.map(({size, tree}) => {
    const start = Math.round((weight / total) * room);
    weight += size;
    const least = minimumSize(tree)[axis];
    return {least, length: Math.max(least, Math.round((weight / total) * room) - start)};
  });
  for (let excess = sum(shares.map(({length}) => length)) - room; excess > 0; excess--) {
    shares.reduce((best, share) => (share.length - share.least > best.length - best.least ? share : best))
      .length--;
  }
  return shares.map(({length}) => length);
}

/** The same tree with its sizes in cells. An area below the tree's minimum counts as that minimum. */
function measured(tree: Tree, given: Size): Tree {
  if (typeof tree === 'string') return tree;
  const least = minimumSize(tree);
  const area = {cols: Math.max(given.cols, least.cols), rows: Math.max(given.rows, least.rows)};
  const lengths = lengthsOf(tree, area);
  const children = tree.children.map((child, index) => {
    const size = lengths[index] ?? 1;
    return {size, tree: measured(child.tree, {...area, [along(tree.direction)]: size})};
  });
  return {...tree, children};
}

/** Where each pane lies. The area must be at least the tree's minimum size. */
export function place(tree: Tree, area: Rect): Map<string, Rect> {
  const rects = new Map<string, Rect>();
  const visit = (node: Tree, rect: Rect): void => {
    if (typeof node === 'string') {
      rects.set(node, rect);
      return;
    }
    let offset = 0;
    for (const {size, tree: child} of node.children) {
      visit(
        child,
        node.direction === 'row'
          ? {...rect, x: rect.x + offset, cols: size}
          : {...rect, y: rect.y + offset, rows: size},
      );
      offset += size + 1;
    }
  };
  visit(measured(tree, area), area);
  return rects;
}

export interface Splitting {
  pane: string;
  added: string;
  direction: Direction;
  /** The new pane goes on the left or above. */
  before?: boolean;
  /** It takes its room from the whole tree. */
  full?: boolean;
  /** Its length, given the length that it is taken from. It gets as near to that as fits. */
  length?: (whole: number) => number;
}

/** Gives half of a pane to a new one, on its right or below it, unless told otherwise. Undefined if it is too small. */
export function split(
  tree: Tree,
  area: Size,
  {pane, added, direction, before, full, length}: Splitting,
): Tree | undefined {
  const axis = along(direction);
  const kept = full ? measured(tree, area) : pane;
  const whole = full ? area[axis] : (place(tree, {x: 0, y: 0, ...area}).get(pane)?.[axis] ?? 0);
  const most = whole - 1 - minimumSize(kept)[axis];
  if (most < SMALLEST[axis]) return undefined;
  const size = clamp(length?.(whole) ?? Math.floor((whole - 1) / 2), SMALLEST[axis], most);
  const rest = measured(kept, {...area, [axis]: whole - 1 - size});
  const others =
    typeof rest !== 'string' && rest.direction === direction
      ? rest.children
      : [{size: whole - 1 - size, tree: rest}];
  const halves = others.toSpliced(before ? 0 : others.length, 0, {size, tree: added});
  if (full) return {direction, children: halves};
  const visit = (node: Tree): Tree => {
    if (typeof node === 'string') return node === pane ? {direction, children: halves} : node;
    const children = node.children.flatMap(child =>
      child.tree === pane && node.direction === direction ? halves : [{...child, tree: visit(child.tree)}],
    );
    return {...node, children};
  };
  return visit(measured(tree, area));
}

/** Takes a pane out and gives its room to the neighbour before it, or after it. Undefined if it was the only one. */
export function remove(tree: Tree, area: Size, pane: string): Tree | undefined {
  const visit = (node: Tree): Tree => {
    if (typeof node === 'string') return node;
    const children = node.children.map(child => ({...child, tree: visit(child.tree)}));
    const index = children.findIndex(child => child.tree === pane);
    const [removed] = index < 0 ? [] : children.splice(index, 1);
    const heir = children[Math.max(0, index - 1)];
    if (!removed || !heir) return {...node, children};
    heir.size += removed.size + 1;
    return children.length === 1 ? heir.tree : {...node, children};
  };
  return tree === pane ? undefined : visit(measured(tree, area));
}

export interface BorderMove {
  pane: string;
  /** `row` moves a vertical border. */
  direction: Direction;
  /** The border moves this many cells to the right, or down. */
  by: number;
  /** With this, only the border after the pane moves. Otherwise, as in tmux, a pane that is last in its split uses the one before it. */
  trailing?: boolean;
}

/** Moves a border as far as the panes on either side allow. */
export function moveBorder(
  tree: Tree,
  area: Size,
  {pane, direction, by, trailing = false}: BorderMove,
): Tree {
  const moved = measured(tree, area);
  const visit = (node: Tree): boolean => {
    if (typeof node === 'string') return false;
    const index = node.children.findIndex(child => panesOf(child.tree).includes(pane));
    const holder = node.children[index];
    if (!holder) return false;
    if (visit(holder.tree)) return true;
    const first = trailing ? index : Math.min(index, node.children.length - 2);
    const [before, after] = node.children.slice(first);
    if (node.direction !== direction || !before || !after) return false;
    const spare = (child: Child): number => child.size - minimumSize(child.tree)[along(direction)];
    const cells = clamp(by, -spare(before), spare(after));
    before.size += cells;
    after.size -= cells;
    return true;
  };
  visit(moved);
  return moved;
}

export function swap(tree: Tree, a: string, b: string): Tree {
  return renamePanes(tree, pane => (pane === a ? b : pane === b ? a : pane));
}
