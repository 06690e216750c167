/** Formats a time in the local zone, as 2026-01-31 17:05. */
export function localTime(time: number | string): string {
  const date = new Date(time);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

const DAY_MS = 24 * 3600_000;

/** A time that is not far off, as 17:05 within the coming day, and otherwise with its day, as Fri 2 Jan 17:05. */
export function nearTime(time: number, now: number): string {
  const [weekday, month] = new Date(time).toDateString().split(' ');
  const day =
    Math.abs(time - now) < DAY_MS ? '' : `${weekday ?? ''} ${new Date(time).getDate()} ${month ?? ''} `;
  return day + localTime(time).slice(11);
}
