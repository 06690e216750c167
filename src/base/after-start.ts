/** By this time after a process is ready, the first prompt is usually on the screen. */
const STARTING_MS = 250;

/** Puts off work that the first prompt does not need, since it would take the processor from it. */
export function afterStart(work: () => void): void {
  setTimeout(work, STARTING_MS).unref();
}
