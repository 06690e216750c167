/** How a terminal is shared among the panes, the bar, the sidebar and a popup. Pure. */
import {clamp, type Rect, type Size} from '../../base/geometry.js';

const LARGEST: Size = {cols: 2000, rows: 1000};
/** An agent's dialog needs about the `least`. A pane that has to be resized anyway gets up to the `most`. */
const POPUP = {least: {cols: 50, rows: 16}, most: {cols: 120, rows: 40}};

/** With its border. A terminal that is too narrow for a pane beside it has no sidebar. */
export const sidebarWidth = (cols: number): number => (cols < 60 ? 0 : clamp(Math.floor(cols / 5), 27, 40));

/** What a terminal leaves for panes: all but the bar, and the sidebar if it is wanted. */
export function paneArea({cols, rows}: Size, {sidebar = false}: {sidebar?: boolean} = {}): Size {
  return {
    cols: clamp(cols - (sidebar ? sidebarWidth(cols) : 0), 2, LARGEST.cols),
    rows: clamp(rows - 1, 1, LARGEST.rows),
  };
}

/** A length in cells, or as a share of the room that there is. */
export interface Extent {
  amount: number;
  isPercent: boolean;
}

export const cellsOf = ({amount, isPercent}: Extent, room: number): number =>
  isPercent ? Math.floor((room * amount) / 100) : amount;

/** The inside of a popup's frame, which is centred above the bar. As in tmux, a width and a height include the frame. */
export function popupRect(terminal: Size, {width, height}: {width: Extent; height: Extent}): Rect {
  const room = paneArea(terminal);
  const [cols, rows] = [
    clamp(cellsOf(width, room.cols) - 2, 2, room.cols - 2),
    clamp(cellsOf(height, room.rows) - 2, 1, room.rows - 2),
  ];
  return {x: Math.floor((room.cols - cols) / 2), y: Math.floor((room.rows - rows) / 2), cols, rows};
}

/** A resize makes an agent draw everything again, so a pane keeps its size unless it is too small, or does not fit. */
export function sizeInPopup(size: Size, room: Size): Size {
  const fitted = (length: 'cols' | 'rows', inFrame: number): number =>
    size[length] <= room[length] && size[length] >= Math.min(POPUP.least[length], inFrame)
      ? size[length]
      : clamp(inFrame, 2, POPUP.most[length]);
  return {cols: fitted('cols', room.cols - 2), rows: fitted('rows', room.rows - 1)};
}
