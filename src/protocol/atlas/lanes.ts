/** Lays a graph out as git does: a row for each node, below all that is wired into it, and a lane for each line. */
export interface Vertex {
  id: string;
  parents: readonly string[];
  aside: boolean;
  conversation?: string | null;
}

export interface LaneRow<Node> {
  node: Node;
  lane: number;
  /** Each lane as it comes into the row, and as it leaves: the id of the node that it leads to. */
  above: readonly (string | undefined)[];
  below: readonly (string | undefined)[];
  /** The other lanes that end in this node, and that start from it. */
  joins: number[];
  forks: number[];
}

function childrenOf<Node extends Vertex>(nodes: readonly Node[]): Map<string, Node[]> {
  const children = new Map(nodes.map(({id}): [string, Node[]] => [id, []]));
  for (const node of nodes) for (const parent of node.parents) children.get(parent)?.push(node);
  return children;
}

/** Keeps the given order, but puts a note or a file just above the node that it feeds, and an aside just under its parent. */
export function inOrder<Node extends Vertex>(nodes: readonly Node[]): Node[] {
  const [byId, children] = [new Map(nodes.map(node => [node.id, node])), childrenOf(nodes)];
  const placed = new Set<Node>();
  const waiting = ({parents}: Node): Node[] =>
    parents.flatMap(id => byId.get(id) ?? []).filter(parent => !placed.has(parent));
  const isMaterial = ({id, aside, parents}: Node): boolean =>
    aside && parents.length === 0 && Boolean(children.get(id)?.length);
  const stack = nodes.filter(node => !isMaterial(node)).reverse();
  for (let node = stack.pop(); node; node = stack.pop()) {
    if (placed.has(node)) continue;
    const before = waiting(node);
    if (before.length > 0) stack.push(node, ...before.reverse());
    else {
      placed.add(node);
      const asides = children.get(node.id)?.filter(child => child.aside && waiting(child).every(isMaterial));
      stack.push(...(asides ?? []).reverse());
    }
  }
  return [...placed];
}

/** The line that ends in `tail` keeps its lane at every fork. Conversations that are wired to nothing start side by side. */
export function inLanes<Node extends Vertex>(nodes: readonly Node[], tail: string | null): LaneRow<Node>[] {
  const ordered = inOrder(nodes);
  const children = childrenOf(ordered);
  const mainLine = new Set([tail]);
  for (const {id, parents} of ordered.toReversed())
    if (mainLine.has(id)) for (const parent of parents) mainLine.add(parent);
  const material = new Set(
    ordered.flatMap(({id, aside, parents}) => (aside && parents.length === 0 ? id : [])),
  );
  /** The conversation that a node starts, itself or as material for its first turn. */
  const startedBy = (node: Node): string => {
    const first = material.has(node.id) ? children.get(node.id)?.[0] : node;
    return (first?.parents.every(id => material.has(id)) && first.conversation) || '';
  };
  const unwired = [...new Set(ordered.map(startedBy))].filter(Boolean);
  let lanes: (string | undefined)[] = [];
  return ordered.map(node => {
    const above = lanes;
    let free = Math.max(0, unwired.indexOf(startedBy(node)));
    while (above[free] !== undefined) free++;
    const [lane = free, ...joins] = above.flatMap((to, at) => (to === node.id ? at : []));
    const next = children.get(node.id) ?? [];
    const heir = next.find(({id}) => mainLine.has(id)) ?? next.findLast(({aside}) => !aside) ?? next.at(-1);
    lanes = above.map(to => (to === node.id ? undefined : to));
    lanes[lane] = heir?.id;
    const forks = next
      .filter(child => child !== heir)
      .map(({id}) => {
        const beside = [...lanes, undefined].indexOf(undefined, lane + 1);
        lanes[beside] = id;
        return beside;
      });
    lanes = lanes.slice(0, lanes.findLastIndex(Boolean) + 1);
    return {node, lane, above, below: lanes, joins, forks};
  });
}

/** A character of the graph, and the node that its line leads to. */
export interface Stroke {
  text: string;
  to: string | undefined;
}

/** Two columns for each lane: on the node's own line, on its further lines, or on the line that parts it from the next. */
export function strokesOf(
  {node, lane, above, below, joins, forks}: LaneRow<Vertex>,
  line: 'node' | 'under' | 'gap',
  mark = '●',
): Stroke[] {
  const turning: number[] = {node: joins, under: [], gap: forks}[line];
  const reach = Math.max(lane, ...turning);
  const lanes = line === 'node' ? above : below;
  return Array.from({length: Math.max(lanes.length, reach + 1)}, (_, at): Stroke[] => {
    const to = line === 'under' && forks.includes(at) ? undefined : lanes[at];
    const across = at >= lane && at < reach;
    const link = {text: across ? '─' : ' ', to: lanes[reach]};
    if (at === lane && line === 'node') return [{text: mark, to: node.id}, link];
    if (at === lane && across) return [{text: '├', to}, link];
    if (turning.includes(at))
      return [{text: (line === 'node' ? '╯┴' : '╮┬').charAt(across ? 1 : 0), to}, link];
    return [to === undefined ? link : {text: '│', to}, link];
  }).flat();
}
