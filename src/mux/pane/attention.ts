/** Whether anyone can see a pane, and the mark that it keeps when it wanted them and they could not. */
import type {Status} from '../../base/status.js';
import {paneName, STATUS_NEWS} from './description.js';
import type {Pane} from './pane.js';

export interface Presence {
  /** It is on some client's screen. */
  inView: boolean;
  /** That client's terminal has the focus. */
  watched: boolean;
  /** And the pane has the focus within it. */
  focused: boolean;
}

/** A program can change its status thousands of times a second, so notifications are spaced by this much. */
const NOTIFY_INTERVAL_MS = 100;

export class Attention {
  /** When the pane first wanted the user since they last saw it. */
  unseenSince: number | undefined;
  #blockedAt = 0;
  #notifiedAt = -Infinity;
  #delayed: NodeJS.Timeout | undefined;
  #presence: Presence = {inView: false, watched: false, focused: false};

  constructor(private readonly pane: Pane) {}

  get inView(): boolean {
    return this.#presence.inView;
  }

  /** When it stopped to ask what it is still asking. */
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
    if (status === 'blocked') this.#blockedAt = performance.now();
    if (status === 'working') this.unseenSince = undefined;
    const news = STATUS_NEWS[status];
    const {detail} = this.pane.status;
    if (news) this.call(detail === undefined ? news : `${news} (${detail})`);
  }

  bell(): void {
    if (this.#presence.watched) for (const viewer of this.pane.workspace.viewers) viewer.ring();
    else this.call('rang the bell');
  }

  /** Marks the pane and notifies every client's terminal, once until the pane is seen. */
  call(news: string): void {
    if (this.#presence.watched || this.unseen) return;
    this.unseenSince = performance.now();
    this.pane.server.redraw();
    clearTimeout(this.#delayed);
    const waitMs = this.#notifiedAt + NOTIFY_INTERVAL_MS - this.unseenSince;
    if (waitMs > 0) this.#delayed = setTimeout(() => this.#notify(news), waitMs);
    else this.#notify(news);
  }

  #notify(news: string): void {
    const {server, workspace, id} = this.pane;
    // While it was delayed, the pane may have been seen or closed.
    if (!this.unseen || !workspace.panes.has(id)) return;
    this.#notifiedAt = performance.now();
    const text = `${workspace.title} · ${workspace.tabOf(id).name} · ${paneName(this.pane)}: ${news}`;
    for (const {client} of server.viewers) client.send({type: 'notify', text});
  }
}
