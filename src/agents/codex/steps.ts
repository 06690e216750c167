/** The live steps of a rollout: not those that a rollback took back, nor a subagent's copy of its parent's. */
import {Failure} from '../../base/failure.js';
import {openTranscript} from '../parsing/bytes.js';
import {Rewound, type Source, type Step, unknown} from '../parsing/format.js';
import type {Row} from '../parsing/rows.js';
import {type Line, parentIn} from './line.js';
import {Reading} from './reading.js';
import {type Chain, chainRows, headerOf} from './rollout.js';
import {endsCopy} from './subagents.js';

const ROLLBACK = 'thread_rolled_back';
/** The type is searched for with its quotes, so that it does not match in the text of a message. */
const QUOTED_ROLLBACK = JSON.stringify(ROLLBACK);
const SCAN_BYTES = 256 * 1024;

/** Few files have a rollback, and a scan of their bytes says so far sooner than a parse. */
function mentionsRollback(path: string, from: number): boolean {
  const [file, buffer] = [openTranscript(path), Buffer.allocUnsafe(SCAN_BYTES)];
  try {
    for (let position = from; ; position += SCAN_BYTES - QUOTED_ROLLBACK.length) {
      const chunk = file.read(buffer, position);
      if (chunk.includes(QUOTED_ROLLBACK)) return true;
      if (chunk.length < SCAN_BYTES) return false;
    }
  } finally {
    file.close();
  }
}

/** Returns the ranges of rows that were rolled back, in order. Codex counts a message that steered a turn as a turn. */
function rolledBack(chain: Chain, from: number): {first: number; last: number}[] {
  let ranges: {first: number; last: number}[] = [];
  if (!chain.files.some(({path}) => mentionsRollback(path, from))) return ranges;
  const reading = new Reading();
  for (const {record, at} of chainRows(chain, from)) {
    reading.read(record, at);
    const count =
      record.type === 'event_msg' && record.payload?.type === ROLLBACK && record.payload.num_turns;
    if (!count) continue;
    const [first = at] = reading.messages.splice(-count);
    if (from > 0 && reading.messages.length === 0) throw new Rewound();
    ranges = [...ranges.filter(({last}) => last < first), {first, last: at}];
  }
  return ranges;
}

export function* liveSteps(
  {path, parent}: Source,
  chain: () => Chain,
  {from = 0, positionOf}: {from?: number; positionOf: (row: Row<Line> & {at: number}) => number},
): Generator<Step> {
  const header = headerOf(path);
  if (header && parentIn(header) !== parent) return;
  const whole = chain();
  if (header) yield {at: 0, events: [{kind: 'about', cwd: header.cwd}]};
  if (whole.missing !== undefined) yield {at: 0, events: unknown('earlier file that is gone')};
  const ranges = rolledBack(whole, from);
  const reading = new Reading(parent === undefined ? 'user' : 'subagent');
  let [isOwn, isUnderstood] = [parent === undefined || from > 0, header !== undefined || from > 0];
  for (const row of chainRows(whole, from)) {
    const {record, at} = row;
    isOwn ||= endsCopy(header ?? {}, record);
    if (at > (ranges[0]?.last ?? at)) ranges.shift();
    const isTakenBack =
      at >= (ranges[0]?.first ?? Infinity) && record.payload?.type !== 'thread_name_updated';
    const steps = isOwn && !isTakenBack ? reading.read(record, positionOf(row)) : [];
    isUnderstood ||= steps.length > 0;
    yield* steps;
  }
  const last = reading.end();
  if (!isUnderstood && last.length === 0) throw new Failure("it has neither Codex's header nor any turn");
  yield* last;
}
