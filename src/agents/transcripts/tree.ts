/** For transcripts whose rows form a tree: the live branch runs from the last row back to the root. */
import {Rewound} from './format.js';
import {type Row, rowsOf} from './rows.js';

export interface Link {
  id: string;
  parent: string | null | undefined;
  /** It belongs beside the branch if its parent is on it, as the results of parallel calls do. */
  hangs?: boolean;
}

/** `linkOf` gives `always` for a row outside the tree that is wanted all the same, such as a title. */
export function* liveRows<Record>(
  path: string,
  linkOf: (record: Record) => Link | 'always' | undefined,
  from = 0,
): Generator<Row<Record>> {
  const places = new Map<string, number>();
  const nodes: {offset: number; parent: number; hangs: boolean}[] = [];
  const wanted = new Set<number>();
  for (const {record, offset} of rowsOf<Record>(path, {from})) {
    const link = linkOf(record);
    if (link === 'always') wanted.add(offset);
    else if (link) {
      if (from > 0 && nodes.length > 0 && link.parent && !places.has(link.parent)) throw new Rewound();
      // A parent that was torn costs only itself: the row before takes its place.
      const parent = link.parent ? (places.get(link.parent) ?? nodes.length - 1) : -1;
      places.set(link.id, nodes.push({offset, parent, hangs: link.hangs ?? false}) - 1);
    }
  }
  const live = new Set<number>();
  for (let at = nodes.length - 1; at >= 0; at = nodes[at]?.parent ?? -1) live.add(at);
  for (const [at, {offset, parent, hangs}] of nodes.entries())
    if (live.has(at) || (hangs && live.has(parent))) wanted.add(offset);
  yield* rowsOf<Record>(path, {from, wanted: offset => wanted.has(offset)});
}
