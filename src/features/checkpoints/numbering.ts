/**
 * Ties checkpoints to the turns of a transcript. Pure. Hooks and statuses are not one a turn: an agent starts
 * work with no prompt when a subagent reports, and takes a prompt in the middle of a turn.
 */
import type {Interval, TurnMark} from '../../base/turn.js';
import type {Checkpoint, Entry} from './records.js';

type Numbered = NonNullable<Checkpoint['turn']>;

/** A prompt may be recorded this long before Reprise hears of its turn, as behind a slow hook of the user's. */
const EARLIEST_MS = 30_000;

export const turnOf = ({checkpoints}: Entry): Numbered | undefined => checkpoints[0]?.turn;

/** Whether a recorded turn is still in the transcript. After a rewind in the agent, its number may be another turn's. */
export const isAmong = (turn: Numbered | undefined, turns: readonly TurnMark[]): boolean =>
  turn !== undefined && (turn.number === 0 || turns[turn.number - 1]?.time === turn.time);

/** The turn that an interval of work began, or else the one that it went on with. `earlier` are the conversation's entries. */
export function turnDuring(
  {from, to}: Interval,
  turns: readonly TurnMark[],
  earlier: readonly Entry[],
): {turn: TurnMark; began: boolean} | undefined {
  const recorded = earlier.filter(({kind}) => kind === 'turn').map(turnOf);
  const claimed = Math.max(0, ...recorded.map(turn => (isAmong(turn, turns) ? (turn?.number ?? 0) : 0)));
  const timeOf = (turn: TurnMark): number =>
    turn.time ? Date.parse(turn.time) : turn === turns.at(-1) ? from : 0;
  const past = turns.filter(turn => timeOf(turn) <= to);
  const [nearest] = past
    .filter(turn => turn.number > claimed && timeOf(turn) > from - EARLIEST_MS)
    .sort((a, b) => Math.abs(timeOf(a) - from) - Math.abs(timeOf(b) - from));
  const turn = nearest ?? past.at(-1);
  return turn && {turn, began: turn === nearest};
}

/** The later part of a turn takes over its "after", and needs no "before". */
export function joinParts(later: Entry, earlier: readonly Entry[]): void {
  const turn = turnOf(later);
  const parts = earlier.filter(
    entry =>
      entry.kind === 'turn' && turnOf(entry)?.number === turn?.number && turnOf(entry)?.time === turn?.time,
  );
  if (parts.length === 0) return;
  for (const part of parts) part.checkpoints = part.checkpoints.filter(({when}) => when === 'before');
  later.checkpoints = later.checkpoints.filter(({when}) => when === 'after');
}

/** How many turns a conversation had at a checkpoint. */
export const turnsAt = ({when, turn}: Checkpoint): number =>
  (turn?.number ?? 0) - (when === 'before' ? 1 : 0);

/**
 * A branch gets the checkpoints of the turns that it kept. Its source's other changes are still on the disk, so it is
 * added to their `heirs`, and a restore in it takes them back as its own.
 */
export function shareWithBranch(
  entries: readonly Entry[],
  {source, branch, kept}: {source: string; branch: string; kept: readonly TurnMark[]},
): void {
  for (const entry of entries) {
    const isOwn = entry.conversations.includes(source);
    if (isOwn && isAmong(turnOf(entry), kept)) entry.conversations.push(branch);
    else if (isOwn || entry.heirs?.includes(source)) entry.heirs = [...(entry.heirs ?? []), branch];
  }
}

/** A turn's number changes when a later Reprise counts the turns before it otherwise. Its time and its id do not. */
export function renumber(entries: readonly Entry[], conversation: string, turns: readonly TurnMark[]): void {
  const own = entries.filter(({conversations}) => conversations.includes(conversation));
  for (const {turn} of own.flatMap(({checkpoints}) => checkpoints)) {
    if (!turn?.time || isAmong(turn, turns)) continue;
    turn.number = turns.find(({time, id}) => time === turn.time && id === turn.id)?.number ?? turn.number;
  }
}

/** Shares checkpoints with a branch that the agent made itself, which is known only by having the very same turns. */
export function shareWithMatchingBranch(
  entries: readonly Entry[],
  conversation: string,
  turns: readonly TurnMark[],
): void {
  for (const entry of entries) {
    const turn = turnOf(entry);
    if (
      turn?.id &&
      turn.time &&
      isAmong(turn, turns) &&
      turns[turn.number - 1]?.id === turn.id &&
      !entry.conversations.includes(conversation)
    )
      entry.conversations.push(conversation);
  }
}
