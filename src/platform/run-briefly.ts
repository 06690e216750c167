/** Runs a program for its output, with no terminal. */
import {type ChildProcess, spawn} from 'node:child_process';
import {closeSync, openSync} from 'node:fs';
import {ptyMasters} from './process-table.js';

export interface BriefRun {
  /** Null if it was killed, or never started. */
  status: number | null;
  timedOut: boolean;
  stdout: string;
  stderr: string;
}

export interface RunOptions {
  env: Record<string, string>;
  cwd?: string;
  input?: string | Buffer;
  timeoutMs?: number;
  /** Of each output; the rest is dropped. */
  maxLength?: number;
  /** Ends the program, giving it the chance to save its work. */
  signal?: AbortSignal;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const MAX_OUTPUT = 64 * 1024;

/** A child that held a pane's pty open would keep that pane's programs from being hung up on, so this one has none. */
export function spawnApart(
  file: string,
  args: readonly string[],
  {env, cwd = '/', input}: Pick<RunOptions, 'env' | 'cwd' | 'input'>,
): ChildProcess {
  const masters = new Set(ptyMasters());
  const nothing = openSync('/dev/null', 'r');
  const stdio = Array.from({length: Math.max(2, ...masters) + 1}, (_, fd) =>
    fd === 1 || fd === 2 || (fd === 0 && input !== undefined) ? 'pipe' : masters.has(fd) ? nothing : 'ignore',
  );
  try {
    const child = spawn(file, args, {cwd, env, stdio, detached: true});
    child.stdin?.on('error', () => undefined).end(input);
    return child;
  } finally {
    closeSync(nothing);
  }
}

export function runBriefly(
  file: string,
  args: readonly string[],
  {timeoutMs = LONGEST_TIMER_MS, maxLength = MAX_OUTPUT, signal, ...options}: RunOptions,
): Promise<BriefRun> {
  const child = spawnApart(file, args, options);
  const end = (how: NodeJS.Signals): void => {
    if (child.pid !== undefined && child.exitCode === null && child.signalCode === null)
      process.kill(-child.pid, how);
  };
  signal?.addEventListener('abort', () => end('SIGTERM'));

  const run: BriefRun = {status: null, timedOut: false, stdout: '', stderr: ''};
  for (const name of ['stdout', 'stderr'] as const) {
    child[name]
      ?.setEncoding('utf8')
      .on('data', (text: string) => (run[name] = (run[name] + text).slice(0, maxLength)));
  }
  return new Promise(resolve => {
    const timer = setTimeout(() => {
      resolve({...run, status: child.exitCode, timedOut: child.exitCode === null});
      end('SIGKILL');
    }, timeoutMs);
    const finish = (status: number | null): void => {
      clearTimeout(timer);
      resolve({...run, status});
    };
    child.on('error', () => finish(null)).on('close', finish);
  });
}
