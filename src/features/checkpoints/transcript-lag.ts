/**
 * A transcript can be behind its turn: Qwen Code queues its rows, and on a busy machine writes them seconds after
 * it says that the turn is over. Copilot logs a subagent's calls after they have run. A call that is missing when the
 * changes are judged would pass for the user's work.
 */
import {setTimeout as delay} from 'node:timers/promises';
import type {Interval, ToolSpan} from '../../base/turn.js';
import type {TurnTimeline} from '../../transcripts/timeline.js';

/** What Reprise itself saw of a turn that has ended. */
export interface Observed extends Interval {
  /** A hook announced it or files changed during it, so it may well have begun with a prompt. */
  isLikelyTurn: boolean;
  /** When a prompt was last submitted in its pane. */
  promptedAt: number | undefined;
  /** The transcript need not show its end: hooks report its calls, or a crash cut it short. */
  needsNoEnd: boolean;
  /** Files changed during it, and nothing suggests that its end will go unrecorded. */
  isWorthWaitingFor: boolean;
}

export interface Reading {
  id: string | undefined;
  timeline?: TurnTimeline;
  /** Whether one of the transcript's turns began with this one. Undefined if none is that old. */
  began?: boolean;
}

const FIRST_PAUSES_MS = [150, 400];
const PAUSE_MS = 1000;
const MOST_READINGS = 20;
/** A rewind waits for the readings, and Gemini and Qwen Code can leave an interrupted turn with no end. */
const MOST_WITHOUT_NEWS = 2;
/** On a busy machine Qwen Code's transcript stands still for 3 or 4 seconds. */
const MOST_WITHOUT_EXPECTED_NEWS = 10;
/** These add up to more than any agent's `lagMs`, and end the wait even if the clock is set back. */
const REJUDGING_PAUSES_MS = [250, 500, 1000, 1000, 1000, 1000];

const lastPromptTime = ({turns}: TurnTimeline): number => Date.parse(turns.at(-1)?.time ?? '') || 0;

/** The part of a turn that its transcript does not reach, as a call that may have written anything. */
export function unrecordedPart(turn: Observed, {timeline, began}: Reading): ToolSpan | undefined {
  if (!timeline || began === undefined || turn.needsNoEnd) return undefined;
  const {from, to, promptedAt = 0} = turn;
  const {knownUntil} = timeline;
  if (!began && promptedAt > lastPromptTime(timeline)) return {kind: 'opaque', from, to, paths: []};
  // An earlier turn that was left with no end says nothing about a later change of status.
  if (knownUntil >= to || (!began && knownUntil < from)) return undefined;
  return {kind: 'opaque', from: Math.max(from, knownUntil), to, paths: []};
}

function isCaughtUp(turn: Observed, reading: Reading): boolean {
  const {timeline, began} = reading;
  if (!timeline || began === undefined) return false;
  // Rows are written in order, so nothing of this turn can follow a later prompt.
  if (began && lastPromptTime(timeline) > turn.to) return true;
  // A call with no time of its start will get no time of its end either.
  const hasOpenCall = timeline.spans.some(
    ({from, to, background}) => !background && to === Infinity && from > 0,
  );
  return (began || !turn.isLikelyTurn) && !hasOpenCall && !unrecordedPart(turn, reading);
}

/** Reads until the transcript has the whole turn, or has stopped growing. Each reading starts from the last one's conversation. */
export async function readCaughtUp(
  turn: Observed,
  id: string | undefined,
  read: (id: string | undefined) => Promise<Reading>,
): Promise<Reading> {
  let last: Reading = {id};
  for (let count = 0, withoutNews = 0; count < MOST_READINGS; count++) {
    await delay(FIRST_PAUSES_MS[count] ?? PAUSE_MS);
    const {timeline: before} = last;
    last = await read(last.id);
    if (isCaughtUp(turn, last)) break;
    const isSame = last.timeline?.endAt === before?.endAt && last.timeline?.knownUntil === before?.knownUntil;
    withoutNews = count > 0 && isSame ? withoutNews + 1 : 0;
    const isNewsExpected = turn.isWorthWaitingFor && last.began && !turn.needsNoEnd;
    if (withoutNews >= (isNewsExpected ? MOST_WITHOUT_EXPECTED_NEWS : MOST_WITHOUT_NEWS)) break;
  }
  return last;
}

/**
 * Work that is still under way has no end in the transcript to wait for. So its changes are judged again for as long as
 * one that no call explains is recent enough for its call to be missing. `judgeAgain` resolves to what it read.
 */
export async function rejudgeWhileBehind(
  capture: {readonly lastUnexplainedAt: number},
  judgedBy: TurnTimeline | undefined,
  judgeAgain: () => Promise<TurnTimeline | undefined>,
): Promise<void> {
  let timeline = judgedBy;
  for (const pauseMs of REJUDGING_PAUSES_MS) {
    if (!timeline || capture.lastUnexplainedAt <= timeline.completeUntil) return;
    await delay(pauseMs);
    timeline = await judgeAgain();
  }
}
