/**
 * A pane's tail, as its file has it and as the journal has amended it since. Lines that leave the screen stay in it
 * until the pane is next saved whole. A line so keeps its place when the screen scrolls, and an amendment holds only
 * the lines that differ.
 */
import {STYLE, type Styled} from '../base/styled-text.js';

/** The part of a pane's stored history that is replaced whole: what follows its segments. */
export interface Tail {
  first: number;
  lines: Styled[];
  /** The line of the last divider, if nothing has happened in the pane since it was drawn. */
  idleFrom?: number;
  /** Segments that start at or after `first` are being replaced, and count for nothing. */
  supersedes?: true;
}

export const GAP = `${STYLE}2m[some output here could not be read]${STYLE}m`;

export interface Amendment {
  /** It stands for the amendments from the first number to the second, counted from 1. */
  numbers: [first: number, last: number];
  length: number;
  idleFrom?: number;
  /** The lines that differ, by their place in the tail. */
  lines: Record<number, Styled>;
}

export class AmendedTail {
  readonly #first: number;
  readonly #lines: Styled[];
  #idleFrom: number | undefined;
  readonly #changed = new Set<number>();
  #count = 0;

  constructor({first, lines, idleFrom}: Tail) {
    [this.#first, this.#lines, this.#idleFrom] = [first, [...lines], idleFrom];
  }

  /** One amendment that does all that those so far have done. */
  get whole(): Amendment {
    return this.#amendment(1, [...this.#changed]);
  }

  /** Takes the lines from `first` to the tail's end. Returns undefined if nothing differs. */
  amend({first, lines, idleFrom}: Tail): Amendment | undefined {
    const start = first - this.#first;
    const places = lines.flatMap((line, at) => (line === this.#lines[start + at] ? [] : start + at));
    const length = start + lines.length;
    if (places.length === 0 && length === this.#lines.length && idleFrom === this.#idleFrom) return undefined;
    [this.#lines.length, this.#idleFrom] = [length, idleFrom];
    for (const place of places) {
      this.#lines[place] = lines[place - start] ?? '';
      this.#changed.add(place);
    }
    return this.#amendment(++this.#count, places);
  }

  #amendment(first: number, places: readonly number[]): Amendment {
    const {length} = this.#lines;
    const lines = places
      .filter(place => place < length)
      .map(place => [place, this.#lines[place] ?? ''] as const);
    return {
      numbers: [first, this.#count],
      length,
      idleFrom: this.#idleFrom,
      lines: Object.fromEntries(lines),
    };
  }
}

/** Where an amendment is missing, the later ones still count, and a line marks the loss. */
export function withAmendments(tail: Tail, amendments: readonly Amendment[]): Tail {
  const lines: (Styled | undefined)[] = [...tail.lines];
  let [{idleFrom}, applied, isAnyLost] = [tail, 0, false];
  for (const amendment of amendments) {
    const [first, last] = amendment.numbers;
    if (last <= applied) continue;
    isAnyLost = first > 1 && (isAnyLost || first > applied + 1);
    Object.assign(lines, amendment.lines);
    [lines.length, idleFrom, applied] = [amendment.length, amendment.idleFrom, last];
  }
  const known = Array.from(lines).flatMap(
    (line, at) => line ?? (at === 0 || lines[at - 1] !== undefined ? GAP : []),
  );
  return {...tail, idleFrom, lines: isAnyLost && !known.includes(GAP) ? [...known, GAP] : known};
}
