/** A node's context, as Markdown: itself, what is wired upstream of it, and the nodes that it references, each alone. */
import {counted} from '../../base/amounts.js';
import {filesOf} from '../../base/turn-text.js';
import {inOrder} from '../../protocol/atlas/lanes.js';
import {withoutAnchors} from '../../transcripts/anchor.js';
import {
  type Attachment,
  type Canvas,
  type CanvasNode,
  liveNodes,
  nodeNamed,
  textOf,
  throughDeleted,
  upstreamOf,
} from './canvas.js';

export interface Context {
  text: string;
  /** The size reads like "3 nodes, 1,200 characters, about 300 tokens". */
  size: string;
}

const CHARACTERS_A_TOKEN = 4;

function fenced(text: string): string {
  const longest = Array.from(text.matchAll(/`{3,}/g)).reduce((most, [run]) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.replace(/\n$/, '')}\n${fence}`;
}

const attached = ({name, input, result, error}: Attachment): string[] => [
  `### Tool call: ${name}`,
  fenced(input),
  ...(result === null ? ['It has no result.'] : [error ? 'It failed:' : 'Result:', fenced(result)]),
];

function partsOf(node: CanvasNode, agentName: (id: string) => string): string[] {
  const {kind, agent, attachments, off, written, cwd} = node;
  const {prompt, answer} = textOf(node);
  if (kind === 'note') return ['## Note', prompt, answer];
  if (kind === 'file') return [`## File: ${prompt}`, answer && fenced(answer)];
  const reply = [
    ...attachments.filter(({id}) => !off.includes(id)).flatMap(attached),
    answer,
    written.length > 0 ? `Files written: ${filesOf(written, cwd)}` : '',
  ].filter(Boolean);
  return [
    ...(prompt ? ['## User', prompt] : []),
    ...(reply.length > 0 ? [`## ${agent === null ? 'Assistant' : agentName(agent)}`, ...reply] : []),
  ];
}

/** The context leaves out the canvas's title, which may be the words of a turn that was cut. */
export function compile(canvas: Canvas, id: string, agentName: (id: string) => string): Context {
  const {references} = nodeNamed(canvas, id);
  const upstream = upstreamOf(canvas, id);
  const live = liveNodes(canvas);
  const wired = inOrder(
    live
      .filter(node => upstream.has(node.id))
      .map(node => ({...node, parents: throughDeleted(canvas, node.parents)})),
  );
  const referenced = live.filter(node => references.includes(node.id) && !upstream.has(node.id));
  const all = (nodes: readonly CanvasNode[]): string[] => nodes.flatMap(node => partsOf(node, agentName));
  const parts =
    referenced.length > 0
      ? ['# For reference', ...all(referenced), '# The conversation', ...all(wired)]
      : all(wired);
  const text = `${withoutAnchors(parts.filter(Boolean).join('\n\n'))}\n`;
  const tokens = Math.ceil(text.length / CHARACTERS_A_TOKEN);
  const nodes = counted(wired.length + referenced.length, 'node');
  return {text, size: `${nodes}, ${counted(text.length, 'character')}, about ${counted(tokens, 'token')}`};
}
