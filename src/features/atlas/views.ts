/** A canvas as commands print it, and as the screen is sent it. */
import {shortened} from '../../base/printable.js';
import type {Thumbnail} from '../../transcripts/thumbnail.js';
import {
  type Canvas,
  type CanvasNode,
  type Ledger,
  liveNodes,
  mainTail,
  textOf,
  throughDeleted,
} from './canvas.js';

interface Provenance extends Pick<
  CanvasNode,
  'id' | 'kind' | 'agent' | 'cwd' | 'time' | 'aside' | 'unfinished' | 'read' | 'written' | 'references'
> {
  conversation: string | null;
  turn: number | null;
  turnId: string | null;
  edited: boolean;
}

export interface NodeView extends Provenance {
  prompt: string;
  answer: string;
  attachments: {
    number: number;
    name: string;
    input: string;
    result: string | null;
    error: boolean;
    on: boolean;
  }[];
}

export interface NodeDetail extends NodeView {
  links: string[];
  /** Only the screen is sent these. */
  pictures?: {path: string; pixels: Thumbnail}[];
}

/** A node as it shows collapsed. */
export interface NodeBrief extends Provenance {
  prompt: string;
  closing: string;
  attachments: {on: number; all: number};
}

export interface Outline {
  id: string;
  title: string;
  conversations: (Pick<Ledger, 'agent' | 'title' | 'cwd' | 'subscribed' | 'missing'> & {id: string})[];
  /** Where the main line ends. */
  tail: string | null;
  undo: string | null;
  redo: string | null;
  wires: {from: string; to: string}[];
}

/** One line of `canvas watch`. */
export interface Update extends Outline {
  /** Every node's id, in the order that they came. */
  order: string[];
  changed: NodeBrief[];
}

const BRIEF = {length: 300, files: 12};

function provenanceOf(node: CanvasNode): Provenance {
  const {id, kind, agent, cwd, time, aside, unfinished, read, written, references, origin, edit} = node;
  const source = {
    conversation: origin?.conversation ?? null,
    turn: origin?.number ?? null,
    turnId: origin?.turnId ?? null,
  };
  return {
    id,
    kind,
    agent,
    ...source,
    cwd,
    time,
    aside,
    unfinished,
    edited: Object.keys(edit).length > 0,
    read,
    written,
    references,
  };
}

export const viewOf = (node: CanvasNode): NodeView => ({
  ...provenanceOf(node),
  ...textOf(node),
  attachments: node.attachments.map(({id, ...call}, at) => ({
    number: at + 1,
    ...call,
    on: !node.off.includes(id),
  })),
});

/** The last paragraph of prose, or else of code, without the commonest marks of Markdown. */
export function closingOf(answer: string): string {
  const parts = answer.replaceAll('\r', '').split(/^ *```.*/m);
  const lastOf = (texts: string[]): string | undefined =>
    texts.flatMap(text => text.split('\n\n')).findLast(paragraph => /[^\s*_-]/.test(paragraph));
  return (lastOf(parts.filter((_, at) => at % 2 === 0)) ?? lastOf(parts) ?? '')
    .replace(/\[([^[\]\n]+)\]\([^()\n]+\)/g, '$1')
    .replace(/^#+ |\*\*|`/gm, '')
    .trim();
}

export function briefOf(node: CanvasNode): NodeBrief {
  const {prompt, answer} = textOf(node);
  const {kind, attachments, off, read, written} = node;
  const short = (text: string): string => shortened(text.trim(), BRIEF.length).replace(/\s+/g, ' ');
  return {
    ...provenanceOf(node),
    read: read.slice(0, BRIEF.files),
    written: written.slice(0, BRIEF.files),
    prompt: short(prompt),
    closing: short(kind === 'file' ? answer : closingOf(answer)),
    attachments: {on: attachments.filter(({id}) => !off.includes(id)).length, all: attachments.length},
  };
}

export function outlineOf(canvas: Canvas): Outline {
  const {id, title, ledgers, history} = canvas;
  return {
    id,
    title,
    conversations: ledgers.map(({conversation: id, agent, title, cwd, subscribed, missing}) => ({
      id,
      agent,
      title,
      cwd,
      subscribed,
      missing,
    })),
    tail: throughDeleted(canvas, [mainTail(canvas) ?? ''])[0] ?? null,
    undo: history.undo.at(-1)?.label ?? null,
    redo: history.redo.at(-1)?.label ?? null,
    wires: liveNodes(canvas).flatMap(({id: to, parents}) =>
      throughDeleted(canvas, parents).map(from => ({from, to})),
    ),
  };
}

/** Each with the nodes that are wired into it. */
export function wiredUp<Node extends {id: string}>(
  nodes: readonly Node[],
  wires: Outline['wires'],
): (Node & {parents: string[]})[] {
  const wired = new Map(nodes.map(node => [node.id, {...node, parents: [] as string[]}]));
  for (const {from, to} of wires) wired.get(to)?.parents.push(from);
  return [...wired.values()];
}
