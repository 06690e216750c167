/** Streams a file of JSON lines in bounded memory. A torn, foreign or giant line costs only itself. */
import {Failure} from '../../base/failure.js';
import {parseRecord} from '../file-ends.js';
import {bytesAt, openTranscript} from './bytes.js';
import type {Step, TurnEvent} from './format.js';

export interface Row<Record> {
  record: Record;
  path: string;
  /** `offset` and `length` give the row's bytes in the file, without the newline. */
  offset: number;
  length: number;
  /** A row that was written before its parent is cut at the parent's offset, which is given here. */
  at?: number;
}

/** These markers stand for the record of a line that could not be read. A last line still being written gives no row. */
const [DAMAGED, TOO_LONG] = [Object.freeze({}), Object.freeze({})];

export const isUnread = (record: unknown): boolean => record === DAMAGED || record === TOO_LONG;

const CHUNK_BYTES = 256 * 1024;
/** In a line longer than one chunk, each string is cut to this length, so the line keeps its shape. */
const MAX_STRING_BYTES = 1024 * 1024;
/** A line that is still this long with its strings cut is not read. */
const MAX_LINE_BYTES = 16 * 1024 * 1024;
const [NEWLINE, QUOTE, BACKSLASH, U] = [10, 34, 92, 117];
const CUT_MARK = Buffer.from('… [cut]');

/** A new buffer for each of thousands of small files would keep the collector busy. */
const spareBuffers: Buffer[] = [];

/** Collects a line that spans chunks, and cuts its long strings. */
class LongLine {
  #parts: Buffer[] = [];
  #kept = 0;
  /** Counts the bytes read of the current JSON string, and is -1 outside a string. */
  #inString = -1;
  /** Counts the bytes left of an escape, which must not be cut in two. It is -1 just after the backslash. */
  #escape = 0;
  #cutting = false;

  add(bytes: Buffer): void {
    let from = 0;
    for (let at = 0; at < bytes.length; at++) {
      const byte = bytes[at] ?? 0;
      if (this.#inString < 0) this.#inString = byte === QUOTE ? 0 : -1;
      else if (this.#escape !== 0) this.#escape = this.#escape > 0 ? this.#escape - 1 : byte === U ? 4 : 0;
      else if (byte === QUOTE) {
        if (this.#cutting) from = at;
        this.#inString = -1;
        this.#cutting = false;
      } else {
        if (++this.#inString > MAX_STRING_BYTES && !this.#cutting && (byte & 0xc0) !== 0x80) {
          this.#keep(bytes.subarray(from, at));
          this.#keep(CUT_MARK);
          this.#cutting = true;
        }
        if (byte === BACKSLASH) this.#escape = -1;
      }
    }
    if (!this.#cutting) this.#keep(bytes.subarray(from));
  }

  get text(): string | undefined {
    return this.#kept > MAX_LINE_BYTES ? undefined : Buffer.concat(this.#parts).toString();
  }

  #keep(bytes: Buffer): void {
    this.#kept += bytes.length;
    if (this.#kept <= MAX_LINE_BYTES) this.#parts.push(Buffer.from(bytes));
    else this.#parts = [];
  }
}

function recordIn(line: string | undefined, isEnded: boolean): object | undefined {
  if (line === undefined) return TOO_LONG;
  // A power cut can leave zeros before the next row. Trimming takes off the byte order mark that an editor may add.
  const text = line.slice(line.lastIndexOf('\0') + 1).trim();
  return text === '' ? undefined : (parseRecord(text) ?? (isEnded ? DAMAGED : undefined));
}

/** Reading blocks, so this is for a worker. `wanted` is asked of each line's offset, before the line is parsed. */
export function* rowsOf<Record>(
  path: string,
  {
    from = 0,
    end = Infinity,
    wanted,
  }: {from?: number; end?: number; wanted?: (offset: number) => boolean} = {},
): Generator<Row<Record>> {
  const file = openTranscript(path);
  const buffer = spareBuffers.pop() ?? Buffer.allocUnsafe(CHUNK_BYTES);
  let long: LongLine | undefined;
  try {
    for (let position = from, offset = from; ;) {
      const chunk = file.read(
        buffer.subarray(0, Math.max(0, Math.min(CHUNK_BYTES, end - position))),
        position,
      );
      const isLast = chunk.length < CHUNK_BYTES;
      let start = 0;
      for (
        let stop = chunk.indexOf(NEWLINE);
        stop >= 0 || (isLast && start <= chunk.length);
        stop = chunk.indexOf(NEWLINE, start)
      ) {
        if (stop < 0) stop = chunk.length;
        long?.add(chunk.subarray(start, stop));
        const record =
          (wanted?.(offset) ?? true) &&
          recordIn(long ? long.text : chunk.toString('utf8', start, stop), stop < chunk.length);
        if (record) yield {record: record as Record, path, offset, length: position + stop - offset};
        [long, start, offset] = [undefined, stop + 1, position + stop + 1];
      }
      if (isLast) return;
      // An unfinished line is read again from its start, unless it fills the chunk.
      if (start === 0 && (wanted?.(offset) ?? true)) (long ??= new LongLine()).add(chunk);
      position += start || chunk.length;
    }
  } finally {
    spareBuffers.push(buffer);
    file.close();
  }
}

/** A line that could not be read, and a record that has not the shape that `eventsOf` expects, count as unknown. */
export function eventsIn<Record>(record: Record, eventsOf: (record: Record) => TurnEvent[]): TurnEvent[] {
  if (isUnread(record))
    return [{kind: 'unknown', type: record === DAMAGED ? 'damaged line' : 'overlong line'}];
  try {
    return eventsOf(record);
  } catch {
    return [{kind: 'unknown', type: 'row of another shape'}];
  }
}

export function* stepsOf<Record>(
  rows: Iterable<Pick<Row<Record>, 'record' | 'offset' | 'at'>>,
  eventsOf: (record: Record) => TurnEvent[],
): Generator<Step> {
  for (const {record, offset, at = offset} of rows) {
    const events = eventsIn(record, eventsOf);
    if (events.length > 0) yield {at, events};
  }
}

/** A branch throws this failure where it would have to leave out a part of the turns that it keeps. */
export const wouldLose = (what: string): Failure =>
  new Failure(
    `a branch would lose ${what}, which Reprise does not understand; the conversation can still be resumed, and a newer Reprise may branch it`,
  );

/** Returns false for a damaged line, which the agent cannot read either. Throws for a line that only Reprise cannot read. */
export function isCopied({record}: Pick<Row<unknown>, 'record'>): boolean {
  if (record === TOO_LONG) throw wouldLose(`a line of over ${MAX_LINE_BYTES / 1024 / 1024} MB`);
  return record !== DAMAGED;
}

/** A row's own bytes and its newline, with each JSON string that is exactly a key of `renames` replaced. */
export function copyOf({path, offset, length}: Row<unknown>, renames: ReadonlyMap<string, string>): Buffer {
  const bytes = bytesAt(path, offset, length);
  const quoted = (text: string): string => Buffer.from(JSON.stringify(text)).toString('latin1');
  const line = [...renames].reduce(
    (text, [from, to]) => text.replaceAll(quoted(from), () => quoted(to)),
    bytes.toString('latin1'),
  );
  return Buffer.from(`${line}\n`, 'latin1');
}

export function* copiesBefore(
  rows: Iterable<Row<unknown>>,
  before: number,
  renames: ReadonlyMap<string, string>,
): Generator<Buffer> {
  for (const row of rows) if ((row.at ?? row.offset) < before && isCopied(row)) yield copyOf(row, renames);
}

export const jsonLine = (record: object): string => `${JSON.stringify(record)}\n`;
