/** A branch copies the live rows before its cut, and the rows outside the tree that bear on them or are not understood. */
import {bytesAt} from '../parsing/bytes.js';
import type {Branching} from '../parsing/format.js';
import {isCopied, jsonLine, rowsOf} from '../parsing/rows.js';
import {liveRows} from '../parsing/tree.js';
import {Links} from './links.js';
import {OWN_TYPES, type Row} from './rows.js';

/** Rows of these types are written before the call's own row, and would bring back a call that was cut off. */
const CALL_NOTES = ['call-started', 'declined-call'];

/** Chooses the rows that a branch keeps. `end` is the id of the row from which the branch goes on. */
function planBranch(
  path: string,
  before: number,
): {isKept: (offset: number) => boolean; end: string | undefined} {
  const {linkOf} = new Links();
  const positions = new Map<number, number>();
  let end: string | undefined;
  let deadCompactions = 0;
  const linkAndCount = (row: Row): ReturnType<typeof linkOf> => {
    const link = linkOf(row);
    if (link && row.subtype === 'compact_boundary') deadCompactions++;
    return link;
  };
  for (const {record, offset, at = offset, isBeside} of liveRows(path, linkAndCount)) {
    positions.set(offset, at);
    if (record.subtype === 'compact_boundary') deadCompactions--;
    if (isBeside === false && at < before) end = record.uuid;
  }
  // Claude Code applies the latest compaction even after a rewind to before it, and needs the rows that it names for that.
  const positionOf = (offset: number): number =>
    positions.get(offset) ?? (deadCompactions > 0 ? offset : Infinity);
  const last = [...positions.keys()].reduce((most, offset) => Math.max(most, offset), -1);
  return {isKept: offset => positionOf(offset) < before && offset <= last, end};
}

export function* branchLines(path: string, id: string, {before, from, to}: Branching): Generator<string> {
  const {isKept, end} = planBranch(path, before);
  let last: string | undefined;
  for (const row of rowsOf<Row>(path, {wanted: isKept})) {
    const {type, uuid} = row.record;
    if (!isCopied(row) || OWN_TYPES.has(type) || (before < Infinity && CALL_NOTES.includes(type))) continue;
    // The row is read again, since a long text is cut in the record. An id or a folder within a message is not renamed.
    const text = bytesAt(path, row.offset, row.length).toString();
    const whole = JSON.parse(text.slice(text.lastIndexOf('\0') + 1).trim()) as Row;
    yield jsonLine({
      ...whole,
      sessionId: whole.sessionId && id,
      cwd: whole.cwd === from ? to : whole.cwd,
      // Claude Code's own /branch marks its copies so, and their tokens then count only for the source.
      ...(whole.message?.usage && {forkedFrom: {sessionId: whole.sessionId, messageUuid: uuid}}),
    });
    last = uuid ?? last;
  }
  // Claude Code would otherwise go on from the last row, and leave out the end of the line.
  if (end !== undefined && end !== last)
    yield jsonLine({type: 'last-prompt', leafUuid: end, explicit: true, sessionId: id});
}
