/** The panel that shows the chosen node opened. */
import {clamp, contains, type Point, type Rect} from '../../base/geometry.js';
import type {NodeBrief, NodeDetail} from '../../protocol/atlas/nodes.js';
import {restyled, type Sheet} from '../ui/sheet.js';
import {Latest} from './latest.js';
import {type NodeRow, nodeRows, type Stop} from './node-rows.js';
import type {AtlasContext} from './view.js';

export class Detail {
  /** This is empty while the panel is not drawn. */
  rect: Rect = {x: 0, y: 0, cols: 0, rows: 0};
  readonly #details: Latest<NodeBrief, NodeDetail>;
  #laidOut: {node: NodeDetail; cols: number; rows: NodeRow[]} | undefined;
  #top = 0;
  /** The chosen stop has yet to be scrolled into view. */
  #reveals = false;
  #stop: Stop | undefined;

  constructor(
    private readonly atlas: AtlasContext,
    private readonly canvas: string,
  ) {
    this.#details = new Latest(
      ({id}) => this.read(id, {hold: false}),
      () => atlas.screen.redraw(),
    );
  }

  get stop(): Stop | undefined {
    return this.#stop;
  }

  read(id: string, options = {hold: true}): Promise<NodeDetail> {
    return this.atlas.call('canvas node', {operands: [this.canvas, id]}, options);
  }

  /** Forgets the scroll position and the chosen stop, which belong to one node. */
  reset(): void {
    [this.#top, this.#stop] = [0, undefined];
  }

  scroll(by: number, unit: 'row' | 'page'): void {
    this.#top = clamp(
      this.#top + by * (unit === 'page' ? this.rect.rows - 1 : 1),
      0,
      (this.#laidOut?.rows.length ?? 0) - this.rect.rows,
    );
  }

  step({attachments, links}: NodeDetail, by: 1 | -1): void {
    const stops = [
      ...attachments.map(({number}): Stop => ({kind: 'attachment', number})),
      ...links.map((_, at): Stop => ({kind: 'link', number: at + 1})),
    ];
    const at = stops.findIndex(stop => this.#isChosen(stop));
    this.#stop = stops.at((at < 0 ? Math.min(0, by) : at + by) % stops.length);
    this.#reveals = true;
  }

  /** Chooses what is under the mouse, if anything is. */
  choose(point: Point): boolean {
    const stop = contains(this.rect, point)
      ? this.#laidOut?.rows[this.#top + point.y - this.rect.y]?.stop
      : undefined;
    if (stop) this.#stop = stop;
    return stop !== undefined;
  }

  draw(sheet: Sheet, rect: Rect, brief: NodeBrief): void {
    const {theme} = sheet;
    this.rect = rect;
    // Until the answer comes the last one stays, which keeps the panel from flickering.
    const node = this.#details.get(brief) ?? this.#details.last;
    if (!node) return;
    if (this.#laidOut?.node !== node || this.#laidOut.cols !== rect.cols)
      this.#laidOut = {node, cols: rect.cols, rows: nodeRows(this.atlas, node, {theme, cols: rect.cols})};
    const {rows} = this.#laidOut;
    const chosen = node.id === brief.id ? rows.findIndex(({stop}) => this.#isChosen(stop)) : -1;
    if (this.#reveals && chosen >= 0) {
      this.#top = clamp(this.#top, chosen + 4 - rect.rows, chosen);
      this.#reveals = false;
    }
    this.scroll(0, 'row');
    for (const [y, {line}] of rows.slice(this.#top, this.#top + rect.rows).entries())
      sheet.line({...rect, y: rect.y + y}, this.#top + y === chosen ? restyled(line, theme.selected) : line);
    if (rows.length <= rect.rows) return;
    const length = Math.max(1, Math.floor(rect.rows ** 2 / rows.length));
    const y = rect.y + Math.round((this.#top / (rows.length - rect.rows)) * (rect.rows - length));
    sheet.fill({x: rect.x + rect.cols, y, cols: 1, rows: length}, '▐', theme.border);
  }

  #isChosen(stop: Stop | undefined): boolean {
    return stop !== undefined && stop.kind === this.#stop?.kind && stop.number === this.#stop.number;
  }
}
