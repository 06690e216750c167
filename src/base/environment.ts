export type Environment = Record<string, string>;

/** A final `*` matches any ending. */
export const matchesAny = (name: string, patterns: readonly string[]): boolean =>
  patterns.some(pattern =>
    pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : name === pattern,
  );
