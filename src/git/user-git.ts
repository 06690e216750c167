/**
 * Git in one of the user's own work trees, with their settings. What only looks goes through `reader`, and changes
 * nothing in `.git`. What the user asked to have changed goes through `change`, which runs their hooks.
 */
import {existsSync} from 'node:fs';
import {resolve} from 'node:path';
import type {Environment} from '../base/environment.js';
import {Failure} from '../base/failure.js';
import {printable, withoutEscapes} from '../base/printable.js';
import {runBriefly} from '../platform/run-briefly.js';
import {findGit} from './find-git.js';
import {Git} from './git.js';

export interface GitAccess {
  /** The user's environment, in which git finds their settings and their hooks find their programs. */
  env: Environment;
  /** Temporary folders get names that start with this path. */
  scratch: string;
}

export interface ChangeOptions {
  env?: Environment;
  /** Each reads as `git -c` takes it. */
  settings?: readonly string[];
  input?: string;
  signal?: AbortSignal;
}

/** Git or a hook refused. `output` is all that they said. */
export class GitRefusal extends Failure {
  constructor(
    message: string,
    readonly output: string[],
  ) {
    super(message);
  }
}

/** A command that is run from a git hook has these, which would point git at that hook's repository or change its output. */
const INHERITED =
  /^GIT_(DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|ALTERNATE_OBJECT_DIRECTORIES|PREFIX|DIFF_OPTS|\w+_PATHSPECS)$/;

/** For a commit that only git's own machinery will see, which must not need the user to have an identity. */
const INTERNAL_AUTHOR = {
  GIT_AUTHOR_NAME: 'Reprise',
  GIT_AUTHOR_EMAIL: 'reprise@localhost',
  GIT_COMMITTER_NAME: 'Reprise',
  GIT_COMMITTER_EMAIL: 'reprise@localhost',
};

export function internalCommit(
  git: Git,
  {tree, parents, message = 'Reprise'}: {tree: string; parents: readonly string[]; message?: string},
): Promise<string> {
  const args = ['commit-tree', '--no-gpg-sign', '-m', message, ...parents.flatMap(id => ['-p', id]), tree];
  return git.text(args, {env: INTERNAL_AUTHOR});
}

export class UserGit {
  readonly reader: Git;
  readonly #program: string;
  readonly #env: Environment;
  #version: Promise<number> | undefined;

  /** Throws if there is no git. */
  constructor(
    readonly folder: string,
    readonly access: GitAccess,
  ) {
    const {program, obstacle = 'git is not installed'} = findGit(access.env);
    if (!program) throw new Failure(obstacle);
    const own = Object.entries(access.env).filter(([name]) => !INHERITED.test(name));
    this.#program = program;
    this.#env = {...Object.fromEntries(own), GIT_TERMINAL_PROMPT: '0', GIT_EDITOR: ':'};
    this.reader = new Git(program, {
      cwd: folder,
      env: {...this.#env, GIT_OPTIONAL_LOCKS: '0', LC_ALL: 'C'},
      // An empty hook's name also switches it off in a git that takes no `false` there.
      settings: ['core.fsmonitor=', 'core.hooksPath=/dev/null'],
    });
  }

  in(folder: string): UserGit {
    return new UserGit(folder, this.access);
  }

  /** Resolves to undefined if `name` names no commit. */
  async commitOf(name: string): Promise<string | undefined> {
    if (name.startsWith('-')) return undefined;
    const args = ['rev-parse', '--quiet', '--verify', `${name}^{commit}`];
    return (await this.reader.text(args, {alsoFine: 1}).catch(() => '')) || undefined;
  }

  /** Resolves to HEAD's commit, or before the first commit to the empty tree. */
  async headOrNothing(): Promise<string> {
    return (await this.commitOf('HEAD')) ?? this.reader.text(['hash-object', '-t', 'tree', '--stdin']);
  }

  /** Resolves to undefined if there is no history in common. Several `others` count as their merge would. */
  async mergeBase(one: string, ...others: [string, ...string[]]): Promise<string | undefined> {
    return (await this.reader.text(['merge-base', one, ...others], {alsoFine: 1})) || undefined;
  }

  async setting(name: string, type: 'bool' | 'path' | 'text' = 'text'): Promise<string> {
    // `reader` has settings of its own, which would hide the user's.
    const git = new Git(this.#program, {cwd: this.folder, env: this.#env});
    return git.text(['config', ...(type === 'text' ? [] : [`--${type}`]), '--get', name], {alsoFine: 1});
  }

  /** Where something of the repository's lies, such as `index` or `objects`. */
  async gitPath(name: string): Promise<string> {
    return resolve(this.folder, await this.reader.text(['rev-parse', '--git-path', name]));
  }

  /** Whether this is git 2.`minor` or later. */
  async isAtLeast(minor: number): Promise<boolean> {
    this.#version ??= this.reader.text(['--version']).then(text => {
      const [, major = '', own = ''] = /(\d+)\.(\d+)/.exec(text) ?? [];
      return Number(major) > 2 ? Infinity : Number(own);
    });
    return (await this.#version) >= minor;
  }

  /** Resolves to what git printed. */
  change(args: readonly string[], options?: ChangeOptions): Promise<string> {
    const settings = options?.settings?.flatMap(setting => ['-c', setting]) ?? [];
    return this.#run(this.#program, [...settings, ...args], options);
  }

  /** Runs one of the user's hooks, if they have it. */
  async runHook(name: string, args: readonly string[], options?: ChangeOptions): Promise<void> {
    if (await this.isAtLeast(36)) {
      await this.change(['hook', 'run', '--ignore-missing', name, '--', ...args], options);
      return;
    }
    const hook = resolve(
      this.folder,
      (await this.change(['rev-parse', '--git-path', `hooks/${name}`], options)).trim(),
    );
    if (existsSync(hook))
      await this.#run('/bin/sh', ['-c', '[ ! -x "$0" ] || "$0" "$@"', hook, ...args], options);
  }

  async #run(
    file: string,
    args: readonly string[],
    {env, input, signal}: ChangeOptions = {},
  ): Promise<string> {
    const {status, stdout, stderr} = await runBriefly(file, args, {
      input,
      signal,
      cwd: this.folder,
      env: {...this.#env, ...env},
      maxLength: 1024 * 1024,
    });
    if (status === 0) return stdout;
    const output = withoutEscapes(stdout + stderr)
      .split(/\r?\n|\r/)
      .map(line => printable(line).trimEnd())
      .filter(Boolean);
    // Git lists the files that it is complaining of below its message, indented.
    const [, said, listed = ''] = /^(?:fatal|error): (.*)((?:\n .*)*)/m.exec(output.join('\n')) ?? [];
    const reason = said
      ? said + listed.replaceAll('\n', '')
      : output.findLast(line => !line.startsWith('hint:'));
    throw new GitRefusal(reason ?? `it ended with ${status ?? 'a signal'}`, output);
  }
}
