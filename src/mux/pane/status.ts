/**
 * A pane's status, and waiting for one. After a prompt is submitted, the status from before it is
 * stale: it counts again only if the agent lets a while pass without starting a turn.
 */
import type {StatusReport} from '../../agents/status-report.js';
import {type Clock, Timer} from '../../base/clock.js';
import type {Status} from '../../base/status.js';

const TURN_START_MS = 3000;

type WaitResult = 'reached' | 'ended' | 'aborted';

export class PaneStatus {
  #current: Status = 'starting';
  /** Set while the status is stale. `queued` means that the prompt came in the middle of a turn. */
  #submitted: {queued: boolean} | undefined;
  readonly #turnStart: Timer;
  /** The last report's detail holds for as long as its status does. */
  #report: {status: Status; detail: string | undefined} | undefined;
  readonly #watchers = new Set<() => void>();

  constructor(
    clock: Clock,
    private readonly changed: () => void,
  ) {
    this.#turnStart = new Timer(clock);
  }

  get current(): Status {
    return this.#current;
  }

  /** What the program is blocked on, or why it failed, if it has said. It is kept only in memory. */
  get detail(): string | undefined {
    return this.#report?.status === this.#current ? this.#report.detail : undefined;
  }

  /** A prompt was submitted, and the agent has yet to act on it. */
  get stale(): boolean {
    return this.#submitted !== undefined;
  }

  /** Call it before the report's status is set, so that whoever hears of the change finds the detail too. */
  describe({status, kind, message}: Pick<StatusReport, 'status'> & Partial<StatusReport>): void {
    const words = status === 'blocked' || status === 'error' ? [kind, message] : [];
    this.#report = {status, detail: words.filter(Boolean).join(': ') || undefined};
  }

  set(status: Status): void {
    const previous = this.#current;
    if (status === previous) return;
    if (status !== this.#report?.status) this.#report = undefined;
    this.#current = status;
    const submitted = this.#submitted;
    if (previous === 'starting' && submitted) this.#expectTurn();
    // An agent may go from done to idle as the prompt arrives, and a queued prompt outlasts the turn that it met.
    if (status === 'working' || status === 'exited' || (status !== 'idle' && !submitted?.queued))
      this.#settle();
    this.#wakeWatchers();
    this.changed();
  }

  submitted(): void {
    this.#submitted = {queued: this.#current === 'working'};
    this.#expectTurn();
  }

  waitFor(wanted: readonly Status[], signal = new AbortController().signal): Promise<WaitResult> {
    return new Promise(resolve => {
      const finish = (result: WaitResult): void => {
        this.#watchers.delete(check);
        signal.removeEventListener('abort', abort);
        resolve(result);
      };
      const abort = (): void => finish('aborted');
      const check = (): void => {
        if (!this.#submitted && wanted.includes(this.#current)) finish('reached');
        else if (this.#current === 'exited') finish('ended');
      };
      this.#watchers.add(check);
      signal.addEventListener('abort', abort);
      check();
      if (signal.aborted) abort();
    });
  }

  #expectTurn(): void {
    this.#turnStart.set(TURN_START_MS, () => {
      if (this.#current === 'starting') return;
      this.#settle();
      this.#wakeWatchers();
    });
  }

  #settle(): void {
    this.#turnStart.clear();
    this.#submitted = undefined;
  }

  #wakeWatchers(): void {
    for (const check of [...this.#watchers]) check();
  }
}
