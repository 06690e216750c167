import {nearTime} from '../../base/local-time.js';
import {HOLD_CAUSES, OBSTACLES, type Waiting} from '../../protocol/results/queue-waits.js';

const withReason = (count: string, reason: string | null): string => (reason ? `${count}: ${reason}` : count);

/** What a pane's label says of its queue: how many prompts are due, early and held, and why. */
export function queueTag(prompts: readonly (Waiting & {at: number | null})[], now: number): string {
  const due = prompts.flatMap(({waitsFor}) =>
    waitsFor === 'release' || waitsFor === 'time' ? [] : [waitsFor],
  );
  const times = prompts.flatMap(({waitsFor, at}) => (waitsFor === 'time' ? (at ?? []) : []));
  const held = prompts.flatMap(({waitsFor, heldBecause}) => (waitsFor === 'release' ? [heldBecause] : []));
  const [[obstacle = null], [cause = null]] = [due, held];
  const parts = [
    due.length > 0 && withReason(`${due.length} queued`, obstacle && OBSTACLES[obstacle].tag),
    times.length > 0 && `${times.length} at ${nearTime(Math.min(...times), now)}`,
    held.length > 0 && withReason(`${held.length} held`, cause && HOLD_CAUSES[cause].tag),
  ];
  return parts.filter(Boolean).join(', ');
}
