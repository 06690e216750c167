/** Before 0.39, a conversation is one JSON document, which Gemini writes anew in place at every change. */
import {statSync} from 'node:fs';
import {type Node, parseTree} from 'jsonc-parser';
import {Failure} from '../../base/failure.js';
import {parseRecord} from '../file-ends.js';
import {bytesAt} from '../parsing/bytes.js';
import type {Metadata} from './log.js';
import type {Message} from './messages.js';

/** A document is parsed whole, which takes several times its size in memory. */
const MAX_MEGABYTES = 128;

export interface Document {
  metadata: Metadata;
  messages: Message[];
  /** The document does not parse, so `messages` has only those that are whole. */
  isTorn: boolean;
}

/** Gemini goes by the content too: a `.json` file may hold a log. A log's first row may be torn just after its brace. */
export function isDocument(path: string): boolean {
  const start = bytesAt(path, 0, 1024).toString();
  return /^\s*\{\s*\n\s*("|$)/.test(start) || (path.endsWith('.json') && /^.*"messages"\s*:/.test(start));
}

function parseTorn(text: string): Metadata {
  const whole = ({offset, length}: Node): object | undefined =>
    parseRecord(text.slice(offset, offset + length));
  const fields = (parseTree(text)?.children ?? []).map(({children: [key, value] = []}): [string, unknown] => [
    String(key?.value),
    key?.value === 'messages' ? value?.children?.flatMap(node => whole(node) ?? []) : value?.value,
  ]);
  return Object.fromEntries(fields);
}

export function readDocument(path: string): Document {
  const {size} = statSync(path);
  if (size > MAX_MEGABYTES * 1024 * 1024)
    throw new Failure(`${path} is one JSON document of over ${MAX_MEGABYTES} MB, which is too large to read`);
  const text = bytesAt(path, 0, size).toString().trim();
  const parsed: Metadata | undefined = parseRecord(text);
  const {messages, ...metadata} = parsed ?? parseTorn(text);
  if (!Array.isArray(messages) || (!parsed && messages.length === 0))
    throw new Failure(
      `${path} ${parsed ? 'has no list of messages' : 'breaks off before any whole message'}`,
    );
  return {metadata, messages, isTorn: !parsed};
}
