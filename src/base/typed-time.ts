/** Reads a time as a person or a script types it. Pure. */
import {LAST_TIME} from './usage.js';

export const TIME_FORMS = '17:05, 9pm, 2026-01-31 17:05, or 1h30m for so long from now';

const UNITS_MS: Readonly<Record<string, number>> = {s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000};

function afterDelay(text: string, now: number): number | undefined {
  if (!/^(\+|in )?( ?\d+(\.\d+)? ?[smhd])+$/.test(text)) return undefined;
  const parts = [...text.matchAll(/([\d.]+) ?([smhd])/g)];
  return parts.reduce((time, [, count, unit = '']) => time + Number(count) * (UNITS_MS[unit] ?? 0), now);
}

/** The next time that the clock shows this. An hour alone could be a number of anything, so it needs am or pm. */
function timeOfDay(text: string, now: number): number | undefined {
  const [, hour, minute, second = '0', half] =
    /^(\d\d?)(?::([0-5]\d)(?::([0-5]\d))?)? ?([ap]m)?$/.exec(text) ?? [];
  const given = Number(hour);
  if (half ? given < 1 || given > 12 : minute === undefined || given > 23) return undefined;
  const hours = half ? (given % 12) + (half === 'pm' ? 12 : 0) : given;
  const today = new Date(now);
  const on = (day: number): number =>
    new Date(
      today.getFullYear(),
      today.getMonth(),
      day,
      hours,
      Number(minute ?? 0),
      Number(second),
    ).getTime();
  return on(today.getDate()) > now ? on(today.getDate()) : on(today.getDate() + 1);
}

function dateAndTime(text: string): number | undefined {
  const [, date, time = ''] =
    /^(\d{4}-\d\d-\d\d)[t ](\d\d:\d\d(:\d\d(\.\d+)?)?(z|[+-]\d\d:?\d\d)?)$/.exec(text) ?? [];
  // `Date` would take 30 February for a day in March.
  const isDay = date !== undefined && new Date(date).getUTCDate() === Number(date.slice(-2));
  return isDay ? Date.parse(`${date}T${time.toUpperCase()}`) : undefined;
}

/** Returns milliseconds since 1970, or undefined for text in none of the forms. A time with no zone is local. */
export function parseTime(given: string, now: number): number | undefined {
  const text = given.trim().toLowerCase();
  const time = afterDelay(text, now) ?? timeOfDay(text, now) ?? dateAndTime(text);
  return time !== undefined && time <= LAST_TIME ? Math.round(time) : undefined;
}
