/** Whether anyone can see a pane, and the mark that it keeps when it wanted them and they could not. */
import {type Clock, Timer} from '../../base/clock.js';
import type {Status} from '../../base/status.js';
import type {PaneInput} from './input.js';
import type {PaneStatus} from './status.js';

interface Presence {
  /** The pane is on some client's screen. */
  inView: boolean;
  /** That client's terminal has the focus. */
  watched: boolean;
  /** That terminal has the focus, and the pane has it within the terminal. */
  focused: boolean;
}

/** The statuses that call for the user. */
const STATUS_NEWS: Partial<Record<Status, string>> = {
  blocked: 'needs you',
  done: 'finished',
  error: 'failed',
};
/** A program can change its status thousands of times a second, so notifications are spaced by this much. */
const NOTIFY_INTERVAL_MS = 100;

interface Host {
  readonly mux: {readonly clock: Clock};
  readonly status: PaneStatus;
  readonly input: PaneInput;
  readonly workspace: {ring(): void; redraw(): void};
  emit(change: {type: 'wants-user'; news: string}): void;
}

export class Attention {
  /** When the pane first wanted the user since they last saw it. */
  unseenSince: number | undefined;
  #blockedAt = 0;
  #notifiedAt = -Infinity;
  readonly #delayed: Timer;
  #presence: Presence = {inView: false, watched: false, focused: false};

  constructor(private readonly pane: Host) {
    this.#delayed = new Timer(pane.mux.clock);
  }

  get inView(): boolean {
    return this.#presence.inView;
  }

  /** When the pane became blocked, if it still is. */
  get blockedSince(): number | undefined {
    return this.pane.status.current === 'blocked' ? this.#blockedAt : undefined;
  }

  get unseen(): boolean {
    return this.unseenSince !== undefined;
  }

  setPresence(presence: Presence): void {
    if (presence.focused !== this.#presence.focused) this.pane.input.focus(presence.focused);
    this.#presence = presence;
    if (presence.watched) this.unseenSince = undefined;
  }

  statusChanged(status: Status): void {
    if (status === 'blocked') this.#blockedAt = this.pane.mux.clock.now();
    if (status === 'working') this.unseenSince = undefined;
    const news = STATUS_NEWS[status];
    const {detail} = this.pane.status;
    if (news) this.call(detail === undefined ? news : `${news} (${detail})`);
  }

  bell(): void {
    if (this.#presence.watched) this.pane.workspace.ring();
    else this.call('rang the bell');
  }

  /** Marks the pane and notifies every client's terminal, once until the pane is seen. */
  call(news: string): void {
    if (this.#presence.watched || this.unseen) return;
    this.unseenSince = this.pane.mux.clock.now();
    this.pane.workspace.redraw();
    this.#delayed.clear();
    const waitMs = this.#notifiedAt + NOTIFY_INTERVAL_MS - this.unseenSince;
    if (waitMs > 0) this.#delayed.set(waitMs, () => this.#notify(news));
    else this.#notify(news);
  }

  #notify(news: string): void {
    // While it was delayed, the pane may have been seen.
    if (!this.unseen) return;
    this.#notifiedAt = this.pane.mux.clock.now();
    this.pane.emit({type: 'wants-user', news});
  }
}
