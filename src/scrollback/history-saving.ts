/**
 * Writes a pane's history to its files, and reads it back after a stop or a crash.
 *
 * A save appends to the segments and then replaces the tail, so a crash in between leaves lines that are in both, and
 * replay takes them once. An erase makes line numbers go back and be used again, and the old tail would then not fit
 * the new segments. So the next save first writes a bridging tail, and only then removes the erased segments.
 * Lines that a resize takes back to the screen go the same way, and the rest of their segment is written anew.
 *
 * Between two such saves, a small change only amends the tail, which costs no sync of the pane's own.
 */
import {RULE, STYLE, type Styled} from '../base/styled-text.js';
import {GAP, type Tail} from './amended-tail.js';
import {recycle, type Run, RUN_BYTES} from './batch.js';
import type {HistoryFiles} from './history-files.js';
import type {Segment, SegmentReader} from './segment-reader.js';

/** A history opens these operations on its lines to its saver, and to nothing else. */
export interface NumberedLines {
  segments(): readonly Segment[];
  /** Withheld lines count as kept. */
  firstKept(): number;
  end(): number;
  line(number: number): Styled;
  setSegments(segments: Segment[]): void;
  setEnd(end: number): void;
  append(line: Styled): void;
  dropFrom(line: number): void;
  pack(): void;
  closeSegment(): void;
  grow(segment: Segment, bytes: number): void;
  trim(): void;
}

/** A restart hands these fields from one server to the next, so their names must not change. */
export interface LiveSaving {
  doomed: Set<number>;
  rewound: boolean;
  refused: boolean;
  /** Those of `doomed` that are only being replaced. */
  replaced?: Set<number>;
}

const NEWER = `${STYLE}2m[earlier output was stored by a newer Reprise, and is left as it is; upgrade, or run clear-history, to save this pane's output again]${STYLE}m`;

/** This is more than any screen holds. What lies past it is a flood, which is not worth writing twice. */
const MAX_BRIDGED_BYTES = 1024 * 1024;

/**
 * Once line numbers have gone back, the old tail fits no new segment and the new tail no old one. This one
 * fits whatever a crash leaves between the two, since it holds the unsaved runs as well.
 */
function bridgingTail(tail: Tail, unsaved: readonly Run[]): Tail {
  let bytes = 0;
  const runs = unsaved.filter(({lines}) => (bytes += lines.length) <= MAX_BRIDGED_BYTES);
  const first = Math.min(unsaved[0]?.first ?? tail.first, tail.idleFrom ?? Infinity);
  const lines = runs
    .flatMap(run => run.lines.toString().split('\n'))
    .concat(runs.length === unsaved.length ? tail.lines : [])
    .slice(0, (tail.idleFrom ?? Infinity) - first);
  // A divider at the end is dropped, since the replay draws its own.
  if (lines.at(-1)?.endsWith(RULE)) lines.pop();
  return {first, lines, supersedes: true};
}

/** Each amendment packs a run of its own, and a segment of such short records would be slow to seal and to read. */
function joinLastRuns(runs: Run[]): void {
  const [before, last] = runs.slice(-2);
  if (!before || !last || before.lines.length + last.lines.length > RUN_BYTES / 4) return;
  runs.splice(-2, 2, {
    first: before.first,
    lines: Buffer.concat([before.lines, Buffer.from('\n'), last.lines]),
  });
}

/** A set of segments is taken whole, since a later segment of the same name may be dropped before these are gone. */
function takeAll(firsts: Set<number>): number[] {
  const taken = [...firsts];
  firsts.clear();
  return taken;
}

export class HistorySaver {
  /** The tail's file counts toward the history's limit. */
  tailBytes = 0;
  /** The files are in a newer format, and are neither read nor written. */
  refused = false;
  /** The segments that start at these lines have been dropped, and a save is to remove their files. */
  #toRemove = new Set<number>();
  /** These segments' files hold lines that are still wanted, so they stay until a bridging tail has those lines. */
  #replaced = new Set<number>();
  /** While these counts differ, line numbers have gone back since the tail on disk was written. */
  #rewinds = 0;
  #rewindsSaved = 0;
  /** The first line that was still on the screen at the last write. It is undefined unless that write went well. */
  #screenWrittenFrom: number | undefined;

  constructor(
    private readonly lines: NumberedLines,
    private readonly reader: SegmentReader,
    private readonly files: HistoryFiles | undefined,
  ) {}

  noteRewind(): void {
    this.#rewinds++;
  }

  noteReplacing(segments: readonly Segment[]): void {
    this.noteRewind();
    if (this.files) for (const {first} of segments) this.#replaced.add(first);
  }

  eraseReplaced(): void {
    for (const first of takeAll(this.#replaced)) this.#toRemove.add(first);
  }

  removeLater({first}: Segment): void {
    if (this.files) this.#toRemove.add(first);
  }

  handOver(): LiveSaving {
    return {
      doomed: new Set([...this.#toRemove, ...this.#replaced]),
      replaced: new Set([...this.#replaced].filter(first => !this.#toRemove.has(first))),
      rewound: this.#rewinds !== this.#rewindsSaved,
      refused: this.refused,
    };
  }

  inherit({doomed, rewound, refused, replaced = new Set()}: LiveSaving): void {
    this.#toRemove = new Set([...doomed].filter(first => !replaced.has(first)));
    [this.#replaced, this.#rewinds, this.refused] = [replaced, Number(rewound), refused];
  }

  /** Loads the stored lines, less a divider at their end. Returns false if there are no files that it may read. */
  replay(): boolean {
    const {files, lines} = this;
    if (!files) return false;
    this.refused = files.areNewer();
    if (this.refused) {
      lines.append(NEWER);
      return false;
    }
    lines.setSegments(files.segments().map(stored => ({...stored, unsaved: [], onDisk: true, closed: true})));
    const stored = files.readTail();
    const tail = stored === 'damaged' ? undefined : stored;
    if (tail?.supersedes) lines.dropFrom(tail.first);
    const last = lines.segments().at(-1);
    lines.setEnd(last ? last.first + this.reader.read(last).length : (tail?.first ?? 0));
    // A last segment with no readable line would share its file's name with the next segment.
    if (last?.first === lines.end()) lines.dropFrom(last.first);
    if (tail?.idleFrom !== undefined) lines.dropFrom(tail.idleFrom);
    else if (stored === 'damaged' || (tail && tail.first > lines.end()))
      for (const line of [GAP, ...(tail?.lines ?? [])]) lines.append(line);
    else if (tail) this.#appendTail(tail);
    if (lines.line(lines.end() - 1).endsWith(RULE)) lines.dropFrom(lines.end() - 1);
    return true;
  }

  /** The bytes of finished lines that an amendment would leave outside the segments. Undefined if none can be made. */
  get amendedBytes(): number | undefined {
    const isBehind = this.#rewinds !== this.#rewindsSaved || this.#toRemove.size > 0;
    if (this.#screenWrittenFrom === undefined || isBehind || !this.files?.canAmend) return undefined;
    return this.#unsavedRuns.reduce((sum, run) => sum + run.lines.length, 0);
  }

  /** It takes the place of `save`, while `amendedBytes` is defined. After a failure it is not. */
  async amend(screen: Pick<Tail, 'lines' | 'idleFrom'>): Promise<void> {
    const {files, lines} = this;
    const first = this.#screenWrittenFrom ?? 0;
    const finished = this.#unsavedRuns
      .filter(run => run.first >= first)
      .flatMap(run => run.lines.toString().split('\n'));
    this.#screenWrittenFrom = lines.end();
    joinLastRuns(lines.segments().at(-1)?.unsaved ?? []);
    await files
      ?.amendTail({...screen, first, lines: [...finished, ...screen.lines]})
      .catch((error: unknown) => {
        this.#screenWrittenFrom = undefined;
        throw error;
      });
  }

  /** Without `persist` nothing is written, but the files of dropped segments are still removed. */
  async save(screen: Pick<Tail, 'lines' | 'idleFrom'>, persist: boolean): Promise<void> {
    const {files, lines} = this;
    this.#screenWrittenFrom = undefined;
    if (!files || this.refused) return;
    if (persist) lines.pack();
    lines.trim();
    // Lines go on arriving while this runs, so what it writes is fixed now.
    const tail = {first: lines.end(), ...screen};
    const appends = lines
      .segments()
      .filter(({unsaved}) => unsaved.length > 0)
      .map(segment => ({segment, runs: [...segment.unsaved]}));
    const [rewinds, toRemove] = [this.#rewinds, takeAll(this.#toRemove)];
    const replaced = persist ? takeAll(this.#replaced) : [];
    const unsaved = appends.flatMap(({runs}) => runs);
    try {
      if (persist && rewinds !== this.#rewindsSaved) await files.writeTail(bridgingTail(tail, unsaved));
      toRemove.push(...replaced.splice(0));
    } finally {
      for (const first of replaced) this.#replaced.add(first);
      // Files are removed even after a failed write, since erasing is a way to free a full disk.
      await this.#remove(files, toRemove);
    }
    if (!persist) return;
    for (const {segment, runs} of appends) {
      // A segment trimmed meanwhile is skipped. One that a program erased is still written, as this tail follows it.
      if (segment.first < lines.firstKept()) continue;
      const size = await files.append(segment.first, runs);
      for (const run of segment.unsaved.splice(0, runs.length)) recycle(run.lines);
      segment.onDisk = true;
      if (lines.segments().includes(segment)) lines.grow(segment, Math.max(0, size - segment.bytes));
    }
    this.tailBytes = await files.writeTail(tail);
    [this.#rewindsSaved, this.#screenWrittenFrom] = [rewinds, tail.first];
    // Only now are the sizes on disk known. What a program erased meanwhile waits for the next tail.
    lines.trim();
    if (this.#rewinds === rewinds) await this.#remove(files, takeAll(this.#toRemove));
  }

  leaveDisk(): void {
    [this.refused, this.#screenWrittenFrom] = [false, undefined];
    for (const segment of this.lines.segments().filter(({onDisk}) => onDisk)) {
      segment.unsaved.unshift(...(this.files?.readSegment(segment.first) ?? []));
      segment.onDisk = false;
    }
    this.files?.forgetAll();
  }

  /** What is still in memory of a deleted segment stays, and the next save writes it. Returns whether any line is lost. */
  dropMissing(): boolean {
    const {lines, reader} = this;
    this.#screenWrittenFrom = undefined;
    const missing = new Set(this.files?.takeMissing());
    const deleted = lines.segments().filter(({first, onDisk}) => onDisk && missing.has(first));
    if (deleted.length === 0) return false;
    let isAnyLost = false;
    for (const segment of deleted) {
      const cached = reader.cachedWhole(segment);
      if (cached) segment.unsaved = [{first: segment.first, lines: Buffer.from(cached.join('\n'))}];
      else isAnyLost = true;
      const bytes = segment.unsaved.reduce((sum, run) => sum + run.lines.length + 1, 0);
      Object.assign(segment, {bytes, onDisk: false, first: segment.unsaved[0]?.first ?? segment.first});
    }
    // The segment before a lost one shows the gap.
    lines.setSegments(lines.segments().filter(({onDisk, unsaved}) => onDisk || unsaved.length > 0));
    reader.forgetAll();
    lines.closeSegment();
    return isAnyLost;
  }

  get #unsavedRuns(): Run[] {
    return this.lines.segments().flatMap(({unsaved}) => unsaved);
  }

  async #remove(files: HistoryFiles, firsts: readonly number[]): Promise<void> {
    for (const [at, first] of firsts.entries()) {
      await files.removeSegment(first).catch((error: unknown) => {
        for (const left of firsts.slice(at)) this.#toRemove.add(left);
        throw error;
      });
    }
  }

  /** After a crash a segment may hold some of the tail's lines too, or other lines from a redrawn screen. */
  #appendTail(tail: Tail): void {
    const {lines} = this;
    const overlap = lines.end() - tail.first;
    if (
      overlap < tail.lines.length &&
      tail.lines.slice(0, overlap).some((line, at) => line !== lines.line(tail.first + at))
    ) {
      // A segment that reaches past here is read only up to the next one.
      lines.dropFrom(tail.first);
      lines.setEnd(tail.first);
      this.reader.forgetAll();
    }
    for (const line of tail.lines.slice(lines.end() - tail.first)) lines.append(line);
  }
}
