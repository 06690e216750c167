import {closest} from 'fastest-levenshtein';

/** The end of an error message that points at the valid word nearest to a mistyped one. */
export function didYouMean(word: string, valid: readonly string[]): string {
  if (valid.length === 0) return '';
  // By distance alone, a short word that is unrelated beats a long one that holds what was typed.
  const typed = word.slice(0, 100).toLowerCase();
  const holding = typed.length > 2 ? valid.filter(each => each.toLowerCase().includes(typed)) : [];
  return `; did you mean "${closest(typed, holding.length > 0 ? holding : valid)}"?`;
}
