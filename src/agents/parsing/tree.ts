/**
 * For transcripts whose rows form a tree. The live branch is a line from the row last written back to the root, and
 * what lies beside that line but belongs to it, as parallel calls and their results do.
 */
import {Rewound} from './format.js';
import {isUnread, type Row, rowsOf} from './rows.js';

export interface Link {
  id: string;
  parent: string | null | undefined;
  /** Unless `parent` names an earlier row, the row goes on from the row before it. */
  continues?: boolean;
  /** The row is one part of this message. If one part is on the branch, all are. */
  message?: string;
  /** The row belongs to the branch if its parent does. */
  hangs?: boolean;
  /** Being last does not make the row choose the branch. It belongs if its parent does, unless it leads to a dead branch. */
  isAside?: boolean;
}

/** Some rows name the row at which the live branch ends. That holds until something more is said. */
export interface Pointer {
  /** The end is null if the conversation was taken back to its start. */
  end: string | null;
  /** A pointer that is not firm may be stale, and counts only if it names another branch than the last row does. */
  isFirm: boolean;
}

export interface LiveRow<Record> extends Row<Record> {
  /** The row belongs to the branch, but is not on the line from its end to the root. */
  isBeside?: boolean;
}

/** The rows of a larger file are parsed twice, so that memory stays bounded. */
const MAX_KEPT_BYTES = 2 * 1024 * 1024;

interface Node extends Link {
  offset: number;
  above?: Node;
  below: Node[];
}

/** Nodes that all have the same fields are several times as fast to make and to walk as spread copies. */
function nodeOf({id, parent, continues, message, hangs, isAside}: Link, offset: number): Node {
  return {id, parent, continues, message, hangs, isAside, offset, above: undefined, below: []};
}

/** Sets `above` and `below`. A row may be written before its parent, and an id may be written twice. */
function connect(nodes: readonly Node[], isWhole: boolean): void {
  const latest = new Map<string, Node>();
  let first: Map<string, Node> | undefined;
  const firstNamed = (id: string): Node | undefined =>
    (first ??= new Map(nodes.toReversed().map(node => [node.id, node]))).get(id);
  let previous: Node | undefined;
  for (const node of nodes) {
    const {parent, continues} = node;
    const named = parent ? (latest.get(parent) ?? (continues ? undefined : firstNamed(parent))) : undefined;
    if (!isWhole && parent && !named && previous && !node.isAside) throw new Rewound();
    // A parent that was torn or never written costs only itself: the row before takes its place.
    if (parent || continues) node.above = named && named !== node ? named : previous;
    node.above?.below.push(node);
    latest.set(node.id, node);
    if (!node.isAside || node.hangs || (previous && node.above === previous)) previous = node;
  }
}

function addWithAncestors(nodes: Set<Node>, from: Node | undefined): Set<Node> {
  for (let node = from; node && !nodes.has(node); node = node.above) nodes.add(node);
  return nodes;
}

/** The last row may be the parent of some that were written before it, and asides may follow it. */
function lineOf(nodes: readonly Node[]): Set<Node> {
  const last = nodes.findLast(({isAside}) => !isAside) ?? nodes.at(-1);
  const line = addWithAncestors(new Set(), last);
  for (let node = last?.below.at(-1); node && !line.has(node); node = node.below.at(-1)) line.add(node);
  return line;
}

function withRowsBeside(line: ReadonlySet<Node>, nodes: readonly Node[]): Set<Node> {
  const messages = new Set([...line].flatMap(({message}) => message ?? []));
  const belongs = ({hangs, message}: Node): boolean =>
    hangs === true || (message !== undefined && messages.has(message));
  const leadsElsewhere = new Set<Node>();
  for (const node of nodes) if (!node.isAside && !belongs(node)) addWithAncestors(leadsElsewhere, node);
  const live = new Set([...line, ...nodes.filter(node => !node.above && !leadsElsewhere.has(node))]);
  for (const node of live)
    for (const child of node.below) if (belongs(child) || !leadsElsewhere.has(child)) live.add(child);
  return live;
}

function branchIn(
  nodes: readonly Node[],
  {pointer, isWhole}: {pointer: Pointer | undefined; isWhole: boolean},
): {line: Set<Node>; live: Set<Node>} {
  const line = lineOf(nodes);
  const live = withRowsBeside(line, nodes);
  const end = pointer && nodes.findLast(({id}) => id === pointer.end);
  if (pointer?.isFirm && !end && !isWhole) throw new Rewound();
  const isMoved = pointer?.isFirm ? end !== undefined || pointer.end === null : end && !live.has(end);
  if (!isMoved) return {line, live};
  const named = addWithAncestors(new Set(), end);
  return {line: named, live: withRowsBeside(named, nodes)};
}

/**
 * Each row comes after its parent. `linkOf` gives `always` for a row outside the tree that is wanted all the same,
 * such as a title. Lines that could not be read are given too.
 */
export function* liveRows<Record>(
  path: string,
  linkOf: (record: Record) => Link | Pointer | 'always' | undefined,
  from = 0,
): Generator<LiveRow<Record>> {
  const nodes: Node[] = [];
  const wanted = new Map<number, Node | undefined>();
  let pointer: Pointer | undefined;
  let kept: Row<Record>[] | undefined = [];
  for (const row of rowsOf<Record>(path, {from})) {
    const {record, offset} = row;
    if (offset + row.length - from > MAX_KEPT_BYTES) kept = undefined;
    kept?.push(row);
    const link = isUnread(record) ? 'always' : linkOf(record);
    if (link === 'always') wanted.set(offset, undefined);
    else if (link && 'end' in link)
      pointer = {...link, isFirm: link.isFirm || (pointer?.isFirm === true && pointer.end === link.end)};
    else if (link) {
      nodes.push(nodeOf(link, offset));
      if (!link.isAside) pointer = undefined;
    }
  }
  connect(nodes, from === 0);
  const {line, live: unread} = branchIn(nodes, {pointer, isWhole: from === 0});
  for (const node of unread) wanted.set(node.offset, node);

  const early = new Map<Node, Row<Record>>();
  const isWanted = (offset: number): boolean => wanted.has(offset);
  for (const row of kept?.filter(({offset}) => isWanted(offset)) ??
    rowsOf<Record>(path, {from, wanted: isWanted})) {
    const node = wanted.get(row.offset);
    if (!node) yield row;
    else early.set(node, row);
    const ready = node && !(node.above && unread.has(node.above)) ? [node] : [];
    for (const each of ready) {
      const held = early.get(each);
      if (held) yield Object.assign(held, {at: row.offset, isBeside: !line.has(each)});
      early.delete(each);
      unread.delete(each);
      ready.push(...each.below.filter(child => early.has(child)));
    }
  }
  // Only rows that are their own ancestors are left.
  yield* early.values();
}
