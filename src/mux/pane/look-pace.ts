/**
 * How often a pane that keeps printing has its processes and its agent's files looked at. A look costs more than all
 * else that a spinner does, and there is seldom news unless the user has typed or another program has come to the front.
 */
import type {Clock} from '../../base/clock.js';

/** Every look is made for this long after such a sign, and from then on one in each such time. */
const STEADY_MS = 3000;

export class LookPace {
  #stirredAt: number;
  #lookedAt = -Infinity;
  #front: string | undefined;

  constructor(private readonly clock: Clock) {
    this.#stirredAt = clock.now();
  }

  stir(): void {
    this.#stirredAt = this.clock.now();
  }

  /** `front` names the program in the foreground of the pane's terminal. */
  isDue(front: string | undefined): boolean {
    const now = this.clock.now();
    if (front !== this.#front) [this.#front, this.#stirredAt] = [front, now];
    if (now - this.#stirredAt > STEADY_MS && now - this.#lookedAt < STEADY_MS) return false;
    this.#lookedAt = now;
    return true;
  }
}
