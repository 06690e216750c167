/** Keeps one pane's history on disk, within a second of the screen. Its writes never overlap. */
import {codeOf, messageOf} from '../../base/failure.js';
import type {HistoryFiles} from '../../scrollback/history-files.js';
import type {PaneOutput} from '../../scrollback/pane-output.js';
import type {Server} from '../../server/server.js';

/** With the time that a write takes, well inside the second that a crash may cost. */
const INTERVAL_MS = 400;
const RETRY_MS = 2000;
export const SCROLLBACK_UNSAVED = 'Scrollback cannot be saved, and is kept in memory';

export interface Saved {
  id: string;
  output: PaneOutput;
  /** Nothing has happened since the divider. */
  readonly idle: boolean;
  /** Brings the pane's record up to date with its program. */
  glance(maxAgeMs: number): Promise<void>;
}

/** Why some of their output is in memory only. */
export const scrollbackFailure = (panes: Iterable<{saver: PaneSaver}>): string | undefined =>
  [...panes].map(({saver}) => saver.failure).find(Boolean);

export class PaneSaver {
  /** Why the last save failed. */
  failure: string | undefined;
  /** Absent until the pane's output is first needed, and where its history is in memory only. */
  files: HistoryFiles | undefined;
  #timer: NodeJS.Timeout | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #unsaved = false;
  #closed = false;
  #tasks = 0;

  constructor(
    private readonly server: Server,
    private readonly pane: Saved,
  ) {}

  get isWriting(): boolean {
    return this.#tasks > 0;
  }

  /** Something else has deleted some of them. */
  get areFilesMissing(): boolean {
    return !this.#closed && this.files?.areMissing === true;
  }

  applySettings(): void {
    const {settings} = this.server.config;
    const {history} = this.pane.output;
    const limitBytes = settings['scrollback.limitMB'] * 1_000_000;
    const lowered = limitBytes < history.limitBytes && history.limitBytes < Infinity;
    if (lowered || (settings['scrollback.persist'] && !history.persist)) this.touch();
    history.persist = settings['scrollback.persist'];
    history.limitBytes = limitBytes;
  }

  touch(): void {
    this.#unsaved = true;
    this.#schedule(INTERVAL_MS);
  }

  /** Never rejects: a failure is reported once for all panes, and the write is tried again. */
  save(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#closed || !this.#unsaved) return;
      this.#unsaved = false;
      try {
        await this.#write(this.files?.isTailMissing ?? false).catch((error: unknown) => {
          if (codeOf(error) !== 'ENOENT' || !this.areFilesMissing) throw error;
          return this.#write(true);
        });
        this.#recovered();
      } catch (error) {
        // One that is closing or stopping keeps nothing in memory, and a command that stops it says so.
        const {panes} = this.server;
        if (!scrollbackFailure(panes) && panes.some(({saver}) => saver === this))
          this.server.report(`${SCROLLBACK_UNSAVED}: ${messageOf(error)}`);
        [this.failure, this.#unsaved] = [messageOf(error), true];
        this.#schedule(RETRY_MS);
      }
    });
  }

  /** Has the next save write what was deleted and is still in memory. Returns whether any of it is not. */
  dropMissing(): boolean {
    if (!this.areFilesMissing) return false;
    this.touch();
    return this.pane.output.history.dropMissing();
  }

  /** Deletes the files, under every key. What is in memory is written again if persistence is on. */
  purge(): Promise<void> {
    return this.#inTurn(() => {
      this.pane.output.history.leaveDisk();
      this.server.store.removeScrollback(this.pane.id);
      this.touch();
    });
  }

  /** Saves a last time. */
  async close(): Promise<void> {
    await this.save();
    this.#end();
  }

  /** Saves no more, and deletes the files. */
  discard(): Promise<void> {
    this.#end();
    return this.server.store.discardScrollback(this.pane.id, this.#last);
  }

  async #write(isMissing: boolean): Promise<void> {
    await this.server.store.beforeWriting(isMissing);
    const {output, idle} = this.pane;
    await output.history.save(output.tailLines(), idle);
  }

  #recovered(): void {
    if (this.failure === undefined) return;
    this.failure = undefined;
    if (!scrollbackFailure(this.server.panes)) this.server.withdraw(SCROLLBACK_UNSAVED);
  }

  #end(): void {
    this.#closed = true;
    clearTimeout(this.#timer);
  }

  #schedule(delayMs: number): void {
    if (!this.#closed) this.#timer ??= setTimeout(() => void this.#tick(), delayMs);
  }

  async #tick(): Promise<void> {
    this.#timer = undefined;
    if (this.server.restarting === 'imminent') {
      this.#schedule(INTERVAL_MS);
      return;
    }
    // An agent's own files lag its screen, so one more look follows the last output.
    if (this.#unsaved && !this.failure) this.#schedule(INTERVAL_MS);
    await Promise.all([this.save(), this.pane.glance(INTERVAL_MS)]);
  }

  #inTurn(task: () => void | Promise<void>): Promise<void> {
    this.#tasks++;
    const turn = this.#last.then(task).finally(() => this.#tasks--);
    this.#last = turn.catch(() => undefined);
    return turn;
  }
}
