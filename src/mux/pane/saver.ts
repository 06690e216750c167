/** Keeps one pane's history on disk, within a second of the screen. Its writes never overlap. */
import {Timer} from '../../base/clock.js';
import {codeOf, messageOf} from '../../base/failure.js';
import {Serial} from '../../base/serial.js';
import type {HistoryFiles} from '../../scrollback/history-files.js';
import type {PaneOutput} from '../../scrollback/pane-output.js';
import type {Services} from '../services.js';
import {ROUND_MS} from './save-rounds.js';

const RETRY_MS = 2000;
export const SCROLLBACK_UNSAVED = 'Scrollback cannot be saved, and is kept in memory';

interface Host {
  readonly id: string;
  readonly mux: Pick<Services, 'clock' | 'config' | 'store' | 'problems' | 'restarting' | 'saveRounds'> & {
    readonly panes: readonly {saver: PaneSaver}[];
  };
  readonly output: PaneOutput;
  readonly commandLine: {save(): void};
  readonly unchangedSinceDivider: boolean;
  refreshRecord(options: {maxAgeMs: number; isPrinting: boolean}): Promise<void>;
}

/** Why some of these panes' output is in memory only. */
export const scrollbackFailure = (panes: Iterable<{saver: PaneSaver}>): string | undefined =>
  [...panes].map(({saver}) => saver.failure).find(Boolean);

export class PaneSaver {
  /** Why the last save failed. */
  failure: string | undefined;
  /** There are no files until the pane's output is first needed, nor if its history is in memory only. */
  files: HistoryFiles | undefined;
  readonly #retry: Timer;
  readonly #writes = new Serial();
  #unsaved = false;
  /** Some of what is saved is only in the journal. */
  #isInJournal = false;
  /** A round's save waits for the write before it, and a slow disk must not line up more. */
  #isWaiting = false;
  #closed = false;

  constructor(private readonly pane: Host) {
    this.#retry = new Timer(pane.mux.clock);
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
    this.#joinRound();
  }

  /** Brings the pane's own files up to date. Never rejects: a failure is reported once for all panes, and the write is tried again. */
  save(): Promise<void> {
    return this.#writes.run(() =>
      this.#unsaved || this.#isInJournal ? this.#attempt(() => this.#write()) : undefined,
    );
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
      this.touch();
      return this.pane.mux.store.removeScrollback(this.pane.id);
    });
  }

  /** Saves a last time. A journal that cannot be removed is harmless. */
  async close(): Promise<void> {
    await this.save();
    this.#end();
    await this.pane.mux.store.journal.tidy().catch(() => undefined);
  }

  /** Saves no more, and deletes the files. */
  discard(): Promise<void> {
    this.#end();
    return this.pane.mux.store.discardScrollback(this.pane.id, this.#writes.settled);
  }

  async #attempt(write: () => Promise<void>): Promise<void> {
    if (this.#closed) return;
    this.#unsaved = false;
    try {
      await write().catch((error: unknown) => {
        const isMissing = this.areFilesMissing || this.pane.mux.store.journal.isMissing;
        if (codeOf(error) !== 'ENOENT' || !isMissing) throw error;
        return this.#write(true);
      });
      this.#recovered();
    } catch (error) {
      // A pane that is closing keeps nothing in memory, and the command that stops it reports the failure.
      const {panes} = this.pane.mux;
      if (!scrollbackFailure(panes) && panes.some(({saver}) => saver === this))
        this.pane.mux.problems.report(`${SCROLLBACK_UNSAVED}: ${messageOf(error)}`);
      [this.failure, this.#unsaved] = [messageOf(error), true];
      if (!this.#retry.isSet) this.#retry.set(RETRY_MS, this.#tick);
    }
  }

  async #write(isMissing = this.files?.isTailMissing ?? false): Promise<void> {
    await this.pane.mux.store.beforeWriting(isMissing);
    const {output, unchangedSinceDivider} = this.pane;
    await output.history.save(output.tailLines(), unchangedSinceDivider);
    this.#isInJournal = false;
  }

  async #amend(): Promise<void> {
    const {output, unchangedSinceDivider, mux} = this.pane;
    const amending = output.history.amend(output.tailLines(), unchangedSinceDivider, bytes =>
      mux.saveRounds.mayWait(bytes),
    );
    this.#isInJournal ||= amending !== undefined;
    await (amending ?? this.#write());
  }

  #recovered(): void {
    if (this.failure === undefined) return;
    this.failure = undefined;
    if (!scrollbackFailure(this.pane.mux.panes)) this.pane.mux.problems.withdraw(SCROLLBACK_UNSAVED);
  }

  #end(): void {
    this.#closed = true;
    this.#retry.clear();
  }

  #joinRound(): void {
    if (!this.#closed && !this.#retry.isSet) this.pane.mux.saveRounds.join(this.#tick);
  }

  readonly #tick = (): void => {
    const isHeld = this.pane.mux.restarting === 'imminent';
    const isPrinting = this.#unsaved && !this.failure;
    // An agent's own files lag its screen, so one more look follows the last output.
    if (isHeld || isPrinting) this.#joinRound();
    if (isHeld || this.#closed) return;
    void this.pane.refreshRecord({maxAgeMs: ROUND_MS, isPrinting});
    if (this.#isWaiting) return;
    this.#isWaiting = true;
    void this.#writes.run(() => {
      this.#isWaiting = false;
      return this.#unsaved ? this.#attempt(() => this.#amend()) : undefined;
    });
  };
}
