import {distance} from 'fastest-levenshtein';

const MAX_OFFERED = 3;
const MAX_TYPED_LENGTH = 100;
/** In a shorter word two slips make another word, as from "remove" to "revive". */
const LENGTH_FOR_TWO_SLIPS = 8;

/** Two neighbouring letters in the wrong order count as one slip. */
function slips(typed: string, word: string): number {
  const swapped = Array.from(
    typed.slice(1),
    (next, at) => typed.slice(0, at) + next + typed.charAt(at) + typed.slice(at + 2),
  );
  return Math.min(distance(typed, word), ...swapped.map(each => 1 + distance(each, word)));
}

/** The ways in which a word can be near to what was typed, from the surest on. */
const NEARNESS: readonly ((typed: string, word: string) => boolean)[] = [
  (typed, word) => typed === word,
  (typed, word) => typed.length > 1 && word.startsWith(typed),
  (typed, word) => typed.length > 2 && slips(typed, word) === 1,
  (typed, word) => typed.length >= LENGTH_FOR_TWO_SLIPS && slips(typed, word) === 2,
  (typed, word) => typed.length > 2 && word.split(/[-./_ ]/).includes(typed),
  (typed, word) => word.length > 3 && typed.startsWith(`${word}-`),
];

const plain = (word: string): string => word.replace(/^-+/, '').toLowerCase();

/** The valid words that a mistyped one may have been meant for. There are often none. */
export function nearest(word: string, valid: readonly string[]): string[] {
  const typed = plain(word.slice(0, MAX_TYPED_LENGTH));
  for (const isNear of NEARNESS) {
    const near = valid.filter(each => isNear(typed, plain(each)));
    if (near.length > 0) return [...new Set(near)].slice(0, MAX_OFFERED);
  }
  return [];
}

/** The end of an error message that offers the valid words near to a mistyped one. It is empty if none is near. */
export function didYouMean(word: string, valid: readonly string[]): string {
  const near = nearest(word, valid).map(each => `"${each}"`);
  const last = near.pop();
  return last ? `; did you mean ${near.length > 0 ? `${near.join(', ')} or ` : ''}${last}?` : '';
}
