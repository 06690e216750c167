/** Finds the changes of setup in a transcript of JSON lines. It reads from the end, a little at a time, as it runs on the event loop. */
import {open} from 'node:fs/promises';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {decompressedPart, isCompressed} from './compressed.js';
import {parseRecord} from './file-ends.js';
import type {DatedChange, SetupChange} from './setup.js';
import {type AgentStore, transcriptOf} from './store.js';

const CHUNK_BYTES = 256 * 1024;
/** Agents restate their setup with each turn, so rows further back than this seldom add anything. */
const MAX_BYTES = 32 * 1024 * 1024;
/** A longer line is an image or a tool's output, and parsing it would hold up keystrokes. */
const MAX_LINE_BYTES = 2 * 1024 * 1024;
const NEWLINE = 10;

interface Chunk {
  buffer: Buffer;
  isFirst: boolean;
}

async function* chunksFromEnd(path: string): AsyncGenerator<Chunk> {
  const file = await open(path);
  try {
    const {size} = await file.stat();
    for (let end = size; end > 0 && size - end < MAX_BYTES; end -= CHUNK_BYTES) {
      const from = Math.max(0, end - CHUNK_BYTES);
      const {buffer} = await file.read(Buffer.alloc(end - from), 0, end - from, from);
      yield {buffer, isFirst: from === 0};
    }
  } finally {
    await file.close();
  }
}

async function* decompressedChunksFromEnd(path: string): AsyncGenerator<Chunk> {
  const tail = await decompressedPart(path, MAX_BYTES, true);
  for (let end = tail.length; end > 0; end -= CHUNK_BYTES) {
    const from = Math.max(0, end - CHUNK_BYTES);
    await nextTurn();
    yield {buffer: tail.subarray(from, end), isFirst: from === 0};
  }
}

/** Yields the whole lines of each chunk, the last line first. */
async function* linesFromEnd(path: string): AsyncGenerator<string[]> {
  let unfinished = Buffer.alloc(0);
  const chunks = isCompressed(path) ? decompressedChunksFromEnd(path) : chunksFromEnd(path);
  for await (const {buffer, isFirst} of chunks) {
    const bytes = Buffer.concat([buffer, unfinished.length < MAX_LINE_BYTES ? unfinished : Buffer.alloc(0)]);
    const start = isFirst ? 0 : bytes.indexOf(NEWLINE) + 1 || bytes.length;
    unfinished = bytes.subarray(0, start);
    yield bytes.toString('utf8', start).split('\n').reverse();
  }
}

/** A row whose shape makes `changeOf` throw is skipped. */
function changeIn<Change>(record: object, changeOf: (row: never) => Change | undefined): Change[] {
  try {
    const change = changeOf(record as never);
    return change === undefined ? [] : [change];
  } catch {
    return [];
  }
}

/** A row with no `timestamp` is dated by the row before it, so that it never overrules what was learned later. */
export async function changesInTranscript<Change extends SetupChange>(
  id: string,
  store: AgentStore,
  since: number,
  changeOf: (row: never) => Change | undefined,
): Promise<(Change & DatedChange)[]> {
  const path = await transcriptOf(store, id);
  const newestFirst: (Change & DatedChange)[] = [];
  const undated: Change[] = [];
  for await (const lines of path ? linesFromEnd(path) : []) {
    let latest = 0;
    for (const record of lines.flatMap(line => parseRecord(line) ?? [])) {
      undated.push(...changeIn(record, changeOf));
      const time = new Date((record as {timestamp?: string}).timestamp ?? NaN).getTime();
      if (Number.isNaN(time)) continue;
      latest = Math.max(latest, time);
      for (const change of undated.splice(0)) if (time > since) newestFirst.push({...change, time});
    }
    // Rows are only roughly in the order of their times, so a single old one does not end the search.
    if (latest > 0 && latest <= since) break;
  }
  if (since === 0) newestFirst.push(...undated.map(change => ({...change, time: 1})));
  return newestFirst.reverse();
}
