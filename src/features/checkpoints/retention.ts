/** Which checkpoints are kept. Pure. */
import {type Entry, ownersOf} from './records.js';

/** A project's records are written whole, so their number has a bound besides their size. */
const MAX_TURNS = 2000;

export const timeOf = ({checkpoints, changes}: Entry): number =>
  checkpoints[0]?.time ?? changes[0]?.time ?? 0;

/** Returns the entries whose checkpoints may go when room is needed, oldest first. */
export function expendable(entries: readonly Entry[]): Entry[] {
  const latestSafety = entries.findLast(({kind}) => kind === 'safety');
  return entries.filter(
    entry => entry.kind !== 'named' && entry !== latestSafety && !entry.open && entry.checkpoints.length > 0,
  );
}

/** Returns the entries that are not among the last `keep` turns of any conversation, or the last `keep` restores. */
export function surplus(entries: readonly Entry[], keep: number): Entry[] {
  const counts = new Map<string, number>();
  const kept = new Set<Entry>();
  for (const entry of entries.toReversed()) {
    const {kind, conversations, checkpoints} = entry;
    for (const group of {turn: conversations, safety: [''], named: []}[kind]) {
      const count = counts.get(group) ?? 0;
      if (count < keep && kept.size < MAX_TURNS) kept.add(entry);
      // An entry with no "before" is the later part of a turn.
      if (checkpoints[0]?.when === 'before') counts.set(group, count + 1);
    }
  }
  return expendable(entries).filter(entry => !kept.has(entry));
}

/** An entry's changes outlive its checkpoints, for as long as an older checkpoint could be restored across them. */
export function without(entries: readonly Entry[], dropped: readonly Entry[]): Entry[] {
  const gone = new Set(dropped);
  const oldest = new Map<string, number>();
  for (const entry of entries.filter(entry => !gone.has(entry) && entry.checkpoints.length > 0))
    for (const id of entry.conversations.length > 0 || entry.kind !== 'named' ? entry.conversations : [''])
      if (!oldest.has(id)) oldest.set(id, timeOf(entry));
  return entries.flatMap(entry => {
    if (!gone.has(entry) && (entry.checkpoints.length > 0 || entry.open)) return entry;
    const last = Math.max(entry.changes.at(-1)?.time ?? 0, entry.misses?.at(-1)?.time ?? 0);
    return ['', ...ownersOf(entry)].some(id => (oldest.get(id) ?? Infinity) < last)
      ? {...entry, checkpoints: [], between: undefined}
      : [];
  });
}
