/** The overview's list, beside the panes. The server says whether it shows, since the panes make room for it. */
import {messageOf} from '../../base/failure.js';
import {clamp} from '../../base/geometry.js';
import {THIS_MACHINE} from '../../base/host-name.js';
import {LEFT_BUTTON, type Mouse} from '../../base/input.js';
import {nearTime} from '../../base/local-time.js';
import type {OverviewRow} from '../../protocol/results/overview.js';
import type {ScreenContext} from '../screen-context.js';
import {type Sidebar, wheelStep} from '../ui/overlay.js';
import {type Line, restyled, type Sheet} from '../ui/sheet.js';
import {cutAmong, pad, widthOf} from '../ui/text.js';
import {
  headingLine,
  isAtRest,
  type ListLine,
  listLines,
  markPiece,
  needsUser,
  placeOf,
  Waits,
} from './listing.js';

const WHEEL_LINES = 3;

/** A limit's detail is wider than the sidebar, and would be cut in the middle of its time. */
function limitText({limit, detail}: OverviewRow, now: number): string | undefined {
  if (!limit?.resetsAt || !detail?.startsWith('Usage limit until')) return undefined;
  const time = nearTime(Date.parse(limit.resetsAt), now);
  const goesOn = /; goes on (then|by itself)$/.test(detail);
  return goesOn ? `Goes on at ${time}` : `Limit until ${time}`;
}

export const secondLineOf = (row: OverviewRow, now = Date.now()): string | null =>
  limitText(row, now) ?? (needsUser(row) || row.limit ? (row.detail ?? row.task) : (row.task ?? row.doing));

export class AgentSidebar implements Sidebar {
  readonly #waits: Waits;
  #watching: AbortController | undefined;
  #isListed = false;
  #top = 0;
  #shown: (ListLine | 'more')[] = [];

  constructor(private readonly context: ScreenContext) {
    this.#waits = new Waits(() => context.screen.redrawSidebar());
  }

  /** Call it whenever the screen's state has changed. */
  follow(): void {
    const {screen, agents} = this.context;
    if (screen.sidebarWidth > 0 === (this.#watching !== undefined)) return;
    this.#watching?.abort();
    this.#waits.stop();
    [this.#watching, this.#isListed] = [screen.sidebarWidth > 0 ? new AbortController() : undefined, false];
    if (!this.#watching) return;
    const changed = (): void => {
      this.#isListed = true;
      screen.redrawSidebar();
    };
    agents
      .watch(changed, this.#watching.signal)
      .then(changed, (error: unknown) => screen.notices.add(messageOf(error)));
  }

  fill(sheet: Sheet): void {
    const {theme, size} = sheet;
    const cols = size.cols - 1;
    sheet.fill({x: cols, y: 0, cols: 1, rows: size.rows}, '│', theme.border);
    const lines = listLines(this.context.agents, row => secondLineOf(row) !== null);
    if (lines.length === 0 && this.#isListed)
      sheet.line({x: 0, y: 0, cols}, headingLine({text: 'NO AGENTS'}, theme, this.#waits));
    const places = this.context.agents.rows.map(row => placeOf(row, {short: true}));
    this.#top = clamp(this.#top, 0, lines.length - size.rows);
    const fits = this.#top + size.rows >= lines.length;
    const end = this.#top + size.rows - Number(!fits);
    this.#shown = [...lines.slice(this.#top, end), ...(fits ? [] : ['more' as const])];
    for (const [y, line] of this.#shown.entries()) {
      const dim = (text: string): void => void sheet.line({x: 0, y, cols}, [{text, style: theme.dim}]);
      if (line === 'more') dim(` ${lines.slice(end).filter(({kind}) => kind === 'first').length} more`);
      else if (line.kind === 'heading') sheet.line({x: 0, y, cols}, headingLine(line, theme, this.#waits));
      else if (line.kind === 'first') sheet.line({x: 0, y, cols}, this.#firstLine(line.row, places, sheet));
      else if (!needsUser(line.row)) dim(`   ${secondLineOf(line.row) ?? ''}`);
      else sheet.line({x: 0, y, cols}, [{text: `   ${secondLineOf(line.row) ?? ''}`, style: ''}]);
    }
    this.#waits.drawn();
  }

  mouse(event: Mouse): string[] | undefined {
    if (wheelStep(event)) {
      this.#top += WHEEL_LINES * wheelStep(event);
      this.context.screen.redrawSidebar();
    }
    const line = event.button === LEFT_BUTTON ? this.#shown[event.y] : undefined;
    if (line === undefined) return undefined;
    if (line === 'more' || line.kind === 'heading') return ['overview'];
    return ['go-to', '--host', line.row.host ?? THIS_MACHINE, '-t', line.row.id];
  }

  #firstLine(row: OverviewRow, places: readonly string[], {theme, size}: Sheet): Line {
    const wait = isAtRest(row) ? ' ' : ` ${this.#waits.textOf(row)} `;
    const mark = markPiece(row, theme);
    const cols = size.cols - 1 - widthOf(mark.text + wait);
    const line = [
      mark,
      {text: pad(cutAmong(placeOf(row, {short: true}), places, cols), cols), style: ''},
      {text: wait, style: theme.dim},
    ];
    return row.id === this.context.servers.focus ? restyled(line, theme.selected) : line;
  }
}
