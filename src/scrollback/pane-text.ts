import {setImmediate as nextTurn} from 'node:timers/promises';
import {plainLines, type Styled} from '../base/styled-text.js';
import type {Row} from '../terminal/screen-rows.js';
import type {History} from './history.js';

/** History, divider and screen as one text of logical lines. The screen part is a snapshot. */
export class PaneText {
  readonly #tailStart: number;

  constructor(
    private readonly history: History,
    private readonly tail: readonly Styled[],
  ) {
    this.#tailStart = history.end;
  }

  get first(): number {
    return Math.min(this.history.first, this.#tailStart);
  }

  get end(): number {
    return this.#tailStart + this.tail.length;
  }

  line(number: number): Styled {
    return number < this.#tailStart ? this.history.line(number) : (this.tail[number - this.#tailStart] ?? '');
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
}

export function joinRows(rows: readonly Row[]): Styled[] {
  const lines: Styled[] = [];
  for (const {text, joins} of rows) lines.push(joins ? (lines.pop() ?? '') + text : text);
  return lines;
}

/** The number of rows down to the last that shows anything. */
export function usedRows(rows: readonly Row[]): number {
  return rows.findLastIndex(({text}) => /[^ ]/.test(text)) + 1;
}
