/** How a pane stands, for the lists of those that wait for the user. */
import type {Standing} from '../base/standing.js';
import type {Status} from '../base/status.js';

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
