/** A canvas as commands print it, and as the screen is sent it. */
import {shortened} from '../../base/printable.js';
import type {Thumbnail} from '../../transcripts/thumbnail.js';

export interface Provenance {
  id: string;
  kind: 'turn' | 'note' | 'file';
  agent: string | null;
  conversation: string | null;
  turn: number | null;
  turnId: string | null;
  cwd: string;
  time: string | null;
  aside: boolean;
  unfinished: boolean;
  edited: boolean;
  read: string[];
  written: string[];
  references: string[];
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

export interface Picture {
  path: string;
  pixels: Thumbnail;
}

export interface NodeDetail extends NodeView {
  links: string[];
  /** Only the screen is sent these. */
  pictures?: Picture[];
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
  conversations: {
    id: string;
    agent: string;
    title: string;
    cwd: string;
    subscribed: boolean;
    missing: boolean;
  }[];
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

/** Gives each node the ids of those that are wired into it. */
export function wiredUp<Node extends {id: string}>(
  nodes: readonly Node[],
  wires: Outline['wires'],
): (Node & {parents: string[]})[] {
  const wired = new Map(nodes.map(node => [node.id, {...node, parents: [] as string[]}]));
  for (const {from, to} of wires) wired.get(to)?.parents.push(from);
  return [...wired.values()];
}

const BRIEF_LENGTH = 300;

/** The start of a text, on one line. */
export const briefText = (text: string): string => shortened(text.trim(), BRIEF_LENGTH).replace(/\s+/g, ' ');
