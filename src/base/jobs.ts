/** The work that a server has under way. A stop and a restart both ask here, so that neither cuts any of it short unawares. */
import {ServerStopped} from './failure.js';
import {within} from './within.js';

export interface Job {
  /** A clause, as "a restore is in progress". */
  what: string;
  /** A restart is refused by work that may last, waits for work that ends in a moment, and ignores what is run again. */
  onRestart: 'refuse' | 'wait' | 'ignore';
  /** Work that would leave the user's files half changed is finished. */
  onStop: 'cancel' | 'finish';
  /** This also cancels the job, as when its client goes. */
  signal?: AbortSignal;
}

interface Running extends Job {
  cancel: AbortController;
  over: Promise<void>;
}

export class Jobs {
  readonly #running = new Set<Running>();
  #isStopped = false;

  /** The server is on its way out, so nothing more may begin. */
  get isStopped(): boolean {
    return this.#isStopped;
  }

  /** `work` begins at once. It is to end soon after its signal aborts, and may throw the signal's reason. */
  async run<Result>(job: Job, work: (signal: AbortSignal) => Promise<Result>): Promise<Result> {
    if (this.#isStopped) throw new ServerStopped();
    job.signal?.throwIfAborted();
    let ended = (): void => undefined;
    const running = {
      ...job,
      cancel: new AbortController(),
      over: new Promise<void>(resolve => (ended = resolve)),
    };
    const cancel = (): void => running.cancel.abort(job.signal?.reason);
    job.signal?.addEventListener('abort', cancel);
    this.#running.add(running);
    try {
      return await work(running.cancel.signal);
    } finally {
      job.signal?.removeEventListener('abort', cancel);
      this.#running.delete(running);
      ended();
    }
  }

  /** What the oldest job of a kind is doing. */
  find(kind: Partial<Pick<Job, 'onRestart' | 'onStop'>>): string | undefined {
    return [...this.#running].find(
      ({onRestart, onStop}) =>
        onRestart === (kind.onRestart ?? onRestart) && onStop === (kind.onStop ?? onStop),
    )?.what;
  }

  /**
   * Starts no more jobs, and cancels those that allow it. It waits for the others however long they take, and then up
   * to `deadlineMs` for the cancelled ones. Resolves to what those that are left are doing.
   */
  async stop(deadlineMs: number): Promise<string[]> {
    this.#isStopped = true;
    const jobs = [...this.#running];
    for (const {onStop, cancel} of jobs) if (onStop === 'cancel') cancel.abort(new ServerStopped());
    await Promise.all(jobs.flatMap(({onStop, over}) => (onStop === 'finish' ? over : [])));
    await within(deadlineMs, Promise.all(jobs.map(({over}) => over)));
    return [...this.#running].map(({what}) => what);
  }
}
