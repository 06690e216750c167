/**
 * A canvas's nodes, collapsed, beside their lanes. Only the rows in view are laid out. What is in the chosen
 * node's context has a full mark and its colour, and the rest is hollow and dim.
 */
import {counted} from '../../base/amounts.js';
import {clamp, contains, type Point, type Rect} from '../../base/geometry.js';
import {printable} from '../../base/printable.js';
import {inLanes, type LaneRow, strokesOf} from '../../protocol/atlas/lanes.js';
import {type NodeBrief, type Update, wiredUp} from '../../protocol/atlas/nodes.js';
import {type Line, restyled, type Sheet} from '../ui/sheet.js';
import {wrap} from '../ui/text.js';
import {joinStyles, type Theme} from '../ui/theme.js';
import {localPath, nameOf} from './node-rows.js';
import type {AtlasContext} from './view.js';

export type Wired = NodeBrief & {parents: string[]};

export class Graph {
  /** A node's brief is replaced when it changes, so its identity shows whether it has. */
  briefs = new Map<string, NodeBrief>();
  outline: Update | undefined;
  #rows: LaneRow<Wired>[] = [];
  #index = new Map<string, number>();
  #lanes = 1;
  #at = 0;
  #top = 0;
  /** The end is in view, and stays there as turns arrive. */
  #showsEnd = true;
  #context: Set<string> | undefined;
  #drawn: {rect: Rect; lanesEnd: number; rows: number[]} | undefined;

  constructor(private readonly atlas: AtlasContext) {}

  get nodes(): Wired[] {
    return this.#rows.map(({node}) => node);
  }

  get chosen(): Wired | undefined {
    return this.#rows[this.#at]?.node;
  }

  /** The chosen node and all that is upstream of it. */
  get context(): Set<string> {
    if (this.#context) return this.#context;
    const ids = new Set(this.chosen ? [this.chosen.id] : []);
    for (const id of ids) for (const parent of this.node(id)?.parents ?? []) ids.add(parent);
    return (this.#context = ids);
  }

  node(id: string): Wired | undefined {
    return this.#rows[this.#index.get(id) ?? -1]?.node;
  }

  update(update: Update): void {
    const wanted = this.chosen?.id ?? update.tail;
    const known = new Map([...this.briefs, ...update.changed.map(node => [node.id, node] as const)]);
    const briefs = update.order.flatMap(id => known.get(id) ?? []);
    this.briefs = new Map(briefs.map(node => [node.id, node]));
    this.outline = update;
    this.#rows = inLanes(wiredUp(briefs, update.wires), update.tail);
    this.#index = new Map(this.#rows.map(({node}, at) => [node.id, at]));
    this.#lanes = this.#rows.reduce((most, {lane, below}) => Math.max(most, lane + 1, below.length), 1);
    if (this.#showsEnd) this.#top = this.#rows.length;
    this.#go(this.#index.get(wanted ?? '') ?? this.#at);
  }

  choose(id: string | undefined): void {
    this.#go(this.#index.get(id ?? '') ?? this.#at);
  }

  move(by: number, unit: 'row' | 'page'): void {
    this.#go(this.#at + by * (unit === 'page' ? Math.max(1, new Set(this.#drawn?.rows).size - 1) : 1));
  }

  nodeAt(point: Point): {id: string; onLanes: boolean} | undefined {
    const drawn = this.#drawn;
    const row =
      drawn && contains(drawn.rect, point) ? this.#rows[drawn.rows[point.y - drawn.rect.y] ?? -1] : undefined;
    return drawn && row && {id: row.node.id, onLanes: point.x < drawn.lanesEnd};
  }

  hide(): void {
    this.#drawn = undefined;
  }

  draw(sheet: Sheet, rect: Rect, {focused}: {focused: boolean}): void {
    const {theme} = sheet;
    const laneCols = Math.min(2 * this.#lanes, 2 * Math.max(1, Math.floor(rect.cols / 6)));
    const text = {x: rect.x + 2 + laneCols, cols: rect.cols - 3 - laneCols};
    const body = (at: number): Line[] => this.#bodyOf(at, theme, text.cols - 2);
    const firstShowing = (last: number): number => {
      let [first, room] = [last, rect.rows + 1 - (body(last).length + 2)];
      while (first > 0 && (room -= body(first - 1).length + 2) >= 0) first--;
      return first;
    };
    this.#top = clamp(
      Math.min(this.#top, firstShowing(Math.max(0, this.#rows.length - 1))),
      firstShowing(this.#at),
      this.#at,
    );
    const drawn = (this.#drawn = {rect, lanesEnd: text.x, rows: [] as number[]});
    for (let at = this.#top, row; (row = this.#rows[at]) && drawn.rows.length < rect.rows; at++) {
      const lines = body(at);
      for (let part = 0; part < lines.length + 2 && drawn.rows.length < rect.rows; part++) {
        const y = rect.y + drawn.rows.push(at) - 1;
        const kind = part === 0 ? 'node' : part > lines.length ? 'gap' : 'under';
        this.#drawLanes(sheet, {x: rect.x + 2, y, cols: laneCols}, row, kind);
        if (at === this.#at && kind !== 'gap') sheet.text(rect.x, y, '▌', theme.accent);
        if (kind === 'node') this.#drawTitle(sheet, {...text, y}, row.node, focused && at === this.#at);
        else sheet.line({x: text.x + 2, y, cols: text.cols - 2}, lines[part - 1] ?? []);
      }
    }
    this.#showsEnd = (drawn.rows.at(-1) ?? -1) === this.#rows.length - 1;
  }

  #go(at: number): void {
    this.#at = clamp(at, 0, this.#rows.length - 1);
    this.#context = undefined;
  }

  #drawLanes(
    sheet: Sheet,
    {x, y, cols}: Point & {cols: number},
    row: LaneRow<Wired>,
    kind: 'node' | 'under' | 'gap',
  ): void {
    const {theme} = sheet;
    const {id} = row.node;
    const isReferenced = this.chosen?.references.includes(id) ?? false;
    const strokes = strokesOf(row, kind, this.context.has(id) ? '●' : isReferenced ? '◆' : '○');
    // If there are more lanes than fit, the node's own is drawn in the last column.
    if (kind === 'node' && 2 * row.lane >= cols) strokes.copyWithin(cols - 2, 2 * row.lane);
    for (const [at, {text, to = ''}] of strokes.slice(0, cols).entries()) {
      const chain = this.outline?.conversations.findIndex(({id}) => id === this.node(to)?.conversation) ?? -1;
      const isIn = this.context.has(to) || (isReferenced && to === id && text === '◆');
      sheet.text(x + at, y, text, joinStyles(theme.series(chain), isIn ? '' : theme.dim));
    }
  }

  #drawTitle(sheet: Sheet, place: Point & {cols: number}, node: Wired, selected: boolean): void {
    const {theme} = sheet;
    const {id, kind, prompt, edited, unfinished, conversation} = node;
    const source = this.outline?.conversations.find(({id}) => id === conversation);
    const states = [
      edited && 'edited',
      unfinished && 'unfinished',
      source?.missing && source.subscribed && 'source missing',
    ];
    const title = kind === 'file' ? this.atlas.server.shortPath(prompt) : prompt || '(context only)';
    const left = [
      nameOf(this.atlas, theme, node).icon,
      {text: title, style: this.context.has(id) ? theme.bold : ''},
    ];
    const right = [
      {text: states.map(state => (state ? ` ${state}` : '')).join(''), style: theme.series(2)},
      {text: ` ${id}`, style: theme.dim},
    ];
    const styled = (line: Line): Line => (selected ? restyled(line, theme.selected) : line);
    if (selected) sheet.fill({...place, rows: 1}, ' ', theme.selected);
    sheet.line(place, styled(left), styled(right));
  }

  #bodyOf(at: number, theme: Theme, cols: number): Line[] {
    const node = this.#rows[at]?.node;
    if (!node) return [];
    const {closing, written, read, attachments, cwd, references} = node;
    const named = (paths: string[]): string => paths.map(path => localPath(this.atlas, path, cwd)).join(', ');
    const [first = ''] = wrap(closing, Math.max(1, cols));
    // The second row has all the rest, so that it is cut with an ellipsis.
    const excerpt = [first, printable(closing).slice(first.length).trimStart()].map(text =>
      text ? [{text, style: theme.dim}] : [],
    );
    const facts = [
      {text: written.length > 0 ? `wrote ${named(written)}` : '', style: theme.added},
      {text: read.length > 0 ? `read ${named(read)}` : '', style: theme.dim},
      {
        text:
          attachments.on < attachments.all
            ? `${attachments.all - attachments.on} of ${counted(attachments.all, 'attachment')} out`
            : '',
        style: theme.series(2),
      },
      {text: references.length > 0 ? `refers to ${references.join(', ')}` : '', style: theme.accent},
    ].flatMap(piece => (piece.text ? [{text: ' · ', style: theme.dim}, piece] : []));
    return [...excerpt, facts.slice(1)].filter(line => line.length > 0);
  }
}
