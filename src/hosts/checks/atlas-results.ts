/** The shapes of the results that Atlas asks a host for. */
import * as v from 'valibot';
import {count, flag, line, listOf, object, orAbsent, orNull, paneId, text, time, upTo} from './values.js';

const lines = listOf(text);
const canvasId = object({canvas: line});
const nodeId = object({node: line});
const step = object({way: v.picklist(['undo', 'redo']), label: text, node: orNull(line)});
const carried = object({pane: orAbsent(paneId), context: orAbsent(text)});

const node = {
  id: line,
  kind: v.picklist(['turn', 'note', 'file']),
  agent: orNull(line),
  conversation: orNull(line),
  turn: orNull(count),
  turnId: orNull(line),
  cwd: line,
  time: v.fallback(orNull(time), null),
  aside: flag,
  unfinished: flag,
  edited: flag,
  read: lines,
  written: lines,
  references: listOf(line),
  prompt: text,
};

const byte = upTo(255);
const pixels = listOf(listOf(orNull(v.strictTuple([byte, byte, byte])), 1000), 1000);

export const ATLAS_RESULTS = {
  'atlas list': listOf(
    object({
      id: line,
      agent: line,
      cwd: line,
      title: text,
      turns: count,
      bytes: orNull(count),
      updated: time,
      unreadable: orNull(text),
      parent: orNull(line),
      canvas: orNull(line),
      changed: flag,
    }),
  ),
  'atlas sources': listOf(
    object({
      id: line,
      kind: v.picklist(['agent', 'folder']),
      name: line,
      icon: orNull(line),
      path: line,
      enabled: flag,
      integration: orNull(
        object({command: line, path: line, state: v.picklist(['absent', 'enabled', 'outdated'])}),
      ),
    }),
  ),
  'atlas open': canvasId,
  'atlas merge': canvasId,
  'atlas mount': canvasId,
  'atlas remirror': canvasId,
  'atlas resume': object({pane: paneId}),
  'atlas app': orAbsent(object({id: line, agentName: line})),
  'atlas install': object({command: line, agentName: line}),
  'canvas list': listOf(
    object({id: line, title: text, nodes: count, conversations: listOf(line), updated: time}),
  ),
  'canvas watch': object({
    id: line,
    title: text,
    conversations: listOf(
      object({id: line, agent: line, title: text, cwd: line, subscribed: flag, missing: flag}),
    ),
    tail: orNull(line),
    undo: orNull(text),
    redo: orNull(text),
    wires: listOf(object({from: line, to: line})),
    order: listOf(line),
    changed: listOf(object({...node, closing: text, attachments: object({on: count, all: count})})),
  }),
  'canvas node': object({
    ...node,
    answer: text,
    attachments: listOf(
      object({number: count, name: text, input: text, result: orNull(text), error: flag, on: flag}),
    ),
    links: listOf(text),
    pictures: orAbsent(listOf(object({path: line, pixels}), 100)),
  }),
  'canvas compile': object({size: line, text}),
  'canvas note': nodeId,
  'canvas file': nodeId,
  'canvas branch': nodeId,
  'canvas ask': nodeId,
  'canvas undo': step,
  'canvas redo': step,
  'canvas experiment': carried,
  'canvas continue': carried,
};
