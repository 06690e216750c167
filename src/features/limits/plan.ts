/** What follows a usage limit, when, and how that is put to the user. Pure. */
import {nearTime} from '../../base/local-time.js';
import type {LimitPlan} from '../../protocol/results/overview.js';
import type {Settings} from '../../settings/table.js';
import type {LimitRecord} from '../../workspace/records.js';

/** The provider's clock and ours differ a little. */
const AFTER_RESET_MS = 2000;
/** An agent that is refused after its reset is tried again this often, until its reset is that far behind. */
const LATE_RESET = {everyMs: 60_000, longestMs: 5 * 60_000};

const BY_SETTING = {ask: 'ask', always: 'continue', never: 'stay'} as const;

/** When a prompt can be sent again. Undefined if the agent gave no time that can be believed. */
export function dueTime({at, resetsAt}: LimitRecord): number | undefined {
  if (resetsAt === null || at - resetsAt > LATE_RESET.longestMs) return undefined;
  return resetsAt > at ? resetsAt + AFTER_RESET_MS : at + LATE_RESET.everyMs;
}

export function planFor(
  limit: LimitRecord,
  {setting, retriesItself}: {setting: Settings['limits.continue']; retriesItself: boolean},
): LimitPlan {
  if (limit.choice === 'handed' || limit.choice === 'stay') return limit.choice;
  if (retriesItself) return 'itself';
  const plan = limit.choice ?? BY_SETTING[setting];
  return plan === 'continue' && dueTime(limit) === undefined ? 'ask' : plan;
}

export const hasReset = ({at, resetsAt}: LimitRecord, now: number): boolean =>
  resetsAt !== null && resetsAt > at && resetsAt <= now;

/** A few words for the pane's border. */
export function limitTag(limit: LimitRecord, now: number): string {
  if (hasReset(limit, now)) return '';
  return limit.resetsAt === null ? 'limit' : `limit until ${nearTime(limit.resetsAt, now)}`;
}

/** `waitsFor` is what keeps the agent from being told to go on. */
export function limitDetail(
  limit: LimitRecord,
  {plan, now, waitsFor}: {plan: LimitPlan; now: number; waitsFor: string | undefined},
): string {
  const isPast = hasReset(limit, now);
  const goesOn = waitsFor ? `goes on once ${waitsFor}` : isPast ? 'is about to go on' : 'goes on then';
  const next = {
    ask: '',
    stay: '',
    continue: goesOn,
    itself: 'goes on by itself',
    handed: `handed to pane ${limit.handedTo ?? ''}`,
  }[plan];
  return [isPast ? 'Usage limit has reset' : `Usage ${limitTag(limit, now)}`, next]
    .filter(Boolean)
    .join('; ');
}
