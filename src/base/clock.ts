/** Time as a dependency, so that a rule about time can be tested without waiting. */

export interface Clock {
  /** Milliseconds from an arbitrary start. It never goes back, so it is the one for durations. */
  now(): number;
  /** Milliseconds since 1970, to compare with the times of files and processes. */
  wall(): number;
  /** Returns the function that cancels it. */
  after(ms: number, run: () => void): () => void;
}

/** As `performance.now()`, whose first use takes as long as a tenth of Node's own start. */
export const elapsedMs = (): number => process.uptime() * 1000;

export const systemClock: Clock = {
  now: elapsedMs,
  wall: () => Date.now(),
  after(ms, run) {
    const timer = setTimeout(run, ms);
    return () => clearTimeout(timer);
  },
};

export const sleep = (clock: Clock, ms: number): Promise<void> =>
  new Promise(resolve => clock.after(ms, resolve));

/** A timer that is set again and again, and has at most one run pending. */
export class Timer {
  #cancel: (() => void) | undefined;

  constructor(private readonly clock: Clock) {}

  get isSet(): boolean {
    return this.#cancel !== undefined;
  }

  /** Takes the place of the run that is pending. */
  set(ms: number, run: () => void): void {
    this.clear();
    this.#cancel = this.clock.after(ms, () => {
      this.#cancel = undefined;
      run();
    });
  }

  clear(): void {
    this.#cancel?.();
    this.#cancel = undefined;
  }
}

/** A timer stands still while the machine sleeps, so the time of day is read again at least this often. */
export const LONGEST_WALL_WAIT_MS = 10_000;
