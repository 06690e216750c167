import {Failure, messageOf} from '../base/failure.js';
import {printable} from '../base/printable.js';

/** Prints a command's failure, and returns the exit status for it. */
export function failed(error: unknown): number {
  process.stderr.write(`reprise: ${printable(messageOf(error))}\n`);
  return error instanceof Failure ? error.exitCode : 1;
}
