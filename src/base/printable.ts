/** Makes text from outside safe to show on one line: it can no longer move the cursor or reorder its neighbours. */
export function printable(text: string): string {
  return text.replace(/[\t\n\r\u2028\u2029]+/g, ' ').replace(/[\p{Cc}\p{Bidi_Control}]/gu, '');
}

/**
 * Control sequences, control strings and the shorter escapes of ECMA-48. Node's `stripVTControlCharacters` will not do:
 * it leaves parts of a terminal's queries, and takes a letter that follows ESC 7 or ESC 8 for part of the escape.
 */
const ESCAPE =
  /(?:\x1b\[|\x9b)[0-?]*[ -/]*[@-~]|\x1b[\]PX^_][^\x07\x1b\x9c]*(?:\x07|\x1b\\|\x9c)|\x1b[ -/]*[0-~]/g;

export const withoutEscapes = (output: string): string => output.replace(ESCAPE, '');

/** For text that the user must judge before it runs: nothing is dropped, and what is invisible is spelled out. */
export function spelledOut(text: string): string {
  return text.replace(/[\p{Cc}\p{Cf}\u2028\u2029]/gu, character =>
    character === '\n' ? '\\n' : `\\u{${(character.codePointAt(0) ?? 0).toString(16)}}`,
  );
}

/** At most `most` UTF-16 units, ending in an ellipsis if any had to go, and never in half a character. */
export const shortened = (text: string, most: number): string =>
  text.length > most ? `${text.slice(0, most - 1).replace(/[\ud800-\udbff]$/, '')}…` : text;

/** How a text of any length begins, as one line that is safe to show. Returns undefined if it says nothing. */
export function excerpt(text: string, most = 200): string | undefined {
  const start = withoutEscapes(text.trimStart().slice(0, 10 * most));
  return shortened(printable(start).replace(/ {2,}/g, ' ').trim(), most) || undefined;
}
