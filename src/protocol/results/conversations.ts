/** What the commands for conversations give, and how that is printed. */
import {localTime} from '../../base/local-time.js';
import {printable} from '../../base/printable.js';
import {linesOf, turnLines, unknownList} from '../../base/turn-text.js';
import type {Summary, Turn} from '../../base/turn.js';
import {abbreviateHome} from '../../platform/paths.js';
import {asJson, asJsonLine, type Format, text} from './format.js';
import {type OpenedPane, paneIdText} from './mux.js';

/** `show` gives a conversation in parts, since it can be larger than memory. */
type ConversationPart =
  | {head: Pick<Summary, 'id' | 'agent' | 'cwd' | 'title' | 'updated'>}
  | {turn: Turn}
  /** The last part counts the rows that were not understood, by type. */
  | {unknown: Record<string, number> | null};

export interface Resumed extends OpenedPane {
  id: string;
  agent: string;
}

/** A turn with no screen has this result even if it fails, with whatever was known by then. */
export type HeadlessResult = Record<'id' | 'agent' | 'answer' | 'error', string | null>;

function rowOf({id, agent, cwd, title, turns, updated, unreadable}: Summary, withFolder: boolean): string {
  return printable(
    [
      localTime(updated),
      agent.padEnd(8),
      `${String(turns).padStart(3)} turn${turns === 1 ? ' ' : 's'}`,
      id,
      title,
      unreadable !== null && `[unreadable: ${unreadable}]`,
      withFolder && `(${abbreviateHome(cwd) || 'folder unknown'})`,
    ]
      .filter(Boolean)
      .join('  '),
  );
}

/** Conversations come in batches, and the lines of a search are printed as they are found. */
const history: Format<Summary[]> = ({flags}) => {
  const all: Summary[][] = [];
  if (flags.json && !flags.stream)
    return {
      print(batch) {
        all.push(batch);
        return '';
      },
      end: () => (all.length > 0 ? asJson(all.flat()) : ''),
    };
  const lineOf = (summary: Summary): string =>
    flags.stream ? asJsonLine(summary) : `${rowOf(summary, flags.all ?? false)}\n`;
  return {print: batch => batch.map(lineOf).join('')};
};

/** The places in the transcript, and what only checkpoints need, are no part of the JSON. */
const publicTurn = (turn: Turn): object => ({
  ...turn,
  at: undefined,
  endAt: undefined,
  conclusion: undefined,
  spans: undefined,
  tools: turn.tools.map(tool => ({...tool, at: undefined})),
});

const show: Format<ConversationPart> = ({flags: {json}}) => {
  let [cwd, turns] = ['', 0];
  return {
    print(part) {
      if ('head' in part) {
        const {head} = part;
        ({cwd} = head);
        return json
          ? `${JSON.stringify(head).slice(0, -1)},"turns":[`
          : `${head.title} · ${head.agent} · ${head.id}\n\n`;
      }
      if ('turn' in part)
        return json
          ? `${turns++ > 0 ? ',' : ''}\n${JSON.stringify(publicTurn(part.turn))}`
          : `${turnLines(part.turn, cwd).join('\n')}\n`;
      if (json) return `\n],"unknown":${JSON.stringify(part.unknown ?? {})}}\n`;
      return part.unknown ? `Not understood, and not shown: ${unknownList(part.unknown)}\n` : '';
    },
  };
};

const resume: Format<Summary[] | Resumed | HeadlessResult> = view => {
  const listed = history(view);
  return {
    ...listed,
    print(value) {
      if (Array.isArray(value)) return listed.print(value);
      if (view.flags.json && !view.screen) return asJsonLine(value);
      if ('pane' in value) return paneIdText(value, view);
      return value.answer === null ? '' : `${linesOf(value.answer, {keepTabs: true}).join('\n')}\n`;
    },
  };
};

export const CONVERSATION_FORMATS = {
  history,
  show,
  resume,
  fork: text(paneIdText),
  handoff: text(paneIdText),
};
