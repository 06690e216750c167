/**
 * For transcripts whose rows form a tree. The live branch runs from the row last written back to the root, and
 * takes in what lies beside it but belongs to it, as parallel calls and their results do.
 */
import {Rewound} from './format.js';
import {isUnread, type Row, rowsOf} from './rows.js';

export interface Link {
  id: string;
  parent: string | null | undefined;
  /** The message of which it is a part. If one part is on the branch, all are. */
  message?: string;
  /** It belongs to the branch if its parent does. */
  hangs?: boolean;
  /** It says nothing of where the conversation stands, so it does not choose the branch by being last. */
  isAside?: boolean;
}

interface Node extends Link {
  offset: number;
  above?: Node;
  below: Node[];
}

/** Sets `above` and `below`. A row may be written before its parent, and an id may be written twice. */
function connect(nodes: readonly Node[], isWhole: boolean): void {
  const [first, latest] = [new Map(nodes.toReversed().map(node => [node.id, node])), new Map<string, Node>()];
  let previous: Node | undefined;
  for (const node of nodes) {
    const {parent} = node;
    const named = parent && parent !== node.id ? (latest.get(parent) ?? first.get(parent)) : undefined;
    if (!isWhole && parent && !named && previous && !node.isAside) throw new Rewound();
    // A parent that was torn or never written costs only itself: the row before takes its place.
    node.above = parent ? (named ?? previous) : undefined;
    node.above?.below.push(node);
    latest.set(node.id, node);
    if (!node.isAside) previous = node;
  }
}

function liveNodes(nodes: readonly Node[]): Set<Node> {
  const live = new Set<Node>();
  const last = nodes.findLast(({isAside}) => !isAside);
  for (let node = last; node && !live.has(node); node = node.above) live.add(node);
  // The last row may be the parent of some that were written before it.
  const tail = new Set(last && [last]);
  for (const node of tail) for (const child of node.below) tail.add(child);
  for (const node of tail) live.add(node);
  const messages = new Set([...live].map(({message}) => message));
  for (const node of nodes)
    if (node.message === undefined ? node.isAside && !node.above : messages.has(node.message)) live.add(node);
  for (const node of live) for (const child of node.below) if (child.hangs || child.isAside) live.add(child);
  return live;
}

/**
 * Each row comes after its parent. `linkOf` gives `always` for a row outside the tree that is wanted all the same,
 * such as a title. Lines that could not be read are given too.
 */
export function* liveRows<Record>(
  path: string,
  linkOf: (record: Record) => Link | 'always' | undefined,
  from = 0,
): Generator<Row<Record>> {
  const nodes: Node[] = [];
  const wanted = new Map<number, Node | undefined>();
  for (const {record, offset} of rowsOf<Record>(path, {from})) {
    const link = isUnread(record) ? 'always' : linkOf(record);
    if (link === 'always') wanted.set(offset, undefined);
    else if (link) nodes.push({...link, offset, below: []});
  }
  connect(nodes, from === 0);
  const unread = liveNodes(nodes);
  for (const node of unread) wanted.set(node.offset, node);

  const early = new Map<Node, Row<Record>>();
  for (const row of rowsOf<Record>(path, {from, wanted: offset => wanted.has(offset)})) {
    const node = wanted.get(row.offset);
    if (!node) yield row;
    else early.set(node, row);
    const ready = node && !(node.above && unread.has(node.above)) ? [node] : [];
    for (const each of ready) {
      const held = early.get(each);
      if (held) yield {...held, at: row.offset};
      early.delete(each);
      unread.delete(each);
      ready.push(...each.below.filter(child => early.has(child)));
    }
  }
  // Only rows that are their own ancestors are left.
  yield* early.values();
}
