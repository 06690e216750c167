import {stripVTControlCharacters} from 'node:util';
import {printable, shortened} from './printable.js';

const COMPLAINT = /error|invalid|no .*found|not found|cannot|fail|denied|exceed/i;
const MAX_LENGTH = 300;

/** The line of a program's output that best says why it ended: its last complaint, or else its last line. */
export function tellingLine(output: string): string {
  const lines = stripVTControlCharacters(output)
    .split(/[\r\n]/)
    .map(line => shortened(printable(line).trim(), MAX_LENGTH))
    .filter(Boolean);
  return lines.findLast(line => COMPLAINT.test(line)) ?? lines.at(-1) ?? '';
}
