import {stripVTControlCharacters} from 'node:util';
import {printable, shortened} from './printable.js';

const COMPLAINT = /error|invalid|no .*found|not found|cannot|fail|denied|exceed/i;
/** A program that draws a screen starts its lines by moving the cursor. */
const NEW_PLACE = /\x1b\[[\d;]*[HJ]/g;
/** Node's own pattern leaves parts of those with a private marker or an intermediate byte, as in a terminal's queries. */
const CONTROL_SEQUENCE = /\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;
const MAX_LENGTH = 300;

/** The line of a program's output that best says why it ended: its last complaint, or else its last line. */
export function tellingLine(output: string): string {
  const lines = stripVTControlCharacters(output.replace(NEW_PLACE, '\n').replace(CONTROL_SEQUENCE, ''))
    .split(/[\r\n]/)
    .map(line => shortened(printable(line).trim(), MAX_LENGTH))
    .filter(Boolean);
  return lines.findLast(line => COMPLAINT.test(line)) ?? lines.at(-1) ?? '';
}
