/** Keeps keys from a question that the user cannot have read: those typed before it showed, and the rest of that typing. */

/** Nobody answers what has been in view for less than this. */
const READING_MS = 300;
/** A pause this long is taken for the end of what the user was typing. */
export const TYPING_PAUSE_MS = 500;

export const TYPED_AHEAD = 'Keys typed before this was in view were not sent';

export class TypingGuard {
  #until = -Infinity;

  get isArmed(): boolean {
    return performance.now() < this.#until;
  }

  /** Times are those of `performance.now()`. */
  arm(shownAt = performance.now()): void {
    this.#until = Math.max(this.#until, shownAt + READING_MS);
  }

  /** `at` is when the key arrived. */
  stops(at: number): boolean {
    if (at >= this.#until) return false;
    this.#until = Math.max(this.#until, at + TYPING_PAUSE_MS);
    return true;
  }
}
