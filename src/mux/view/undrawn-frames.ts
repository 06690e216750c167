/**
 * The frames that a client has been sent and has yet to draw. They fill the link for one round trip and no more, since
 * whatever queues in it delays the frame that answers Ctrl-C. A client on this machine has one at a time.
 */
import type {Clock} from '../../base/clock.js';

/** Frames are at least this far apart, except just after input. */
export const FRAME_MS = 16;

/** These bound the queue before the first answer can show that there is one. At 1 Mbit/s, 24 KB take 0.2 s. */
const MOST = {frames: 12, bytes: 24_000};
/** An answer that is this much later than the fastest shows that frames are queueing. */
const QUEUEING_MS = 40;
const NEWEST_SHARE = 1 / 8;

export class UndrawnFrames {
  /** The time of day at which the screen was as the client has last drawn it. */
  drawnAsOf = 0;
  /** A round trip, averaged. */
  usualMs = 0;
  #fastestMs: number | undefined;
  readonly #frames: {sentAt: number; wall: number; bytes: number}[] = [];

  constructor(private readonly clock: Clock) {}

  get count(): number {
    return this.#frames.length;
  }

  /** How long the oldest has been waiting. */
  get lagMs(): number {
    const now = this.clock.now();
    return now - (this.#frames[0]?.sentAt ?? now);
  }

  get bytes(): number {
    return this.#frames.reduce((sum, {bytes}) => sum + bytes, 0);
  }

  get hasRoom(): boolean {
    return this.count <= Math.floor((this.#fastestMs ?? 0) / FRAME_MS) && this.hasRoomForEcho;
  }

  /** An echo need not wait for its turn, but in a flood it is a whole screen, and must not queue either. */
  get hasRoomForEcho(): boolean {
    return (
      this.count < MOST.frames && this.bytes < MOST.bytes && this.lagMs < (this.#fastestMs ?? 0) + QUEUEING_MS
    );
  }

  /** A ping counts as a frame of no bytes. */
  sent(bytes: number): void {
    this.#frames.push({sentAt: this.clock.now(), wall: this.clock.wall(), bytes});
  }

  drawn(): void {
    const tookMs = this.lagMs;
    const frame = this.#frames.shift();
    if (!frame) return;
    this.drawnAsOf = frame.wall;
    // One stall must not pass for what is usual.
    const counted = Math.min(tookMs, 2 * this.usualMs + 100);
    this.usualMs =
      this.#fastestMs === undefined ? tookMs : this.usualMs + NEWEST_SHARE * (counted - this.usualMs);
    this.#fastestMs = Math.min(this.#fastestMs ?? Infinity, tookMs);
  }
}
