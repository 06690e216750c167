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
  /** How many other lines of the file were like its first, and how well its neighbours fitted the best of those. It is absent if only a hunk was known. */
  alike?: {count: number; fit: number};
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
/** This is about one neighbour that says much. */
const LEAST_FIT = 0.75;

/** Indentation is left out, since a block is often wrapped in another. */
const keyOf = (line: string): string => line.trim().slice(0, MOST_COMPARED);

/** A blank line or a lone bracket fits in many places, and so says little. */
const weightOf = (key: string): number => (key.length > 3 ? 1 : 0.25);

const keysOf = (lines: Lines): Lines =>
  Array.from(lines, text => (text === undefined ? undefined : keyOf(text)));

const startsOf = ({lines: [first]}: Pick<Anchor, 'lines'>, keys: Lines): number[] =>
  keys.flatMap((key, at) => (key !== undefined && key === first ? at : []));

/** How well the neighbours fit around a place. One counts for less the further off it was, and for half if a few lines have come or gone in between. */
function neighbourFit({lines, before, after}: Omit<Anchor, 'alike'>, keys: Lines, at: number): number {
  const fit = (wanted: readonly string[], from: number, step: number): number =>
    wanted.reduce((sum, key, index) => {
      const isAt = (shift: number): boolean =>
        index + shift >= 0 && keys[from + step * (index + shift)] === key;
      const share = isAt(0) ? 1 : [-2, -1, 1, 2, 3].some(isAt) ? 0.5 : 0;
      return sum + (share * weightOf(key)) / (1 + index / 4);
    }, 0);
  return fit(before, at - 1, -1) + fit(after, at + lines.length, 1);
}

export function anchorAt(lines: Lines, line: number, count: number): Anchor {
  const keys = keysOf(lines);
  const run = (from: number, step: number, most: number): string[] => {
    const found: string[] = [];
    for (let key; found.length < most && (key = keys[from + step * found.length]) !== undefined;)
      found.push(key);
    return found;
  };
  const anchor = {
    line,
    lines: run(line - 1, 1, count),
    before: run(line - 2, -1, NEIGHBOURS),
    after: run(line - 1 + count, 1, NEIGHBOURS),
  };
  if (keys.includes(undefined)) return anchor;
  const others = startsOf(anchor, keys).filter(at => at !== line - 1);
  const fit = others.reduce((best, at) => Math.max(best, neighbourFit(anchor, keys, at)), 0);
  return {...anchor, alike: {count: others.length, fit}};
}

/** Returns undefined if neither its lines nor its nearest neighbours are there. */
export function locate(anchor: Anchor, lines: Lines, {needsNeighbours = false} = {}): Place | undefined {
  const keys = keysOf(lines);
  const {lines: own, before, after, alike} = anchor;
  const starts = startsOf(anchor, keys);
  const candidates = new Set(starts);
  for (const [at, key] of keys.entries()) {
    if (key !== undefined && key === before[0]) candidates.add(at + 1);
    if (key !== undefined && key === after[0]) candidates.add(Math.max(0, at - own.length));
  }
  const places = [...candidates].map(at => {
    const fit = neighbourFit(anchor, keys, at);
    const share = own.filter((key, index) => keys[at + index] === key).length / Math.max(1, own.length);
    const isBetween = keys[at - 1] === before[0] && keys[at + own.length] === after[0];
    const [isIntact, distance] = [share === 1 || own.length === 0, Math.abs(at + 1 - anchor.line)];
    return {line: at + 1, isIntact, fit, isBetween, distance, score: fit + OWN_WEIGHT * share};
  });
  // When one of several like lines has gone, a line that fits no better than the others did is one of those.
  const isWhole = !keys.includes(undefined);
  const isRival = ({line, fit}: (typeof places)[number]): boolean =>
    alike !== undefined &&
    alike.count > 0 &&
    starts.includes(line - 1) &&
    fit <= alike.fit &&
    isWhole &&
    starts.length <= alike.count &&
    line !== anchor.line;
  const [best] = places
    .filter(place => !isRival(place))
    .sort((a, b) => b.score - a.score || a.distance - b.distance);
  const saysMuch = starts.length === 1 && weightOf(own[0] ?? '') === 1;
  // A line that was the only one of its kind has been moved, unless another now stands just where it stood.
  const moved = saysMuch && alike?.count === 0 && !best?.isBetween && !needsNeighbours;
  const found = moved ? places.find(({line}) => line - 1 === starts[0]) : best;
  if (!found) return undefined;
  const {line, isIntact, fit, distance} = found;
  const isAlone = before.length + after.length === 0;
  const isSure =
    moved ||
    fit >= LEAST_FIT ||
    (isIntact && (needsNeighbours ? isAlone : distance === 0 || (saysMuch && !alike?.count)));
  return isSure ? {line, isIntact} : undefined;
}
