/** Reads the strings that a process was started with, which both systems keep in its memory with a NUL after each. */
import type {Invocation} from './platform.js';

/** Splits at each NUL and keeps empty strings, which are arguments like any other. */
export const stringsIn = (area: Buffer): string[] =>
  area.length === 0 ? [] : area.toString().replace(/\0$/, '').split('\0');

/** `area` holds the arguments alone. A program that sets its title writes it there, and fills the rest with NULs. */
export function invocationFrom(area: Buffer, variables: readonly string[]): Invocation {
  const [program, ...args] = stringsIn(area);
  const pairs = variables
    .filter(pair => pair.includes('='))
    .map(pair => [pair.slice(0, pair.indexOf('=')), pair.slice(pair.indexOf('=') + 1)] as const);
  const isErased = args.length > 0 && args.every(arg => arg === '');
  return {
    ...(isErased ? {erasedBytes: area.length} : program !== undefined && {argv: [program, ...args]}),
    ...(pairs.length > 0 && {env: Object.fromEntries(pairs)}),
  };
}
