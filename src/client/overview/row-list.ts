/** The overview's list. The selection is a pane and not a place, so it stays on its agent as the rows change order. */
import {clamp, type Point, type Rect} from '../../base/geometry.js';
import {contextText} from '../../base/usage.js';
import type {HostListing, OverviewRow} from '../../protocol/results/overview.js';
import {matching} from '../ui/picker.js';
import {type Line, restyled, type Sheet} from '../ui/sheet.js';
import {cut, cutAmong, pad, widthOf} from '../ui/text.js';
import {headingLine, type ListLine, listLines, markPiece, needsUser, placeOf, type Waits} from './listing.js';

const WIDEST = {place: 28, branch: 22};

const secondLineOf = ({detail, doing}: OverviewRow): string | null => detail ?? doing;

/** A worktree's tab is named after its branch, and to give that twice would push the agent's name out of the row. */
const placeBesideBranch = (row: OverviewRow): string =>
  placeOf({...row, isTabNamed: row.isTabNamed && row.tab !== row.gitBranch}, {short: false});

export class RowList {
  rows: readonly OverviewRow[] = [];
  absent: readonly HostListing[] = [];
  #selected: string | undefined;
  #top = 0;
  #drawn: {rect: Rect; lines: ListLine[]} = {rect: {x: 0, y: 0, cols: 0, rows: 0}, lines: []};

  get selected(): OverviewRow | undefined {
    return this.rows.find(({id}) => id === this.#selected);
  }

  /** How many lines it takes to show every row. */
  get height(): number {
    return this.#lines.length;
  }

  /** About as many rows as are in view. */
  get page(): number {
    return Math.max(1, Math.floor(this.#drawn.rect.rows / 2));
  }

  /** A filter keeps the rows in their order. With `selectsBest`, the selection goes to the one that matches best. */
  show(all: readonly OverviewRow[], query: string, {selectsBest = false} = {}): void {
    const place = Math.max(
      0,
      this.rows.findIndex(({id}) => id === this.#selected),
    );
    const items = all.map(row => ({
      value: row,
      label: `${placeOf(row, {short: false})} ${row.task ?? ''}`,
      keywords: [row.id, row.status, row.gitBranch, row.detail].join(' '),
    }));
    const found = query === '' ? all : matching(items, query).map(({value}) => value);
    this.rows = all.filter(row => found.includes(row));
    if (selectsBest) this.#selected = found[0]?.id;
    else if (!this.selected) this.#selected = this.rows[Math.min(place, this.rows.length - 1)]?.id;
  }

  select({id}: OverviewRow): void {
    this.#selected = id;
  }

  move(by: number): void {
    const at = this.rows.findIndex(({id}) => id === this.#selected);
    this.#selected = this.rows[clamp(at + by, 0, this.rows.length - 1)]?.id;
  }

  rowAt({x, y}: Point): OverviewRow | undefined {
    const {rect, lines} = this.#drawn;
    const line = x >= rect.x && x < rect.x + rect.cols ? lines[y - rect.y] : undefined;
    return line?.kind === 'heading' ? undefined : line?.row;
  }

  draw(sheet: Sheet, rect: Rect, waits: Waits): void {
    const {theme} = sheet;
    const all = this.#lines;
    const isSelected = (line: ListLine): boolean => line.kind !== 'heading' && line.row.id === this.#selected;
    const [first, last] = [all.findIndex(isSelected), all.findLastIndex(isSelected)];
    const from = rect.rows > 2 && all[first - 1]?.kind === 'heading' ? first - 1 : first;
    this.#top = clamp(Math.min(Math.max(this.#top, last + 1 - rect.rows), from), 0, all.length - rect.rows);
    const lines = all.slice(this.#top, this.#top + rect.rows);
    this.#drawn = {rect, lines};
    const widest = (textOf: (row: OverviewRow) => string | null, most: number): number =>
      Math.min(
        most,
        Math.floor(rect.cols / 3),
        Math.max(0, ...this.rows.map(row => widthOf(textOf(row) ?? ''))),
      );
    const widths = {
      place: widest(placeBesideBranch, WIDEST.place),
      branch: widest(({gitBranch}) => gitBranch, Math.min(WIDEST.branch, Math.floor(rect.cols / 5))),
    };
    const column = (textOf: (row: OverviewRow) => string, cols: number) => {
      const texts = this.rows.map(textOf);
      return (row: OverviewRow): string => pad(cutAmong(textOf(row), texts, cols), cols);
    };
    const place = column(placeBesideBranch, widths.place);
    const branch = column(({gitBranch}) => gitBranch ?? '', widths.branch);
    const firstLine = (row: OverviewRow): Line => {
      const used = row.context ? contextText(row.context) : '';
      const right = ` ${branch(row)} ${used.padStart(4)} ${waits.textOf(row).padStart(4)} `;
      return [
        markPiece(row, theme),
        {text: `${place(row)}  `, style: theme.bold},
        {text: pad(row.task ?? '', Math.max(0, rect.cols - widths.place - 5 - widthOf(right))), style: ''},
        {text: right, style: theme.dim},
      ];
    };
    const secondLine = (row: OverviewRow): Line => [
      {text: `   ${cut(secondLineOf(row) ?? '', rect.cols - 4)}`, style: needsUser(row) ? '' : theme.dim},
    ];
    for (const [index, line] of lines.entries()) {
      const pieces =
        line.kind === 'heading'
          ? headingLine(line, theme, waits)
          : (line.kind === 'first' ? firstLine : secondLine)(line.row);
      const isMarked = line.kind === 'first' && isSelected(line);
      sheet.line({...rect, y: rect.y + index}, isMarked ? restyled(pieces, theme.selected) : pieces);
    }
  }

  get #lines(): ListLine[] {
    return listLines(this, row => secondLineOf(row) !== null);
  }
}
