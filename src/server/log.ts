/** The server's stderr is `server.log`. It is not encrypted, so it gets faults only, never what a pane showed. */
import {Failure} from '../model/failure.js';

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
  console.error(`${new Date().toISOString()} ${fault instanceof Error ? describe(fault) : String(fault)}`);
}
