/** Makes the views of a canvas that commands give. */
import type {Provenance} from '../../protocol/atlas/./nodes.js';
import {
  briefText,
  closingOf,
  type NodeBrief,
  type NodeView,
  type Outline,
} from '../../protocol/atlas/nodes.js';
import {type Canvas, type CanvasNode, liveNodes, mainTail, textOf, throughDeleted} from './canvas.js';

const BRIEF_FILES = 12;

function provenanceOf(node: CanvasNode): Provenance {
  const {id, kind, agent, cwd, time, aside, unfinished, read, written, references, origin, edit} = node;
  const {conversation = null, number: turn = null, turnId = null} = origin ?? {};
  return {
    id,
    kind,
    agent,
    conversation,
    turn,
    turnId,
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

export function briefOf(node: CanvasNode): NodeBrief {
  const {prompt, answer} = textOf(node);
  const {kind, attachments, off, read, written} = node;

  return {
    ...provenanceOf(node),
    read: read.slice(0, BRIEF_FILES),
    written: written.slice(0, BRIEF_FILES),
    prompt: briefText(prompt),
    closing: briefText(kind === 'file' ? answer : closingOf(answer)),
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
