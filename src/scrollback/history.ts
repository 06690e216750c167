/**
 * The finished lines of one pane, numbered from its first line ever, oldest dropped first.
 *
 * Lines collect in a batch, are packed into runs, and belong to a segment. A run stays in memory
 * until `save` has it on disk, so with no disk the same history simply lives in memory under the
 * same limit.
 */
import {CONTINUES, RULE, STYLE, type Styled} from '../base/styled-text.js';
import {Batch, recycle, RUN_BYTES} from './batch.js';
import type {HistoryFiles} from './history-files.js';
import {GAP, type Segment, SegmentReader} from './segment-reader.js';
import {bridgingTail, type Tail} from './tail.js';

/** All that is not on disk, and what is. */
export interface LiveHistory {
  segments: Segment[];
  unfinished: Styled | undefined;
  end: number;
  divider: number | undefined;
  doomed: Set<number>;
  rewound: boolean;
  refused: boolean;
  /** Absent from 0.1.0. */
  shownFrom?: number;
}

/** A longer line is stored in pieces, so that output with no newline cannot fill memory. */
const MAX_LINE_BYTES = 16 * 1024;
/** The unit of paging and of dropping: about a millisecond to read, and 400 files to 100 MB. */
const SEGMENT_BYTES = 256 * 1024;

const ruleLine = (text: string): Styled => `${STYLE}2m── ${text} ──${STYLE}m${RULE}`;
const NEWER = `${STYLE}2m[earlier output was stored by a newer Reprise, and is left as it is; upgrade, or run clear-history, to save this pane's output again]${STYLE}m`;

export class History {
  /** Off, nothing new is written. What is on disk is still read, and still dropped in its turn. */
  persist = true;
  limitBytes = Infinity;
  #segments: Segment[] = [];
  readonly #batch = new Batch();
  #bytes = 0;
  #tailBytes = 0;
  #end = 0;
  #divider: number | undefined;
  /** Segments to remove from disk. */
  #doomed = new Set<number>();
  /** How often line numbers have gone back to be used again, and how often the tail on disk knows of. */
  #rewinds = 0;
  #rewindsSaved = 0;
  readonly #reader: SegmentReader;
  /** The files are in a newer format, and are neither read nor written. */
  #refused = false;
  /** The lines before this one were stored earlier and are withheld. They keep their place, for a later replay. */
  #shownFrom = 0;

  constructor(private readonly files?: HistoryFiles) {
    this.#reader = new SegmentReader(files);
  }

  get first(): number {
    return Math.max(this.#firstKept, this.#shownFrom);
  }

  get end(): number {
    return this.#end;
  }

  /** The last line to have left the screen. It has no number yet, and is saved with the tail. */
  get unfinished(): Styled | undefined {
    return this.#batch.unfinished;
  }

  /** Takes up what an earlier server stored, and draws the divider under it. Unless `shown`, none of that can be read. */
  replay(dividerText: string, {shown = true} = {}): void {
    if (!this.files) return;
    this.#refused = this.files.areNewer();
    if (this.#refused) {
      this.append(NEWER);
      return;
    }
    this.#segments = this.files
      .segments()
      .map(stored => ({...stored, unsaved: [], onDisk: true, closed: true}));
    this.#bytes = this.#segments.reduce((sum, {bytes}) => sum + bytes, 0);
    const stored = this.files.readTail();
    const tail = stored === 'damaged' ? undefined : stored;
    if (tail?.supersedes) this.#dropFrom(tail.first);
    const last = this.#segments.at(-1);
    this.#end = last ? last.first + this.#reader.read(last).length : (tail?.first ?? 0);
    // With no line left in it, it would share its name with the next segment.
    if (last?.first === this.#end) this.#dropFrom(this.#end);
    if (tail?.idleFrom === undefined) {
      if (stored === 'damaged' || (tail && tail.first > this.#end)) this.#appendAfterGap(tail?.lines ?? []);
      else if (tail) this.#appendTail(tail);
    } else this.#dropFrom(tail.idleFrom);
    if (this.line(this.#end - 1).endsWith(RULE)) this.#dropFrom(this.#end - 1);
    if (this.first === this.#end) return;

    // A divider has a segment to itself, so that dropping back to either side of it removes whole files.
    this.#closeSegment();
    this.#divider = this.#end;
    this.append(ruleLine(dividerText));
    this.#closeSegment();
    if (!shown) this.#shownFrom = this.#end;
  }

  /** No save may be under way. */
  handOver(): LiveHistory {
    this.#pack();
    return {
      segments: this.#segments,
      unfinished: this.unfinished,
      end: this.#end,
      divider: this.#divider,
      doomed: this.#doomed,
      rewound: this.#rewinds !== this.#rewindsSaved,
      refused: this.#refused,
      shownFrom: this.#shownFrom,
    };
  }

  /** In the place of `replay`. */
  inherit({segments, unfinished, end, divider, doomed, rewound, refused, shownFrom = 0}: LiveHistory): void {
    [this.#segments, this.#end, this.#divider, this.#shownFrom] = [segments, end, divider, shownFrom];
    if (unfinished !== undefined) this.#batch.extend(Buffer.from(unfinished));
    [this.#doomed, this.#rewinds, this.#refused] = [doomed, Number(rewound), refused];
    this.#bytes = segments.reduce((sum, {bytes}) => sum + bytes, 0);
  }

  /** Takes a row that has left the screen, as UTF-8. Its line stays unfinished, since the next row may continue it. */
  addRow(row: Uint8Array, joins: boolean): void {
    const length = this.#batch.unfinishedBytes;
    if (length !== undefined && (!joins || length >= MAX_LINE_BYTES)) {
      if (joins) this.#batch.extend(Buffer.from(CONTINUES));
      this.#finishLine();
    }
    this.#batch.extend(row);
  }

  dropUnfinished(): void {
    this.#batch.unfinishedBytes = undefined;
  }

  /** Adds a whole line. None may be unfinished. */
  append(line: Styled): void {
    this.#batch.extend(Buffer.from(line));
    this.#finishLine();
  }

  /** Empty for a line that is no longer, or not yet, here. */
  line(number: number): Styled {
    if (number < this.#shownFrom) return '';
    const inBatch = number - (this.#end - this.#batch.count);
    if (inBatch >= 0) return this.#batch.line(inBatch);
    const cached = this.#reader.cachedLine(number);
    if (cached !== undefined) return cached;
    const index = this.#segments.findLastIndex(({first}) => first <= number);
    const segment = this.#segments[index];
    if (!segment) return '';
    const end = this.#segments[index + 1]?.first ?? this.#end - this.#batch.count;
    return this.#reader.line(number, segment, end);
  }

  /** What a program may erase: everything after the last divider. */
  eraseToDivider(): void {
    this.dropUnfinished();
    this.#dropFrom(this.#divider === undefined ? 0 : this.#divider + 1);
  }

  clear(): void {
    this.dropUnfinished();
    [this.#divider, this.#shownFrom] = [undefined, 0];
    this.#dropFrom(0);
  }

  /** Brings every saved line back into memory, so that the files can be deleted. What is withheld goes with them. */
  leaveDisk(): void {
    this.#refused = false;
    this.#discard(
      this.#segments.splice(0, this.#segments.filter(({first}) => first < this.#shownFrom).length),
    );
    for (const segment of this.#segments.filter(({onDisk}) => onDisk)) {
      segment.unsaved.unshift(...(this.files?.readSegment(segment.first) ?? []));
      segment.onDisk = false;
    }
    this.files?.forgetAll();
  }

  /**
   * Gives up the segments whose files something else has deleted, but for what is still in memory, which the next
   * save writes. Returns whether any line is lost.
   */
  dropMissing(): boolean {
    const missing = new Set(this.files?.takeMissing());
    const deleted = this.#segments.filter(({first, onDisk}) => onDisk && missing.has(first));
    if (deleted.length === 0) return false;
    let isAnyLost = false;
    for (const segment of deleted) {
      const cached = this.#reader.cachedWhole(segment);
      if (cached) segment.unsaved = [{first: segment.first, lines: Buffer.from(cached.join('\n'))}];
      else isAnyLost = true;
      const bytes = segment.unsaved.reduce((sum, {lines}) => sum + lines.length + 1, 0);
      this.#bytes += bytes - segment.bytes;
      Object.assign(segment, {bytes, onDisk: false, first: segment.unsaved[0]?.first ?? segment.first});
    }
    // The segment before a lost one shows the gap.
    this.#segments = this.#segments.filter(({onDisk, unsaved}) => onDisk || unsaved.length > 0);
    this.#reader.forgetAll();
    this.#closeSegment();
    return isAnyLost;
  }

  /**
   * Calls must not overlap. After a failure nothing is lost: the next call writes what is left.
   * `idle` lets the next replay drop this divider and what follows it, instead of adding another.
   */
  async save(tailLines: Styled[], idle: boolean): Promise<void> {
    const {files} = this;
    if (!files || this.#refused) return;
    if (this.persist) this.#pack();
    this.#trim();
    // Lines go on arriving while this runs, so what it writes is fixed now.
    const tail = {first: this.#end, lines: tailLines, idleFrom: idle ? this.#divider : undefined};
    const appends = this.#segments
      .filter(({unsaved}) => unsaved.length > 0)
      .map(segment => ({segment, runs: [...segment.unsaved]}));
    const [rewinds, doomed, persist] = [this.#rewinds, this.#takeDoomed(), this.persist];
    const unsaved = appends.flatMap(({runs}) => runs);
    try {
      if (persist && rewinds !== this.#rewindsSaved) await files.writeTail(bridgingTail(tail, unsaved));
    } finally {
      // Even after a failure, since erasing is a way to free a full disk.
      await this.#remove(files, doomed);
    }
    if (!persist) return;
    for (const {segment, runs} of appends) {
      // One that a program has erased meanwhile is still written, because this tail follows it.
      if (segment.first < this.#firstKept) continue;
      const size = await files.append(segment.first, runs);
      for (const {lines} of segment.unsaved.splice(0, runs.length)) recycle(lines);
      segment.onDisk = true;
      if (this.#segments.includes(segment)) this.#grow(segment, Math.max(0, size - segment.bytes));
    }
    this.#tailBytes = await files.writeTail(tail);
    this.#rewindsSaved = rewinds;
    // Only now are the sizes on disk known. What a program erased meanwhile waits for the next tail.
    this.#trim();
    if (this.#rewinds === rewinds) await this.#remove(files, this.#takeDoomed());
  }

  get #firstKept(): number {
    return this.#segments[0]?.first ?? this.#end - this.#batch.count;
  }

  /** All at once, since a later segment of the same name may be doomed before these are gone. */
  #takeDoomed(): number[] {
    const doomed = [...this.#doomed];
    this.#doomed.clear();
    return doomed;
  }

  async #remove(files: HistoryFiles, doomed: readonly number[]): Promise<void> {
    for (const [at, first] of doomed.entries()) {
      await files.removeSegment(first).catch((error: unknown) => {
        for (const left of doomed.slice(at)) this.#doomed.add(left);
        throw error;
      });
    }
  }

  /** A crash may have left some of its lines in a segment too, or others in their place, from a redrawn screen. */
  #appendTail({first, lines}: Tail): void {
    const overlap = this.#end - first;
    if (
      overlap < lines.length &&
      lines.slice(0, overlap).some((line, at) => line !== this.line(first + at))
    ) {
      // A segment that reaches past here is read only up to the next one.
      this.#dropFrom(first);
      this.#end = first;
      this.#reader.forgetAll();
    }
    for (const line of lines.slice(this.#end - first)) this.append(line);
  }

  #appendAfterGap(lines: readonly Styled[]): void {
    for (const line of [GAP, ...lines]) this.append(line);
  }

  #finishLine(): void {
    this.#batch.finish();
    this.#end++;
    if (this.#batch.finishedBytes >= Math.min(RUN_BYTES, this.limitBytes / 32)) this.#pack();
  }

  #pack(): void {
    if (this.#batch.count === 0) return;
    const run = {first: this.#end - this.#batch.count, lines: this.#batch.take()};
    let segment = this.#segments.at(-1);
    if (!segment || segment.closed || segment.bytes >= Math.min(SEGMENT_BYTES, this.limitBytes / 16)) {
      segment = {first: run.first, bytes: 0, unsaved: [], onDisk: false, closed: false};
      this.#segments.push(segment);
    }
    segment.unsaved.push(run);
    this.#reader.forget(segment);
    this.#grow(segment, run.lines.length + 1);
  }

  #grow(segment: Segment, bytes: number): void {
    segment.bytes += bytes;
    this.#bytes += bytes;
    this.#trim();
  }

  #trim(): void {
    while (this.#bytes + this.#tailBytes > this.limitBytes && this.#segments.length > 1) {
      this.#discard(this.#segments.splice(0, 1));
    }
  }

  #closeSegment(): void {
    this.#pack();
    const last = this.#segments.at(-1);
    if (last) last.closed = true;
  }

  /** Drops the segments that start at or after a line. */
  #dropFrom(line: number): void {
    this.#closeSegment();
    const dropped = this.#segments.filter(({first}) => first >= line);
    if (!dropped[0]) return;
    this.#segments.length -= dropped.length;
    this.#end = dropped[0].first;
    this.#rewinds++;
    this.#discard(dropped);
  }

  #discard(segments: readonly Segment[]): void {
    for (const segment of segments) {
      this.#bytes -= segment.bytes;
      this.#reader.forget(segment);
      if (this.files) this.#doomed.add(segment.first);
    }
  }
}
