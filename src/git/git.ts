/** Runs the git program. Input and output are bytes, one to a character, as paths are. */
import {text} from 'node:stream/consumers';
import {Failure} from '../base/failure.js';
import {printable} from '../base/printable.js';
import {Child} from '../platform/child.js';

export interface GitOptions {
  env?: Record<string, string>;
  cwd?: string;
  input?: string;
  /** Git is stopped once it has printed more than this many bytes, or names that end in NUL. */
  most?: {bytes?: number; names?: number};
  /** Some commands answer "none" with this status. */
  alsoFine?: number;
  /** Called with what git wrote to stderr, if it succeeded. */
  onWarnings?: (text: string) => void;
}

/** What holds for every command. Each setting reads as `git -c` takes it. */
type Standing = Pick<GitOptions, 'env' | 'cwd'> & {settings?: readonly string[]};

/** Git is ended after this long, since it can hang on a network disk that has gone. */
const LONGEST_MS = 10 * 60_000;

export const namesIn = (output: string): string[] => output.split('\0').slice(0, -1);

export const listOf = (names: readonly string[]): string => names.map(name => `${name}\0`).join('');

export class Git {
  constructor(
    private readonly program: string,
    private readonly always: Standing,
  ) {}

  /** Returns a git that has these as well. */
  with({env, cwd = this.always.cwd, settings = []}: Standing): Git {
    const {always} = this;
    return new Git(this.program, {
      cwd,
      env: {...always.env, ...env},
      settings: [...(always.settings ?? []), ...settings],
    });
  }

  async *stream(
    args: readonly string[],
    {env, cwd, input, alsoFine, onWarnings}: GitOptions = {},
  ): AsyncGenerator<Buffer> {
    const settings = this.always.settings?.flatMap(setting => ['-c', setting]) ?? [];
    const child = await Child.start(this.program, [...settings, ...args], {
      env: {...this.always.env, ...env},
      cwd: cwd ?? this.always.cwd,
      input: input === undefined ? undefined : Buffer.from(input, 'latin1'),
    });
    const timer = setTimeout(() => void child.end(), LONGEST_MS);
    const complaints = text(child.stderr).catch(() => '');
    try {
      yield* child.stdout as AsyncIterable<Buffer>;
      const status = await child.exited;
      if (status === 0 || status === alsoFine) return onWarnings?.(await complaints);
      Child.throwIfExiting();
      const [said] = /^(error|fatal): .*/m.exec(await complaints) ?? [`it ended with ${status}`];
      throw new Failure(`git failed: ${printable(said)}`);
    } finally {
      clearTimeout(timer);
      await child.end();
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

  /** For a command that prints text, such as an id or a branch's name. The last newline is dropped. */
  async text(args: readonly string[], options?: GitOptions): Promise<string> {
    return Buffer.from(await this.run(args, options), 'latin1')
      .toString()
      .replace(/\n$/, '');
  }
}
