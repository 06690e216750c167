/** Keeps one pane's history on disk, within a second of the screen. Its writes never overlap. */
import {Timer} from '../../base/clock.js';
import {codeOf, messageOf} from '../../base/failure.js';
import {Serial} from '../../base/serial.js';
import type {HistoryFiles} from '../../scrollback/history-files.js';
import type {PaneOutput} from '../../scrollback/pane-output.js';
import type {Services} from '../services.js';

/** Together with the time that a write takes, this stays well inside the second that a crash may cost. */
const INTERVAL_MS = 400;
const RETRY_MS = 2000;
export const SCROLLBACK_UNSAVED = 'Scrollback cannot be saved, and is kept in memory';

interface Host {
  readonly id: string;
  readonly mux: Pick<Services, 'clock' | 'config' | 'store' | 'problems' | 'restarting'> & {
    readonly panes: readonly {saver: PaneSaver}[];
  };
  readonly output: PaneOutput;
  readonly commandLine: {save(): void};
  readonly unchangedSinceDivider: boolean;
  refreshRecord(options: {maxAgeMs: number}): Promise<void>;
}

/** Why some of these panes' output is in memory only. */
export const scrollbackFailure = (panes: Iterable<{saver: PaneSaver}>): string | undefined =>
  [...panes].map(({saver}) => saver.failure).find(Boolean);

export class PaneSaver {
  /** Why the last save failed. */
  failure: string | undefined;
  /** There are no files until the pane's output is first needed, nor if its history is in memory only. */
  files: HistoryFiles | undefined;
  readonly #timer: Timer;
  readonly #writes = new Serial();
  #unsaved = false;
  #closed = false;

  constructor(private readonly pane: Host) {
    this.#timer = new Timer(pane.mux.clock);
  }

  get isWriting(): boolean {
    return this.#writes.isBusy;
  }

  /** Something other than this server has deleted some of the files. */
  get areFilesMissing(): boolean {
    return !this.#closed && this.files?.areMissing === true;
  }

  applySettings(): void {
    const {settings} = this.pane.mux.config;
    const {history} = this.pane.output;
    const limitBytes = settings['scrollback.limitMB'] * 1_000_000;
    const lowered = limitBytes < history.limitBytes && history.limitBytes < Infinity;
    if (lowered || (settings['scrollback.persist'] && !history.persist)) this.touch();
    if (settings['scrollback.persist'] !== history.persist) this.pane.commandLine.save();
    history.persist = settings['scrollback.persist'];
    history.limitBytes = limitBytes;
  }

  touch(): void {
    this.#unsaved = true;
    this.#schedule(INTERVAL_MS);
  }

  /** Never rejects: a failure is reported once for all panes, and the write is tried again. */
  save(): Promise<void> {
    return this.#writes.run(async () => {
      if (this.#closed || !this.#unsaved) return;
      this.#unsaved = false;
      try {
        await this.#write(this.files?.isTailMissing ?? false).catch((error: unknown) => {
          if (codeOf(error) !== 'ENOENT' || !this.areFilesMissing) throw error;
          return this.#write(true);
        });
        this.#recovered();
      } catch (error) {
        // A pane that is closing keeps nothing in memory, and the command that stops it reports the failure.
        const {panes} = this.pane.mux;
        if (!scrollbackFailure(panes) && panes.some(({saver}) => saver === this))
          this.pane.mux.problems.report(`${SCROLLBACK_UNSAVED}: ${messageOf(error)}`);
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
    return this.#writes.run(() => {
      this.pane.output.history.leaveDisk();
      this.pane.mux.store.removeScrollback(this.pane.id);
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
    return this.pane.mux.store.discardScrollback(this.pane.id, this.#writes.settled);
  }

  async #write(isMissing: boolean): Promise<void> {
    await this.pane.mux.store.beforeWriting(isMissing);
    const {output, unchangedSinceDivider} = this.pane;
    await output.history.save(output.tailLines(), unchangedSinceDivider);
  }

  #recovered(): void {
    if (this.failure === undefined) return;
    this.failure = undefined;
    if (!scrollbackFailure(this.pane.mux.panes)) this.pane.mux.problems.withdraw(SCROLLBACK_UNSAVED);
  }

  #end(): void {
    this.#closed = true;
    this.#timer.clear();
  }

  #schedule(delayMs: number): void {
    if (!this.#closed && !this.#timer.isSet) this.#timer.set(delayMs, () => void this.#tick());
  }

  async #tick(): Promise<void> {
    if (this.pane.mux.restarting === 'imminent') {
      this.#schedule(INTERVAL_MS);
      return;
    }
    // An agent's own files lag its screen, so one more look follows the last output.
    if (this.#unsaved && !this.failure) this.#schedule(INTERVAL_MS);
    await Promise.all([this.save(), this.pane.refreshRecord({maxAgeMs: INTERVAL_MS})]);
  }
}
