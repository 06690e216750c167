/** What the parts of the chrome draw on, and how they say where the mouse means something. */
import type {Point, Rect} from '../../base/geometry.js';
import type {Chrome} from './chrome.js';
import {cut, widthOf} from './text.js';
import type {Theme} from './theme.js';

export interface Hotspot {
  rect: Rect;
  /** A click runs this command. */
  click?: string[];
  /** Hovering shows this text. */
  tip?: string;
}

export interface Surface {
  chrome: Chrome;
  theme: Theme;
  /** Where two hotspots overlap, the later counts. */
  hotspots: Hotspot[];
}

export interface Span extends Omit<Hotspot, 'rect'> {
  text: string;
  style: string;
}

export const spansWidth = (spans: readonly Span[]): number =>
  spans.reduce((sum, {text}) => sum + widthOf(text), 0);

/** Draws spans in a row, cutting them at the column `end`. Returns the column after them. */
export function drawSpans(
  {chrome, hotspots}: Surface,
  {x, y}: Point,
  spans: readonly Span[],
  end: number,
): number {
  for (const {text, style, click, tip} of spans) {
    const start = x;
    x = chrome.text(x, y, cut(text, end - x), style);
    if (click ?? tip) hotspots.push({rect: {x: start, y, cols: x - start, rows: 1}, click, tip});
  }
  return x;
}
