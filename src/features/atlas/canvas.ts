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
  /** A note keeps its text here, and a file its path. */
  prompt: string;
  /** A file keeps its text here. */
  answer: string;
  attachments: Attachment[];
  read: string[];
  written: string[];
  unfinished: boolean;
}

export type Text = Pick<Content, 'prompt' | 'answer'>;

/** The user can change, and undo, only these fields of a node. */
export interface Choices {
  deleted: boolean;
  parents: string[];
  references: string[];
  edit: Partial<Text>;
  /** The attachments with these ids are left out of the node's context. */
  off: string[];
}

export interface Origin {
  conversation: string;
  /** The key identifies the turn even after its number has changed. */
  key: string;
  number: number;
  turnId: string | null;
  /** The turn was wired to this node when it was imported. */
  after: string | undefined;
}

export interface CanvasNode extends Content, Choices {
  id: string;
  kind: 'turn' | 'note' | 'file';
  agent: string | null;
  cwd: string;
  time: string | null;
  /** The node is drawn off the main line, just under its parent. */
  aside: boolean;
  /** A node that was made on the canvas, and mirrors no turn, has no origin. */
  origin?: Origin;
}

export interface Ledger {
  conversation: string;
  agent: string;
  title: string;
  cwd: string;
  /** `home` chooses the store in which the conversation was found, and `folder` is the added folder that held it. */
  home?: Home;
  folder?: string;
  subthread?: boolean;
  subscribed: boolean;
  missing: boolean;
  /** The conversation's first turn is wired to this node. */
  mount?: string;
  aside?: boolean;
  /** The conversation is mirrored from the turn that holds this anchor. */
  anchor?: string;
  /** This node holds the conversation's latest turn. */
  tail?: string;
  bookmark?: Bookmark;
  /** `updatedAt` is the source's time of change when it was last read, and `seenAt` when the user last saw it. */
  updatedAt: number;
  seenAt: number;
}

export interface Anchor {
  token: string;
  kind: 'experiment' | 'continue';
  node: string;
  createdAt: number;
  /** Every conversation that has this anchor is wired to the same node as the first. */
  mount?: string;
}

/** A step of undo or redo is applied by setting these choices on their nodes. */
export interface Step {
  label: string;
  choices: [id: string, choices: Partial<Choices>][];
}

/** A list of canvases reads only these fields. */
export interface Head {
  id: string;
  title: string;
  usedAt: number;
  ledgers: Ledger[];
  anchors: Anchor[];
  /** The canvas was made as the mirror of this conversation. */
  mirrors?: string;
  /** The main line ends in this conversation. */
  main?: string;
}

export interface Canvas extends Head {
  /** Nodes are in the order in which they were added. */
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

/** Returns the last node of the main line. That may be a deleted node, since wires pass through it. */
export function mainTail(canvas: Canvas): string | undefined {
  const tail = canvas.ledgers.find(({conversation}) => conversation === canvas.main)?.tail;
  if (tail !== undefined && throughDeleted(canvas, [tail]).length > 0) return tail;
  const live = liveNodes(canvas);
  return (live.findLast(({aside, kind}) => !aside && kind === 'turn') ?? live.at(-1))?.id;
}
