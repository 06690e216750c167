/** How long to wait before trying a host again. */
import {NotInstalled, Unreachable} from './failures.js';

const FIRST_MS = 250;
const LONGEST_MS = 15_000;
/** What only the user can mend is tried this seldom, in case they have unlocked a key meanwhile. */
const NEEDING_USER_MS = 5 * 60_000;
/** A link that drops sooner than this counts as one more failure. */
const STEADY_MS = 10_000;

export const needsUser = (failure: unknown): boolean =>
  failure instanceof NotInstalled || (failure instanceof Unreachable && failure.needsUser);

export class Backoff {
  #failures = 0;
  #connectedAt = Infinity;

  /** Every other try goes round a shared connection, which may be the dead part, or may be the only way in. */
  get avoidsMaster(): boolean {
    return this.#failures % 2 === 1;
  }

  connected(now = performance.now()): void {
    this.#connectedAt = now;
  }

  /** Returns the wait. */
  failed(failure: unknown, now = performance.now()): number {
    if (now - this.#connectedAt > STEADY_MS) this.#failures = 0;
    this.#connectedAt = Infinity;
    const wasAvoiding = this.avoidsMaster;
    const waitMs = Math.min(LONGEST_MS, FIRST_MS * 2 ** this.#failures++);
    return needsUser(failure) && !wasAvoiding ? NEEDING_USER_MS : waitMs;
  }
}
