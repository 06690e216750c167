/** The server's stderr is `server.log`. It is not encrypted, so it gets faults only, never what a pane showed. */
import {closeSync, openSync, writeSync} from 'node:fs';
import {Failure, ServerStopped} from '../base/failure.js';
import {isGone} from './inventory.js';
import {FILE_MODE} from './paths.js';

/** Once reopened, the log is written here, since Node cannot point stderr at another file. */
let file: {path: string; fd: number} | undefined;

/** A parser's message quotes its input, as does Node's for a wrong argument. */
const mayQuote = (error: Error): boolean =>
  !(
    error instanceof Failure ||
    'syscall' in error ||
    (/^(Type|Range|Reference)Error$/.test(error.name) && !('code' in error))
  );

function describe(error: Error): string {
  const {name, message, stack = message} = error;
  const frames = stack.slice(stack.indexOf(message) + message.length);
  return mayQuote(error) ? `${name}${'code' in error ? ` ${String(error.code)}` : ''}${frames}` : stack;
}

export function log(fault: unknown): void {
  // Work that a stop cuts short has not failed.
  if (fault instanceof ServerStopped) return;
  const line = `${new Date().toISOString()} ${fault instanceof Error ? describe(fault) : String(fault)}`;
  try {
    if (file) writeSync(file.fd, `${line}\n`);
    else console.error(line);
  } catch {
    // On a full disk there is nowhere to report that the log cannot be written.
  }
}

export const isLogGone = (): boolean => file !== undefined && isGone(file.path);

export function reopenLog(path: string): void {
  if (file) closeSync(file.fd);
  try {
    file = {path, fd: openSync(path, 'a', FILE_MODE)};
  } catch {
    file = undefined;
  }
}
