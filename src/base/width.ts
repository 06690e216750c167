/** How many columns text takes. */
import {createRequire} from 'node:module';
import type stringWidth from 'string-width';

/** Latin, Greek and Cyrillic letters, punctuation, arrows, box drawing, and the marks that Reprise itself draws. */
const NARROW =
  /^[ -~\xa0-\xac\xae-\u02ff\u0370-\u0482\u2010-\u2027\u2030-\u205e\u2190-\u22ff\u2500-\u25fc\u270c-\u2727\u2729-\u274b\u2756\u2b00-\u2b1a\u2b1d-\u2b4f]*$/;

/** Each of its UTF-16 units is a character that takes one column. */
export const isNarrow = (text: string): boolean => NARROW.test(text);

let measure: typeof stringWidth | undefined;

export function columnsOf(text: string): number {
  if (isNarrow(text)) return text.length;
  // Its pattern of every emoji takes longer to compile than Node takes to start.
  measure ??= (createRequire(import.meta.url)('string-width') as {default: typeof stringWidth}).default;
  return measure(text);
}
