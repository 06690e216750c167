/** What a terminal shows of a tab that is sized for a larger one. Pure. */
import {clamp, type Point, type Rect, type Size} from '../../base/geometry.js';

interface View {
  /** How far the view has moved so far. */
  pan: Point;
  room: Size;
  panes: readonly {rect: Rect}[];
}

/** Pans as little as shows the cursor, which is `at` a place in the tab, and all that fits of its pane. */
export function panTo(at: Point, rect: Rect, {pan, room, panes}: View): Point {
  const follow = (axis: 'x' | 'y', length: 'cols' | 'rows'): number => {
    const whole = Math.max(...panes.map(pane => pane.rect[axis] + pane.rect[length]));
    // The border before a pane carries its label.
    const edges = [rect[axis] - 1, rect[axis] + rect[length] - room[length]];
    const onPane = clamp(pan[axis], Math.min(...edges), Math.max(...edges));
    return clamp(clamp(onPane, at[axis] - room[length] + 1, at[axis]), 0, whole - room[length]);
  };
  return {x: follow('x', 'cols'), y: follow('y', 'rows')};
}
