/** Who needs the user, and in what order. The overview, the sidebar, the bar's count and `next-waiting` all go by this. */
import type {Status} from '../base/status.js';

export interface Standing {
  status: Status;
  unseen: boolean;
  /** When the wait began, in milliseconds since 1970. */
  since: number;
}

interface Watched {
  readonly status: {readonly current: Status; readonly since: number};
  readonly attention: {readonly unseenSince: number | undefined; readonly commandEnding?: {status: Status}};
}

const CALLS_FOR_USER: readonly Status[] = ['blocked', 'error', 'done'];

/** The status that marks a pane on the screen. A shell's is how its long command ended, until that has been seen. */
export const shownStatus = ({status: {current}, attention}: Watched): Status =>
  current === 'unknown' ? (attention.commandEnding?.status ?? current) : current;

/** A pane that rang its bell has waited since then, whatever its status. */
export function standingOf(pane: Watched): Standing {
  const [{current, since}, {unseenSince}] = [pane.status, pane.attention];
  return {
    status: shownStatus(pane),
    unseen: unseenSince !== undefined,
    since: CALLS_FOR_USER.includes(current) ? since : (unseenSince ?? since),
  };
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
