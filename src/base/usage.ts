/** Tokens, context and quotas, the same for every agent. Each number is one that the agent itself reports. */

/** The input includes what was read from the provider's cache. */
export interface Tokens {
  input: number;
  cached: number;
  output: number;
}

/** One request to the model. Rows that repeat a request have the same id. */
export type ModelRequest = Tokens & {id: string};

/** How many tokens a conversation holds, and how many the model can take, which not every agent says. */
export interface Context {
  used: number;
  size: number | null;
}

/** One of the periods over which a subscription's use is counted. */
export interface Quota {
  /** Its length, as in "5h" or "7d". */
  window: string;
  usedPercent: number;
  /** In milliseconds since 1970. */
  resetsAt: number | null;
}

/** Takes a count from an agent's record, where it may be missing or anything at all. */
export const countIn = (value: unknown): number =>
  typeof value === 'number' && Number.isFinite(value) && value > 0 ? value : 0;

/** A later time would print with a year of more than four digits, or not at all. */
export const LAST_TIME = Date.UTC(9999, 11, 31);

/** Agents give a reset in seconds since 1970. */
export const resetTimeIn = (seconds: unknown): number | null =>
  countIn(seconds) > 0 && countIn(seconds) * 1000 <= LAST_TIME ? countIn(seconds) * 1000 : null;

export function windowName(minutes: number): string {
  if (minutes % (24 * 60) === 0) return `${minutes / 24 / 60}d`;
  return minutes % 60 === 0 ? `${minutes / 60}h` : `${minutes}m`;
}

export function tokenCount(count: number): string {
  if (count < 1000) return String(count);
  return count < 999_500 ? `${Math.round(count / 1000)}k` : `${(count / 1_000_000).toFixed(1)}M`;
}

/** A share of the context if its size is known, and otherwise a count of tokens. */
export const contextText = ({used, size}: Context): string =>
  size ? `${Math.round((used / size) * 100)}%` : tokenCount(used);
