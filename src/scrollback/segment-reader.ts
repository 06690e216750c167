/** Reads a history's segments back one at a time, when asked for, and marks the lines that cannot be read. */
import {CONTINUES, type Styled} from '../base/styled-text.js';
import {GAP} from './amended-tail.js';
import type {Run} from './batch.js';
import type {HistoryFiles} from './history-files.js';

export interface Segment {
  first: number;
  bytes: number;
  unsaved: Run[];
  onDisk: boolean;
  closed: boolean;
}

/** Two segments are cached, for a view that straddles a boundary. */
const CACHED_SEGMENTS = 2;

export class SegmentReader {
  readonly #cache = new Map<Segment, Styled[]>();

  constructor(private readonly files?: HistoryFiles) {}

  /** The result has holes where records are damaged. */
  read(segment: Segment): (Styled | undefined)[] {
    const lines: Styled[] = [];
    const saved = (segment.onDisk && this.files?.readSegment(segment.first)) || [];
    for (const {first, lines: bytes} of [...saved, ...segment.unsaved]) {
      let at = first - segment.first;
      for (const line of bytes.toString().split('\n')) lines[at++] = line;
    }
    return lines;
  }

  /** A line of the segment that reaches up to line `end`. The segment is then cached. */
  line(number: number, segment: Segment, end: number): Styled {
    let found: (Styled | undefined)[];
    try {
      found = this.read(segment);
    } catch {
      // The server is out of descriptors. The gap is not cached, so the lines show once it has some.
      return number === segment.first ? GAP : CONTINUES;
    }
    // One marker stands for each stretch of lost lines.
    const lines = Array.from(
      {length: end - segment.first},
      (_, at) => found[at] ?? (at === 0 || found[at - 1] !== undefined ? GAP : CONTINUES),
    );
    const [oldest] = this.#cache.keys();
    if (oldest && this.#cache.size >= CACHED_SEGMENTS) this.#cache.delete(oldest);
    this.#cache.set(segment, lines);
    return lines[number - segment.first] ?? '';
  }

  cachedLine(number: number): Styled | undefined {
    for (const [segment, lines] of this.#cache) {
      const line = lines[number - segment.first];
      if (line !== undefined) return line;
    }
    return undefined;
  }

  /** Returns undefined unless the segment is cached with no line lost. */
  cachedWhole(segment: Segment): Styled[] | undefined {
    const lines = this.#cache.get(segment);
    return lines?.includes(GAP) ? undefined : lines;
  }

  forget(segment: Segment): void {
    this.#cache.delete(segment);
  }

  forgetAll(): void {
    this.#cache.clear();
  }
}
