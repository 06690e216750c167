import {printable, shortened, withoutEscapes} from './printable.js';

const COMPLAINT = /error|invalid|no .*found|not found|cannot|fail|denied|exceed/i;
/** A program that draws a screen starts its lines by moving the cursor. */
const NEW_PLACE = /\x1b\[[\d;]*[HJ]/g;
const MAX_LENGTH = 300;

/** The line of a program's output that best says why it ended: its last complaint, or else its last line. */
export function failureLine(output: string): string {
  const lines = withoutEscapes(output.replace(NEW_PLACE, '\n'))
    .split(/[\r\n]/)
    .map(line => shortened(printable(line).trim(), MAX_LENGTH))
    .filter(Boolean);
  return lines.findLast(line => COMPLAINT.test(line)) ?? lines.at(-1) ?? '';
}
