/** A branch is the live rows before its cut, and whatever beside the tree bears on them or is not understood. */
import {bytesAt} from '../transcripts/bytes.js';
import type {Branching} from '../transcripts/format.js';
import {isCopied} from '../transcripts/rows.js';
import {liveRows} from '../transcripts/tree.js';
import {linkOf, OWN_TYPES, type Row} from './rows.js';

/** These are written before the call's own row, and would bring back a call that was cut off. */
const CALL_NOTES = ['call-started', 'declined-call'];

export function* branchLines(path: string, id: string, {before, from, to}: Branching): Generator<string> {
  let [end, endsBeside]: [string | undefined, boolean] = [undefined, false];
  for (const row of liveRows<Row>(path, linkOf)) {
    const {record, offset, at = offset, length, isBeside} = row;
    if (at >= before || !isCopied(row) || OWN_TYPES.has(record.type)) continue;
    if (before < Infinity && CALL_NOTES.includes(record.type)) continue;
    // It is read again, since a long text is cut in the record. The same id or folder within a message stays as it was said.
    const text = bytesAt(path, offset, length).toString();
    const whole = JSON.parse(text.slice(text.indexOf('{'))) as Row;
    yield `${JSON.stringify({...whole, sessionId: whole.sessionId && id, cwd: whole.cwd === from ? to : whole.cwd})}\n`;
    if (isBeside === false) end = record.uuid;
    endsBeside = isBeside ?? endsBeside;
  }
  // Claude Code would otherwise go on from the last row, and leave out the end of the line.
  if (endsBeside && end) yield `${JSON.stringify({type: 'last-prompt', leafUuid: end, sessionId: id})}\n`;
}
