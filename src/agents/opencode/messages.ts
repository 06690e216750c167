/** Reads a conversation's messages from either version's tables, a page at a time. */
import {parseRecord} from '../file-ends.js';
import type {Source} from '../parsing/format.js';
import type {AgentStore} from '../store.js';
import {isVersion2, query, sessionTable, strictQuery} from './database.js';

export interface Part {
  type?: string;
  id?: string;
  text?: string;
  /** OpenCode wrote the part for the model. */
  synthetic?: boolean;
  /** The part is shown, and not sent to the model. */
  ignored?: boolean;
  filename?: string;
  /** A command that runs as a subagent has its name here. */
  command?: string;
  prompt?: string;
  /** After a compaction with this flag, the prompt that did not fit is sent again. */
  overflow?: boolean;
  callID?: string;
  tool?: string;
  name?: string;
  /** Version 2 has the times here, and version 1 in the state. */
  time?: {created?: number; ran?: number; completed?: number};
  state?: {
    time?: {start?: number; end?: number};
    status?: string;
    input?: unknown;
    output?: string;
    content?: unknown;
    error?: string | {message?: string};
    metadata?: {
      sessionId?: string;
      sessionID?: string;
      exit?: number | null;
      status?: string;
      background?: boolean;
    };
  };
}

/** Version 1 has a `role` and rows of parts; version 2 has a `type`, and its text or content within. */
export interface Message {
  id: string;
  type?: string;
  role?: string;
  text?: string;
  name?: string;
  content?: Part[];
  files?: {name?: string}[];
  summary?: unknown;
  status?: string;
  finish?: string;
  error?: {name?: string; type?: string; message?: string; data?: {message?: string}};
  tokens?: {input?: number; output?: number; reasoning?: number; cache?: {read?: number; write?: number}};
  outcome?: string;
  /** The notice that a background command has ended names its shell here. */
  metadata?: {shellID?: string};
  time?: {created?: number; completed?: number};
}

export interface StoredMessage {
  message: Message;
  /** This many of the message's rows are not JSON. */
  damaged: number;
}

interface Row {
  id: string;
  type?: string;
  data: string;
}

const PAGE = 200;

function* rowsOf({id, path}: Source, store: AgentStore): Generator<Row> {
  const select = isVersion2(store)
    ? 'select id, type, data from session_message where session_id = ? order by seq'
    : 'select id, data from message where session_id = ? order by time_created, id';
  for (let skipped = 0; ; skipped += PAGE) {
    const rows = strictQuery<Row>(path, `${select} limit ${PAGE} offset ?`, id, skipped);
    yield* rows;
    if (rows.length < PAGE) return;
  }
}

/** Version 2 can keep an answer's parts in rows of their own, which then stand for its content. */
function partRows(path: string, {id, type}: Row): {id?: string; data: string}[] {
  if (type === undefined)
    return strictQuery(path, 'select id, data from part where message_id = ? order by id', id);
  return type === 'assistant'
    ? query(path, 'select data from session_part where message_id = ? order by ordinal', id)
    : [];
}

function messageOf({data, ...row}: Row, rows: {data: string}[]): StoredMessage {
  const [record, parts] = [parseRecord(data), rows.map(part => parseRecord(part.data))];
  const content = parts.filter(part => part !== undefined);
  return {
    message: {...record, ...row, ...((row.type === undefined || parts.length > 0) && {content})},
    damaged: Number(!record) + parts.length - content.length,
  };
}

/** Returns the last few messages, oldest first. */
export function latestMessages(
  {id, path}: Pick<Source, 'id' | 'path'>,
  store: AgentStore,
  count: number,
): StoredMessage[] {
  const select = isVersion2(store)
    ? 'select id, type, data from session_message where session_id = ? order by seq desc'
    : 'select id, data from message where session_id = ? order by time_created desc, id desc';
  return query<Row>(path, `${select} limit ?`, id, count)
    .reverse()
    .map(row => messageOf(row, partRows(path, row)));
}

/** Returns the point that an undo has gone back to. OpenCode deletes what follows only at the next prompt. */
export function pendingUndo({id, path}: Source, store: AgentStore): {messageID?: string; partID?: string} {
  const sql = `select revert from ${sessionTable(store)} where id = ?`;
  return parseRecord(query<{revert: string | null}>(path, sql, id)[0]?.revert ?? '') ?? {};
}

/** Yields the messages oldest first, without those that were undone. */
export function* liveMessages(source: Source, store: AgentStore): Generator<StoredMessage> {
  const {messageID, partID} = pendingUndo(source, store);
  for (const row of rowsOf(source, store)) {
    const parts = partRows(source.path, row);
    if (row.id !== messageID) {
      yield messageOf(row, parts);
      continue;
    }
    // Version 1 can go back to the middle of a message.
    if (partID && !isVersion2(store))
      yield messageOf(
        row,
        parts.filter(({id = ''}) => id < partID),
      );
    return;
  }
}
