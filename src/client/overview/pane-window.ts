/** Shows the pane that the server previews, or as much of it as there is room for. */
import {clamp, type Point, type Rect} from '../../base/geometry.js';
import {BLANK, type Cell} from '../../base/styled-text.js';
import type {PaneState} from '../../protocol/screen-state.js';
import {paneLabel} from '../ui/pane-label.js';
import type {Line, Sheet} from '../ui/sheet.js';
import type {Theme} from '../ui/theme.js';

const isUsed = (cells: readonly Cell[] | undefined): boolean =>
  cells?.some(({text}) => text.trim() !== '') ?? false;

/** A dialog and a composer lie at the end of what an agent has drawn, so that is what stays. Returns the first row shown. */
export function drawPane(sheet: Sheet, rect: Rect, rows: readonly Cell[][], cursor?: Point): number {
  const last = Math.max(rows.findLastIndex(isUsed), cursor?.y ?? 0);
  const top = clamp(last + 1 - rect.rows, 0, cursor?.y ?? Infinity);
  for (let y = 0; y < rect.rows; y++) {
    const [from, to] = [rows[top + y], sheet.rows[rect.y + y] ?? []];
    for (let x = 0; x < rect.cols && rect.x + x < to.length; x++) to[rect.x + x] = from?.[x] ?? BLANK;
  }
  return top;
}

/** The label of its border, after the project that it is in. */
export const labelOf = (pane: PaneState, where: string, theme: Theme, room: number): Line =>
  paneLabel({...pane, icon: undefined, name: where}, theme, {room, base: '', nameStyle: theme.bold}).map(
    ({text, style}) => ({text, style}),
  );
