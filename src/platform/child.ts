/** A program that runs with no terminal, in a process group of its own. It does not outlive this process. */
import type {ChildProcess} from 'node:child_process';
import {once} from 'node:events';
import {basename} from 'node:path';
import type {Readable} from 'node:stream';
import {setTimeout as delay} from 'node:timers/promises';
import {codeOf, Failure, messageOf, ServerStopped} from '../model/failure.js';
import {within} from '../model/within.js';
import {livePid, signalGroup} from './signals.js';
import {spawnApart} from './spawn-apart.js';
import {startWatchdog, watchGroups} from './watchdog.js';

export interface ChildOptions {
  env: Record<string, string>;
  cwd?: string;
  input?: string | Buffer;
}

/** For a program to save its work. */
const GRACE_MS = 2000;
const POLL_MS = 20;

const CAUSES: Record<string, string> = {
  EMFILE: 'Reprise has too many files open (see "ulimit -n")',
  ENFILE: 'the system has too many files open',
  EAGAIN: 'the system allows no more processes',
  ENOMEM: 'the system is out of memory',
};

const running = new Set<Child>();
let isExiting = false;

function register(change: () => void): void {
  change();
  watchGroups([...running].map(({pid}) => pid));
}

export class Child {
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves to its exit status, or to the signal that ended it. Some of its output may be unread by then. */
  readonly exited: Promise<number | NodeJS.Signals>;
  #ending: Promise<void> | undefined;

  private constructor(
    readonly pid: number,
    private readonly process: ChildProcess,
  ) {
    [this.stdout, this.stderr] = [process.stdout as Readable, process.stderr as Readable];
    register(() => running.add(this));
    this.exited = new Promise(resolve =>
      process.on('exit', (status, signal) => {
        if (!this.#ending) register(() => running.delete(this));
        resolve(status ?? (signal as NodeJS.Signals));
      }),
    );
  }

  /** Throws a `Failure` that names the cause if the program cannot be started. */
  static async start(
    file: string,
    args: readonly string[],
    {input, ...options}: ChildOptions,
  ): Promise<Child> {
    if (isExiting) throw new ServerStopped();
    try {
      startWatchdog();
      const stdin = input === undefined ? 'ignore' : 'pipe';
      const process = spawnApart(file, args, {...options, stdio: [stdin, 'pipe', 'pipe']});
      if (process.pid === undefined) throw (await once(process, 'error'))[0];
      const child = new Child(process.pid, process);
      process.stdin?.on('error', () => undefined).end(input);
      return child;
    } catch (error) {
      const cause = CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
      throw new Failure(`${basename(file)} could not be started: ${cause}`);
    }
  }

  /** Ends every child, and starts no more. */
  static async endAll(): Promise<void> {
    isExiting = true;
    await Promise.all([...running].map(child => child.end()));
  }

  /** Asks it and its group to end, and kills what is left of them after a grace. It does nothing once the program has exited. */
  end(graceMs = GRACE_MS): Promise<void> {
    if (livePid(this.process) !== undefined) this.#ending ??= this.#end(graceMs);
    return this.#ending ?? Promise.resolve();
  }

  async #end(graceMs: number): Promise<void> {
    const deadline = performance.now() + graceMs;
    signalGroup(this.pid, 'SIGTERM');
    await within(graceMs, this.exited);
    // A launcher can exit before the program behind it. The group keeps its number while it has a member.
    while (signalGroup(this.pid, 0)) {
      if (performance.now() >= deadline && signalGroup(this.pid, 'SIGKILL')) break;
      await delay(POLL_MS);
    }
    // A program that is stuck on a dead network disk does not end even now.
    await within(GRACE_MS, this.exited);
    register(() => running.delete(this));
  }
}
