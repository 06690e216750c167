/** One file is not one conversation: a fork or a rewind starts a file whose header points into the one before. */
import {existsSync, readdirSync, readFileSync, statSync} from 'node:fs';
import {basename, join} from 'node:path';
import {Failure} from '../../base/failure.js';
import {COMPRESSED_SUFFIX} from '../compressed.js';
import {parseRecord} from '../file-ends.js';
import {type Row, rowsOf} from '../parsing/rows.js';
import type {AgentStore} from '../store.js';
import {type Header, headerIn, type Line} from './line.js';

export interface Chain {
  /** The files come oldest first. `end` is the offset at which a file's part of the conversation ends. */
  files: {path: string; end: number}[];
  /** Set to the thread id of an earlier file that is gone. */
  missing?: string;
}

const MAX_CHAIN = 1000;
/** A header comes first, unless something else has written to the file. */
const HEADER_ROWS = 5;
const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;

/** A rewound thread's file has a second id after its own. */
export const threadOf = (path: string): string | undefined =>
  /-([0-9a-f-]{36})(_[^.]*)?\.json(l(\.zst)?)?$/.exec(basename(path))?.[1];

/** Until summer 2025 Codex wrote a conversation as one JSON document, whose rows have no place of their own in it. */
export const isDocument = (path: string): boolean => path.endsWith('.json');

function documentRows(path: string): Row<Line>[] {
  if (statSync(path).size > MAX_DOCUMENT_BYTES)
    throw new Failure(`${path} is too large to read as one document`);
  const {session, items} = (parseRecord(readFileSync(path, 'utf8').trim()) ?? {}) as {
    session?: Header;
    items?: unknown;
  };
  if (!session || !Array.isArray(items)) throw new Failure(`${path} is not a conversation of Codex's`);
  const lines = (items as Line['payload'][]).map(payload => ({type: 'response_item', payload}));
  return [{type: 'session_meta', payload: session}, ...lines].map(record => ({
    record,
    path,
    offset: 0,
    length: 0,
  }));
}

export const fileRows = (path: string, range?: {from: number; end: number}): Iterable<Row<Line>> =>
  isDocument(path) ? documentRows(path) : rowsOf<Line>(path, range);

export function headerRowOf(path: string): Row<Line> | undefined {
  let count = 0;
  for (const row of fileRows(path)) {
    if (headerIn(row.record)) return row;
    if (++count === HEADER_ROWS) break;
  }
  return undefined;
}

export function headerOf(path: string): Header | undefined {
  const row = headerRowOf(path);
  return row && headerIn(row.record);
}

function fileNamed(name: string, {home}: AgentStore): string | undefined {
  const stores = ['sessions', 'archived_sessions'].map(folder => join(home, folder)).filter(existsSync);
  // A folder of copies need not have the store's shape.
  for (const folder of stores.length > 0 ? stores : [home]) {
    const paths = readdirSync(folder, {recursive: true, encoding: 'utf8'});
    const [found] = ['', COMPRESSED_SUFFIX].flatMap(suffix =>
      paths.filter(path => path.endsWith(`${name}.jsonl${suffix}`)),
    );
    if (found) return join(folder, found);
  }
  return undefined;
}

export function chainOf(path: string, store: AgentStore): Chain {
  const files = [{path, end: Infinity}];
  for (let base = headerOf(path)?.history_base; base;) {
    const earlier = files.length < MAX_CHAIN ? fileNamed(base.thread_id, store) : undefined;
    if (earlier === undefined || files.some(file => file.path === earlier))
      return {files, missing: base.thread_id};
    files.unshift({path: earlier, end: base.end_byte_offset});
    base = headerOf(earlier)?.history_base;
  }
  return {files};
}

/**
 * Yields the chain's rows without each file's first header. `at` counts through the whole chain. A later header,
 * which updates the first or came with a fork's copied history, shares the position of the row before it. `from` is
 * an offset in a chain of one file.
 */
export function* chainRows({files}: Chain, from = 0): Generator<Row<Line> & {at: number}> {
  let at = 0;
  for (const {path, end} of files) {
    let isPastHeader = from > 0;
    for (const row of fileRows(path, {from, end})) {
      if (!headerIn(row.record)) yield {...row, at: ++at};
      else if (isPastHeader) yield {...row, at};
      else isPastHeader = true;
    }
  }
}
