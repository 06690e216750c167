/** One run of the user's ssh. Nothing that it prints reaches the terminal as it is, since the host writes most of it. */
import {type ChildProcess, spawn} from 'node:child_process';
import type {Readable, Writable} from 'node:stream';
import {excerpt} from '../base/printable.js';
import {within} from '../base/within.js';
import {livePid, signalChild, signalGroup} from '../platform/signals.js';
import {spawnApart} from '../platform/spawn-apart.js';
import {readReport, type Report} from './scripts.js';

export interface SshOptions {
  env: NodeJS.ProcessEnv;
  /** A screen gets the forwardings of the user's configuration, and a watch not even their agent. */
  role: 'screen' | 'command' | 'watch';
  /** Only then may ssh ask on the terminal. */
  isForeground?: boolean;
  /** A shared connection that has gone silent would swallow this one too. */
  avoidsMaster?: boolean;
  /** Is given each line of stderr, made safe to print. */
  said?: (line: string) => void;
}

/**
 * A `RemoteCommand` or a `RequestTTY` in the user's configuration is for their shells. The interval ends a master that has
 * gone silent, through which every later command would hang.
 */
const ALWAYS = ['-T', '-o', 'RemoteCommand=none', '-o', 'ServerAliveInterval=4'];
const NO_PORTS = ['-o', 'ClearAllForwardings=yes'];
/** As a master, a watch would leave the user's own sessions with no agent, and take them along when it ends. */
const BY_ROLE = {screen: [], command: NO_PORTS, watch: [...NO_PORTS, '-a', '-x', '-o', 'ControlMaster=no']};
/** The ssh to a jump host does not inherit `BatchMode`, so it is also left with no terminal and no program to ask by. */
const NO_ASKING = {SSH_ASKPASS_REQUIRE: 'never', SSH_ASKPASS: '/usr/bin/false'};

const LONGEST_LINE = 4096;
const CHATTER_BYTES_PER_MS = 200;
/** A master that persists keeps stderr open, so the last words of an ssh that has ended are awaited only this long. */
const LAST_WORDS_MS = 100;

function start(
  host: string,
  script: string,
  {env, role, isForeground, avoidsMaster}: SshOptions,
): ChildProcess {
  const options = [
    ...ALWAYS,
    ...BY_ROLE[role],
    ...(isForeground ? [] : ['-o', 'BatchMode=yes']),
    ...(avoidsMaster ? ['-o', 'ControlPath=none'] : []),
  ];
  // The variable is shell text, as GIT_SSH_COMMAND is.
  const args = [
    '-c',
    `${env['REPRISE_SSH_COMMAND'] || 'exec ssh'} "$@"`,
    'reprise',
    ...options,
    '--',
    host,
    script,
  ];
  const stdio = ['pipe', 'pipe', 'pipe'] as const;
  return isForeground
    ? spawn('/bin/sh', args, {env, stdio: [...stdio]})
    : spawnApart('/bin/sh', args, {env: {...env, ...NO_ASKING}, cwd: '.', stdio});
}

/** A start-up file may print without end, and must not take this process's time. */
function slowDown(stream: Readable, bytes: number): void {
  stream.pause();
  setTimeout(() => stream.resume(), bytes / CHATTER_BYTES_PER_MS);
}

export class Ssh {
  readonly stdin: Writable;
  readonly stdout: Readable;
  /** Resolves to the reason, once ssh has ended. */
  readonly ended: Promise<string>;
  readonly #child: ChildProcess;
  #lastWords: string | undefined;
  #isConnected = false;

  constructor(
    host: string,
    script: string,
    private readonly options: SshOptions,
  ) {
    const child = (this.#child = start(host, script, options));
    const stderr = child.stderr as Readable;
    this.stdin = (child.stdin as Writable).on('error', () => undefined);
    this.stdout = child.stdout as Readable;
    let partial = '';
    stderr.setEncoding('utf8').on('data', (text: string) => {
      const lines = (partial + text).split('\n');
      partial = (lines.pop() ?? '').slice(0, LONGEST_LINE);
      for (const line of this.options.said ? lines : lines.slice(-3)) this.#hear(line);
      slowDown(stderr, text.length);
    });
    const isRead = new Promise(resolve => stderr.on('close', resolve));
    // One that is only watching or still connecting would otherwise outlast this process on a silent link.
    const stop = (): void => {
      if (options.role === 'watch' || !this.#isConnected) this.stop();
    };
    process.on('exit', stop);
    this.ended = new Promise<string>(resolve => {
      child.on('error', ({message}) => resolve(message));
      child.on('exit', (status, signal) => resolve(`ssh ended with ${signal ?? `status ${String(status)}`}`));
    }).then(async how => {
      process.off('exit', stop);
      await within(LAST_WORDS_MS, isRead);
      stderr.destroy();
      return this.#lastWords ?? how;
    });
  }

  /** Gives `take` each line that the script reports, until that returns true. What follows is left in `stdout`. */
  readReports(take: (report: Report) => boolean): void {
    let partial = Buffer.alloc(0);
    const read = (data: Buffer): void => {
      let rest = Buffer.concat([partial, data]);
      for (let end; (end = rest.indexOf('\n')) >= 0;) {
        const report = readReport(rest.toString(undefined, 0, Math.min(end, LONGEST_LINE)));
        rest = rest.subarray(end + 1);
        // What was said before the script began is a banner, and no reason for a later failure.
        if (report?.is === 'reached') this.#lastWords = undefined;
        if (!report || !take(report)) continue;
        this.stdout.off('data', read).pause().unshift(rest);
        return;
      }
      partial = rest.subarray(0, LONGEST_LINE);
      slowDown(this.stdout, data.length);
    };
    this.stdout.on('data', read);
  }

  /** From here on, only what ssh says as it ends is of interest. */
  connected(): void {
    this.#isConnected = true;
    this.options.said = this.#lastWords = undefined;
  }

  /**
   * Lets ssh end by itself, since as a master it may still be carrying other sessions of the user's. The script prints
   * once more after its input ends. ssh then finds nobody reading, and does not wait for a job that holds the output open.
   */
  release(): void {
    if (this.options.role === 'watch') this.stop();
    this.connected();
    this.stdin.end();
    for (const stream of [this.stdout, this.#child.stderr]) stream?.destroy();
    this.#child.unref();
  }

  stop(): void {
    const pid = livePid(this.#child);
    if (this.options.isForeground) signalChild(this.#child, 'SIGTERM');
    else if (pid !== undefined) signalGroup(pid, 'SIGTERM');
    this.stdin.destroy();
    this.stdout.destroy();
  }

  #hear(line: string): void {
    const words = excerpt(line, 300);
    if (words === undefined) return;
    // Through a jump host or a proxy, this follows the line that names the cause.
    const isEcho =
      /^(kex_exchange_identification:|Connection closed by UNKNOWN|stdio forwarding failed)/.test(words);
    if (!isEcho || this.#lastWords === undefined) this.#lastWords = words;
    this.options.said?.(words);
  }
}
