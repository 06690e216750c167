/**
 * The finished lines of one pane, numbered from its first line ever, oldest dropped first.
 *
 * Lines collect in a batch, are packed into runs, and belong to a segment. A run stays in memory
 * until `save` has it on disk, so with no disk the same history simply lives in memory under the
 * same limit. history-saving.ts decides what is written when, and reads it back.
 */
import {CONTINUES, RULE, STYLE, type Styled} from '../base/styled-text.js';
import {Batch, type Run, RUN_BYTES} from './batch.js';
import type {HistoryFiles} from './history-files.js';
import {HistorySaver, type LiveSaving, type NumberedLines} from './history-saving.js';
import {type Segment, SegmentReader} from './segment-reader.js';

/** A restart hands over the lines that are not on disk, and the list of the segments that are. */
export interface LiveHistory extends LiveSaving {
  segments: Segment[];
  unfinished: Styled | undefined;
  end: number;
  divider: number | undefined;
  /** A 0.1.0 server does not send this field. */
  shownFrom?: number;
}

/** The next time that lines are taken back. A reader holds on to it, and so finds the lines whenever it looks again. */
export interface Taking {
  done?: {first: number; lines: readonly Styled[]; next: Taking};
}

/** A longer line is stored in pieces, so that output with no newline cannot fill memory. */
const MAX_LINE_BYTES = 16 * 1024;
/** History is read and dropped by segments. One takes about a millisecond to read, and 100 MB makes 400 files. */
const SEGMENT_BYTES = 256 * 1024;

const ruleLine = (text: string): Styled => `${STYLE}2m── ${text} ──${STYLE}m${RULE}`;

export class History {
  /** While this is off, nothing new is written. What is on disk is still read, and still dropped in its turn. */
  persist = true;
  limitBytes = Infinity;
  nextTaking: Taking = {};
  #segments: Segment[] = [];
  readonly #batch = new Batch();
  #bytes = 0;
  #end = 0;
  #divider: number | undefined;
  readonly #reader: SegmentReader;
  readonly #saver: HistorySaver;
  /** The lines before this one were stored earlier and are withheld. They keep their place, for a later replay. */
  #shownFrom = 0;

  constructor(private readonly files?: HistoryFiles) {
    const lines: NumberedLines = {
      segments: () => this.#segments,
      firstKept: () => this.#firstKept,
      end: () => this.#end,
      line: number => this.line(number),
      setSegments: segments => this.#setSegments(segments),
      setEnd: end => (this.#end = end),
      append: line => this.append(line),
      dropFrom: line => this.#dropFrom(line),
      pack: () => this.#pack(),
      closeSegment: () => this.#closeSegment(),
      grow: (segment, bytes) => this.#grow(segment, bytes),
      trim: () => this.#trim(),
    };
    this.#reader = new SegmentReader(files);
    this.#saver = new HistorySaver(lines, this.#reader, files);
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
    if (!this.#saver.replay() || this.first === this.#end) return;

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
      shownFrom: this.#shownFrom,
      ...this.#saver.handOver(),
    };
  }

  /** Takes over a running server's history. It is called in the place of `replay`. */
  inherit({segments, unfinished, end, divider, shownFrom = 0, ...saving}: LiveHistory): void {
    this.#setSegments(segments);
    [this.#end, this.#divider, this.#shownFrom] = [end, divider, shownFrom];
    if (unfinished !== undefined) this.#batch.extend(Buffer.from(unfinished));
    this.#saver.inherit(saving);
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

  finishUnfinished(): void {
    if (this.#batch.unfinishedBytes !== undefined) this.#finishLine();
  }

  /**
   * The lines that `takeBack` can remove, from the unfinished one back to `floor`. They stop short of the divider,
   * and of a segment that cannot be read whole, since writing that one again would make its loss final.
   */
  *lastLines(floor: number): Generator<Styled, void> {
    const {unfinished} = this;
    if (unfinished !== undefined) yield unfinished;
    const first = Math.max(floor, this.first, (this.#divider ?? -1) + 1);
    for (let at = this.#end - 1, whole = this.#end - this.#batch.count; at >= first; at--) {
      if (at < whole) {
        const read = this.#wholeSegmentAt(at);
        if (!read) return;
        whole = read.first;
      }
      yield this.line(at);
    }
  }

  /** Removes the first `count` of `lastLines`, which return to the screen. */
  takeBack(count: number): void {
    if (count === 0) return;
    const first = this.#end - count + Number(this.#batch.unfinishedBytes !== undefined);
    this.dropUnfinished();
    if (first === this.#end) return;
    const lines = Array.from({length: this.#end - first}, (_, at) => this.line(first + at));
    const next = {};
    [this.nextTaking.done, this.nextTaking] = [{first, lines, next}, next];
    const cut = lines.length > this.#batch.count ? this.#wholeSegmentAt(first) : undefined;
    this.#batch.dropLast(Math.min(lines.length, this.#batch.count));
    this.#end = first;
    if (!cut) return;
    // A segment's file only grows, so the one that is cut is replaced by what is left of it.
    const dropped = this.#segments.splice(this.#segments.findIndex(({first}) => first === cut.first));
    for (const segment of dropped) this.#forget(segment);
    this.#saver.noteReplacing(dropped);
    if (first > cut.first)
      this.#addRun(
        {first: cut.first, lines: Buffer.from(cut.lines.slice(0, first - cut.first).join('\n'))},
        true,
      );
  }

  /** Adds a whole line. There must be no unfinished line. */
  append(line: Styled): void {
    this.#batch.extend(Buffer.from(line));
    this.#finishLine();
  }

  /** Returns '' for a line that was dropped, is withheld or does not exist yet. */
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

  /** A program that erases the history may erase only what follows the last divider. */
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
    const withheld = this.#segments.filter(({first}) => first < this.#shownFrom);
    this.#discard(this.#segments.splice(0, withheld.length));
    this.#saver.leaveDisk();
  }

  /** Gives up the lines whose files something else has deleted. Returns whether any is lost. */
  dropMissing(): boolean {
    return this.#saver.dropMissing();
  }

  /**
   * Calls must not overlap. After a failure nothing is lost: the next call writes what is left.
   * `idle` lets the next replay drop this divider and what follows it, instead of adding another.
   */
  save(tailLines: Styled[], idle: boolean): Promise<void> {
    return this.#saver.save({lines: tailLines, idleFrom: idle ? this.#divider : undefined}, this.persist);
  }

  /**
   * Saves through the journal, if `mayWait` allows so many bytes of lines to stay outside the segments. Returns
   * undefined if only `save` will do. It may not overlap another call of either.
   */
  amend(tailLines: Styled[], idle: boolean, mayWait: (bytes: number) => boolean): Promise<void> | undefined {
    if (!this.persist) return undefined;
    this.#pack();
    this.#trim();
    const bytes = this.#saver.amendedBytes;
    if (bytes === undefined || !mayWait(bytes)) return undefined;
    return this.#saver.amend({lines: tailLines, idleFrom: idle ? this.#divider : undefined});
  }

  get #firstKept(): number {
    return this.#segments[0]?.first ?? this.#end - this.#batch.count;
  }

  #setSegments(segments: Segment[]): void {
    this.#segments = segments;
    this.#bytes = segments.reduce((sum, {bytes}) => sum + bytes, 0);
  }

  #finishLine(): void {
    this.#batch.finish();
    this.#end++;
    if (this.#batch.finishedBytes >= Math.min(RUN_BYTES, this.limitBytes / 32)) this.#pack();
  }

  #pack(): void {
    if (this.#batch.count === 0) return;
    this.#addRun({first: this.#end - this.#batch.count, lines: this.#batch.take()});
  }

  #addRun(run: Run, startsSegment = false): void {
    let segment = this.#segments.at(-1);
    if (
      !segment ||
      startsSegment ||
      segment.closed ||
      segment.bytes >= Math.min(SEGMENT_BYTES, this.limitBytes / 16)
    ) {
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
    while (this.#bytes + this.#saver.tailBytes > this.limitBytes && this.#segments.length > 1) {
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
    this.#saver.eraseReplaced();
    if (!dropped[0]) return;
    this.#segments.length -= dropped.length;
    this.#end = dropped[0].first;
    this.#saver.noteRewind();
    this.#discard(dropped);
  }

  #discard(segments: readonly Segment[]): void {
    for (const segment of segments) {
      this.#forget(segment);
      this.#saver.removeLater(segment);
    }
  }

  #forget(segment: Segment): void {
    this.#bytes -= segment.bytes;
    this.#reader.forget(segment);
  }

  #wholeSegmentAt(line: number): {first: number; lines: Styled[]} | undefined {
    // Reading a line brings its segment into the cache.
    this.line(line);
    const segment = this.#segments.findLast(({first}) => first <= line);
    const lines = segment && this.#reader.cachedWhole(segment);
    return lines && {first: segment.first, lines};
  }
}
