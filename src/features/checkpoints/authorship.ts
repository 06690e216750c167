/**
 * Whose change a file holds. Pure. A change within a turn is judged by its time, against the times of the
 * turn's tool calls. A file is then the conversation's if its own changes lead from the checkpoint to now.
 */
import type {Interval, ToolSpan} from '../../base/turn.js';
import {isWithin} from '../../git/snapshots/names.js';
import type {Difference, Version} from '../../git/snapshots/repository.js';
import {type Change, groupBy} from './records.js';
import type {Mentions} from './shell-text.js';

/** A difference between two snapshots of a turn, with the file's own time of change. */
export interface TimedChange extends Omit<Change, 'by'> {
  at: number;
  /** The earlier snapshot began at this time, and may have missed what was written while it was being taken. */
  earliest?: number;
  /** Unless it is exact, `at` is only the latest time at which the change can have happened. */
  exact: boolean;
}

/** A tool call and what its command's text mentions. Each path is within the project, or else absolute. */
export type Call = ToolSpan & Partial<Mentions>;

export interface Evidence {
  /** The calls are undefined for an agent whose tool calls cannot be seen. */
  tools: readonly Call[] | undefined;
  /** In these intervals the agent waited for the user, so a call that had begun was not running. */
  waits: readonly Interval[];
  /** In these intervals other agents were working in the same folder. */
  otherAgents: readonly Interval[];
}

/** `other` is another pane or the user. */
export type Author = Change['by'] | 'other';

/** A file's time comes from a clock that ticks only every few milliseconds. */
export const CLOCK_LAG_MS = 12;
/** An agent starts an approved command a moment before it says that it is working again. */
const APPROVAL_MS = 250;
/** A command that computes for long and then writes does so within this time of its end. */
const LAST_MOMENTS_MS = 2000;

const during = ({from, to}: Interval, at: number): boolean => at >= from - CLOCK_LAG_MS && at <= to + 1;

/** Whether a background command's text shows that it wrote a file at this time. A folder says less than a name. */
function writes(
  {from, to, written = [], writtenLast = []}: Call,
  {path, at, hasOtherAgent}: {path: string; at: number; hasOtherAgent: boolean},
): boolean {
  if (writtenLast.includes(path)) return true;
  const isAtEitherEnd = Math.min(at - from, to - at) < LAST_MOMENTS_MS;
  return (
    isAtEitherEnd && written.some(target => target === path || (!hasOtherAgent && isWithin(target, path)))
  );
}

/** The user is free to work while a command runs in the background, so it is not enough that a file changed meanwhile. */
function isLikelyAuthor({kind, from, to, background, written = []}: Call, at: number): boolean {
  if (kind !== 'command' || from === 0) return false;
  return !background || (to - at < LAST_MOMENTS_MS && written.every(path => path.startsWith('/')));
}

export function authorOf(
  {path, since, earliest = since, time, at, exact}: TimedChange,
  {tools, waits, otherAgents}: Evidence,
): Author {
  if (!tools) return 'unclear';
  const inStep = tools.filter(({from, to}) => from <= time && to >= earliest);
  const edits = inStep.filter(({paths}) => paths.includes(path));
  if (edits.some(edit => !exact || during(edit, at))) return 'named';
  const begun = inStep.filter(tool => tool.kind !== 'edit' && during(tool, at));
  const hasOtherAgent = otherAgents.some(other => during(other, at));
  if (begun.some(tool => tool.background && writes(tool, {path, at, hasOtherAgent}))) return 'probable';
  const waiting = waits.some(({from, to}) => at > from && at < to - APPROVAL_MS);
  const running = waiting ? [] : begun;
  const isOwn = running.some(tool => isLikelyAuthor(tool, at));
  if (isOwn && !hasOtherAgent) return 'probable';
  if (running.length > 0) return 'unclear';
  if (edits.length > 0) return 'both';
  return !exact && inStep.some(({kind, from}) => kind !== 'edit' && from <= at) ? 'unclear' : 'other';
}

function leadsTo(from: Version, to: Version, changes: readonly Change[]): boolean {
  const reached = new Set([from]);
  for (const version of reached)
    for (const change of changes) if (change.from === version) reached.add(change.to);
  return reached.has(to);
}

export const overlap = (one: Change, other: Change): boolean =>
  other.since < one.time && other.time > one.since;

const byPath = (changes: readonly Change[]): Map<string, Change[]> => groupBy(changes, ({path}) => path);

/**
 * The author of each difference from now to a checkpoint. `own` are the conversation's changes since then,
 * and `others` those of other conversations.
 */
export function authorsOf(
  differences: readonly Difference[],
  {own, others}: {own: readonly Change[]; others: readonly Change[]},
): Author[] {
  const [mine, theirs] = [byPath(own), byPath(others.filter(({by}) => by === 'named'))];
  return differences.map(({path, from: now, to: then}) => {
    const changes = mine.get(path) ?? [];
    // With no snapshot between two agents' edits, each takes the sum for its own.
    const unmixed = changes.filter(
      change => !change.mixed && !theirs.get(path)?.some(other => overlap(change, other)),
    );
    const made = (...kinds: Change['by'][]): Change[] => unmixed.filter(({by}) => kinds.includes(by));
    if (leadsTo(then, now, made('named'))) return 'named';
    if (leadsTo(then, now, made('named', 'probable'))) return 'probable';
    if (changes.length === 0) return 'other';
    if (changes.some(({by}) => by === 'named' || by === 'both'))
      return leadsTo(then, now, made('named', 'probable', 'unclear')) ? 'unclear' : 'both';
    return made('probable').length > 0 && made('unclear').length === 0
      ? 'both'
      : unmixed.length > 0
        ? 'unclear'
        : 'other';
  });
}
