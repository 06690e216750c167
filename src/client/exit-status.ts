import {Failure, messageOf} from '../model/failure.js';
import {printable} from '../model/printable.js';

/** Prints a command's failure, and returns the exit status for it. */
export function failed(error: unknown): number {
  process.stderr.write(`reprise: ${printable(messageOf(error))}\n`);
  return error instanceof Failure ? error.exitCode : 1;
}
