/** What the actions of `atlas` and `canvas` give, and how that is printed. */
import {localTime} from '../../base/local-time.js';
import {printable, shortened} from '../../base/printable.js';
import {linesOf} from '../../base/turn-text.js';
import {abbreviateHome} from '../../platform/paths.js';
import type {CanvasCard, Card, SourceListing} from '../atlas/cards.js';
import {inLanes, strokesOf} from '../atlas/lanes.js';
import {
  briefText,
  type NodeDetail,
  type NodeView,
  type Outline,
  type Update,
  wiredUp,
} from '../atlas/nodes.js';
import {asJsonLine, type Format, listing, optional, text, textOrJson} from './format.js';
import {type OpenedPane, paneIdText} from './mux.js';

/** `canvas show` gives the outline and then each node, so that no one message has to hold a whole canvas. */
type CanvasPart = {outline: Outline; unreadable: Record<string, string>} | {node: NodeView};

/** An edit that was undone or redone. `node` is the last that it names, which the screen goes to. */
export interface HistoryStep {
  way: 'undo' | 'redo';
  label: string;
  node: string | null;
}

/** Where a node's context went: to a new pane, or else to the caller as text. It is empty if the clipboard took it. */
export type Carried = Partial<OpenedPane & {context: string}>;

const LINE_LENGTH = 100;

const plain = (body: string): string => linesOf(body, {keepTabs: true}).join('\n');

export const historyStepText = ({way, label}: HistoryStep): string =>
  `${way === 'undo' ? 'Undone' : 'Redone'}: ${label}\n`;

function graphLines(outline: Outline, nodes: readonly NodeView[]): string[] {
  return inLanes(wiredUp(nodes, outline.wires), outline.tail).flatMap(row => {
    const {id, agent, kind, prompt, edited} = row.node;
    const graph = (line: 'node' | 'gap'): string =>
      strokesOf(row, line)
        .map(stroke => stroke.text)
        .join('');
    const about = `${id} ${agent ?? kind}${edited ? ' (edited)' : ''}  ${shortened(briefText(prompt), LINE_LENGTH)}`;
    return [graph('node') + about, ...(row.forks.length > 0 ? [graph('gap')] : [])];
  });
}

const show: Format<CanvasPart> = ({flags: {json}}) => {
  let head: Extract<CanvasPart, {outline: Outline}> | undefined;
  const nodes: NodeView[] = [];
  return {
    print(part) {
      if ('node' in part) nodes.push(part.node);
      else head = part;
      if (!json) return '';
      return 'node' in part
        ? `${nodes.length > 1 ? ',' : ''}\n${JSON.stringify(part.node)}`
        : `${JSON.stringify(part.outline).slice(0, -1)},"nodes":[`;
    },
    end() {
      if (json || !head) return '\n]}\n';
      const {outline, unreadable} = head;
      const missing = outline.conversations
        .filter(conversation => conversation.missing)
        .map(
          ({id}) =>
            `The source of ${id} ${unreadable[id] === undefined ? 'is missing' : `cannot be read: ${unreadable[id]}`}`,
        );
      return [outline.title, ...missing, ...graphLines(outline, nodes)]
        .map(line => `${printable(line).trimEnd()}\n`)
        .join('');
    },
  };
};

function nodeText({prompt, answer, attachments, links}: NodeDetail): string {
  const attached = attachments.map(
    ({number, on, name, input}) =>
      `Attachment ${number} (${on ? 'in' : 'out'}): ${printable(shortened(`${name} ${input}`, LINE_LENGTH))}`,
  );
  const parts = [
    prompt.replace(/^/gm, '> '),
    answer,
    attached.join('\n'),
    links.map((link, at) => `Link ${at + 1}: ${link}`).join('\n'),
  ];
  return plain(`${parts.filter(Boolean).join('\n\n')}\n`);
}

const canvasId = text<{canvas: string}>(({canvas}) => `${canvas}\n`);
const nodeId = text<{node: string}>(({node}) => `${node}\n`);
const carried = text<Carried>(({pane, context = ''}) => (pane === undefined ? context : `${pane}\n`));

export const ATLAS_FORMATS = {
  'atlas list': listing<Card>({
    ID: ({id}) => id,
    AGENT: ({agent}) => agent,
    UPDATED: ({updated}) => localTime(updated),
    TURNS: ({turns}) => turns,
    CANVAS: ({canvas, changed}) => canvas && canvas + (changed ? '*' : ''),
    FOLDER: ({cwd}) => abbreviateHome(cwd),
    TITLE: ({title, unreadable}) =>
      unreadable === null ? title : `${title} [unreadable: ${unreadable}]`.trim(),
  }),
  'atlas open': text<{canvas: string}>(({canvas}, {screen}) => (screen ? '' : `${canvas}\n`)),
  'atlas merge': canvasId,
  'atlas mount': canvasId,
  'atlas remirror': canvasId,
  'atlas resume': text(paneIdText),
  'atlas app': optional(
    text<{id: string; agentName: string}>(({id, agentName}, {screen}) =>
      screen ? `${agentName} has no desktop link, so the id was copied\n` : `${id}\n`,
    ),
  ),
  'atlas sources': listing<SourceListing>({
    SOURCE: ({id, kind, name}) => (kind === 'agent' ? id : name),
    ON: ({enabled}) => (enabled ? 'yes' : 'no'),
    INTEGRATION: ({integration}) => integration && `${integration.command} ${integration.state}`,
    PLACE: ({path}) => abbreviateHome(path),
  }),
  'atlas install': text<{command: string; agentName: string}>(
    ({command, agentName}) => `Installed ${command} in ${agentName}\n`,
  ),
  'canvas list': listing<CanvasCard>({
    CANVAS: ({id}) => id,
    USED: ({updated}) => localTime(updated),
    NODES: ({nodes}) => nodes,
    TITLE: ({title}) => title,
  }),
  'canvas show': show,
  'canvas watch': text<Update>(asJsonLine),
  'canvas node': textOrJson(nodeText, asJsonLine),
  'canvas compile': text<{size: string; text: string}>((context, {screen}) =>
    plain(screen ? `${context.size}\n${context.text}` : context.text),
  ),
  'canvas note': nodeId,
  'canvas file': nodeId,
  'canvas branch': nodeId,
  'canvas ask': nodeId,
  'canvas undo': text(historyStepText),
  'canvas redo': text(historyStepText),
  'canvas experiment': carried,
  'canvas continue': carried,
};
