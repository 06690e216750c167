/**
 * Messages over any byte stream, one JSON value to a line. Typing and its echo, of type `text`, may
 * instead be a line of `=` and the text, since JSON would add a tenth to the time of an echo.
 */
import type {Duplex} from 'node:stream';

export interface ChannelEvents<In> {
  message(message: In): void;
  closed(): void;
}

/** A paste, or standard input, may hold this much. */
export const MAX_INPUT_BYTES = 64 * 1024 * 1024;
/** A message must have room for the largest input as base64. */
export const MAX_MESSAGE_BYTES = 2 * MAX_INPUT_BYTES;

const NEWLINE = 10;
const TEXT = '=';
const MESSAGE_START = '{"type":';

interface Reading<In> {
  parse: (value: unknown) => In;
  maxBytes: number;
  /** What other programs print between messages is passed over. A shell's start-up files can leave such a one running. */
  skipsNoise?: boolean;
}

export class Channel<In, Out extends {type: string; text?: string}> {
  #parts: Buffer[] = [];
  #bytes = 0;

  /** A line that is too long, or for which `parse` throws, ends the connection. */
  constructor(
    private readonly stream: Duplex,
    private readonly events: ChannelEvents<In>,
    private readonly reading: Reading<In> = {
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

  /** `sent` is called when the stream has taken the message, or has closed. */
  send(message: Out, sent?: () => void): void {
    const text = message.type === 'text' ? message.text : undefined;
    const line = text === undefined || text.includes('\n') ? JSON.stringify(message) : TEXT + text;
    if (this.stream.writable) this.stream.write(`${line}\n`, sent);
    else sent?.();
  }

  /** Stops reading, which holds the other side back, until `resume`. */
  pause(): void {
    this.stream.pause();
  }

  resume(): void {
    this.stream.resume();
  }

  /** Closes once all that was sent has left. */
  end(): void {
    this.stream.end(() => this.stream.destroy());
  }

  #receive(data: Buffer): void {
    for (let at = 0; at < data.length && !this.stream.destroyed;) {
      const found = data.indexOf(NEWLINE, at);
      const start = at;
      at = found < 0 ? data.length : found + 1;
      if ((this.#bytes += (found < 0 ? at : found) - start) > this.reading.maxBytes) this.stream.destroy();
      else if (found < 0) this.#parts.push(data.subarray(start));
      else if (this.#parts.length === 0) this.#take(data.toString(undefined, start, found));
      else this.#take(Buffer.concat([...this.#parts.splice(0), data.subarray(start, found)]).toString());
    }
  }

  #take(read: string): void {
    let message: In;
    this.#bytes = 0;
    const isEcho = read[0] === TEXT && read.length === 2;
    const start = this.reading.skipsNoise && !isEcho ? read.indexOf(MESSAGE_START) : 0;
    if (start < 0) return;
    const line = start === 0 ? read : read.slice(start);
    try {
      message =
        line[0] === TEXT ? ({type: 'text', text: line.slice(1)} as In) : this.reading.parse(JSON.parse(line));
    } catch {
      this.stream.destroy();
      return;
    }
    this.events.message(message);
  }
}
