/** The actions of `canvas` that change nothing, beyond catching up. */
import {on} from 'node:events';
import {existsSync} from 'node:fs';
import {Failure} from '../../../base/failure.js';
import {choose, type Handlers, wholeNumber} from '../../../mux/commands/call.js';
import {abbreviateHome} from '../../../platform/paths.js';
import type {Update} from '../../../protocol/atlas/nodes.js';
import {log} from '../../../storage/log.js';
import {allInWorker} from '../../../transcripts/in-worker.js';
import {type Canvas, type CanvasNode, liveNodes, nodeNamed} from '../canvas.js';
import {isPicture, isWebLink, targetsOf} from '../links.js';
import {briefOf, outlineOf, viewOf} from '../views.js';
import {type CanvasCall, contextOf, type OnCanvas} from './call.js';

/** A watch polls, since no watched file shows that an anchor was pasted or that a conversation has moved. */
const POLL_MS = 2500;
const MAX_PICTURES = 4;

const linksOf = (node: CanvasNode): string[] =>
  targetsOf(node).filter(target => isWebLink(target) || existsSync(target));

/** Returns a function that gives what has changed since it was last called, or nothing. */
function updatesOf(canvas: Canvas): () => Update | undefined {
  let sent = {outline: '', nodes: new Map<string, CanvasNode>()};
  return () => {
    const [before, outline, nodes] = [sent, outlineOf(canvas), liveNodes(canvas)];
    const order = nodes.map(({id}) => id);
    const changed = nodes.filter(node => before.nodes.get(node.id) !== node).map(briefOf);
    sent = {outline: JSON.stringify([outline, order]), nodes: new Map(nodes.map(node => [node.id, node]))};
    return changed.length > 0 || sent.outline !== before.outline ? {...outline, order, changed} : undefined;
  };
}

async function* watch({canvases, open, canvas, cancelled}: CanvasCall): AsyncGenerator<Update> {
  const signal = AbortSignal.any([cancelled, open.closed]);
  const nextUpdate = updatesOf(canvas);
  let timer: NodeJS.Timeout | undefined;
  const poll = async (): Promise<void> => {
    await open.follower.catchUp().catch(log);
    if (!signal.aborted) timer = setTimeout(() => void poll(), POLL_MS);
  };
  canvas.usedAt = Date.now();
  try {
    const changes = on(open, 'change', {signal});
    void poll();
    do {
      const update = nextUpdate();
      if (update) yield update;
    } while (!(await changes.next()).done);
  } catch (error) {
    if (!signal.aborted) throw error;
  } finally {
    clearTimeout(timer);
  }
  if (!canvases.has(canvas.id)) throw new Failure(`the canvas "${canvas.title}" was deleted`);
}

export const READING: Handlers<`canvas ${'show' | 'watch' | 'node' | 'compile' | 'visit'}`, OnCanvas> = {
  async *'canvas show'({open, canvas}) {
    await open.follower.catchUp();
    const nodes = liveNodes(canvas);
    yield {outline: outlineOf(canvas), unreadable: Object.fromEntries(open.follower.unreadable)};
    for (const node of nodes) yield {node: viewOf(node)};
  },

  'canvas watch': watch,

  async 'canvas node'({client, canvas, operands: [, id], cancelled}) {
    const node = nodeNamed(canvas, id);
    const links = linksOf(node);
    if (!client.viewer) return {...viewOf(node), links};
    const paths = links.filter(isPicture).slice(0, MAX_PICTURES);
    const thumbnails = paths.length > 0 ? await allInWorker('thumbnails', paths, cancelled) : [];
    const pictures = thumbnails.flatMap((pixels, at) => (pixels ? {path: paths[at] ?? '', pixels} : []));
    return {...viewOf(node), links, pictures};
  },

  async 'canvas compile'(call) {
    if (!call.client.viewer) await call.open.follower.catchUp();
    const {text, size} = contextOf(call, call.operands[1]);
    return {text, size};
  },

  async 'canvas visit'(call) {
    const {client} = call;
    const [, id, number] = call.operands;
    const links = linksOf(nodeNamed(call.canvas, id));
    if (links.length === 0) throw new Failure(`${id} names no link, and no file that exists`);
    const choices = links.map(value => ({label: abbreviateHome(value), value}));
    const target =
      number === undefined && client.viewer
        ? await choose(call, "Open in the system's program", choices)
        : links[wholeNumber(call, number ?? '1') - 1];
    if (target === undefined) throw new Failure(`${id} has links 1 to ${links.length}`);
    await client.request('visit', {target});
  },
};
