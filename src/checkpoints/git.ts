/** Runs the git program. Input and output are bytes, one to a character, as paths are. */
import type {ChildProcess} from 'node:child_process';
import type {Readable} from 'node:stream';
import {text} from 'node:stream/consumers';
import {Failure} from '../model/failure.js';
import {printable} from '../model/printable.js';
import {spawnApart} from '../platform/run-briefly.js';

export interface GitOptions {
  env?: Record<string, string>;
  cwd?: string;
  input?: string;
  /** Git is stopped once it has printed more than this many bytes, or names that end in NUL. */
  most?: {bytes?: number; names?: number};
  /** Some commands answer "none" with this status. */
  alsoFine?: number;
  /** Is given what a git that succeeded wrote to stderr. */
  onWarnings?: (text: string) => void;
}

/** For a git that hangs, as on a network disk that has gone. */
const LONGEST_MS = 10 * 60_000;

/** One that outlived the server would work on in a repository that the next has open. */
const running = new Set<ChildProcess>();
process.on('exit', () => running.forEach(child => child.kill()));

export const namesIn = (output: string): string[] => output.split('\0').slice(0, -1);

export const listOf = (names: readonly string[]): string => names.map(name => `${name}\0`).join('');

export class Git {
  constructor(
    private readonly program: string,
    private readonly always: Pick<GitOptions, 'env' | 'cwd'>,
  ) {}

  async *stream(
    args: readonly string[],
    {env, cwd, input, alsoFine, onWarnings}: GitOptions = {},
  ): AsyncGenerator<Buffer> {
    const child = spawnApart(this.program, args, {
      env: {...this.always.env, ...env},
      cwd: cwd ?? this.always.cwd,
      input: input === undefined ? undefined : Buffer.from(input, 'latin1'),
    });
    running.add(child);
    const timer = setTimeout(() => child.kill('SIGKILL'), LONGEST_MS);
    const ended = new Promise<number | string>(resolve =>
      child
        .on('error', ({message}) => resolve(message))
        .on('close', (status, signal) => resolve(status ?? signal ?? '')),
    );
    const complaints = text(child.stderr as Readable).catch(() => '');
    try {
      yield* child.stdout as AsyncIterable<Buffer>;
      const status = await ended;
      if (status === 0 || status === alsoFine) return onWarnings?.(await complaints);
      const [said] = /^(error|fatal): .*/m.exec(await complaints) ?? [`it ended with ${status}`];
      throw new Failure(`git failed: ${printable(said)}`);
    } finally {
      clearTimeout(timer);
      running.delete(child);
      child.kill();
    }
  }

  async run(args: readonly string[], options: GitOptions = {}): Promise<string> {
    const {bytes = Infinity, names = Infinity} = options.most ?? {};
    let [output, count] = ['', 0];
    for await (const chunk of this.stream(args, options)) {
      output += chunk.toString('latin1');
      for (let at = chunk.indexOf(0); at >= 0; at = chunk.indexOf(0, at + 1)) count++;
      if (output.length > bytes || count > names) break;
    }
    return output;
  }
}
