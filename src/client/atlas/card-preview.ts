/** Beside the browser's list: what a card is, and how its conversation ends. */
import {counted} from '../../base/amounts.js';
import type {Rect} from '../../base/geometry.js';
import {localTime} from '../../base/local-time.js';
import {shortened} from '../../base/printable.js';
import {NO_PROMPT} from '../../base/turn-text.js';
import type {Turn} from '../../base/turn.js';
import type {Card} from '../../protocol/atlas/cards.js';
import {closingOf} from '../../protocol/atlas/nodes.js';
import {lastTurns} from '../screen-context.js';
import {type Line, type Sheet, wrapPieces} from '../ui/sheet.js';
import type {Theme} from '../ui/theme.js';
import {type Entry, isCard} from './card-list.js';
import {Latest} from './latest.js';
import {agentOf, type AtlasContext} from './view.js';

const TURNS = 8;
const EXCERPT = {length: 400, rows: 3};

export class CardPreview {
  readonly #turns: Latest<Card, Turn[]>;

  constructor(private readonly atlas: AtlasContext) {
    this.#turns = new Latest(
      ({id}) => lastTurns(atlas, id, {last: TURNS, hold: false}),
      () => atlas.screen.redraw(),
    );
  }

  draw(sheet: Sheet, rect: Rect, entry: Entry, cards: readonly Card[]): void {
    const {theme} = sheet;
    const dim = (text: string): Line => [{text, style: theme.dim}];
    const title = wrapPieces([{text: entry.title, style: theme.bold}], rect.cols);
    const when = localTime(entry.updated);
    const titled = (id: string): Line => {
      const card = cards.find(card => card.id === id);
      return card ? [agentOf(this.atlas, theme, card.agent).icon, {text: card.title, style: ''}] : dim(id);
    };
    const lines = isCard(entry)
      ? [
          ...title,
          dim(`${agentOf(this.atlas, theme, entry.agent).name} · ${counted(entry.turns, 'turn')} · ${when}`),
          dim(this.atlas.server.shortPath(entry.cwd)),
          dim(entry.id),
          ...(entry.unreadable === null
            ? []
            : wrapPieces([{text: `Cannot be read: ${entry.unreadable}`, style: theme.removed}], rect.cols)),
        ]
      : [
          ...title,
          dim(`Canvas ${entry.id} · ${counted(entry.nodes, 'node')} · ${when}`),
          [],
          ...entry.conversations.map(titled),
        ];
    const turns = isCard(entry) && !entry.unreadable ? (this.#turns.get(entry) ?? []) : [];
    const ending: Line[] = [];
    for (const part of turns.map(turn => this.#linesOf(turn, theme, rect.cols)).reverse()) {
      if (lines.length + ending.length + part.length > rect.rows) break;
      ending.unshift(...part);
    }
    for (const [row, line] of [...lines, ...ending].slice(0, rect.rows).entries())
      sheet.line({...rect, y: rect.y + row}, line);
  }

  #linesOf({prompt, answer}: Turn, theme: Theme, cols: number): Line[] {
    const excerpt = (text: string, style: string, mark: string): Line[] =>
      wrapPieces([{text: shortened(text, EXCERPT.length), style}], cols - 2)
        .slice(0, EXCERPT.rows)
        .map((line, row) => [{text: row === 0 ? mark : '  ', style: theme.accent}, ...line]);
    return [[], ...excerpt(prompt || NO_PROMPT, '', '› '), ...excerpt(closingOf(answer), theme.dim, '  ')];
  }
}
