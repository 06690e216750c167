/** When a client's next frame is due. It gets none while its link is full, so a slow client skips frames and slows nobody. */
import {type Clock, Timer} from '../../base/clock.js';
import {FRAME_MS, UndrawnFrames} from './undrawn-frames.js';

/** After this many bursts of output since the last frame, nobody can read it anyway, so frames grow rarer until it pauses. */
const FLOOD = {bursts: 16, frameMs: 50, pauseMs: 4};
/** A change within this time of input is taken for its result, and is shown at once. */
const AFTER_INPUT_MS = 50;

interface Paced {
  /** When the user last did something. */
  usedAt(): number;
  /** Resolves when what a frame would show is safe to show. */
  ready(): Promise<void>;
  sendFrame(): void;
}

export class FramePace {
  /** What has changed since the last frame: what panes print, or anything. */
  stale: 'output' | 'all' | undefined;
  readonly undrawn: UndrawnFrames;
  readonly #timer: Timer;
  #isDue = false;
  #bursts = 0;
  #frameAt = 0;

  constructor(
    private readonly client: Paced,
    private readonly clock: Clock,
  ) {
    this.#timer = new Timer(clock);
    this.undrawn = new UndrawnFrames(clock);
  }

  get followsInput(): boolean {
    return this.clock.now() - this.client.usedAt() < AFTER_INPUT_MS;
  }

  /** What is printed `beside` the pane in which the user types can wait as a flood does. */
  changed(what: 'output' | 'all', {beside = false} = {}): void {
    if (what === 'output') this.#bursts += beside && this.followsInput ? FLOOD.bursts : 1;
    if (this.stale !== 'all') this.stale = what;
    this.#schedule();
  }

  /** A frame was put together, and sent unless it held nothing new. */
  caughtUp({sentBytes}: {sentBytes: number}): void {
    [this.stale, this.#bursts] = [undefined, 0];
    if (sentBytes === 0) return;
    this.undrawn.sent(sentBytes);
    this.#frameAt = this.clock.now();
  }

  drawn(): void {
    this.undrawn.drawn();
    this.#schedule();
  }

  #schedule(): void {
    if (!this.stale || this.#isDue || !this.undrawn.hasRoom) return;
    const isUrgent = this.stale === 'all' && this.followsInput;
    if (this.#timer.isSet && !isUrgent) return;
    this.#timer.clear();
    // A frame that follows an echo seldom has anything to add, and the echo is still on its way.
    const waitMs = isUrgent
      ? 0
      : Math.max(this.#frameAt + FRAME_MS, this.client.usedAt() + FRAME_MS / 4) - this.clock.now();
    if (waitMs > 0) this.#timer.set(waitMs, () => this.#sendWhenReady());
    else {
      this.#isDue = true;
      setImmediate(() => this.#sendWhenReady());
    }
  }

  #sendWhenReady(burstsBefore = 0): void {
    const [leftMs, bursts] = [this.#frameAt + FLOOD.frameMs - this.clock.now(), this.#bursts];
    if (this.stale === 'output' && bursts > Math.max(FLOOD.bursts, burstsBefore) && leftMs > 1) {
      this.#isDue = false;
      this.#timer.set(Math.min(leftMs, FLOOD.pauseMs), () => this.#sendWhenReady(bursts));
      return;
    }
    this.#isDue = true;
    void this.client.ready().then(() => {
      this.#isDue = false;
      if (this.stale) this.client.sendFrame();
    });
  }
}
