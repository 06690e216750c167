/** Counts, sizes and ages, in words. */

/** `toLocaleString` would load ICU's data, which takes half as long as Node takes to start. */
const withCommas = (count: number): string => String(count).replace(/\B(?=(\d{3})+$)/g, ',');

export const counted = (count: number, noun: string): string =>
  `${withCommas(count)} ${noun}${count === 1 ? '' : 's'}`;

/** Lists only the first few names, so that they fit a note of one line. */
export function firstFew(names: readonly string[], most = 3): string {
  const more = names.length - most;
  return names.slice(0, most).join(', ') + (more > 0 ? ` and ${more} more` : '');
}

type Side = 'added' | 'removed';

/** Adds up the changed lines of some files. A file that has no count, such as a binary one, adds nothing. */
export function totalOf(files: readonly Record<Side, number | null>[]): Record<Side, number> {
  const sum = (side: Side): number => files.reduce((all, file) => all + (file[side] ?? 0), 0);
  return {added: sum('added'), removed: sum('removed')};
}

/** Lines added and removed, as `+48 −9`. */
export const lineCounts = ({added, removed}: {added: number; removed: number}): string =>
  `+${added} −${removed}`;

export function sized(bytes: number): string {
  const power = Math.min(3, Math.floor(Math.log2(Math.max(1, bytes)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'kB', 'MB', 'GB'][power] ?? ''}`;
}

/** As `ago`, with seconds during the first minute. */
export function waited(time: string, now: number): string {
  const seconds = Math.max(0, Math.floor((now - Date.parse(time)) / 1000));
  return seconds < 60 ? `${seconds}s` : ago(time, now);
}

export function ago(time: string, now: number): string {
  const minutes = Math.max(0, Math.floor((now - Date.parse(time)) / 60_000));
  if (minutes < 60) return `${minutes}m`;
  return minutes < 48 * 60 ? `${Math.floor(minutes / 60)}h` : `${Math.floor(minutes / 24 / 60)}d`;
}
