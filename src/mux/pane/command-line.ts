/** The command line that a pane's shell is running, or that waits to be run again. It is the only writer of the record's `commandLine`. */
import {Timer} from '../../base/clock.js';
import type {PaneRecord} from '../../workspace/records.js';
import type {Services} from '../services.js';

export interface TypedLine {
  text: string;
  /** The shell's `$PWD` when the line was typed. */
  folder?: string;
  /** The shell did not tell this, so it is not fit to be run. */
  isGuess?: boolean;
}

/** Most commands are over by now, and cost no write. With the write, this stays inside the second that a crash may cost. */
const SAVE_AFTER_MS = 250;

interface Host {
  readonly record: PaneRecord;
  readonly mux: Pick<Services, 'clock' | 'config' | 'store'>;
}

/** For a pane that is not running. */
export function forgetStoredLine(store: Services['store'], record: PaneRecord): void {
  store.update(record, {commandLine: undefined});
}

export class CommandLine {
  #line: TypedLine | undefined;
  /** The line that the record holds. */
  #stored: TypedLine | undefined;
  readonly #timer: Timer;

  constructor(private readonly pane: Host) {
    const {mux, record} = pane;
    this.#timer = new Timer(mux.clock);
    if (this.#persists)
      this.#line = this.#stored = mux.store.openJson(this.#label, record.commandLine) as
        TypedLine | undefined;
  }

  get current(): TypedLine | undefined {
    return this.#line;
  }

  set(line: TypedLine | undefined): void {
    this.#line = line;
    if (!line) this.save();
    else if (!this.#timer.isSet) this.#timer.set(SAVE_AFTER_MS, () => this.save());
  }

  /** A server that is taking over may not write yet. */
  inherit(line: TypedLine | undefined): void {
    this.#line = line;
    this.#timer.set(SAVE_AFTER_MS, () => this.save());
  }

  /** Brings the record up to date now. The line is part of what the pane showed, so it is kept only if that is. */
  save(): void {
    const {mux, record} = this.pane;
    const line = this.#persists ? this.#line : undefined;
    this.#timer.clear();
    if (line && line === this.#stored) return;
    this.#stored = line;
    mux.store.update(record, {commandLine: line && mux.store.sealJson(this.#label, line)});
  }

  get #persists(): boolean {
    return this.pane.mux.config.settings['scrollback.persist'];
  }

  get #label(): string {
    return `${this.pane.record.id} command line`;
  }
}
