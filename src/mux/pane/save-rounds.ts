/** The beat on which all panes save, so that they share one wake-up and one write to the journal. */
import {type Clock, Timer} from '../../base/clock.js';

/** Together with the time that a write takes, this stays well inside the second that a crash may cost. */
export const ROUND_MS = 400;
/**
 * Past `some`, a pane's lines leave the journal for its own files, which takes three syncs. So only one pane a round
 * does that, unless a flood has taken it past `most`.
 */
const WAITING_BYTES = {some: 64 * 1024, most: 256 * 1024};
/** A round takes a few milliseconds. One that is nearly due runs just after a key's echo, and so is not in the next key's way. */
const AFTER_KEY = {nearlyDueMs: 100, echoMs: 3};

export class SaveRounds {
  readonly #timer: Timer;
  #dueAt = 0;
  #due = new Set<() => void>();
  #hasMovedLines = false;

  constructor(private readonly clock: Clock) {
    this.#timer = new Timer(clock);
  }

  /** Calls `save` once, in the next round. */
  join(save: () => void): void {
    this.#due.add(save);
    if (!this.#timer.isSet) this.#runIn(ROUND_MS);
  }

  keyPressed(): void {
    const leftMs = this.#dueAt - this.clock.now();
    if (leftMs > AFTER_KEY.echoMs && leftMs < AFTER_KEY.nearlyDueMs) this.#runIn(AFTER_KEY.echoMs);
  }

  /** Whether so many bytes of a pane's lines may stay in the journal for now. */
  mayWait(bytes: number): boolean {
    if (bytes <= WAITING_BYTES.some || (this.#hasMovedLines && bytes <= WAITING_BYTES.most)) return true;
    this.#hasMovedLines = true;
    return false;
  }

  #runIn(ms: number): void {
    this.#dueAt = this.clock.now() + ms;
    this.#timer.set(ms, () => this.#run());
  }

  #run(): void {
    const due = this.#due;
    [this.#due, this.#hasMovedLines] = [new Set(), false];
    for (const save of due) save();
  }
}
