export interface Size {
  cols: number;
  rows: number;
}

/** Cells count from 0 at the top left. */
export interface Point {
  x: number;
  y: number;
}

export interface Rect extends Point, Size {}

export type Side = 'left' | 'right' | 'up' | 'down';

export function contains(rect: Rect, {x, y}: Point): boolean {
  return x >= rect.x && x < rect.x + rect.cols && y >= rect.y && y < rect.y + rect.rows;
}

/** `low` wins when the bounds cross. */
export function clamp(value: number, low: number, high: number): number {
  return Math.max(low, Math.min(high, value));
}
