/** Keeps one pane's history on disk, within a second of the screen. Its writes never overlap. */
import {messageOf} from '../../model/failure.js';
import type {PaneOutput} from '../../scrollback/pane-output.js';
import type {Server} from '../server.js';

/** With the time that a write takes, well inside the second that a crash may cost. */
const INTERVAL_MS = 400;
const RETRY_MS = 2000;

export interface Saved {
  id: string;
  output: PaneOutput;
  /** Nothing has happened since the divider. */
  readonly idle: boolean;
  /** Brings the pane's record up to date with its program. */
  glance(): Promise<void>;
}

export class PaneSaver {
  #timer: NodeJS.Timeout | undefined;
  #last: Promise<unknown> = Promise.resolve();
  #unsaved = false;
  #failing = false;
  #closed = false;
  #isDiscarded = false;
  #tasks = 0;

  constructor(
    private readonly server: Server,
    private readonly pane: Saved,
  ) {
    this.applySettings();
  }

  get isWriting(): boolean {
    return this.#tasks > 0;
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

  /** Never rejects: a failure is reported once, and the write is tried again. */
  save(): Promise<void> {
    return this.#inTurn(async () => {
      if (this.#closed || !this.#unsaved) return;
      this.#unsaved = false;
      const {output, idle} = this.pane;
      try {
        await output.history.save(output.tailLines(), idle);
        this.#failing = false;
      } catch (error) {
        // Closing a pane deletes its files from under a write.
        if (!this.#failing && !this.#isDiscarded)
          this.server.report(`Scrollback cannot be saved, and is kept in memory: ${messageOf(error)}`);
        this.#failing = this.#unsaved = true;
        this.#schedule(RETRY_MS);
      }
    });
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

  /** The files go now, and again after any write that was under way. */
  async discard(): Promise<void> {
    this.#isDiscarded = true;
    this.#end();
    const remove = (): void => this.server.store.removeScrollback(this.pane.id);
    const again = this.#inTurn(remove);
    try {
      remove();
    } finally {
      await again;
    }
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
    if (this.#unsaved && !this.#failing) this.#schedule(INTERVAL_MS);
    await Promise.all([this.save(), this.pane.glance()]);
  }

  #inTurn(task: () => void | Promise<void>): Promise<void> {
    this.#tasks++;
    const turn = this.#last.then(task).finally(() => this.#tasks--);
    this.#last = turn.catch(() => undefined);
    return turn;
  }
}
