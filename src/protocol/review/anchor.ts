/**
 * How a comment stays with its lines. It remembers them and their neighbours, and is looked for anew in whichever
 * version of the file is at hand. So it needs no history of the file, and follows lines that were moved as well.
 */

/** A file's lines. Those that are not known, as between two hunks, are missing. */
export type Lines = readonly (string | undefined)[];

export interface Anchor {
  /** The number of its first line when it was made. Of two places that fit equally, the nearer to this is meant. */
  line: number;
  /** It has none if it stands for a place between two lines, where some were removed. */
  lines: string[];
  /** Its neighbours on each side, the nearest first. */
  before: string[];
  after: string[];
  /** No other line of the file was like its first. */
  isUnique: boolean;
}

export interface Place {
  line: number;
  /** The lines there are still the same ones. */
  isIntact: boolean;
}

export const NEIGHBOURS = 6;
/** A line of minified code is known well enough by its start. */
const MOST_COMPARED = 200;
const OWN_WEIGHT = 2;

/** Indentation is left out, since a block is often wrapped in another. */
const keyOf = (line: string): string => line.trim().slice(0, MOST_COMPARED);

/** A blank line or a lone bracket fits in many places, and so says little. */
const weightOf = (key: string): number => (key.length > 3 ? 1 : 0.25);

export function anchorAt(lines: Lines, line: number, count: number): Anchor {
  const run = (from: number, step: number, most: number): string[] => {
    const found: string[] = [];
    for (let text; found.length < most && (text = lines[from + step * found.length]) !== undefined;)
      found.push(keyOf(text));
    return found;
  };
  const own = run(line - 1, 1, count);
  const isWhole = !Array.from(lines).includes(undefined);
  return {
    line,
    lines: own,
    before: run(line - 2, -1, NEIGHBOURS),
    after: run(line - 1 + count, 1, NEIGHBOURS),
    isUnique: isWhole && lines.filter(text => text !== undefined && keyOf(text) === own[0]).length === 1,
  };
}

/** Returns undefined if neither its lines nor its nearest neighbours are there. */
export function locate(anchor: Anchor, lines: Lines): Place | undefined {
  const keys = Array.from(lines, text => (text === undefined ? undefined : keyOf(text)));
  const {lines: own, before, after} = anchor;
  const isIntactAt = (at: number): boolean => own.every((key, index) => keys[at + index] === key);
  const starts = keys.flatMap((key, at) => (key !== undefined && key === own[0] ? at : []));
  const [only = -1] = starts;
  if (anchor.isUnique && starts.length === 1 && weightOf(own[0] ?? '') === 1)
    return {line: only + 1, isIntact: isIntactAt(only)};

  /** A neighbour counts for less the further off it was, and for half if a few lines have come or gone in between. */
  const fit = (wanted: readonly string[], from: number, step: number): number =>
    wanted.reduce((sum, key, index) => {
      const isAt = (shift: number): boolean =>
        index + shift >= 0 && keys[from + step * (index + shift)] === key;
      const share = isAt(0) ? 1 : [-2, -1, 1, 2, 3].some(isAt) ? 0.5 : 0;
      return sum + (share * weightOf(key)) / (1 + index / 4);
    }, 0);
  const scoreAt = (at: number): number =>
    fit(before, at - 1, -1) +
    fit(after, at + own.length, 1) +
    (own.length > 0
      ? (OWN_WEIGHT * own.filter((key, index) => keys[at + index] === key).length) / own.length
      : 0);
  const candidates = new Set(starts);
  for (const [at, key] of keys.entries()) {
    if (key !== undefined && key === before[0]) candidates.add(at + 1);
    if (key !== undefined && key === after[0]) candidates.add(Math.max(0, at - own.length));
  }
  const distance = (at: number): number => Math.abs(at + 1 - anchor.line);
  const [best] = [...candidates]
    .map(at => ({at, score: scoreAt(at)}))
    .sort((a, b) => b.score - a.score || distance(a.at) - distance(b.at));
  if (!best) return undefined;
  const isIntact = isIntactAt(best.at);
  // With no neighbour to go by, a line that is like it is the same line only if it is where that was, or says much.
  const fromNeighbours = best.score - (isIntact && own.length > 0 ? OWN_WEIGHT : 0);
  const isSure =
    fromNeighbours >= 0.75 ||
    (isIntact && (distance(best.at) === 0 || (starts.length === 1 && weightOf(own[0] ?? '') === 1)));
  return isSure ? {line: best.at + 1, isIntact} : undefined;
}
