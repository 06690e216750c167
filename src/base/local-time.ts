let otherZone: Intl.DateTimeFormat | undefined;

/** Has times formatted in another zone while `work` runs, which must not wait. One that is not known is passed over. */
export function timeZone(name: string | undefined): <Value>(work: () => Value) => Value {
  let zone: Intl.DateTimeFormat | undefined;
  try {
    // Swedish writes a date and a time as ISO 8601 does.
    if (name) zone = new Intl.DateTimeFormat('sv', {timeZone: name, dateStyle: 'short', timeStyle: 'short'});
  } catch {
    zone = undefined;
  }
  return work => {
    otherZone = zone;
    try {
      return work();
    } finally {
      otherZone = undefined;
    }
  };
}

/** Formats a time in the local zone, as 2026-01-31 17:05. */
export function localTime(time: number | string): string {
  const date = new Date(time);
  if (otherZone) return otherZone.format(date);
  return new Date(date.getTime() - date.getTimezoneOffset() * 60_000)
    .toISOString()
    .slice(0, 16)
    .replace('T', ' ');
}

const DAY_MS = 24 * 3600_000;

/** A time that is not far off, as 17:05 within the coming day, and otherwise with its day, as Fri 2 Jan 17:05. */
export function nearTime(time: number, now: number): string {
  const [date = '', clock = ''] = localTime(time).split(' ');
  const [weekday, day, month] = new Date(date).toUTCString().split(/,? 0?/);
  return Math.abs(time - now) < DAY_MS ? clock : [weekday, day, month, clock].join(' ');
}
