/**
 * What is stored of one project's checkpoints, in `checkpoints.json` beside its repository. An entry is a
 * turn, a checkpoint taken by hand or a restore. It has the checkpoints taken for it, and the changes that it made.
 */
import * as v from 'valibot';
import type {DocumentFormat} from '../../storage/document.js';
import {handleSchema} from '../../workspace/records.js';

const objectId = v.pipe(v.string(), v.regex(/^([0-9a-f]{40}|[0-9a-f]{64})$/));
const version = v.nullable(
  v.pipe(v.string(), v.regex(/^(100644|100755|120000) ([0-9a-f]{40}|[0-9a-f]{64})$/)),
);
const path = v.pipe(
  v.string(),
  v.check(text => text.split('/').every(name => !/^(\.{0,2}|\.git)$/i.test(name))),
);

const checkpoint = v.object({
  id: v.string(),
  when: v.picklist(['before', 'after']),
  time: v.number(),
  tree: objectId,
  skipped: v.array(v.string()),
  /** The agent was not held while the snapshot was taken. */
  approximate: v.boolean(),
  /** A branch has the same number and time for each turn that it kept. */
  turn: v.optional(v.object({number: v.number(), time: v.nullable(v.string()), id: v.nullable(v.string())})),
  /** The title, the goal and the turn's prompt, sealed. */
  state: v.optional(v.string()),
});

const change = v.object({
  path,
  from: version,
  to: version,
  /** The change happened between the snapshots taken at `since` and at `time`. */
  since: v.number(),
  time: v.number(),
  by: v.picklist(['named', 'probable', 'both', 'unclear']),
  /** Another conversation edited the file between the same snapshots. Set where that edit may leave the records. */
  mixed: v.optional(v.boolean()),
});

/** A change that no snapshot holds. Its path is absolute if it lies outside the project, and a folder's ends in a slash. */
const miss = v.object({
  path: v.string(),
  why: v.picklist(['ignored', 'outside', 'skipped', 'git', 'worktree']),
  by: v.picklist(['named', 'probable', 'unclear']),
  /** The change had happened by this time. */
  time: v.number(),
});

const base = v.object({
  ...v.pick(checkpoint, ['time', 'tree', 'skipped']).entries,
  /** The snapshot may have missed any change from this time on. */
  lookedAt: v.number(),
});

const entry = v.object({
  kind: v.picklist(['turn', 'named', 'safety']),
  name: v.optional(v.string()),
  pane: v.optional(v.string()),
  origin: v.optional(v.pick(handleSchema, ['agent', 'cwd', 'home'])),
  /** The entry was made in the first conversation, or pane if that is not known. The rest are branches that kept the turn. */
  conversations: v.array(v.string()),
  /** These branches lack the turn, but a restore in them takes its changes back as their own. */
  heirs: v.optional(v.array(v.string())),
  checkpoints: v.array(checkpoint),
  changes: v.array(change),
  /** The contents that a file had where it passed from one author to another, which no checkpoint holds and a review needs. */
  between: v.optional(v.array(objectId)),
  misses: v.optional(v.array(miss)),
  /** While the entry is open for the work between two turns, its changes are counted from this snapshot. */
  base: v.optional(base),
  /** The turn has yet to end, or a crash cut it short. */
  open: v.optional(v.boolean()),
});

const step = v.object({
  path,
  from: version,
  to: version,
  /** Git keeps only the executable bit. These are the file's whole permissions, where they are known. */
  fromMode: v.optional(v.number()),
  toMode: v.optional(v.number()),
});

const side = v.object({handle: v.optional(handleSchema), goal: v.optional(v.string())});

/** The latest restore. It is written before the first file is touched. */
const journal = v.object({
  id: v.pipe(v.string(), v.regex(/^\w+$/)),
  time: v.number(),
  done: v.boolean(),
  steps: v.array(step),
  /** `foldersBefore` has the permissions of the folders around the files, and `foldersAfter` those to leave standing. */
  foldersBefore: v.array(v.tuple([path, v.number()])),
  foldersAfter: v.array(v.tuple([path, v.number()])),
  /** The restore was asked for in this agent pane, or else in this folder. Either may lie outside the project. */
  askedFor: v.optional(v.string()),
  move: v.optional(v.object({pane: v.string(), agent: v.string(), from: side, to: side})),
});

const records = v.object({
  version: v.literal(1),
  project: v.string(),
  /** The repository took this much of the disk when it was last measured. */
  bytes: v.number(),
  /** `bytes` was measured at this time. */
  measured: v.optional(v.number()),
  /** Entries come oldest first. */
  entries: v.array(entry),
  restore: v.optional(journal),
});

export type Checkpoint = v.InferOutput<typeof checkpoint>;
export type Change = v.InferOutput<typeof change>;
export type Miss = v.InferOutput<typeof miss>;
export type Entry = v.InferOutput<typeof entry>;
export type Step = v.InferOutput<typeof step>;
export type Journal = v.InferOutput<typeof journal>;
export type Move = NonNullable<Journal['move']>;
export type Records = v.InferOutput<typeof records>;

export const ownersOf = ({conversations, heirs = []}: Entry): string[] => [...conversations, ...heirs];

/** Returns the entries whose changes count as a conversation's own. */
export const entriesOf = ({records}: {records: Records}, conversation: string | undefined): Entry[] =>
  records.entries.filter(entry => ownersOf(entry).includes(conversation ?? ''));

export const RECORDS_FORMAT: DocumentFormat<Records> = {
  version: 1,
  parse: value => v.parse(records, value),
  empty: () => ({version: 1, project: '', bytes: 0, entries: []}),
};

/** Node 20 has no `Map.groupBy`. */
export function groupBy<Item>(items: readonly Item[], keyOf: (item: Item) => string): Map<string, Item[]> {
  const groups = new Map<string, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    const group = groups.get(key) ?? [];
    group.push(item);
    groups.set(key, group);
  }
  return groups;
}
