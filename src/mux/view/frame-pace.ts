/** When a client's next frame is due. It gets none until it has drawn the last, so a slow client skips frames and slows nobody. */

/** Between frames, except just after input. */
const FRAME_MS = 16;
/** Between frames when they cannot be read anyway, as there were this many bursts of output since the last. */
const FLOOD = {bursts: 16, frameMs: 50};
/** What counts as just after input. */
const AFTER_INPUT_MS = 50;

export interface Paced {
  /** When the user last did something. */
  usedAt(): number;
  /** Resolves when what a frame would show is safe to show. */
  ready(): Promise<void>;
  sendFrame(): void;
}

export class FramePace {
  /** What has changed since the last frame: what panes print, or anything. */
  stale: 'output' | 'all' | undefined;
  #undrawn = 0;
  #timer: NodeJS.Timeout | undefined;
  #isDue = false;
  #bursts = 0;
  #frameAt = 0;

  constructor(private readonly client: Paced) {}

  get followsInput(): boolean {
    return performance.now() - this.client.usedAt() < AFTER_INPUT_MS;
  }

  changed(what: 'output' | 'all'): void {
    if (what === 'output') this.#bursts++;
    if (this.stale !== 'all') this.stale = what;
    this.#schedule();
  }

  /** A frame was put together, and sent unless it held nothing new. */
  caughtUp({wasSent}: {wasSent: boolean}): void {
    [this.stale, this.#bursts] = [undefined, 0];
    if (!wasSent) return;
    this.#undrawn++;
    this.#frameAt = performance.now();
  }

  drawn(): void {
    this.#undrawn--;
    this.#schedule();
  }

  #schedule(): void {
    if (!this.stale || this.#isDue || this.#undrawn > 0) return;
    const isUrgent = this.stale === 'all' && this.followsInput;
    if (this.#timer && !isUrgent) return;
    clearTimeout(this.#timer);
    this.#timer = undefined;
    // A frame that follows an echo seldom has anything to add, and the echo is still on its way.
    const waitMs = isUrgent
      ? 0
      : Math.max(this.#frameAt + FRAME_MS, this.client.usedAt() + FRAME_MS / 4) - performance.now();
    if (waitMs > 0) this.#timer = setTimeout(() => this.#sendWhenReady(), waitMs);
    else {
      this.#isDue = true;
      setImmediate(() => this.#sendWhenReady());
    }
  }

  #sendWhenReady(): void {
    const leftMs = this.#frameAt + FLOOD.frameMs - performance.now();
    if (this.stale === 'output' && this.#bursts > FLOOD.bursts && leftMs > 1) {
      [this.#timer, this.#isDue] = [setTimeout(() => this.#sendWhenReady(), leftMs), false];
      return;
    }
    [this.#timer, this.#isDue] = [undefined, true];
    void this.client.ready().then(() => {
      this.#isDue = false;
      if (this.stale) this.client.sendFrame();
    });
  }
}
