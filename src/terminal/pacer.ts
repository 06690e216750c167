/**
 * Shares the event loop among terminals. A few bytes can ask for a whole screen's worth of work, so output is
 * delivered in slices that shrink when they prove slow, and a terminal that has had its turn is not read meanwhile.
 */
import {setImmediate as nextTurn} from 'node:timers/promises';
import {elapsedMs} from '../base/clock.js';

const TURN_MS = 2;
const SLICE_BYTES = {least: 16, most: 4096};

/** A read this short cannot ask for much work, and is not worth timing. */
const ECHO_BYTES = 4;

/** Pacers with output waiting share one turn, or the saving of every pane would slow with their number. */
let waitingPacers = 0;

export class Pacer {
  /** This output has been read and not yet delivered. */
  waiting: Buffer = Buffer.alloc(0);
  #slice = SLICE_BYTES.most;
  #next: NodeJS.Immediate | undefined;
  #deliveredBytes = 0;

  constructor(
    private readonly take: (data: Buffer) => void,
    /** Called once all the output that had to wait has been delivered. */
    private readonly caughtUp: () => void,
  ) {}

  /** Returns whether all the output was delivered at once. */
  add(data: Buffer): boolean {
    if (this.#next) this.keep(data);
    else if (data.length <= ECHO_BYTES) this.take(data);
    else {
      this.waiting = data;
      this.#deliver();
    }
    return !this.#next;
  }

  /** Queues output, and delivers none of it before the event loop turns. */
  keep(data: Buffer): void {
    this.waiting = Buffer.concat([this.waiting, data]);
    this.#scheduleDelivery();
  }

  /** Resolves once the output that is waiting now has been delivered, however much more has come since. */
  async delivered(): Promise<void> {
    const wanted = this.#deliveredBytes + this.waiting.length;
    while (this.#next && this.#deliveredBytes < wanted) await nextTurn();
  }

  #scheduleDelivery(): void {
    if (this.#next) return;
    waitingPacers++;
    this.#next = setImmediate(() => {
      waitingPacers--;
      this.#next = undefined;
      try {
        this.#deliver();
      } finally {
        if (this.waiting.length === 0) this.caughtUp();
      }
    });
  }

  /** If a slice throws, the rest is still delivered. */
  #deliver(): void {
    try {
      this.#takeTurn();
    } finally {
      if (this.waiting.length > 0) this.#scheduleDelivery();
    }
  }

  #takeTurn(): void {
    const [began, shareMs] = [elapsedMs(), TURN_MS / (waitingPacers + 1)];
    for (let at = began; this.waiting.length > 0 && at - began <= shareMs;) {
      const slice = this.waiting.subarray(0, this.#slice);
      this.waiting = this.waiting.subarray(slice.length);
      this.#deliveredBytes += slice.length;
      this.take(slice);
      const tookMs = elapsedMs() - at;
      at += tookMs;
      const fitting =
        tookMs > shareMs
          ? Math.ceil((slice.length * shareMs) / tookMs)
          : this.#slice * (tookMs < shareMs / 4 ? 2 : 1);
      this.#slice = Math.min(SLICE_BYTES.most, Math.max(SLICE_BYTES.least, fitting));
    }
  }
}
