/** What every overlay is, and the frame that they share: a title above, key hints at the foot, Esc to leave. */
import {clamp, contains, type Point, type Rect, type Size} from '../../base/geometry.js';
import {type Key, keyName, LEFT_BUTTON, type Mouse, WHEEL_DOWN, WHEEL_UP} from '../../base/input.js';
import type {Sheet} from './sheet.js';
import type {Surface} from './surface.js';
import {cut} from './text.js';

export interface Overlay {
  /** Returns where the cursor goes, if it has one. */
  draw(surface: Surface): Point | undefined;
  /** `at` is when the key arrived, which for one that was typed ahead is not now. */
  key(key: Key, at: number): void;
  /** Called before each key, and with no key before a paste. If the overlay closes, the input goes to what is below. */
  giveWayTo?(key: Key | undefined, isPrefix: boolean): void;
  paste?(text: string, at: number): void;
  mouse?(event: Mouse): void;
}

/** An overlay that takes the panes' place. Other overlays open on top of it, and the bar and the prefix still work. */
export interface Page extends Omit<Overlay, 'draw'> {
  /** A page without it takes only the panes' input, and leaves them in view. */
  fill?(sheet: Sheet): Point | undefined;
  /** It fills the bar's row too. */
  readonly coversBar?: boolean;
  /** As a rule it closes the page, so that what a binding does can be seen. Resolves to whether the command is to run. */
  beforeCommand(words: readonly string[]): Promise<boolean>;
}

/** What is always in view beside the panes. */
export interface Sidebar {
  fill(sheet: Sheet): void;
  /** Returns the command that a click is to run. */
  mouse(event: Mouse): string[] | undefined;
}

export interface OverlayHost<Result> {
  close: (result?: Result) => void;
  redraw: () => void;
}

export const isCancelKey = (key: Key): boolean => ['Escape', 'C-[', 'C-c', 'C-g'].includes(keyName(key));

/** Returns -1 for a turn of the wheel up, 1 for one down, and 0 for any other event. */
export const wheelStep = ({button}: Mouse): number =>
  button === WHEEL_UP ? -1 : button === WHEEL_DOWN ? 1 : 0;

export const isClickIn = (rect: Rect, event: Mouse): boolean =>
  event.action === 'press' && event.button === LEFT_BUTTON && contains(rect, event);

/** A narrower margin would show only a sliver of broken words from the panes, so the frame takes the full width. */
const LEAST_MARGIN = 5;

/** The most that a frame can hold: it leaves the bar in view. */
export function largestContent({cols, rows}: Size): Size {
  return {cols: Math.max(1, cols - 4), rows: Math.max(1, rows - 3)};
}

/** Centres a frame around content of the wanted size, or as much of it as fits. Returns the content's place. */
export function drawFrame(
  {chrome, theme}: Surface,
  wanted: Size,
  {title, hints}: {title: string; hints: string},
): Rect {
  const most = largestContent(chrome.size);
  const cols = wanted.cols > most.cols - 2 * LEAST_MARGIN ? most.cols : wanted.cols;
  const size = {cols, rows: clamp(wanted.rows, 1, most.rows)};
  const centre = (outer: number, inner: number): number => Math.max(0, Math.floor((outer - inner) / 2));
  const frame = {
    x: centre(chrome.size.cols, size.cols + 4),
    y: centre(chrome.size.rows - 1, size.rows + 2),
    cols: size.cols + 4,
    rows: size.rows + 2,
  };
  chrome.fill(frame, '', {frame: theme.accent});
  if (title) chrome.text(frame.x + 1, frame.y, ` ${cut(title, size.cols)} `, theme.bold);
  chrome.text(frame.x + 1, frame.y + frame.rows - 1, ` ${cut(hints, size.cols)} `, theme.dim);
  return {x: frame.x + 2, y: frame.y + 1, ...size};
}
