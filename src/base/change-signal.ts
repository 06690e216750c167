/** Lets readers wait for a change. However many come while one is busy, it finds them as one, so nothing piles up. */
export class ChangeSignal {
  /** A reader notes this before it looks at what may change. */
  count = 0;
  readonly #waiting = new Set<() => void>();

  signal(): void {
    this.count++;
    for (const wake of this.#waiting) wake();
  }

  /** Resolves once there has been a change since the count was `seen`, or when `cancelled` aborts. */
  after(seen: number, cancelled: AbortSignal): Promise<void> {
    return new Promise(resolve => {
      const wake = (): void => {
        this.#waiting.delete(wake);
        cancelled.removeEventListener('abort', wake);
        resolve();
      };
      this.#waiting.add(wake);
      cancelled.addEventListener('abort', wake);
      if (seen !== this.count || cancelled.aborted) wake();
    });
  }
}
