/**
 * Shares the event loop among terminals. A few bytes can ask for a whole screen's worth of work, so output is
 * given out in slices that shrink when they prove slow, and a terminal that has had its turn is not read meanwhile.
 */
const TURN_MS = 2;
const SLICE_BYTES = {least: 16, most: 4096};

/** Too few to ask for much, and not worth timing. */
const ECHO_BYTES = 4;

/** Those that have output waiting. They share one turn, or the saving of every pane would slow with their number. */
let behind = 0;

export class Pacer {
  /** What has been read and not yet given out. */
  waiting: Buffer = Buffer.alloc(0);
  #slice = SLICE_BYTES.most;
  #next: NodeJS.Immediate | undefined;

  constructor(
    private readonly take: (data: Buffer) => void,
    /** Nothing waits any more. */
    private readonly caughtUp: () => void,
  ) {}

  /** Returns whether it was all given out. */
  add(data: Buffer): boolean {
    if (this.#next) this.keep(data);
    else if (data.length <= ECHO_BYTES) this.take(data);
    else {
      this.waiting = data;
      this.#giveOut();
    }
    return !this.#next;
  }

  /** Gives out nothing before the event loop turns. */
  keep(data: Buffer): void {
    this.waiting = Buffer.concat([this.waiting, data]);
    this.#goOnLater();
  }

  #goOnLater(): void {
    if (this.#next) return;
    behind++;
    this.#next = setImmediate(() => {
      behind--;
      this.#next = undefined;
      try {
        this.#giveOut();
      } finally {
        if (this.waiting.length === 0) this.caughtUp();
      }
    });
  }

  /** A slice that throws costs only itself. */
  #giveOut(): void {
    try {
      this.#takeTurn();
    } finally {
      if (this.waiting.length > 0) this.#goOnLater();
    }
  }

  #takeTurn(): void {
    const [began, shareMs] = [performance.now(), TURN_MS / (behind + 1)];
    for (let at = began; this.waiting.length > 0 && at - began <= shareMs;) {
      const slice = this.waiting.subarray(0, this.#slice);
      this.waiting = this.waiting.subarray(slice.length);
      this.take(slice);
      const tookMs = performance.now() - at;
      at += tookMs;
      const fitting =
        tookMs > shareMs
          ? Math.ceil((slice.length * shareMs) / tookMs)
          : this.#slice * (tookMs < shareMs / 4 ? 2 : 1);
      this.#slice = Math.min(SLICE_BYTES.most, Math.max(SLICE_BYTES.least, fitting));
    }
  }
}
