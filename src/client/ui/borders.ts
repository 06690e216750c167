/** The borders of a split tab. Each pane owns the line above it, which carries its label, and the line to its right. */
import {contains, type Point, type Rect} from '../../base/geometry.js';
import type {PaneState, PopupState} from '../../protocol/screen-state.js';
import {paneLabel} from './pane-label.js';
import {drawSpans, type Surface} from './surface.js';
import {cut, widthOf} from './text.js';
import {joinStyles} from './theme.js';

/** The index is the sum of the neighbours that are border too: 1 above, 2 below, 4 left, 8 right. */
const JUNCTIONS = '─│││─┘┐┤─└┌├─┴┬┼';

export function drawBorders(surface: Surface, panes: readonly PaneState[], focus: string): void {
  const {chrome, theme} = surface;
  const edge = (of: (rect: Rect) => number, pick: (...values: number[]) => number): number =>
    pick(...panes.map(({rect}) => of(rect)));
  const [left, top] = [edge(({x}) => x, Math.min), edge(({y}) => y - 1, Math.min)];
  const area = {
    x: left,
    y: top,
    cols: edge(({x, cols}) => x + cols, Math.max) - left,
    rows: edge(({y, rows}) => y + rows, Math.max) - top,
  };
  const isBorder = (point: Point): boolean =>
    contains(area, point) && !panes.some(({rect}) => contains(rect, point));
  const junction = (x: number, y: number): string => {
    const neighbours = [
      {x, y: y - 1},
      {x, y: y + 1},
      {x: x - 1, y},
      {x: x + 1, y},
    ];
    const bits = neighbours.reduce((sum, point, bit) => sum + (isBorder(point) ? 1 << bit : 0), 0);
    return JUNCTIONS.charAt(bits);
  };
  // The focused pane is drawn last, so that a shared line takes its colour.
  for (const {id, rect} of panes.toSorted((a, b) => Number(a.id === focus) - Number(b.id === focus))) {
    const style = id === focus ? theme.accent : theme.border;
    const sides = [rect.x - 1, rect.x + rect.cols].filter(x => isBorder({x, y: rect.y}));
    for (const x of sides) chrome.fill({...rect, x, cols: 1}, style, {character: '│'});
    const line = Array.from({length: rect.cols + 2}, (_, at) => rect.x - 1 + at).filter(x =>
      isBorder({x, y: rect.y - 1}),
    );
    chrome.text(line[0] ?? 0, rect.y - 1, line.map(x => junction(x, rect.y - 1)).join(''), style);
  }
  // A line that meets the side of a taller pane was drawn over by that side.
  for (const {rect} of panes) {
    for (const x of [rect.x - 1, rect.x + rect.cols].filter(x => isBorder({x, y: rect.y - 1}))) {
      const lit = panes.some(
        pane =>
          pane.id === focus &&
          contains(
            {x: pane.rect.x - 1, y: pane.rect.y - 1, cols: pane.rect.cols + 2, rows: pane.rect.rows + 1},
            {x, y: rect.y - 1},
          ),
      );
      chrome.text(x, rect.y - 1, junction(x, rect.y - 1), lit ? theme.accent : theme.border);
    }
  }
  for (const pane of panes) {
    const {x, y, cols} = pane.rect;
    const label = paneLabel(pane, theme, {
      room: cols - 1,
      base: '',
      nameStyle: pane.id === focus ? theme.selected : '',
    });
    if (pane.id === focus && label.length > 1) label.splice(1, 0, {text: ' ', style: ''});
    drawSpans(surface, {x, y: y - 1}, label, x + cols);
  }
}

/** Copy mode's place in the history, in the pane's top right corner. */
export function drawCopyPosition({chrome, theme}: Surface, {rect, copy}: PaneState): void {
  if (!copy) return;
  const notice = copy.notFound === undefined ? copy.notice : 'not found';
  const texts = notice === undefined ? [] : [` ${notice} · [${copy.position}] `, ` ${notice} `];
  const text = [...texts, ` [${copy.position}] `].find(each => widthOf(each) <= rect.cols);
  if (text) chrome.text(rect.x + rect.cols - widthOf(text), rect.y, text, joinStyles('7', theme.accent));
}

export function drawPopupFrame(
  {chrome, theme}: Surface,
  {rect, title, ended}: PopupState,
  closeKey: string | undefined,
): void {
  const {x, y, cols, rows} = rect;
  const hint = ended === undefined ? closeKey && `${closeKey} close` : `${ended} · Esc close`;
  chrome.fill({x: x - 1, y: y - 1, cols: cols + 2, rows: rows + 2}, '', {frame: theme.accent});
  if (title) chrome.text(x, y - 1, ` ${cut(title, cols - 2)} `, theme.bold);
  if (hint)
    chrome.text(x, y + rows, ` ${cut(hint, cols - 2)} `, ended === undefined ? theme.dim : theme.bold);
  chrome.clear(rect);
}
