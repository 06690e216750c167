/** Keeps a recap of a transcript of JSON lines as it grows. It runs on the event loop, so it reads only what is new, in slices. */
import {open, stat} from 'node:fs/promises';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {isCompressed} from './compressed.js';
import {parseRecord} from './file-ends.js';
import type {TurnEvent} from './parsing/format.js';
import {type Facts, type Follow, Recap} from './recap.js';
import {type AgentStore, transcriptOf} from './store.js';

export interface RowReader {
  eventsOf(row: never): readonly TurnEvent[];
  factsOf(row: never): Facts | undefined;
}

/** All that a recap needs lies near the end, so what comes before this much is passed over. */
const MOST_BYTES = 2 * 1024 * 1024;
/** Parsing this much takes about a millisecond. */
const SLICE_BYTES = 128 * 1024;
const NEWLINE = 10;

async function readRange(path: string, from: number, to: number): Promise<Buffer> {
  const file = await open(path);
  try {
    const {buffer, bytesRead} = await file.read(Buffer.allocUnsafe(to - from), 0, to - from, from);
    return buffer.subarray(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** A row whose shape makes a reader throw is passed over. */
function addRow(recap: Recap, reader: RowReader, line: string): void {
  const row: {timestamp?: string} | undefined = parseRecord(line);
  if (!row) return;
  try {
    const at = new Date(row.timestamp ?? 0).getTime() || 0;
    recap.add({at, events: reader.eventsOf(row as never), ...reader.factsOf(row as never)});
  } catch {
    return;
  }
}

export function followRows(id: string, store: AgentStore, newReader: () => RowReader): Follow {
  let path: string | undefined;
  let read = {inode: 0, offset: 0, size: 0, recap: new Recap(), reader: newReader()};
  return async ({mayHaveMoved}) => {
    if (mayHaveMoved) path = await transcriptOf(store, id);
    const stats =
      path === undefined || isCompressed(path) ? undefined : await stat(path).catch(() => undefined);
    if (path === undefined || !stats?.isFile()) return read.recap;
    // An agent's own rewind cuts the file short, or starts another.
    if (stats.ino !== read.inode || stats.size < read.size)
      read = {inode: stats.ino, offset: 0, size: 0, recap: new Recap(), reader: newReader()};
    if (stats.size === read.size) return read.recap;
    const from = Math.max(read.offset, stats.size - MOST_BYTES);
    const bytes = await readRange(path, from, stats.size).catch(() => undefined);
    if (!bytes) return read.recap;
    let [start, sliceStart] = [0, 0];
    for (let end = bytes.indexOf(NEWLINE); end >= 0; end = bytes.indexOf(NEWLINE, start)) {
      addRow(read.recap, read.reader, bytes.toString('utf8', start, end));
      start = end + 1;
      if (start - sliceStart < SLICE_BYTES) continue;
      sliceStart = start;
      await nextTurn();
    }
    [read.offset, read.size] = [from + start, stats.size];
    return read.recap;
  };
}
