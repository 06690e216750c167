import {setImmediate as nextTurn} from 'node:timers/promises';
import {plainLines, type Styled} from '../base/styled-text.js';
import type {Row} from '../terminal/screen-rows.js';
import {withMarks} from '../terminal/shell-marks.js';
import type {History, Taking} from './history.js';

/** History, divider and screen as one text of logical lines. The screen part is a snapshot. */
export class PaneText {
  readonly end: number;
  #tailStart: number;
  #taking: Taking;

  constructor(
    private readonly history: History,
    private tail: readonly Styled[],
  ) {
    this.#tailStart = history.end;
    this.#taking = history.nextTaking;
    this.end = history.end + tail.length;
  }

  get first(): number {
    return Math.min(this.history.first, this.#catchUp());
  }

  line(number: number): Styled {
    const tailStart = this.#catchUp();
    return number < tailStart ? this.history.line(number) : (this.tail[number - tailStart] ?? '');
  }

  /** The whole text without styles, in pieces, letting other work run between them. */
  async *plain(): AsyncGenerator<string> {
    for (let at = this.first; at < this.end; at = Math.max(at, this.first)) {
      const lines: Styled[] = [];
      for (let length = 0; at < this.end && length < 256 * 1024; at++) {
        const line = this.line(at);
        lines.push(line);
        length += line.length + 1;
      }
      yield plainLines(lines);
      await nextTurn();
    }
  }

  /** Lines that a resize has since taken from history join the snapshot. Returns the number of its first line. */
  #catchUp(): number {
    for (; this.#taking.done; this.#taking = this.#taking.done.next) {
      const {first, lines} = this.#taking.done;
      // If the lines end short of the snapshot, a program has erased those that this text had.
      if (first >= this.#tailStart || first + lines.length < this.#tailStart) continue;
      this.tail = [...lines.slice(0, this.#tailStart - first), ...this.tail];
      this.#tailStart = first;
    }
    return this.#tailStart;
  }
}

export function joinRows(rows: readonly Row[]): Styled[] {
  const lines: Styled[] = [];
  for (const row of rows) lines.push((row.joins ? (lines.pop() ?? '') : '') + withMarks(row));
  return lines;
}

/** The number of rows down to the last that shows anything. */
export function usedRows(rows: readonly Row[]): number {
  return rows.findLastIndex(({text}) => /[^ ]/.test(text)) + 1;
}
