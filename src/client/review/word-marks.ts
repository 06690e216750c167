/** Finds the words that differ between a removed line and the added line that took its place. Pure, and worked out only for lines that are drawn. */
import {diffArrays} from 'diff';
import type {Hunk, HunkLine} from '../../protocol/review/hunks.js';

export type Range = readonly [start: number, end: number];

/** Two lines that share less than this are a line that went and another that came, and marks would only be noise. */
const LEAST_SHARED = 0.45;
const MOST_EDITS = 60;
const LONGEST_LINE = 4000;
/** A line's partner is looked for this far from the one across from it. */
const REACH = 3;

const wordsOf = (text: string): string[] => text.match(/[\p{L}\p{M}\p{N}_]+|\s+|[^]/gu) ?? [];

/** Returns undefined for lines that are not alike. */
function compare(removed: string, added: string): {shared: number; '-': Range[]; '+': Range[]} | undefined {
  if (Math.max(removed.length, added.length) > LONGEST_LINE) return undefined;
  const parts = diffArrays(wordsOf(removed), wordsOf(added), {maxEditLength: MOST_EDITS});
  if (!parts) return undefined;
  const ranges = {'-': [] as [number, number][], '+': [] as [number, number][]};
  const at = {'-': 0, '+': 0};
  let same = 0;
  for (const part of parts) {
    const text = part.value.join('');
    if (!part.added && !part.removed) same += text.replace(/\s/g, '').length;
    for (const sign of ['-', '+'] as const) {
      if (sign === '-' ? part.added : part.removed) continue;
      const [start, last] = [at[sign], ranges[sign].at(-1)];
      at[sign] += text.length;
      if (!part.added && !part.removed) continue;
      // The space between two changed words is marked with them.
      if (last && /^ ?$/.test((sign === '-' ? removed : added).slice(last[1], start))) last[1] = at[sign];
      else ranges[sign].push([start, at[sign]]);
    }
  }
  // A line that only gains a long tail is still the same line, so the shorter one counts for most.
  const [shorter = 0, longer = 0] = [removed, added]
    .map(text => text.replace(/\s/g, '').length)
    .sort((a, b) => a - b);
  const shared = longer === 0 ? 1 : same / (0.8 * shorter + 0.2 * longer);
  return shared >= LEAST_SHARED ? {shared, ...ranges} : undefined;
}

const known = new WeakMap<HunkLine, readonly Range[]>();

/** `at` is the line's place in the hunk. Git puts the removed lines of a change before the added ones. */
export function changedWords({lines}: Hunk, at: number): readonly Range[] {
  const line = lines[at];
  if (!line || line.sign === ' ') return [];
  const cached = known.get(line);
  if (cached) return cached;
  const {sign} = line;
  let [start, end] = [at, at + 1];
  while (lines[start - 1]?.sign === sign) start--;
  while (lines[end]?.sign === sign) end++;
  const [other, step, edge] = sign === '-' ? (['+', 1, end] as const) : (['-', -1, start - 1] as const);
  let count = 0;
  while (lines[edge + step * count]?.sign === other) count++;
  const [first, across] = [sign === '-' ? end : start - count, at - start];
  const reach = count === end - start ? 0 : REACH;
  const [best] = lines
    .slice(first + Math.min(count, Math.max(0, across - reach)), first + Math.min(count, across + reach + 1))
    .flatMap(({text}) => (sign === '-' ? compare(line.text, text) : compare(text, line.text)) ?? [])
    .sort((a, b) => b.shared - a.shared);
  known.set(line, best?.[sign] ?? []);
  return best?.[sign] ?? [];
}
