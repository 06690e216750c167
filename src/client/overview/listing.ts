/** What the overview and the sidebar share: how rows fall into sections, and how each is marked, named and timed. */
import {waited} from '../../base/amounts.js';
import type {HostListing, OverviewRow} from '../../protocol/results/overview.js';
import type {Line, Piece} from '../ui/sheet.js';
import {joinStyles, markOf, type Theme} from '../ui/theme.js';

/** An error that has been seen keeps its place, though it no longer waits. */
export const needsUser = ({status, unseen, limit, lastSeen}: OverviewRow): boolean =>
  lastSeen === null && (status === 'blocked' || status === 'error' || unseen || limit?.plan === 'ask');

export const isAtRest = (row: OverviewRow): boolean =>
  !needsUser(row) && (row.status !== 'working' || row.lastSeen !== null);

const sectionOf = (row: OverviewRow): string =>
  needsUser(row) ? 'NEEDS YOU' : isAtRest(row) ? 'IDLE' : 'WORKING';

/** One line of a list: a section's heading, a row's first line, or the line under that. */
export type ListLine =
  {kind: 'heading'; text: string; host?: HostListing} | {kind: 'first' | 'second'; row: OverviewRow};

/** Each host that is absent has a section of its own at the end, with its last known rows. */
export function listLines(
  {rows, absent}: {rows: readonly OverviewRow[]; absent: readonly HostListing[]},
  hasSecond: (row: OverviewRow) => boolean,
): ListLine[] {
  const linesOf = (row: OverviewRow): ListLine[] => [
    {kind: 'first', row},
    ...(hasSecond(row) ? [{kind: 'second', row} as const] : []),
  ];
  const current = rows.filter(({lastSeen}) => lastSeen === null);
  return [
    ...current.flatMap((row, index): ListLine[] => {
      const [before, text] = [current[index - 1], sectionOf(row)];
      return [
        ...(before && sectionOf(before) === text ? [] : [{kind: 'heading', text} as const]),
        ...linesOf(row),
      ];
    }),
    ...absent
      .toSorted((a, b) => a.name.localeCompare(b.name))
      .flatMap((host): ListLine[] => [
        {kind: 'heading', text: host.state, host},
        ...rows.filter(row => row.lastSeen !== null && row.host === host.name).flatMap(linesOf),
      ]),
  ];
}

export function headingLine(
  {text, host}: {text: string; host?: HostListing},
  theme: Theme,
  waits: Waits,
): Line {
  // The age comes before the name, which may take all of a sidebar's width.
  const age = host?.lastSeen ? ` ${waits.textOf({since: host.lastSeen})}` : '';
  return [
    {text: ` ${text}${age}${host ? ` · ${host.name}` : ''}`, style: joinStyles(theme.bold, theme.dim)},
    {text: host?.reason ? ` · ${host.reason}` : '', style: theme.dim},
  ];
}

export function markPiece(row: OverviewRow, theme: Theme): Piece {
  const mark = row.asleep && !needsUser(row) ? 'z' : row.status === 'done' && !row.unseen ? '' : markOf(row);
  return {
    text: ` ${mark || ' '} `,
    style: row.lastSeen === null && mark !== 'z' ? theme.status(row.status) : theme.dim,
  };
}

/** A tab's name counts only if the user gave it, and so it says more than the agent's does. */
export function placeOf(
  {host, title, tab, isTabNamed, agent}: OverviewRow,
  {short}: {short: boolean},
): string {
  const named = isTabNamed || agent === null ? tab : undefined;
  return [host === null ? title : `${host}:${title}`, named, short && named ? undefined : agent]
    .filter(Boolean)
    .join(' · ');
}

const [SECOND_MS, MINUTE_MS] = [1000, 60_000];
/** Rows pass their minutes at different moments, and one drawing does for all that fall within this time. */
const MINUTES_SLACK_MS = 5000;

/** Gives the times that a list shows, and has it drawn again only when one of them would read differently. */
export class Waits {
  #timer: NodeJS.Timeout | undefined;
  #nextMs = Infinity;

  constructor(private readonly redraw: () => void) {}

  textOf({since}: {since: string}): string {
    const now = Date.now();
    const ms = Math.max(0, now - Date.parse(since));
    const untilChangeMs =
      ms < MINUTE_MS ? SECOND_MS : Math.max(MINUTES_SLACK_MS, MINUTE_MS - (ms % MINUTE_MS));
    this.#nextMs = Math.min(this.#nextMs, untilChangeMs);
    return waited(since, now);
  }

  /** Call it after each drawing. */
  drawn(): void {
    this.stop();
    if (this.#nextMs < Infinity) this.#timer = setTimeout(this.redraw, this.#nextMs);
    this.#nextMs = Infinity;
  }

  stop(): void {
    clearTimeout(this.#timer);
  }
}
