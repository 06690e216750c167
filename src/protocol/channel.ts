/** Messages over any byte stream, one JSON value to a line. */
import type {Duplex} from 'node:stream';

export interface ChannelEvents<In> {
  message(message: In): void;
  closed(): void;
}

/** Of what a user gives at once: a paste, or standard input. */
export const MAX_INPUT_BYTES = 64 * 1024 * 1024;
/** Room for that as base64. */
export const MAX_MESSAGE_BYTES = 2 * MAX_INPUT_BYTES;

const NEWLINE = 10;

export class Channel<In, Out> {
  #parts: Buffer[] = [];
  #bytes = 0;

  /** A line that is too long, or for which `parse` throws, ends the connection. */
  constructor(
    private readonly stream: Duplex,
    private readonly events: ChannelEvents<In>,
    private readonly reading: {parse: (value: unknown) => In; maxBytes: number} = {
      parse: value => value as In,
      maxBytes: Infinity,
    },
  ) {
    // A broken stream also closes, and that is all that either side needs to know.
    stream
      .on('data', (data: Buffer) => this.#receive(data))
      .on('error', () => undefined)
      .on('close', () => events.closed());
  }

  /** What was sent and has yet to leave. */
  get backlogBytes(): number {
    return this.stream.writableLength;
  }

  /** Resolves when the stream has taken the message, or has closed. */
  send(message: Out): Promise<void> {
    return new Promise(resolve => {
      if (this.stream.writable) this.stream.write(`${JSON.stringify(message)}\n`, () => resolve());
      else resolve();
    });
  }

  /** Closes once all that was sent has left. */
  end(): void {
    this.stream.end(() => this.stream.destroy());
  }

  #receive(data: Buffer): void {
    for (let at = 0; at < data.length && !this.stream.destroyed;) {
      const found = data.indexOf(NEWLINE, at);
      const part = data.subarray(at, found < 0 ? undefined : found);
      at += part.length + 1;
      this.#parts.push(part);
      if ((this.#bytes += part.length) > this.reading.maxBytes) this.stream.destroy();
      else if (found >= 0) this.#take(Buffer.concat(this.#parts.splice(0)));
    }
  }

  #take(line: Buffer): void {
    let message: In;
    this.#bytes = 0;
    try {
      message = this.reading.parse(JSON.parse(line.toString()));
    } catch {
      this.stream.destroy();
      return;
    }
    this.events.message(message);
  }
}
