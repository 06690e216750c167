import {setImmediate as nextTurn} from 'node:timers/promises';
import {type Cell, plainText} from '../base/styled-text.js';
import type {Direction} from './motions.js';
import {type Place, type TextGrid, textOf} from './text-grid.js';

/** How long a search may keep keystrokes waiting. */
const SLICE_MS = 1;

/** Cuts a walk through many lines into slices, between which other work runs. */
export class Slices {
  #steps = 0;
  #endsAt = performance.now() + SLICE_MS;

  /** Call this at each step. It reads the clock only now and then. */
  isOver(): boolean {
    return ++this.#steps % 128 === 0 && performance.now() > this.#endsAt;
  }

  async next(): Promise<void> {
    await nextTurn();
    this.#endsAt = performance.now() + SLICE_MS;
  }
}

/** Each match as the index of its first cell and of the cell after it. */
export function matchesIn(cells: readonly Cell[], pattern: RegExp): [number, number][] {
  const found = [...textOf(cells).matchAll(pattern)];
  if (found.length === 0) return [];
  const cellAt = cells.flatMap(({text}, index) => Array<number>(text.length).fill(index));
  return found.map(({index, 0: text}) => [cellAt[index] ?? 0, cellAt[index + text.length] ?? cells.length]);
}

export interface Search {
  pattern: RegExp;
  from: Place;
  direction: Direction;
  signal: AbortSignal;
}

/** The nearest match past `from`, going round the end of the text. */
export async function find(
  grid: TextGrid,
  {pattern, from, direction, signal}: Search,
): Promise<Place | undefined> {
  const {first, end} = grid.text;
  const count = end - first;
  const slices = new Slices();
  for (let distance = 0; distance <= count; distance++) {
    if (slices.isOver()) {
      await slices.next();
      if (signal.aborted) return undefined;
    }
    const line = first + ((from.line - first + direction * distance + count) % count);
    if (plainText(grid.text.line(line)).search(pattern) < 0) continue;
    const starts = matchesIn(grid.wrapped(line).cells, pattern)
      .map(([start]) => start)
      .filter(start => distance > 0 || (start - from.cell) * direction > 0);
    const cell = starts.at(direction > 0 ? 0 : -1);
    if (cell !== undefined) return {line, cell};
  }
  return undefined;
}
