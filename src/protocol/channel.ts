/** Messages over any byte stream, one JSON value to a line. */
import {createInterface} from 'node:readline';
import type {Duplex} from 'node:stream';

export interface ChannelEvents<In> {
  message(message: In): void;
  closed(): void;
}

export class Channel<In, Out> {
  constructor(
    private readonly stream: Duplex,
    events: ChannelEvents<In>,
  ) {
    const lines = createInterface({input: stream});
    lines.on('line', line => {
      let message: In;
      try {
        message = JSON.parse(line) as In;
      } catch {
        stream.destroy();
        return;
      }
      events.message(message);
    });
    // A broken stream also closes, and that is all that either side needs to know.
    for (const source of [lines, stream]) source.on('error', () => undefined);
    stream.on('close', () => events.closed());
  }

  /** Resolves when the stream has taken the message, or has closed. */
  send(message: Out): Promise<void> {
    // Some versions of readline also end a line at U+2028 and U+2029, which JSON leaves bare.
    const line = JSON.stringify(message).replace(
      /[\u2028\u2029]/g,
      separator => `\\u${separator.charCodeAt(0).toString(16)}`,
    );
    return new Promise(resolve => {
      if (this.stream.writable) this.stream.write(`${line}\n`, () => resolve());
      else resolve();
    });
  }

  /** Closes once all that was sent has left. */
  end(): void {
    this.stream.end(() => this.stream.destroy());
  }
}
