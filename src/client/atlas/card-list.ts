/** The browser's rows: headings, canvases and conversations, one of them chosen. */
import {counted, sized} from '../../base/amounts.js';
import {clamp, contains, type Point, type Rect} from '../../base/geometry.js';
import type {CanvasCard, Card} from '../../protocol/atlas/cards.js';
import {type Line, restyled, type Sheet} from '../ui/sheet.js';
import {pad} from '../ui/text.js';
import {joinStyles, type Theme} from '../ui/theme.js';
import {agentOf, type AtlasContext} from './view.js';

export type Entry = Card | CanvasCard;

/** A string is a heading, or if it is empty a gap. */
export type CardRow = Entry | string;

export const isCard = (entry: Entry | undefined): entry is Card => entry !== undefined && 'agent' in entry;

export class CardList {
  readonly picked = new Set<string>();
  chosen: Entry | undefined;
  #rows: readonly CardRow[] = [];
  #entries: Entry[] = [];
  #top = 0;
  #rect: Rect = {x: 0, y: 0, cols: 0, rows: 1};

  constructor(private readonly atlas: AtlasContext) {}

  /** The choice stays on the same entry, if that is still there. */
  set(rows: readonly CardRow[]): void {
    this.#rows = rows;
    this.#entries = rows.filter(row => typeof row !== 'string');
    this.chosen = this.#entries.find(({id}) => id === this.chosen?.id) ?? this.#entries[0];
  }

  move(by: number, unit: 'row' | 'page'): void {
    const at =
      this.#entries.findIndex(entry => entry === this.chosen) +
      by * (unit === 'page' ? this.#rect.rows - 1 : 1);
    this.chosen = this.#entries[clamp(at, 0, this.#entries.length - 1)];
  }

  entryAt(point: Point): Entry | undefined {
    const row = contains(this.#rect, point) ? this.#rows[this.#top + point.y - this.#rect.y] : undefined;
    return typeof row === 'string' ? undefined : row;
  }

  draw(sheet: Sheet, rect: Rect): void {
    const {theme} = sheet;
    const at = this.#rows.findIndex(row => row === this.chosen);
    this.#rect = rect;
    this.#top = clamp(
      Math.min(this.#top, this.#rows.length - rect.rows, at - 1),
      Math.max(0, at - rect.rows + 1),
      Math.max(0, at),
    );
    for (const [index, row] of this.#rows.slice(this.#top, this.#top + rect.rows).entries()) {
      const place = {x: rect.x + 1, y: rect.y + index, cols: rect.cols - 2};
      if (typeof row === 'string') {
        sheet.line(place, [{text: row, style: joinStyles(theme.bold, theme.accent)}]);
        continue;
      }
      const isChosen = row === this.chosen;
      const [left = [], right] = this.#piecesOf(row, theme, place.cols).map(line =>
        isChosen ? restyled(line, theme.selected) : line,
      );
      if (isChosen) sheet.fill({...place, rows: 1}, ' ', theme.selected);
      sheet.line(place, left, right);
    }
  }

  #piecesOf(entry: Entry, theme: Theme, cols: number): [Line, Line] {
    const dim = (text: string): Line => [{text, style: theme.dim}];
    const age = `${this.atlas.server.ago(entry.updated).padStart(5)} `;
    if (!isCard(entry))
      return [
        [
          {text: '  ◆ ', style: theme.accent},
          {text: entry.title, style: ''},
        ],
        dim(` ${counted(entry.nodes, 'node')}${age}`),
      ];
    const {id, agent, title, turns, bytes, parent, canvas, changed, unreadable} = entry;
    const size = bytes === null ? counted(turns, 'turn') : sized(bytes);
    const mirror = changed
      ? {text: ' changed', style: theme.status('done')}
      : {text: canvas === null ? '' : ' mirrored', style: theme.dim};
    return [
      [
        {text: this.picked.has(id) ? '✓ ' : '  ', style: theme.status('done')},
        agentOf(this.atlas, theme, agent).icon,
        {text: parent === null ? '' : '↳ ', style: theme.dim},
        {text: unreadable === null ? '' : 'unreadable ', style: theme.removed},
        {text: title || id, style: ''},
      ],
      [
        mirror,
        ...dim(
          `  ${pad(agent, 8)}${cols >= 90 ? counted(turns, 'turn').padStart(11) : ''}${size.padStart(9)}${age}`,
        ),
      ],
    ];
  }
}
