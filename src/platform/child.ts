/** A program that runs with no terminal, in a process group of its own. It does not outlive this process. */
import type {ChildProcess} from 'node:child_process';
import {once} from 'node:events';
import {basename} from 'node:path';
import type {Readable, Writable} from 'node:stream';
import {setTimeout as delay} from 'node:timers/promises';
import {codeOf, Failure, messageOf, ServerStopped} from '../base/failure.js';
import {within} from '../base/within.js';
import {platform} from './current.js';
import {livePid, signalGroup} from './signals.js';
import {spawnApart} from './spawn-apart.js';
import {startWatchdog, watchGroups} from './watchdog.js';

export interface ChildOptions {
  env: Record<string, string>;
  cwd?: string;
  input?: string | Buffer;
  /** Set for a program that does nothing before its input, and so can skip `GATE`, whose shell drops oddly named variables. */
  waitsForInput?: boolean;
}

/** A program has this long to save its work before it is killed. */
const GRACE_MS = 2000;
const POLL_MS = 10;
/** A hang-up comes first, as in a pane. On SIGTERM, Codex leaves its sandbox's empty `.git` and `.codex` in the project. */
const END_SIGNALS = ['SIGHUP', 'SIGTERM'] as const;

/** Holds a program back until it is given a line, so that it never runs if this process dies before the watchdog knows of it. */
const GATE = ['-c', 'read -r _ && exec "$@"', 'reprise'];

const CAUSES: Record<string, string> = {
  ENOENT: 'it, or the folder that it was to run in, is gone',
  EMFILE: 'Reprise has too many files open (see "ulimit -n")',
  ENFILE: 'the system has too many files open',
  EAGAIN: 'the system allows no more processes',
  ENOMEM: 'the system is out of memory',
};

const running = new Set<Child>();
let isExiting = false;

/** Returns a process group and those that its members started. Agents give each command a group, and may leave it running. */
async function groupsUnder(leader: number): Promise<number[]> {
  const all = await platform.allProcesses().catch(() => []);
  const groupOf = new Map(all.map(({pid, group}) => [pid, group]));
  const groups = new Set([leader]);
  for (const found of groups)
    for (const {parent, group} of all) if (groupOf.get(parent) === found) groups.add(group);
  return [...groups];
}

export class Child {
  readonly stdout: Readable;
  readonly stderr: Readable;
  /** Resolves to its exit status, or to the signal that ended it. Some of its output may be unread by then. */
  readonly exited: Promise<number | NodeJS.Signals>;
  #groups: number[];
  #ending: Promise<void> | undefined;

  private constructor(
    readonly pid: number,
    private readonly process: ChildProcess,
  ) {
    [this.stdout, this.stderr] = [process.stdout as Readable, process.stderr as Readable];
    this.#groups = [pid];
    Child.#register(() => running.add(this));
    this.exited = new Promise(resolve =>
      process.on('exit', (status, signal) => {
        if (!this.#ending) Child.#register(() => running.delete(this));
        resolve(status ?? (signal as NodeJS.Signals));
      }),
    );
  }

  /** Throws a `Failure` that names the cause if the program cannot be started. */
  static async start(
    file: string,
    args: readonly string[],
    {input = '', waitsForInput, ...options}: ChildOptions,
  ): Promise<Child> {
    Child.throwIfExiting();
    try {
      startWatchdog();
      const spawning = {...options, stdio: ['pipe', 'pipe', 'pipe']} as const;
      const process = waitsForInput
        ? spawnApart(file, args, spawning)
        : spawnApart('/bin/sh', [...GATE, file, ...args], spawning);
      if (process.pid === undefined) throw (await once(process, 'error'))[0];
      const child = new Child(process.pid, process);
      const stdin = (process.stdin as Writable).on('error', () => undefined);
      if (!waitsForInput) stdin.write('\n');
      stdin.end(input);
      return child;
    } catch (error) {
      const cause = CAUSES[codeOf(error) ?? ''] ?? messageOf(error);
      throw new Failure(`${basename(file)} could not be started: ${cause}`);
    }
  }

  static throwIfExiting(): void {
    if (isExiting) throw new ServerStopped();
  }

  /** Ends every child, and starts no more. */
  static async endAll(): Promise<void> {
    isExiting = true;
    await Promise.all([...running].map(child => child.end()));
  }

  /** Asks the program and all that it started to end, and kills what is left after `graceMs`. Does nothing once it has exited. */
  end(graceMs = GRACE_MS): Promise<void> {
    if (livePid(this.process) !== undefined) this.#ending ??= this.#end(graceMs);
    return this.#ending ?? Promise.resolve();
  }

  async #end(graceMs: number): Promise<void> {
    const groups = await groupsUnder(this.pid);
    // A group keeps its number while it has a member, so each is dropped as soon as it has none.
    const send = (signal: NodeJS.Signals | 0): void =>
      Child.#register(() => (this.#groups = this.#groups.filter(group => signalGroup(group, signal))));
    this.#groups = groups;
    for (const signal of END_SIGNALS) {
      const deadline = performance.now() + graceMs / END_SIGNALS.length;
      send(signal);
      while (this.#groups.length > 0 && performance.now() < deadline) {
        await delay(POLL_MS);
        send(0);
      }
    }
    send('SIGKILL');
    // A program that is stuck on a dead network disk does not end even on SIGKILL.
    await within(GRACE_MS, this.exited);
    Child.#register(() => running.delete(this));
  }

  /** Applies a change, and tells the watchdog. */
  static #register(change: () => void): void {
    change();
    watchGroups([...running].flatMap(child => child.#groups));
  }
}
