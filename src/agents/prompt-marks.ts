/**
 * Where an agent does not say which conversation it has open, the prompt does: the conversation is
 * the one in its store that has just been given the text that was typed in the pane.
 */

/** Shorter text could be part of anything, so it must be a whole JSON string. */
const DISTINCT_LENGTH = 16;
const LONGEST = 80;

/** Returns the forms in which a store may hold a piece of what was typed, or none for a command or empty text. */
export function searchStringsOf(typed: string): string[] {
  if (/^\s*[/!]/.test(typed)) return [];
  const longest = typed
    .split(/\p{Cc}/u)
    .map(piece => piece.trim())
    .reduce((best, piece) => (piece.length > best.length ? piece : best), '');
  if (longest === '') return [];
  const piece = Array.from(longest).slice(0, LONGEST).join('');
  const json = piece.length < DISTINCT_LENGTH ? JSON.stringify(piece) : JSON.stringify(piece).slice(1, -1);
  const ascii = json.replace(/[^ -~]/g, unit => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`);
  return [...new Set([json, ascii, ...(piece.length < DISTINCT_LENGTH ? [] : [piece])])];
}

export function countMarks(text: string, marks: readonly string[]): number {
  return marks.reduce((count, mark) => count + text.split(mark).length - 1, 0);
}
