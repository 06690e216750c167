/**
 * Watches the link of a client on another machine. A link that stalls keeps the keys that were typed, and delivers them
 * when it recovers. They come ahead of the answers to the frames that the user had not seen, which gives them away.
 */
import {type Clock, Timer} from '../../base/clock.js';
import {keyName} from '../../base/input.js';
import type {Status} from '../../base/status.js';
import type {Input} from '../../protocol/messages.js';
import type {Frames} from './frames.js';

const PING_MS = 500;
/**
 * Input is late once it is this much slower than two round trips. A question that is known gets the shorter time. Any
 * other change may be one too, but a hiccup of the network must not cost what is typed beside a spinner.
 * The shorter time has a cap, since a first frame that was slow to draw passes for a long round trip.
 */
const LATE_MS = {question: 300, questionAtMost: 800, change: 3000};
/** A paste holds up the answers behind it, for as long as it would take at 100 kbit/s. */
const PASTED_BYTES_PER_MS = 12.5;
/** What follows late input with no such pause is dropped too, since the rest of a line may mean something else. */
const PAUSE_MS = 500;
/** After this long nobody is taken to be looking, so that what finishes under a shut lid is marked as unseen. */
const SILENT_MS = 10_000;

export const LATE_KEYS = 'Keys were not sent, since the link held them up and the screen has changed';

interface Watched {
  readonly frames: Pick<Frames, 'undrawn' | 'isBehind' | 'ping'>;
  readonly inputPane: {readonly status: {readonly current: Status; readonly since: number}} | undefined;
  refresh(): void;
}

const isInterrupt = (input: Input | undefined): boolean =>
  input?.type === 'key' && keyName(input.key) === 'C-c';

export class LinkWatch {
  isSilent = false;
  readonly #timer: Timer;
  #droppingUntil = -Infinity;
  #pastingMs = 0;

  constructor(
    private readonly viewer: Watched,
    private readonly clock: Clock,
  ) {
    this.#timer = new Timer(clock);
    this.#timer.set(PING_MS, () => this.#look());
  }

  /** Returns whether input that has just arrived is to be dropped. With none given, it is a command that types. */
  stops(input?: Input): boolean {
    const {frames, inputPane} = this.viewer;
    const {lagMs, usualMs, drawnAsOf} = frames.undrawn;
    const lateMs = lagMs - 2 * usualMs;
    const pasted = input?.type === 'popup' ? input.input : input;
    if (pasted?.type === 'paste') this.#pastingMs += pasted.base64.length / PASTED_BYTES_PER_MS;
    const isAsking = inputPane?.status.current === 'blocked';
    const isOverdue = lateMs > LATE_MS.question || lagMs > LATE_MS.questionAtMost;
    const missedQuestion = isAsking && inputPane.status.since > drawnAsOf && isOverdue;
    // On a link that a flood has choked, it is the only way out.
    if (isInterrupt(input) && !missedQuestion) return false;
    const isLate = missedQuestion || (frames.isBehind && lateMs > LATE_MS.change + this.#pastingMs);
    if (!isLate && this.clock.now() >= this.#droppingUntil) return false;
    this.#droppingUntil = this.clock.now() + PAUSE_MS + usualMs;
    return true;
  }

  stop(): void {
    this.#timer.clear();
  }

  #look(): void {
    const {viewer, isSilent} = this;
    this.isSilent = viewer.frames.undrawn.lagMs > SILENT_MS;
    if (viewer.frames.undrawn.lagMs < LATE_MS.change) this.#pastingMs = 0;
    if (this.isSilent !== isSilent) viewer.refresh();
    viewer.frames.ping();
    this.#timer.set(PING_MS, () => this.#look());
  }
}
