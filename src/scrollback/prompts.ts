/** Finds prompts, and what commands printed, by a shell's marks. */
import {RULE} from '../base/styled-text.js';
import {MARK, type MarkKind, marksIn} from '../terminal/shell-marks.js';
import type {Direction} from './motions.js';
import {Slices} from './search.js';
import {compare, type Place, type TextGrid} from './text-grid.js';

interface Found {
  kind: MarkKind | 'divider';
  place: Place;
}

/** `to` is not included. */
export interface Output {
  from: Place;
  to: Place;
}

/** zsh ends an unfinished last line with a sign of its own, in this style, before any hook can mark the end. */
const ZSH_LINE_END = {text: /^[%#]$/, style: '1;7'};

export class Prompts {
  readonly #slices = new Slices();

  /** Once `signal` aborts, the results mean nothing. */
  constructor(
    private readonly grid: TextGrid,
    private readonly signal: AbortSignal,
  ) {}

  /** The start of the `count`th prompt on another line than `from`, or of the farthest if there are fewer. */
  async next(from: Place, direction: Direction, count: number): Promise<Place | undefined> {
    const places: Place[] = [];
    for await (const {kind, place} of this.#marks(from.line + direction, direction))
      if (kind === MARK.prompt && places.push(place) === count) break;
    return places.at(-1);
  }

  async areMarked(): Promise<boolean> {
    return (await this.next({line: this.grid.text.end, cell: 0}, -1, 1)) !== undefined;
  }

  /** The output of the command at a place, which may be empty. At the last prompt it is the last command's. */
  async outputAt(cursor: Place): Promise<Output | undefined> {
    let isAtLastPrompt = false;
    for await (const {kind, place} of this.#marks(cursor.line, -1)) {
      if (compare(place, cursor) > 0) continue;
      if (kind === 'divider' && !isAtLastPrompt) return undefined;
      if (kind !== MARK.prompt && kind !== MARK.output) continue;
      const {output, hasRun, isLast} = await this.#command(place, kind);
      if (hasRun) return output;
      // Prompts at which nothing was run lie between the last one and the last command.
      isAtLastPrompt ||= isLast;
      if (!isAtLastPrompt) return output;
    }
    return undefined;
  }

  /** Reads on from a command's first mark. If the shell marks no output, that begins under the last marked line. */
  async #command(start: Place, first: MarkKind): Promise<{output: Output; hasRun: boolean; isLast: boolean}> {
    const {end} = this.grid.text;
    let from = {line: start.line + 1, cell: 0};
    let [hasBegun, hasRun] = [false, false];
    let closing: Found | undefined;
    for await (const found of this.#marks(start.line, 1)) {
      const {kind, place} = found;
      if (!hasBegun) hasBegun = kind === first && place.cell === start.cell;
      else if (kind === MARK.prompt || kind === 'divider' || (kind === MARK.end && hasRun)) closing = found;
      if (closing) break;
      if (!hasBegun || hasRun || kind === MARK.end) continue;
      hasRun = kind === MARK.output;
      from = hasRun ? place : {line: place.line + 1, cell: 0};
    }
    const output = this.#trimmed(from, closing?.place ?? {line: end, cell: 0});
    const isLast = closing?.kind !== MARK.prompt;
    return {output, isLast, hasRun: hasRun || (!isLast && compare(output.from, output.to) < 0)};
  }

  /** Leaves out the newline of the command line, and the blank lines at the end. */
  #trimmed(start: Place, end: Place): Output {
    const {grid} = this;
    const isAfterCommand = start.cell > 0 && start.cell >= grid.length(start.line);
    const from = isAfterCommand ? {line: start.line + 1, cell: 0} : start;
    for (let {line} = end; line >= from.line; line--) {
      const length = grid.length(line);
      let cell = line === end.line ? Math.min(end.cell, length) : length;
      const last = grid.wrapped(line).cells[cell - 1];
      if (last?.style === ZSH_LINE_END.style && ZSH_LINE_END.text.test(last.text)) cell--;
      if (cell > 0) return {from, to: {line, cell}};
    }
    return {from, to: from};
  }

  async *#marks(from: number, direction: Direction): AsyncGenerator<Found> {
    const {text} = this.grid;
    for (let line = from; line >= text.first && line < text.end; line += direction) {
      if (this.#slices.isOver()) await this.#slices.next();
      if (this.signal.aborted) return;
      const styled = text.line(line);
      if (styled.endsWith(RULE)) yield {kind: 'divider', place: {line, cell: 0}};
      const marks = marksIn(styled);
      for (const {kind, x} of direction > 0 ? marks : marks.reverse()) yield {kind, place: {line, cell: x}};
    }
  }
}
