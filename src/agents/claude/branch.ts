/** A branch is the live rows before its cut, and whatever beside the tree bears on them or is not understood. */
import {bytesAt} from '../parsing/bytes.js';
import type {Branching} from '../parsing/format.js';
import {isCopied, rowsOf} from '../parsing/rows.js';
import {liveRows} from '../parsing/tree.js';
import {Links} from './links.js';
import {OWN_TYPES, type Row} from './rows.js';

/** These are written before the call's own row, and would bring back a call that was cut off. */
const CALL_NOTES = ['call-started', 'declined-call'];

/** `end` is the row from which the branch goes on. */
function planOf(
  path: string,
  before: number,
): {isKept: (offset: number) => boolean; end: string | undefined} {
  const {linkOf} = new Links();
  const places = new Map<number, number>();
  let end: string | undefined;
  let leftCompactions = 0;
  const counting = (row: Row): ReturnType<typeof linkOf> => {
    const link = linkOf(row);
    if (link && row.subtype === 'compact_boundary') leftCompactions++;
    return link;
  };
  for (const {record, offset, at = offset, isBeside} of liveRows(path, counting)) {
    places.set(offset, at);
    if (record.subtype === 'compact_boundary') leftCompactions--;
    if (isBeside === false && at < before) end = record.uuid;
  }
  // Claude Code applies the latest compaction even after a rewind to before it, and needs the rows that it names for that.
  const agentStoreOf = (offset: number): number =>
    places.get(offset) ?? (leftCompactions > 0 ? offset : Infinity);
  const last = [...places.keys()].reduce((most, offset) => Math.max(most, offset), -1);
  return {isKept: offset => agentStoreOf(offset) < before && offset <= last, end};
}

export function* branchLines(path: string, id: string, {before, from, to}: Branching): Generator<string> {
  const {isKept, end} = planOf(path, before);
  let last: string | undefined;
  for (const row of rowsOf<Row>(path, {wanted: isKept})) {
    const {type, uuid} = row.record;
    if (!isCopied(row) || OWN_TYPES.has(type) || (before < Infinity && CALL_NOTES.includes(type))) continue;
    // It is read again, since a long text is cut in the record. The same id or folder within a message stays as it was said.
    const text = bytesAt(path, row.offset, row.length).toString();
    const whole = JSON.parse(text.slice(text.lastIndexOf('\0') + 1).trim()) as Row;
    yield `${JSON.stringify({...whole, sessionId: whole.sessionId && id, cwd: whole.cwd === from ? to : whole.cwd})}\n`;
    last = uuid ?? last;
  }
  // Claude Code would otherwise go on from the last row, and leave out the end of the line.
  if (end !== undefined && end !== last)
    yield `${JSON.stringify({type: 'last-prompt', leafUuid: end, explicit: true, sessionId: id})}\n`;
}
