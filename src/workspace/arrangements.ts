/** tmux's five ways to arrange a tab's panes, under its names. */
import type {Direction, Tree} from './split-tree.js';

export const ARRANGEMENTS = [
  'even-horizontal',
  'even-vertical',
  'main-horizontal',
  'main-vertical',
  'tiled',
] as const;

export type Arrangement = (typeof ARRANGEMENTS)[number];

function even(direction: Direction, trees: readonly Tree[]): Tree {
  const [only] = trees;
  return only !== undefined && trees.length === 1
    ? only
    : {direction, children: trees.map(tree => ({size: 1, tree}))};
}

function withMain(direction: Direction, [main, ...rest]: readonly string[]): Tree {
  if (main === undefined || rest.length === 0) return main ?? '';
  const others = even(direction === 'row' ? 'column' : 'row', rest);
  return {
    direction,
    children: [
      {size: 3, tree: main},
      {size: 2, tree: others},
    ],
  };
}

export function arrange(arrangement: Arrangement, panes: readonly string[]): Tree {
  switch (arrangement) {
    case 'even-horizontal':
      return even('row', panes);
    case 'even-vertical':
      return even('column', panes);
    case 'main-horizontal':
      return withMain('column', panes);
    case 'main-vertical':
      return withMain('row', panes);
    case 'tiled': {
      const across = Math.ceil(panes.length / Math.ceil(Math.sqrt(panes.length)));
      const rows = Array.from({length: Math.ceil(panes.length / across)}, (_, row) =>
        panes.slice(row * across, (row + 1) * across),
      );
      return even(
        'column',
        rows.map(row => even('row', row)),
      );
    }
  }
}
