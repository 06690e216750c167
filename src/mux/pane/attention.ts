/** Whether anyone can see a pane, and the mark that it keeps when it wanted them and they could not. */
import {type Clock, Timer} from '../../base/clock.js';
import type {Status} from '../../base/status.js';
import type {PaneInput} from './input.js';

interface Presence {
  /** The pane is on some client's screen, if only as a preview. */
  inView: boolean;
  /** The user can act on it there, and that client's terminal has the focus. */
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

/** How a shell's long command ended. */
export interface CommandEnding {
  status: 'done' | 'error';
  detail: string;
}

interface Host {
  readonly mux: {readonly clock: Clock};
  readonly recap: {readonly reason: string | undefined};
  readonly input: PaneInput;
  readonly workspace: {ring(): void; redrawEverywhere(): void};
  emit(change: {type: 'wants-user'; news: string}): void;
}

export class Attention {
  /** When the pane first wanted the user since they last saw it, in milliseconds since 1970. */
  unseenSince: number | undefined;
  /** It is kept until the pane is seen. The pane's status does not follow it, since scripts know a shell by `unknown`. */
  commandEnding: CommandEnding | undefined;
  /** The status that the mark is for. A bell's has none. */
  #markedFor: Status | undefined;
  /** When the pane was last on some client's screen, by `clock.now`. It means nothing while it is. */
  leftViewAt: number;
  #notifiedAt = -Infinity;
  readonly #delayed: Timer;
  #presence: Presence = {inView: false, watched: false, focused: false};

  constructor(private readonly pane: Host) {
    this.leftViewAt = pane.mux.clock.now();
    this.#delayed = new Timer(pane.mux.clock);
  }

  get inView(): boolean {
    return this.#presence.inView;
  }

  get isWatched(): boolean {
    return this.#presence.watched;
  }

  get unseen(): boolean {
    return this.unseenSince !== undefined;
  }

  setPresence(presence: Presence): void {
    if (presence.focused !== this.#presence.focused) this.pane.input.focus(presence.focused);
    if (this.#presence.inView) this.leftViewAt = this.pane.mux.clock.now();
    this.#presence = presence;
    if (presence.watched) this.#unmark();
  }

  statusChanged(status: Status): void {
    // A question that is gone leaves nothing to see, and one that is new is worth a notification of its own.
    const isStale = this.#markedFor === 'blocked' || (status === 'blocked' && this.#markedFor !== 'error');
    if (status === 'working' || isStale) this.#unmark();
    const news = STATUS_NEWS[status];
    const {reason} = this.pane.recap;
    if (news) this.call(reason === undefined ? news : `${news} (${reason})`, status);
  }

  commandEnded(exitStatus: number): void {
    if (this.#presence.watched) return;
    this.commandEnding =
      exitStatus === 0
        ? {status: 'done', detail: 'finished'}
        : {status: 'error', detail: `failed with status ${exitStatus}`};
    // A pane that is marked already is not called again, and its mark must still change.
    this.pane.workspace.redrawEverywhere();
    this.call(this.commandEnding.detail);
  }

  bell(): void {
    if (this.#presence.watched) this.pane.workspace.ring();
    else this.call('rang the bell');
  }

  /** Marks the pane and notifies every client's terminal, once until the pane is seen. */
  call(news: string, status?: Status): void {
    if (this.#presence.watched || this.unseen) return;
    const {clock} = this.pane.mux;
    [this.unseenSince, this.#markedFor] = [clock.wall(), status];
    this.pane.workspace.redrawEverywhere();
    this.#delayed.clear();
    const waitMs = this.#notifiedAt + NOTIFY_INTERVAL_MS - clock.now();
    if (waitMs > 0) this.#delayed.set(waitMs, () => this.#notify(news));
    else this.#notify(news);
  }

  #unmark(): void {
    if (!this.unseen) return;
    this.unseenSince = this.#markedFor = this.commandEnding = undefined;
    this.pane.workspace.redrawEverywhere();
  }

  #notify(news: string): void {
    // While it was delayed, the pane may have been seen.
    if (!this.unseen) return;
    this.#notifiedAt = this.pane.mux.clock.now();
    this.pane.emit({type: 'wants-user', news});
  }
}
