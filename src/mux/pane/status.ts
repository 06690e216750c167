/**
 * A pane's status, and waiting for one. After a prompt is submitted, the status from before it is
 * stale: it counts again only if the agent lets a while pass without starting a turn.
 */
import type {StatusReport} from '../../agents/status-report.js';
import {type Clock, Timer} from '../../base/clock.js';
import type {Status} from '../../base/status.js';

const TURN_START_MS = 3000;

type WaitResult = 'reached' | 'ended' | 'aborted';

/** What a program has said along with a status. */
export type Remark = Pick<StatusReport, 'status'> &
  Partial<Pick<StatusReport, 'kind' | 'message' | 'question'>>;

export interface LiveStatus {
  remark: Remark | undefined;
  since: number;
  isAtStartDialog: boolean;
}

export class PaneStatus {
  #current: Status = 'starting';
  /** Set while the status is stale. `queued` means that the prompt came in the middle of a turn. */
  #submitted: {queued: boolean} | undefined;
  readonly #turnStart: Timer;
  #remark: Remark | undefined;
  #since: number;
  #isAtStartDialog = false;
  readonly #watchers = new Set<() => void>();

  constructor(
    private readonly clock: Clock,
    private readonly changed: (from: Status) => void,
  ) {
    this.#turnStart = new Timer(clock);
    this.#since = clock.wall();
  }

  get current(): Status {
    return this.#current;
  }

  /** When the status began, or the question that the program now asks, in milliseconds since 1970. */
  get since(): number {
    return this.#since;
  }

  /** It holds for as long as its status does, and is kept only in memory. */
  get remark(): Remark | undefined {
    return this.#remark?.status === this.#current ? this.#remark : undefined;
  }

  /** It is blocked before it was ever ready, as by a question of trust, so no turn is under way. */
  get isAtStartDialog(): boolean {
    return this.#isAtStartDialog;
  }

  /** A prompt was submitted, and the agent has yet to act on it. */
  get stale(): boolean {
    return this.#submitted !== undefined;
  }

  /** Call it before the report's status is set, so that whoever hears of the change finds the detail too. */
  describe({status, kind, message, question}: Remark): void {
    const before = this.remark;
    this.#remark = {status, kind, message, question};
    const isSame = before?.kind === kind && before?.message === message && before?.question === question;
    if (status !== this.#current || isSame) return;
    if (status === 'blocked' && before) this.askedAgain();
    else this.changed(status);
  }

  /** Another question has taken the place of the one on which the program was blocked. */
  askedAgain(): void {
    this.#since = Math.max(this.#since + 1, this.clock.wall());
    this.changed(this.#current);
  }

  handOver(): LiveStatus {
    return {remark: this.remark, since: this.#since, isAtStartDialog: this.#isAtStartDialog};
  }

  inherit(status: Status, {remark, since = this.#since, isAtStartDialog = false}: Partial<LiveStatus>): void {
    [this.#current, this.#remark, this.#since, this.#isAtStartDialog] = [
      status,
      remark,
      since,
      isAtStartDialog,
    ];
  }

  set(status: Status): void {
    const previous = this.#current;
    if (status === previous) return;
    if (status !== this.#remark?.status) this.#remark = undefined;
    [this.#current, this.#since] = [status, this.clock.wall()];
    this.#isAtStartDialog = previous === 'starting' && status === 'blocked';
    const submitted = this.#submitted;
    if (previous === 'starting' && submitted) this.#expectTurn();
    // An agent may go from done to idle as the prompt arrives, and a queued prompt outlasts the turn that it met.
    if (status === 'working' || status === 'exited' || (status !== 'idle' && !submitted?.queued))
      this.#settle();
    this.#wakeWatchers();
    this.changed(previous);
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
