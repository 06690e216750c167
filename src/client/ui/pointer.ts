/** Works out what the mouse is on. A drag belongs to whatever it began on, wherever it goes. */
import {contains, type Point} from '../../base/geometry.js';
import {LEFT_BUTTON, type Mouse, NO_BUTTON, WHEEL_DOWN, WHEEL_UP} from '../../base/input.js';
import type {Input} from '../../protocol/messages.js';
import type {PaneState} from '../../protocol/screen-state.js';
import type {Direction} from '../../workspace/split-tree.js';
import type {Screen} from './screen.js';

export const DOUBLE_CLICK_MS = 400;

export type PointerAction = Input | {type: 'command'; words: string[]};

/** A drag holds a pane, or with `direction` the border after it. `click` runs if the button is released without a move. */
interface Drag {
  pane: string;
  direction?: Direction;
  click?: string[];
}

function borderAt(panes: readonly PaneState[], {x, y}: Point): Drag | undefined {
  const before = panes.find(
    ({rect}) => contains(rect, {x: x - 1, y}) && panes.some(other => other.rect.x === x + 1),
  );
  if (before) return {pane: before.id, direction: 'row'};
  const above = panes.find(
    ({rect}) => contains(rect, {x, y: y - 1}) && panes.some(other => other.rect.y === y + 1),
  );
  return above && {pane: above.id, direction: 'column'};
}

export class Pointer {
  #drag: Drag | undefined;
  #lastClick = {x: -1, y: -1, at: 0, count: 0};

  constructor(private readonly screen: Screen) {}

  handle(event: Mouse, now: number): PointerAction | undefined {
    const {screen} = this;
    const hotspot = screen.hotspots.findLast(({rect}) => contains(rect, event));
    const onBar = event.y === screen.size.rows - 1;
    const onSidebar = !onBar && event.x < screen.sidebarWidth;
    const pane = onBar || onSidebar ? undefined : screen.panes.find(({rect}) => contains(rect, event));
    if (event.button === NO_BUTTON) {
      if (hotspot?.tip !== screen.notices.tip) screen.redraw();
      screen.notices.tip = hotspot?.tip;
      return this.#toPane(pane?.id, event);
    }
    if (onSidebar && event.action === 'press') {
      const words = screen.sidebar?.mouse(event);
      return words && {type: 'command', words};
    }
    if (event.button >= WHEEL_UP && event.button < 128) {
      if (!onBar || event.button > WHEEL_DOWN) return this.#toPane(pane?.id, event);
      return {type: 'command', words: ['select-tab', event.button === WHEEL_UP ? '--previous' : '--next']};
    }
    if (event.action !== 'press') return this.#continue(event);

    const last = this.#lastClick;
    const again = last.x === event.x && last.y === event.y && now - last.at < DOUBLE_CLICK_MS;
    this.#lastClick = {x: event.x, y: event.y, at: now, count: again ? (last.count % 3) + 1 : 1};
    this.#drag = pane && {pane: pane.id};
    if (pane || event.button !== LEFT_BUTTON) return this.#toPane(pane?.id, event);
    // The line above a pane is its label too.
    const labelled = screen.panes.find(({rect}) => contains(rect, {x: event.x, y: event.y + 1}));
    const click = hotspot?.click ?? (labelled && ['select-pane', '-t', labelled.id]);
    const border = onBar ? undefined : borderAt(screen.panes, event);
    this.#drag = border && {...border, click};
    return border ? undefined : click && {type: 'command', words: click};
  }

  #continue(event: Mouse): PointerAction | undefined {
    const drag = this.#drag;
    if (event.action === 'release') this.#drag = undefined;
    if (!drag?.direction) return this.#toPane(drag?.pane, event);
    const moved = event.x !== this.#lastClick.x || event.y !== this.#lastClick.y;
    if (moved) drag.click = undefined;
    if (drag.click) return event.action === 'release' ? {type: 'command', words: drag.click} : undefined;
    const rect = this.screen.panes.find(({id}) => id === drag.pane)?.rect;
    return (
      rect && {
        type: 'border',
        pane: drag.pane,
        direction: drag.direction,
        length: drag.direction === 'row' ? event.x - rect.x : event.y - rect.y,
      }
    );
  }

  #toPane(id: string | undefined, event: Mouse): Input | undefined {
    const pane = this.screen.panes.find(pane => pane.id === id);
    return (
      pane && {
        type: 'mouse',
        pane: pane.id,
        event: {...event, x: event.x - pane.rect.x, y: event.y - pane.rect.y},
        clicks: this.#lastClick.count,
      }
    );
  }
}
