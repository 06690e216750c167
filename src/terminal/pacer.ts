/**
 * Shares the event loop among terminals. A few bytes can ask for a whole screen's worth of work, so output is
 * delivered in slices that shrink when they prove slow, and a terminal that has had its turn is not read meanwhile.
 *
 * A terminal gives at most a screenful in one read. A flood of plain text is gathered into larger slices, of which the
 * emulator need draw only the end.
 */
import {isAscii} from 'node:buffer';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {elapsedMs} from '../base/clock.js';

const TURN_MS = 2;
const SLICE_BYTES = {least: 16, most: 4096, mostPlain: 32 * 1024};

/** A read this short cannot ask for much work, and is not worth timing. */
const ECHO_BYTES = 4;
/** A read this long is of a program that prints faster than it is read. */
const FLOOD_BYTES = 2048;
const ESC = 0x1b;

/** Pacers with output waiting share one turn, or the saving of every pane would slow with their number. */
let waitingPacers = 0;

/**
 * While the user types in one terminal, a flood in another rests after each read, which holds it to a megabyte a
 * second. At full speed it would keep both the processor and the collector busy just when an echo needs them.
 */
const TYPING = {lastsMs: 200, restMs: 4};
let typing: {pacer: Pacer; at: number} | undefined;

const isPlain = (data: Buffer): boolean => !data.includes(ESC) && isAscii(data);

export class Pacer {
  #waiting: Buffer = Buffer.alloc(0);
  /** Nothing else waits while there are these. */
  #gathered: {parts: Buffer[]; bytes: number; timer: NodeJS.Timeout} | undefined;
  #slice = SLICE_BYTES.mostPlain;
  #next: NodeJS.Immediate | NodeJS.Timeout | undefined;
  #deliveredBytes = 0;

  constructor(
    private readonly take: (data: Buffer) => void,
    /** Called once all the output that had to wait has been delivered. */
    private readonly caughtUp: () => void,
  ) {}

  /** This output has been read and not yet delivered. */
  get waiting(): Buffer {
    return this.#gathered ? Buffer.concat(this.#gathered.parts) : this.#waiting;
  }

  /** The user has pressed a key in this terminal. */
  putFirst(): void {
    typing = {pacer: this, at: elapsedMs()};
  }

  /** Returns whether more may be read. */
  add(data: Buffer): boolean {
    const isFlood = this.#gathered ?? (data.length >= FLOOD_BYTES && this.#slice > SLICE_BYTES.most);
    if (this.#next || (data.length >= FLOOD_BYTES && this.#givesWay)) this.keep(data);
    else if (isFlood && isPlain(data)) this.#gather(data);
    else if (this.#gathered) this.keep(data);
    else if (data.length <= ECHO_BYTES) this.take(data);
    else {
      this.#waiting = data;
      this.#deliver();
    }
    return !this.#next;
  }

  /** Queues output, and delivers none of it before the event loop turns. */
  keep(data: Buffer): void {
    this.#endGathering();
    this.#waiting = Buffer.concat([this.#waiting, data]);
    this.#scheduleDelivery();
  }

  /** Resolves once the output that is waiting now has been delivered, however much more has come since. */
  async delivered(): Promise<void> {
    if (this.#gathered) this.keep(Buffer.alloc(0));
    const wanted = this.#deliveredBytes + this.#waiting.length;
    while (this.#next && this.#deliveredBytes < wanted) await nextTurn();
  }

  get #givesWay(): boolean {
    return typing !== undefined && typing.pacer !== this && elapsedMs() - typing.at < TYPING.lastsMs;
  }

  #gather(data: Buffer): void {
    const gathered = (this.#gathered ??= {
      parts: [],
      bytes: 0,
      timer: setTimeout(() => this.keep(Buffer.alloc(0)), TURN_MS),
    });
    gathered.parts.push(data);
    gathered.bytes += data.length;
    if (gathered.bytes + SLICE_BYTES.most <= this.#slice) return;
    this.#endGathering();
    this.#deliver();
  }

  #endGathering(): void {
    if (!this.#gathered) return;
    clearTimeout(this.#gathered.timer);
    [this.#waiting, this.#gathered] = [this.waiting, undefined];
  }

  #scheduleDelivery(): void {
    if (this.#next) return;
    waitingPacers++;
    const deliver = (): void => {
      waitingPacers--;
      this.#next = undefined;
      try {
        this.#deliver();
      } finally {
        if (this.#waiting.length === 0) this.caughtUp();
      }
    };
    this.#next = this.#givesWay ? setTimeout(deliver, TYPING.restMs) : setImmediate(deliver);
  }

  /** If a slice throws, the rest is still delivered. */
  #deliver(): void {
    try {
      this.#takeTurn();
    } finally {
      if (this.#waiting.length > 0) this.#scheduleDelivery();
    }
  }

  #takeTurn(): void {
    const [began, shareMs] = [elapsedMs(), TURN_MS / (waitingPacers + 1)];
    for (let at = began; this.#waiting.length > 0 && at - began <= shareMs;) {
      let slice = this.#waiting.subarray(0, this.#slice);
      if (slice.length > SLICE_BYTES.most && !isPlain(slice)) slice = slice.subarray(0, SLICE_BYTES.most);
      this.#waiting = this.#waiting.subarray(slice.length);
      this.#deliveredBytes += slice.length;
      this.take(slice);
      const tookMs = elapsedMs() - at;
      at += tookMs;
      const fitting =
        tookMs > shareMs
          ? Math.ceil((slice.length * shareMs) / tookMs)
          : this.#slice * (tookMs < shareMs / 4 ? 2 : 1);
      this.#slice = Math.min(SLICE_BYTES.mostPlain, Math.max(SLICE_BYTES.least, fitting));
    }
  }
}
