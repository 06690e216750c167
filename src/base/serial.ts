/** Runs tasks one at a time, in the order given. One that fails does not hold up those behind it. */
export class Serial {
  #last: Promise<void> = Promise.resolve();
  #pending = 0;

  /** A task is running, or waiting for its turn. */
  get isBusy(): boolean {
    return this.#pending > 0;
  }

  /** Resolves once the tasks given so far have ended, however they ended. */
  get settled(): Promise<void> {
    return this.#last;
  }

  run<Result>(task: () => Result | Promise<Result>): Promise<Result> {
    this.#pending++;
    const result = this.#last.then(task).finally(() => this.#pending--);
    this.#last = result.then(
      () => undefined,
      () => undefined,
    );
    return result;
  }
}
