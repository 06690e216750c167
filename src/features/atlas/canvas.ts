/**
 * A canvas: nodes, the wires between them, and a ledger for each conversation that feeds it.
 *
 * What a source said and what the user changed are separate fields of a node, so neither can overwrite the
 * other. A deleted node stays, marked: it is not imported again, wires pass through it, and undo unmarks it.
 * A node is replaced and never changed in place, so identity tells what has yet to be saved or shown.
 */
import {Failure} from '../../base/failure.js';
import type {Home} from '../../base/handle.js';
import type {Bookmark} from '../../transcripts/following.js';

/** A tool call and its result. */
export interface Attachment {
  id: string;
  name: string;
  input: string;
  result: string | null;
  error: boolean;
}

export interface Content {
  /** A note's text, or a file's path. */
  prompt: string;
  /** Or a file's text. */
  answer: string;
  attachments: Attachment[];
  read: string[];
  written: string[];
  unfinished: boolean;
}

export type Text = Pick<Content, 'prompt' | 'answer'>;

/** All that the user can change, and undo. */
export interface Choices {
  deleted: boolean;
  parents: string[];
  references: string[];
  edit: Partial<Text>;
  /** The ids of the attachments that are switched out. */
  off: string[];
}

export interface Origin {
  conversation: string;
  /** Knows the turn again, whatever its number has become. */
  key: string;
  number: number;
  turnId: string | null;
  /** The node that it was wired to when it came. */
  after: string | undefined;
}

export interface CanvasNode extends Content, Choices {
  id: string;
  kind: 'turn' | 'note' | 'file';
  agent: string | null;
  cwd: string;
  time: string | null;
  /** It is drawn just under the node that it leaves, off the main line. */
  aside: boolean;
  /** Absent if it belongs to the canvas alone. */
  origin?: Origin;
}

export interface Ledger {
  conversation: string;
  agent: string;
  title: string;
  cwd: string;
  /** What chose the store, or the added folder, in which it was found. */
  home?: Home;
  folder?: string;
  subthread?: boolean;
  subscribed: boolean;
  missing: boolean;
  /** The node that its first turn is wired to. */
  mount?: string;
  aside?: boolean;
  /** It is mirrored from the turn that holds this anchor. */
  anchor?: string;
  /** The node of its latest turn. */
  tail?: string;
  bookmark?: Bookmark;
  /** When the source had last changed: as read, and as the user last saw it. */
  updatedAt: number;
  seenAt: number;
}

export interface Anchor {
  token: string;
  kind: 'experiment' | 'continue';
  node: string;
  createdAt: number;
  /** Where it was first mounted. */
  mount?: string;
}

/** Setting these choices makes the step, or takes it back. */
export interface Step {
  label: string;
  choices: [id: string, choices: Partial<Choices>][];
}

/** All that a list of canvases needs. */
export interface Head {
  id: string;
  title: string;
  usedAt: number;
  ledgers: Ledger[];
  anchors: Anchor[];
  /** The conversation that it was made as the mirror of. */
  mirrors?: string;
  /** The conversation in which the main line ends. */
  main?: string;
}

export interface Canvas extends Head {
  /** In the order that they came. */
  nodes: Map<string, CanvasNode>;
  history: {undo: Step[]; redo: Step[]};
}

export const MAX_NODES = 20_000;

export const UNTOUCHED: Choices = {deleted: false, parents: [], references: [], edit: {}, off: []};

export const newCanvas = (id: string, title: string): Canvas => ({
  id,
  title,
  usedAt: Date.now(),
  ledgers: [],
  anchors: [],
  nodes: new Map(),
  history: {undo: [], redo: []},
});

export const textOf = ({prompt, answer, edit}: CanvasNode): Text => ({prompt, answer, ...edit});

export const liveNodes = ({nodes}: Canvas): CanvasNode[] =>
  [...nodes.values()].filter(({deleted}) => !deleted);

export const nodesOf = ({nodes}: Canvas, conversation: string): CanvasNode[] =>
  [...nodes.values()].filter(({origin}) => origin?.conversation === conversation);

export function nodeNamed({nodes, id: canvas}: Canvas, id: string): CanvasNode {
  const node = nodes.get(id);
  if (!node || node.deleted)
    throw new Failure(`there is no node ${id}; "reprise canvas show ${canvas}" lists them`);
  return node;
}

export function addNode(
  canvas: Canvas,
  fields: Partial<CanvasNode> & Pick<CanvasNode, 'kind' | 'cwd'>,
): CanvasNode {
  const {nodes} = canvas;
  if (nodes.size >= MAX_NODES) throw new Failure(`a canvas holds at most ${MAX_NODES} nodes`);
  let number = nodes.size + 1;
  while (nodes.has(`n${number}`)) number++;
  const empty = {prompt: '', answer: '', attachments: [], read: [], written: [], unfinished: false};
  const node = {id: `n${number}`, agent: null, time: null, aside: false, ...empty, ...UNTOUCHED, ...fields};
  nodes.set(node.id, node);
  return node;
}

/** The nodes that these ids stand for: a deleted one stands for those wired into it. */
export function throughDeleted({nodes}: Canvas, ids: readonly string[]): string[] {
  const seen = new Set(ids);
  for (const id of seen)
    if (nodes.get(id)?.deleted) for (const parent of nodes.get(id)?.parents ?? []) seen.add(parent);
  return [...seen].filter(id => nodes.get(id)?.deleted === false);
}

/** A node and all that is wired upstream of it, deleted or not. */
export function upstreamOf({nodes}: Canvas, id: string): Set<string> {
  const seen = new Set([id]);
  for (const each of seen) for (const parent of nodes.get(each)?.parents ?? []) seen.add(parent);
  return seen;
}

/** It may be a deleted node, which still holds the place. */
export function mainTail(canvas: Canvas): string | undefined {
  const tail = canvas.ledgers.find(({conversation}) => conversation === canvas.main)?.tail;
  if (tail !== undefined && throughDeleted(canvas, [tail]).length > 0) return tail;
  const live = liveNodes(canvas);
  return (live.findLast(({aside, kind}) => !aside && kind === 'turn') ?? live.at(-1))?.id;
}
