/**
 * From 0.39 on, Gemini's file is a log of changes to a list of messages, so it is played through before any message is
 * final. A message is kept only as the places in the file that make it up, and is read again when it is wanted.
 */
import {parseRecord} from '../file-ends.js';
import {bytesAt} from '../parsing/bytes.js';
import {type TurnEvent, unknown} from '../parsing/format.js';
import {eventsIn, type Row, rowsOf} from '../parsing/rows.js';
import {type Entry, MessageList} from './message-list.js';
import type {Message} from './messages.js';

export interface Metadata {
  sessionId?: string;
  projectHash?: string;
  kind?: string;
  summary?: string;
  directories?: string[];
  messages?: Message[];
}

type Update = Pick<Message, 'id' | 'content' | 'toolCalls'>;

export interface Line extends Partial<Message>, Metadata {
  $set?: Metadata;
  $patch?: Partial<Update> & {updates?: Update[]; removeIds?: string[]; orderIds?: string[]};
  $rewindTo?: string;
}

/** Points to a row of the file, or with `index` to one of the messages or updates in that row. */
interface RowRef {
  offset: number;
  length: number;
  index?: number;
}

interface MessageRefs {
  whole: RowRef;
  /** The last row that held only this message has its tool results as they were first recorded. */
  alone: RowRef | undefined;
  updates: RowRef[];
}

const PATCH_KEYS = ['id', 'content', 'toolCalls', 'updates', 'removeIds', 'orderIds'];
/** A row of many messages is parsed once for all of them, and a message is seldom made of more such rows than this. */
const CACHED_ROWS = 4;

const listOf = <Item>(items: Item[] | undefined): Item[] => (Array.isArray(items) ? items : []);
const isObject = (value: unknown): value is object => typeof value === 'object' && value !== null;
const hasId = (value: unknown): value is Message =>
  isObject(value) && 'id' in value && typeof value.id === 'string';

const itemsIn = ({$patch, $set, messages}: Line): unknown[] =>
  $patch ? [$patch, ...listOf($patch.updates)] : listOf($set?.messages ?? messages);

export const isHeader = ({id, sessionId}: Line): boolean =>
  typeof sessionId === 'string' && typeof id !== 'string';

export class Log {
  readonly list = new MessageList();
  metadata: Metadata = {};
  /** Each row that was not understood adds an event here. */
  readonly unknown: TurnEvent[] = [];
  hasPatches = false;
  readonly #refs = new Map<Entry, MessageRefs>();
  readonly #cache = new Map<number, unknown[]>();

  /** With `end`, the log is read as it stood before the row at that offset. */
  constructor(
    readonly path: string,
    end = Infinity,
  ) {
    for (const row of rowsOf<Line>(path, {end}))
      this.unknown.push(...eventsIn(row.record, () => this.#applyRow(row)));
  }

  /** Returns the offset of the last row that changed a message. */
  changedAt(entry: Entry): number {
    const refs = this.#refs.get(entry);
    return (refs?.updates.at(-1) ?? refs?.whole)?.offset ?? entry.addedAt;
  }

  /** Returns a message with its updates applied, as Gemini would load it. */
  message(entry: Entry): Message {
    const {whole, updates = []} = this.#refs.get(entry) ?? {};
    const message = {id: entry.id, ...(whole && this.#read(whole))};
    for (const {content, toolCalls} of updates.map(ref => this.#read(ref))) {
      if (content !== undefined) message.content = content;
      for (const change of listOf(toolCalls).filter(hasId))
        if ('result' in change)
          message.toolCalls &&= message.toolCalls.map(call =>
            call.id === change.id ? {...call, result: change.result} : call,
          );
    }
    return message;
  }

  /** Returns a message with its calls as first recorded, since Gemini later masks long results to save room. */
  unmasked(entry: Entry): Message {
    const message = this.message(entry);
    const {alone} = this.#refs.get(entry) ?? {};
    const first = alone && message.toolCalls && alone.offset < this.changedAt(entry) && this.#read(alone);
    return first && first.toolCalls ? {...message, toolCalls: first.toolCalls} : message;
  }

  #read({offset, length, index}: RowRef): Partial<Message> {
    const parse = (): Line => parseRecord(bytesAt(this.path, offset, length).toString()) ?? {};
    if (index === undefined) return parse();
    const items = this.#cache.get(offset) ?? itemsIn(parse());
    this.#cache.delete(offset);
    this.#cache.set(offset, items);
    for (const old of [...this.#cache.keys()].slice(0, -CACHED_ROWS)) this.#cache.delete(old);
    return items[index] ?? {};
  }

  /** The tests are in Gemini's own order, so that a row with several of these keys counts as it does there. */
  #applyRow(row: Row<Line>): TurnEvent[] {
    const {record, offset, length} = row;
    const {$rewindTo, $patch, $set} = record;
    if (typeof $rewindTo === 'string') {
      // Gemini empties the list if the id is not on it.
      const {listed} = this.list;
      const end = listed.findIndex(({id}) => id === $rewindTo);
      this.list.keep(listed.slice(0, Math.max(0, end)), offset);
    } else if (isObject($patch)) return this.#patch(row);
    else if (hasId(record)) {
      const ref = {offset, length};
      this.#refs.set(this.list.add(record, offset), {whole: ref, alone: ref, updates: []});
    } else if (isObject($set) || isHeader(record)) {
      const {messages, ...metadata} = $set ?? record;
      this.metadata = {...this.metadata, ...metadata};
      const entries = this.#addAll(row);
      if ($set && Array.isArray(messages)) this.list.keep(entries, offset);
    } else return unknown(record.type ?? Object.keys(record)[0]);
    return [];
  }

  #addAll({record, offset, length}: Row<Line>): Entry[] {
    return itemsIn(record).flatMap((message, index) => {
      if (!hasId(message)) return [];
      const entry = this.list.add(message, offset);
      const {alone} = this.#refs.get(entry) ?? {};
      this.#refs.set(entry, {whole: {offset, length, index}, alone, updates: []});
      return entry;
    });
  }

  #patch({record, offset, length}: Row<Line>): TurnEvent[] {
    const {removeIds, orderIds} = record.$patch ?? {};
    this.hasPatches = true;
    for (const [index, update] of itemsIn(record).entries()) {
      const entry = hasId(update) && this.list.get(update.id);
      if (entry) this.#refs.get(entry)?.updates.push({offset, length, index});
    }
    if (removeIds ?? orderIds) {
      const [removed, ordered] = [new Set(listOf(removeIds)), new Set(listOf(orderIds))];
      const entries = [
        ...this.list.listed.filter(({id}) => !ordered.has(id)),
        ...[...ordered].flatMap(id => this.list.get(id) ?? []),
      ];
      this.list.keep(
        entries.filter(({id}) => !removed.has(id)),
        offset,
      );
    }
    return Object.keys(record.$patch ?? {}).flatMap(key =>
      PATCH_KEYS.includes(key) ? [] : unknown(`$patch.${key}`),
    );
  }
}
