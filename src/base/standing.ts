/** Who needs the user, and in what order. The overview, the sidebar, the bar's count and `next-waiting` all go by this. */
import type {Status} from './status.js';

export interface Standing {
  status: Status;
  unseen: boolean;
  /** When the wait began, in milliseconds since 1970. */
  since: number;
}

const AT_REST = 5;

function rankOf({status, unseen}: Standing): number {
  if (status === 'blocked' || status === 'error') return status === 'blocked' ? 0 : 1;
  if (unseen) return status === 'done' ? 2 : 3;
  return status === 'working' ? 4 : AT_REST;
}

/** The longest wait comes first, except among those at rest, where the one that was used last does. */
export function byNeed(a: Standing, b: Standing): number {
  const [first, second] = [rankOf(a), rankOf(b)];
  return first - second || (first === AT_REST ? b.since - a.since : a.since - b.since);
}

const COUNTED: readonly Status[] = ['blocked', 'error', 'done', 'unknown'];

/** Adds up panes that wait, the most urgent first. One that only rang its bell is counted under `unknown`. */
export function countWaiting(
  waiting: readonly {status: Status; count?: number}[],
): {status: Status; count: number}[] {
  return COUNTED.flatMap(status => {
    const alike = waiting.filter(
      each => (COUNTED.includes(each.status) ? each.status : 'unknown') === status,
    );
    return alike.length > 0 ? {status, count: alike.reduce((sum, {count = 1}) => sum + count, 0)} : [];
  });
}
