/**
 * Keeps the records from growing with every turn. Pure. An entry that has lost its checkpoints stays for its changes, while
 * an older checkpoint could be restored across them. A restore can begin only at a checkpoint, so of a file's changes from one
 * checkpoint to the next, a few say all that `authorsOf` asks. What is lost can only make a restore leave a file to be chosen.
 */
import type {Version} from '../../git/snapshots/repository.js';
import {overlap} from './authorship.js';
import {type Change, type Entry, groupBy, ownersOf} from './records.js';
import {timeOf} from './retention.js';

const DOUBT = {named: 0, probable: 1, unclear: 2, both: 3};

const doubtOf = (change: Change | undefined): number =>
  change ? (change.mixed ? DOUBT.both : DOUBT[change.by]) : -1;

const byTime = (a: {time: number}, b: {time: number}): number => a.time - b.time;

function grouped<Item>(items: readonly Item[], keyOf: (item: Item) => string): Item[][] {
  return [...groupBy(items, keyOf).values()];
}

/** One change that stands for those which lead to a version. It is as doubtful as the most doubtful of them. */
function shortcutTo(to: Version, changes: readonly Change[]): Change | undefined {
  const start = changes[0]?.from;
  const ways = new Map<Version, {from: Version; weakest?: Change}>();
  for (const change of changes) {
    const {from, weakest} = ways.get(change.from) ?? {from: change.from};
    if (!ways.has(from)) ways.set(from, {from});
    const way = {from, weakest: doubtOf(weakest) > doubtOf(change) ? weakest : change};
    const known = ways.get(change.to);
    if (!known || (known.from === from ? doubtOf(way.weakest) < doubtOf(known.weakest) : from === start))
      ways.set(change.to, way);
  }
  const {from = null, weakest} = ways.get(to) ?? {};
  if (!weakest || (weakest.from === from && weakest.to === to)) return weakest;
  return {...weakest, from, to};
}

/** Keeps of one file's changes the first, the last of each kind, and the way to the very last, which an undo may take back. */
function representativeChanges(changes: readonly Change[]): Change[] {
  const lastOfEachKind = new Map(changes.map(change => [`${change.by} ${String(change.mixed)}`, change]));
  const shortcut = shortcutTo(changes.at(-1)?.from ?? null, changes.slice(0, -1));
  return [...new Set([changes[0], shortcut, ...lastOfEachKind.values()])].flatMap(change => change ?? []);
}

/** Marks where two conversations changed a file between the same snapshots, which would not show after compaction. */
function markMixed(entries: readonly Entry[], compactable: ReadonlySet<Entry>): void {
  const all = entries.flatMap(entry => {
    const [owners, isCompactable] = [ownersOf(entry), compactable.has(entry)];
    return entry.changes.map(change => ({change, owners, isCompactable}));
  });
  for (const ofFile of grouped(all, ({change}) => change.path)) {
    let unfinished: typeof all = [];
    for (const next of ofFile.sort((a, b) => a.change.since - b.change.since)) {
      unfinished = unfinished.filter(({change}) => change.time > next.change.since);
      for (const earlier of unfinished)
        for (const [own, other] of [
          [earlier, next],
          [next, earlier],
        ] as const)
          if (
            (own.isCompactable || other.isCompactable) &&
            other.change.by === 'named' &&
            overlap(own.change, other.change) &&
            own.owners.some(owner => !other.owners.includes(owner))
          )
            own.change.mixed = true;
      unfinished.push(next);
    }
  }
}

/** `elsewhere` are the entries of other folders, since a restore there names what its conversation has changed here. */
export function compacted(entries: readonly Entry[], elsewhere: readonly Entry[] = []): Entry[] {
  // A turn that is under way may yet turn out to have shared a step with any change since it began.
  const horizon = Math.min(...entries.filter(({open, base}) => open && !base).map(timeOf));
  const compactable = entries.filter(
    ({open, checkpoints, changes}) =>
      !open && checkpoints.length === 0 && changes.every(({time}) => time <= horizon),
  );
  if (compactable.length === 0) return [...entries];
  markMixed(entries, new Set(compactable));

  const replaced = new Map<Entry, Entry[]>(compactable.map(entry => [entry, []]));
  for (const group of grouped(compactable, entry => ownersOf(entry).sort().join())) {
    const last = group.findLast(({kind}) => kind === 'turn') ?? group.at(-1);
    if (!last) continue;
    const owners = ownersOf(last);
    const related = elsewhere.filter(
      entry => entry.kind === 'named' || ownersOf(entry).some(owner => owners.includes(owner)),
    );
    const starts = [...entries, ...related]
      .flatMap(({checkpoints, base}) => [...checkpoints, base ?? []].flat())
      .map(({time}) => time)
      .sort((a, b) => a - b);
    const stretches = new Map<number, number>();
    const keyOf = ({path, time}: {path: string; time: number}): string => {
      if (!stretches.has(time))
        stretches.set(
          time,
          starts.findIndex(start => start >= time),
        );
      return `${String(stretches.get(time))} ${path}`;
    };
    const changes = grouped(group.flatMap(entry => entry.changes).sort(byTime), keyOf).flatMap(
      representativeChanges,
    );
    const misses = grouped(group.flatMap(entry => entry.misses ?? []).sort(byTime), keyOf).flatMap(same =>
      same.slice(-1),
    );
    replaced.set(last, [{...last, changes: changes.sort(byTime), misses: misses.sort(byTime)}]);
  }
  return entries.flatMap(entry => replaced.get(entry) ?? entry);
}
