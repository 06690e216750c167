/** Runs a program for its output, with no terminal. */
import {finished} from 'node:stream/promises';
import {setImmediate as nextTurn} from 'node:timers/promises';
import {messageOf} from '../base/failure.js';
import {unlessAborted, within} from '../base/within.js';
import {Child, type ChildOptions} from './child.js';

export interface BriefRun {
  /** The status is null if the program was killed, or never started. */
  status: number | null;
  timedOut: boolean;
  stdout: string;
  /** If the program never started, this holds the reason. */
  stderr: string;
}

export interface RunOptions extends ChildOptions {
  timeoutMs?: number;
  /** Stdout and stderr are each cut to this length. */
  maxLength?: number;
  encoding?: BufferEncoding;
  /** Ends the program, giving it the chance to save its work. The run then throws the signal's reason. */
  signal?: AbortSignal;
}

const LONGEST_TIMER_MS = 2 ** 31 - 1;
const MAX_OUTPUT = 64 * 1024;
/** What a program leaves running can hold its output open for ever, so that is read only this much longer. */
const LINGER_MS = 1000;

export async function runBriefly(
  file: string,
  args: readonly string[],
  {timeoutMs = LONGEST_TIMER_MS, maxLength = MAX_OUTPUT, encoding = 'utf8', signal, ...options}: RunOptions,
): Promise<BriefRun> {
  signal?.throwIfAborted();
  const run: BriefRun = {status: null, timedOut: false, stdout: '', stderr: ''};
  const child = await Child.start(file, args, options).catch((error: unknown) => messageOf(error));
  if (typeof child === 'string') return {...run, stderr: child};

  const reading = (['stdout', 'stderr'] as const).map(name =>
    finished(
      child[name]
        .setEncoding(encoding)
        .on('data', (text: string) => (run[name] = (run[name] + text).slice(0, maxLength))),
    ),
  );
  const allRead = Promise.allSettled(reading);
  const exited = signal ? unlessAborted(signal, child.exited) : child.exited;
  const ending = await within(timeoutMs, exited).catch(() => 'cancelled');
  await child.end(ending === undefined ? 0 : undefined);
  // After a stall the timer is due before the pipes are read, so they get one more turn.
  if (!(await within(LINGER_MS, allRead))) await nextTurn();
  child.stdout.destroy();
  child.stderr.destroy();
  if (ending === 'cancelled') signal?.throwIfAborted();
  return {...run, status: typeof ending === 'number' ? ending : null, timedOut: ending === undefined};
}
