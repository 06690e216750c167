/** Follows the overview of a server, and puts a host's rows and times in this machine's terms. */
import type {Link} from '../protocol/link.js';
import {resultOnHost} from '../protocol/on-host.js';
import type {OverviewRow, OverviewUpdate} from '../protocol/results/overview.js';

/** A greeting takes time to arrive, so a smaller difference says nothing about the clocks. */
const SAME_CLOCK_MS = 3000;

/** Returns what turns a time of the server's into one of this machine's. Call it as soon as the server has greeted. */
export function clockOf({server}: Link): (time: string) => string {
  const aheadMs = (server?.time ?? Date.now()) - Date.now();
  const shiftMs = Math.abs(aheadMs) < SAME_CLOCK_MS ? 0 : aheadMs;
  return time => new Date(Date.parse(time) - shiftMs).toISOString();
}

export function updated(rows: readonly OverviewRow[], {order, changed}: OverviewUpdate): OverviewRow[] {
  const known = new Map([...rows, ...changed].map(row => [row.id, row]));
  return [...new Set(order)].flatMap(id => known.get(id) ?? []);
}

/** Gives `take` all of a host's rows at each change. */
export function followRows(
  link: Link,
  {
    host,
    localized,
    take,
  }: {host: string; localized: (time: string) => string; take: (rows: OverviewRow[]) => void},
): Promise<void> {
  let rows: OverviewRow[] = [];
  return link.stream('overview', {flags: {watch: true, all: true}}, update => {
    if (Array.isArray(update)) return;
    const {order, changed} = resultOnHost(host, update) as OverviewUpdate;
    take(
      (rows = updated(rows, {order, changed: changed.map(row => ({...row, since: localized(row.since)}))})),
    );
  });
}
