/**
 * A program on a pseudo-terminal, which this process either started or inherited. It is the only module that loads
 * node-pty, and takes just the native calls: the rest loses output at exit, and cannot adopt a descriptor.
 */
import {readSync, writeSync} from 'node:fs';
import {createRequire} from 'node:module';
import {type} from 'node:os';
import {dirname, resolve} from 'node:path';
import {ReadStream} from 'node:tty';
import {codeOf, Failure} from '../base/failure.js';
import type {Size} from '../base/geometry.js';
import {platform} from '../platform/current.js';
import {makeNonBlocking} from '../platform/descriptors.js';
import {READ_BUFFER, readingInto} from '../platform/direct-reading.js';
import {checkPtyAddon} from '../platform/pty-addon.js';
import {signalGroup, signalProcess} from '../platform/signals.js';
import {Pacer} from './pacer.js';

export interface Exit {
  /** The code is null for an inherited program, since only its parent is told, and that has gone. */
  code: number | null;
  /** The signal is 0 unless one is known to have ended the program. */
  signal: number;
}

const UNKNOWN_EXIT: Exit = {code: null, signal: 0};

export interface Spawning {
  /** The caller must check `file` and `cwd`: if either is missing, nothing throws, and the child only exits with 1. */
  file: string;
  args: string[];
  cwd: string;
  /** `$PWD` is set to this name of `cwd`, which may lead through links. */
  pwd?: string;
  env: Record<string, string>;
  size: Size;
}

export interface LivePty {
  pid: number;
  /** There is no descriptor once the program has closed its terminal. */
  fd: number | undefined;
  /** The program has yet to read this input. */
  unread: Buffer[];
  /** This output has been read, and has yet to be shown. */
  unshown: Buffer;
}

export type PtyOptions = (Spawning | {inherited: LivePty}) & {
  onData: (data: Buffer) => void;
  onExit: (exit: Exit) => void;
};

interface Native {
  fork(
    file: string,
    args: string[],
    env: string[],
    cwd: string,
    cols: number,
    rows: number,
    uid: -1,
    gid: -1,
    utf8: true,
    helper: string,
    onExit: (code: number, signal: number) => void,
  ): {fd: number; pid: number};
  resize(fd: number, cols: number, rows: number, pixelWidth: 0, pixelHeight: 0): void;
  /** It takes a second argument on Linux alone, and makes no use of it. */
  process(fd: number, terminal?: ''): string | undefined;
}

const require = createRequire(import.meta.url);
const LOADER = require.resolve('node-pty/lib/utils');
checkPtyAddon(resolve(LOADER, '../..'));
const {module: native, dir} = (
  require(LOADER) as {loadNativeModule(name: string): {module: Native; dir: string}}
).loadNativeModule('pty');
const IS_MAC_ADDON = type() === 'Darwin';
/** On macOS, node-pty starts a program through this helper. */
const HELPER = resolve(dirname(LOADER), dir, 'spawn-helper');

/** A terminal stays open after its program's end for as long as a survivor holds it. It is read this much longer. */
const LINGER_MS = 200;
/** A program may close its terminal on its way out, as `cp` does. It has this long to end with its own status, before it is hung up on. */
const LAST_STEPS_MS = 2000;
/** The wait after SIGKILL is limited, since a program may be another user's, as under sudo, or stuck on a dead disk. */
const GIVE_UP_MS = 2000;
/** An inherited program is polled to see whether it lives, and more often once its end is expected. */
const POLL_MS = {idle: 2000, ending: 20};
/** At most this much input is queued for a program that does not read. */
const MAX_QUEUED_BYTES = 128 * 1024 * 1024;
/** A program that asks and never reads gets no more answers past this. */
const MAX_QUEUED_REPLIES = 10_000;
/** The wait before writing to a full terminal again doubles while nothing is read, so a stuck reader costs no CPU. */
const RETRY_MS = {first: 1, last: 64};
/** This is more reads than the kernel can have buffered, and few enough to end if a survivor keeps writing. */
const DRAIN_READS = 64;

export class Pty {
  readonly pid: number;
  readonly #fd: number;
  readonly #socket: ReadStream | undefined;
  readonly #pacer: Pacer;
  readonly #exited: Promise<void>;
  /** An inherited program's end is not reported to this process, so its identity shows when its pid has passed to another. */
  readonly #identity: string | undefined;
  #queue: Buffer[] = [];
  #queuedBytes = 0;
  #retry: NodeJS.Timeout | undefined;
  #poll: NodeJS.Timeout | undefined;
  #closed = false;
  /** Closes the descriptor, which hangs up on whatever still has the terminal. */
  #hangUp: (() => void) | undefined;
  #exit: Exit | undefined;
  #resolveExited: (() => void) | undefined;

  constructor(private readonly options: PtyOptions) {
    this.#exited = new Promise(resolve => (this.#resolveExited = resolve));
    this.#pacer = new Pacer(options.onData, () =>
      this.#closed ? this.#finishIfOver() : this.#socket?.resume(),
    );
    const {pid, fd} = 'inherited' in options ? options.inherited : this.#fork(options);
    [this.pid, this.#fd, this.#closed] = [pid, fd ?? -1, fd === undefined];
    this.#socket = fd === undefined ? undefined : this.#read(fd);
    if (!('inherited' in options)) return;
    this.#identity = platform.processIdentity(pid) ?? '';
    this.makeNonBlocking();
    this.#pollEvery(POLL_MS.idle);
    // Nothing is written before the event loop turns, by when the terminal is this process's alone.
    this.#retry = setTimeout(() => this.#flush(RETRY_MS.first));
    this.#pacer.keep(options.inherited.unshown);
    for (const data of options.inherited.unread) this.write(data);
  }

  /** The first word of the foreground job. This costs a twentieth of what a look at the job's processes does. */
  get front(): string | undefined {
    if (this.#closed) return undefined;
    return IS_MAC_ADDON ? native.process(this.#fd) : native.process(this.#fd, '');
  }

  handOver(): LivePty {
    return {
      pid: this.pid,
      fd: this.#closed ? undefined : this.#fd,
      unread: this.#queue,
      unshown: this.#pacer.waiting,
    };
  }

  /** On macOS a descriptor turns blocking when it is given to a child, and a large paste would then freeze this process. */
  makeNonBlocking(): void {
    if (this.#socket && !this.#closed) makeNonBlocking(this.#socket);
  }

  write(data: Buffer): void {
    if (this.#closed || data.length === 0) return;
    if (this.#queuedBytes + data.length > MAX_QUEUED_BYTES) {
      throw new Failure('the pane has not read its last 128 MB of input; wait for it or close it');
    }
    this.#queue.push(data);
    this.#queuedBytes += data.length;
    if (!this.#retry) this.#flush(RETRY_MS.first);
  }

  /** The user is typing here, so floods in other terminals give way. */
  putFirst(): void {
    this.#pacer.putFirst();
  }

  reply(text: string): void {
    if (this.#queue.length < MAX_QUEUED_REPLIES && this.#queuedBytes + text.length <= MAX_QUEUED_BYTES) {
      this.write(Buffer.from(text));
    }
  }

  resize({cols, rows}: Size): void {
    if (!this.#closed) native.resize(this.#fd, cols, rows, 0, 0);
  }

  /** Reads all that the program has printed so far, and returns the part that `onData` has yet to get. */
  readAhead(): Buffer {
    if (!this.#closed) this.#drain();
    return this.#pacer.waiting;
  }

  /** Resolves once `onData` has had all that the program has printed so far. */
  catchUp(): Promise<void> {
    this.readAhead();
    return this.#pacer.delivered();
  }

  /** Sends SIGCONT to the program's group. */
  continue(): void {
    if (!this.#closed && this.#ownsPid()) this.#send('SIGCONT');
  }

  /** Hangs up, as closing a terminal does, and kills the program if it is still there after `graceMs`. One that outlasts that too is left. */
  async end(graceMs: number): Promise<void> {
    this.#signalToEnd('SIGHUP');
    this.#signalToEnd('SIGCONT');
    if (this.#poll) this.#pollEvery(POLL_MS.ending);
    let timer = setTimeout(() => {
      this.#signalToEnd('SIGKILL');
      timer = setTimeout(() => this.#ended(this.#exit ?? UNKNOWN_EXIT), GIVE_UP_MS);
    }, graceMs);
    await this.#exited;
    clearTimeout(timer);
  }

  #fork({file, args, cwd, pwd = cwd, env, size: {cols, rows}}: Spawning): {fd: number; pid: number} {
    const variables = Object.entries({...env, PWD: pwd}).map(pair => pair.join('='));
    return native.fork(file, args, variables, cwd, cols, rows, -1, -1, true, HELPER, (code, signal) =>
      this.#ended({code, signal}),
    );
  }

  #read(fd: number): ReadStream {
    const socket = new ReadStream(
      fd,
      readingInto(data => this.#pacer.add(data)),
    );
    // At a hang-up the socket is destroyed with the program's last output still unread.
    const destroy = socket.destroy.bind(socket);
    const hangUp = (this.#hangUp = () => {
      if (!this.#closed) this.#close();
      destroy();
    });
    socket.destroy = () => {
      if (!this.#closed) this.#close();
      if (this.#exit) hangUp();
      else setTimeout(hangUp, LAST_STEPS_MS).unref();
      return socket;
    };
    return socket.resume();
  }

  #pollEvery(ms: number): void {
    clearInterval(this.#poll);
    this.#poll = setInterval(() => {
      if (!platform.isRunning(this.pid)) this.#ended(UNKNOWN_EXIT);
    }, ms);
  }

  #ended(exit: Exit): void {
    clearInterval(this.#poll);
    this.#poll = undefined;
    this.#exit = exit;
    if (this.#closed) {
      this.#hangUp?.();
      this.#finishIfOver();
    } else setTimeout(() => this.#hangUp?.(), LINGER_MS);
  }

  #finishIfOver(): void {
    const resolveExited = this.#resolveExited;
    if (!this.#exit || !resolveExited || this.#pacer.waiting.length > 0) return;
    this.#resolveExited = undefined;
    resolveExited();
    this.options.onExit(this.#exit);
  }

  #ownsPid(): boolean {
    try {
      return this.#identity === undefined || platform.processIdentity(this.pid) === this.#identity;
    } catch {
      return false; // The system cannot be asked just now.
    }
  }

  /** A child that has only just been forked does not lead its own group yet, so it is then signalled alone. */
  #send(signal: NodeJS.Signals): boolean {
    return !this.#exit && (signalGroup(this.pid, signal) || signalProcess(this.pid, signal));
  }

  /** Where no signal can be sent, closing the terminal has the system hang up on the program instead. */
  #signalToEnd(signal: NodeJS.Signals): void {
    if (this.#exit) return;
    if (!this.#ownsPid()) this.#ended(UNKNOWN_EXIT);
    else if (!this.#send(signal)) this.#hangUp?.();
  }

  #flush(delayMs: number): void {
    this.#retry = undefined;
    for (let data = this.#queue[0]; data; data = this.#queue[0]) {
      try {
        const written = writeSync(this.#fd, data);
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
    this.#drain();
    process.nextTick(() => this.#finishIfOver());
    if (this.#poll) this.#pollEvery(POLL_MS.ending);
  }

  #drain(): void {
    for (let reads = 0; reads < DRAIN_READS; reads++) {
      let count: number;
      try {
        count = readSync(this.#fd, READ_BUFFER);
      } catch {
        return; // EIO or EAGAIN: nothing is left.
      }
      if (count === 0) return;
      this.#pacer.add(Buffer.from(READ_BUFFER.subarray(0, count)));
    }
  }
}
