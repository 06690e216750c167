/** A program on a pseudo-terminal. The only module that loads node-pty, whose reading and writing it mends. */
import {readSync, writeSync} from 'node:fs';
import type {Socket} from 'node:net';
import {type IPty, spawn} from 'node-pty';
import {codeOf, Failure} from '../model/failure.js';
import type {Size} from '../model/geometry.js';

export interface Exit {
  code: number;
  /** 0 unless a signal ended the program. */
  signal: number;
}

export interface PtyOptions {
  /** Check it and `cwd` first: a missing one does not throw here, it only exits 1. */
  file: string;
  args: string[];
  cwd: string;
  env: Record<string, string>;
  size: Size;
  onData: (data: Buffer) => void;
  onExit: (exit: Exit) => void;
}

/** Input waiting for a program that does not read. */
const MAX_QUEUED_BYTES = 128 * 1024 * 1024;
/** A program that asks and never reads gets no more answers past this. */
const MAX_QUEUED_REPLIES = 10_000;
/** Between attempts to write to a full terminal. It doubles while nothing is read, so a stuck reader costs no CPU. */
const RETRY_MS = {first: 1, last: 64};
/** More reads than the kernel can have buffered, and few enough to end if a survivor keeps writing. */
const DRAIN_READS = 64;

export class Pty {
  readonly #pty: IPty & {fd: number; _socket: Socket};
  readonly #exited: Promise<void>;
  #queue: Buffer[] = [];
  #queuedBytes = 0;
  #retry: NodeJS.Timeout | undefined;
  #closed = false;
  #ended = false;

  constructor({file, args, cwd, env, size, onData, onExit}: PtyOptions) {
    this.#pty = spawn(file, args, {name: env['TERM'], cwd, env, ...size}) as IPty & {
      fd: number;
      _socket: Socket;
    };
    // Spawning as UTF-8 sets IUTF8 on the terminal; reading as Latin-1 then gives the bytes untouched.
    const socket = this.#pty._socket.setEncoding('latin1');
    this.#pty.onData(text => onData(Buffer.from(text, 'latin1')));

    // node-pty destroys the socket at exit with the program's last output still unread.
    const destroy = socket.destroy.bind(socket);
    socket.destroy = error => {
      if (!this.#closed) {
        this.#close();
        while (socket.read() !== null);
        this.#drain(onData);
      }
      return destroy(error);
    };
    this.#exited = new Promise(resolve => {
      this.#pty.onExit(({exitCode, signal = 0}) => {
        this.#ended = true;
        resolve();
        onExit({code: exitCode, signal});
      });
    });
  }

  get pid(): number {
    return this.#pty.pid;
  }

  /** node-pty's own queue spins while the reader is slow, and outlives the terminal to type into the next one. */
  write(data: Buffer): void {
    if (this.#closed || data.length === 0) return;
    if (this.#queuedBytes + data.length > MAX_QUEUED_BYTES) {
      throw new Failure('the pane has not read its last 128 MB of input; wait for it or close it');
    }
    this.#queue.push(data);
    this.#queuedBytes += data.length;
    if (!this.#retry) this.#flush(RETRY_MS.first);
  }

  reply(text: string): void {
    if (this.#queue.length < MAX_QUEUED_REPLIES && this.#queuedBytes + text.length <= MAX_QUEUED_BYTES) {
      this.write(Buffer.from(text));
    }
  }

  resize({cols, rows}: Size): void {
    if (!this.#closed) this.#pty.resize(cols, rows);
  }

  /** Hangs up, as closing a terminal does, and kills the program if it is still there after `graceMs`. */
  async end(graceMs: number): Promise<void> {
    this.#signal('SIGHUP');
    this.#signal('SIGCONT');
    const timer = setTimeout(() => this.#signal('SIGKILL'), graceMs);
    await this.#exited;
    clearTimeout(timer);
  }

  #signal(signal: NodeJS.Signals): void {
    if (this.#ended) return;
    // A child that has only just been forked does not lead its own group yet.
    for (const target of [-this.pid, this.pid]) {
      try {
        process.kill(target, signal);
        return;
      } catch {
        continue;
      }
    }
  }

  #flush(delayMs: number): void {
    this.#retry = undefined;
    for (let data = this.#queue[0]; data; data = this.#queue[0]) {
      try {
        const written = writeSync(this.#pty.fd, data);
        this.#queuedBytes -= written;
        if (written === data.length) this.#queue.shift();
        else this.#queue[0] = data.subarray(written);
        delayMs = RETRY_MS.first;
      } catch (error) {
        if (codeOf(error) === 'EAGAIN') {
          this.#retry = setTimeout(() => this.#flush(Math.min(delayMs * 2, RETRY_MS.last)), delayMs);
        } else this.#dropQueue();
        return;
      }
    }
  }

  #dropQueue(): void {
    clearTimeout(this.#retry);
    this.#queue = [];
    this.#queuedBytes = 0;
  }

  #close(): void {
    this.#closed = true;
    this.#dropQueue();
  }

  #drain(onData: (data: Buffer) => void): void {
    const buffer = Buffer.allocUnsafe(65_536);
    for (let reads = 0; reads < DRAIN_READS; reads++) {
      let count: number;
      try {
        count = readSync(this.#pty.fd, buffer);
      } catch {
        return; // EIO or EAGAIN: nothing is left.
      }
      if (count === 0) return;
      onData(Buffer.from(buffer.subarray(0, count)));
    }
  }
}
