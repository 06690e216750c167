import {closest} from 'fastest-levenshtein';

/** The end of an error message that points at the valid word nearest to a mistyped one. */
export function didYouMean(word: string, valid: readonly string[]): string {
  return valid.length > 0 ? `; did you mean "${closest(word.slice(0, 100), valid)}"?` : '';
}
