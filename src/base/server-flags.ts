/**
 * The server's flags. Each of V8's is read once, as the process starts, and is then put back to its default of 0: V8
 * refuses all bytecode, even that of Node's own modules, while a flag is not at its default.
 */

/** V8 would let the space for new objects grow to 32 MB in a flood. One megabyte also stays in the processor's cache. */
const SMALL_NURSERY = '--max-semi-space-size=1';
/** It is often a key that makes a function hot, and compiling it at once would take a core from that key's echo. */
const LATE_COMPILING = '--concurrent-recompilation-delay=1';
/** This flag is Node's own. With its four threads compiling at once, a small machine has no core left to read a flood. */
const FEW_THREADS = '--v8-pool-size=2';
/** Node refuses to start with a flag that it does not know. This is the V8 of Node 24. */
const LAST_KNOWN_V8 = 13;

export const serverFlags = (node: string): string[] =>
  node === process.execPath && parseInt(process.versions.v8, 10) <= LAST_KNOWN_V8
    ? [FEW_THREADS, SMALL_NURSERY, LATE_COMPILING]
    : [FEW_THREADS, SMALL_NURSERY];

export const defaultsOf = (flags: readonly string[]): string[] =>
  flags.filter(flag => flag !== FEW_THREADS).map(flag => flag.replace(/\d+$/, '0'));
