/** The actions of `canvas` that change nothing, beyond catching up. */
import {once} from 'node:events';
import {existsSync} from 'node:fs';
import {Cancelled, Failure} from '../../../base/failure.js';
import {printable, shortened} from '../../../base/printable.js';
import {linesOf} from '../../../base/turn-text.js';
import {wholeNumber} from '../../../mux/commands/call.js';
import {abbreviateHome} from '../../../platform/paths.js';
import {inLanes, strokesOf} from '../../../protocol/atlas/lanes.js';
import {log} from '../../../storage/log.js';
import {allInWorker} from '../../../transcripts/in-worker.js';
import {type CanvasNode, liveNodes, nodeNamed} from '../canvas.js';
import {isPicture, isWebLink, targetsOf} from '../links.js';
import {briefOf, type NodeDetail, outlineOf, type Update, viewOf, wiredUp} from '../views.js';
import {type CanvasAction, type CanvasCall, contextOf} from './canvas-call.js';

/** No file says that an anchor was pasted somewhere, or that a conversation has moved to a new file. */
const LOOK_AROUND_MS = 2500;
const MAX_PICTURES = 4;
const LINE_LENGTH = 100;

const linksOf = (node: CanvasNode): string[] =>
  targetsOf(node).filter(target => isWebLink(target) || existsSync(target));

const printText = ({print}: CanvasCall, text: string): Promise<void> =>
  print(linesOf(text, {keepTabs: true}).join('\n'));

export const READING: Record<'show' | 'watch' | 'node' | 'compile' | 'visit', CanvasAction> = {
  async show({open, canvas, flags, print}) {
    await open.follower.catchUp();
    const [outline, nodes] = [outlineOf(canvas), liveNodes(canvas)];
    if (flags.json) {
      await print(`${JSON.stringify(outline).slice(0, -1)},"nodes":[`);
      for (const [at, node] of nodes.entries())
        await print(`${at > 0 ? ',' : ''}\n${JSON.stringify(viewOf(node))}`);
      return print('\n]}\n');
    }
    const lines = inLanes(wiredUp(nodes.map(briefOf), outline.wires), outline.tail).flatMap(row => {
      const {id, agent, kind, prompt, edited} = row.node;
      const graph = (line: 'node' | 'gap'): string =>
        strokesOf(row, line)
          .map(({text}) => text)
          .join('');
      const about = `${id} ${agent ?? kind}${edited ? ' (edited)' : ''}  ${shortened(prompt, LINE_LENGTH)}`;
      return [graph('node') + about, ...(row.forks.length > 0 ? [graph('gap')] : [])];
    });
    const missing = outline.conversations
      .filter(({missing}) => missing)
      .map(({id}) => {
        const reason = open.follower.unreadable.get(id);
        return `The source of ${id} ${reason === undefined ? 'is missing' : `cannot be read: ${reason}`}`;
      });
    await print([outline.title, ...missing, ...lines].map(line => `${printable(line).trimEnd()}\n`).join(''));
  },

  async watch({server, open, canvas, print, cancelled}) {
    const signal = AbortSignal.any([cancelled, open.closed]);
    let sent = {outline: '', nodes: new Map<string, CanvasNode>()};
    const send = (): void => {
      const [outline, nodes] = [outlineOf(canvas), liveNodes(canvas)];
      const [order, changed] = [
        nodes.map(({id}) => id),
        nodes.filter(node => sent.nodes.get(node.id) !== node).map(briefOf),
      ];
      const now = {
        outline: JSON.stringify([outline, order]),
        nodes: new Map(nodes.map(node => [node.id, node])),
      };
      if (changed.length > 0 || now.outline !== sent.outline)
        void print(`${JSON.stringify({...outline, order, changed} satisfies Update)}\n`);
      sent = now;
    };
    let timer: NodeJS.Timeout | undefined;
    const lookAround = async (): Promise<void> => {
      await open.follower.catchUp().catch(log);
      if (!signal.aborted) timer = setTimeout(() => void lookAround(), LOOK_AROUND_MS);
    };
    canvas.usedAt = Date.now();
    open.on('change', send);
    send();
    void lookAround();
    if (!signal.aborted) await once(signal, 'abort');
    clearTimeout(timer);
    open.off('change', send);
    if (!server.atlas.has(canvas.id)) throw new Failure(`the canvas "${canvas.title}" was deleted`);
  },

  async node(call, [id = '']) {
    const node = nodeNamed(call.canvas, id);
    const [view, links] = [viewOf(node), linksOf(node)];
    if (!call.flags.json) {
      const attachments = view.attachments.map(
        ({number, on, name, input}) =>
          `Attachment ${number} (${on ? 'in' : 'out'}): ${printable(shortened(`${name} ${input}`, LINE_LENGTH))}`,
      );
      const parts = [
        view.prompt.replace(/^/gm, '> '),
        view.answer,
        attachments.join('\n'),
        links.map((link, at) => `Link ${at + 1}: ${link}`).join('\n'),
      ];
      return printText(call, `${parts.filter(Boolean).join('\n\n')}\n`);
    }
    const paths = call.client.viewer ? links.filter(isPicture).slice(0, MAX_PICTURES) : [];
    const thumbnails = paths.length > 0 ? await allInWorker('thumbnails', paths, call.cancelled) : [];
    const pictures = thumbnails.flatMap((pixels, at) => (pixels ? {path: paths[at] ?? '', pixels} : []));
    await call.print(
      `${JSON.stringify({...view, links, ...(call.client.viewer && {pictures})} satisfies NodeDetail)}\n`,
    );
  },

  async compile(call, [id = '']) {
    const {client, open} = call;
    if (!client.viewer) await open.follower.catchUp();
    const {text, size} = contextOf(call, id);
    await printText(call, client.viewer ? `${size}\n${text}` : text);
  },

  async visit(call, [id = '', number]) {
    const {client} = call;
    const links = linksOf(nodeNamed(call.canvas, id));
    if (links.length === 0) throw new Failure(`${id} names no link, and no file that exists`);
    const choices = links.map(link => ({label: abbreviateHome(link)}));
    const at =
      number === undefined && client.viewer
        ? await client.request('choose', {title: "Open in the system's program", choices})
        : wholeNumber(call, number ?? '1') - 1;
    if (at === null) throw new Cancelled();
    const target = links[at];
    if (target === undefined) throw new Failure(`${id} has links 1 to ${links.length}`);
    await client.request('visit', {target});
  },
};
