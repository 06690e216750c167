/** What the browser lists: canvases, conversations and where those come from. */
export interface CanvasCard {
  id: string;
  title: string;
  nodes: number;
  conversations: string[];
  updated: string;
}

export interface Card {
  id: string;
  agent: string;
  cwd: string;
  title: string;
  turns: number;
  bytes: number | null;
  updated: string;
  /** Why it cannot be read. */
  unreadable: string | null;
  /** The conversation of which it is a sub-thread. */
  parent: string | null;
  /** The id of the canvas that mirrors it. */
  canvas: string | null;
  /** It has a mirror, and has changed since that was last looked at. */
  changed: boolean;
}

export interface SourceListing {
  /** An agent's id, or a folder that the user added. */
  id: string;
  kind: 'agent' | 'folder';
  name: string;
  icon: string | null;
  path: string;
  enabled: boolean;
  /** The agent's own command that opens Atlas. */
  integration: {command: string; path: string; state: 'absent' | 'enabled' | 'outdated'} | null;
}

const byTime = (a: Card, b: Card): number => Date.parse(b.updated) - Date.parse(a.updated);

const ORDERS = {
  time: byTime,
  name: (a: Card, b: Card) => a.title.localeCompare(b.title),
  size: (a: Card, b: Card) => (b.bytes ?? 0) - (a.bytes ?? 0) || b.turns - a.turns,
  agent: (a: Card, b: Card) => a.agent.localeCompare(b.agent),
};

export type Sort = keyof typeof ORDERS;

export const SORTS = Object.keys(ORDERS) as Sort[];

export interface CardFilter {
  sort: Sort;
  hidden: readonly string[];
  changedOnly: boolean;
}

/** Groups cards by folder. The folder `first` leads, and the others follow by their latest conversations. */
export function grouped(
  cards: readonly Card[],
  {sort, hidden, changedOnly}: CardFilter,
  first?: string,
): [folder: string, cards: Card[]][] {
  const groups = new Map<string, Card[]>(first === undefined ? [] : [[first, []]]);
  for (const card of cards.toSorted(byTime)) {
    if (hidden.includes(card.agent) || (changedOnly && !card.changed)) continue;
    if (!groups.get(card.cwd)?.push(card)) groups.set(card.cwd, [card]);
  }
  return [...groups]
    .filter(([, {length}]) => length > 0)
    .map(([folder, group]) => [folder, group.sort(ORDERS[sort])]);
}
