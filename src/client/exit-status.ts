import {codeOf, Failure, messageOf} from '../base/failure.js';
import {printable} from '../base/printable.js';

/** A reader that has had enough, such as head, is no fault. Nor is a terminal that has closed. */
export function exitWhenOutputCloses(): void {
  process.stdout.on('error', error => process.exit(codeOf(error) === 'EPIPE' ? 0 : 1));
}

/** Prints a command's failure, and returns the exit status for it. */
export function failed(error: unknown): number {
  process.stderr.write(`reprise: ${printable(messageOf(error))}\n`);
  return error instanceof Failure ? error.exitCode : 1;
}
