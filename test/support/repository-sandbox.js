// A sandbox whose project is a git repository with one commit on main, and whose user has a git identity.
import {execFileSync} from 'node:child_process';
import {mkdirSync} from 'node:fs';
import {join} from 'node:path';
import {CheckpointSandbox} from './checkpoint-sandbox.js';

export const numbered = (count, word = 'line') =>
  Array.from({length: count}, (_, at) => `${word} ${at + 1}\n`).join('');

export class RepositorySandbox extends CheckpointSandbox {
  constructor(t, {files = {}, ...options} = {}) {
    super(t, options);
    this.write(
      '../.gitconfig',
      '[user]\nname = Test User\nemail = user@example.com\n[init]\ndefaultBranch = main\n',
    );
    this.git('init', '-q');
    this.commit({'.gitignore': '.env\nnode_modules/\n*.log\n', ...files}, 'Begin');
  }

  /** A last argument that is an object may name another folder as `in`. */
  git(...args) {
    const {in: cwd = this.project} = typeof args.at(-1) === 'object' ? args.pop() : {};
    const options = {cwd, env: this.env, encoding: 'utf8', stdio: 'pipe', maxBuffer: Infinity};
    return execFileSync('/bin/sh', ['-c', 'exec git "$@"', 'git', ...args], options).trimEnd();
  }

  writeAll(files, folder = this.project) {
    for (const [name, text] of Object.entries(files)) this.write(join(folder, name), text);
  }

  commit(files, message, folder = this.project) {
    this.writeAll(files, folder);
    this.git('add', '-A', {in: folder});
    this.git('commit', '-qm', message, {in: folder});
    return this.git('rev-parse', 'HEAD', {in: folder});
  }

  hook(name, script) {
    this.write(`.git/hooks/${name}`, `#!/bin/sh\n${script}\n`, {mode: 0o755});
  }

  /** Adds a submodule `lib` with one file, and commits it. */
  addSubmodule() {
    const origin = join(this.home, 'lib');
    mkdirSync(origin);
    this.git('init', '-q', {in: origin});
    this.commit({'lib.txt': 'lib\n'}, 'Begin the library', origin);
    this.git('config', '--global', 'protocol.file.allow', 'always');
    this.git('submodule', '-q', 'add', origin, 'lib');
    this.git('commit', '-qm', 'Add the library');
  }

  /** Opens a pane in a branch's worktree, by default with a program that only waits. Resolves to `{pane, path}`. */
  async worktree(branch, ...options) {
    if (this.serverPid === undefined) await this.run('new-tab', '--', 'cat');
    const program = options.includes('--agent') || options.includes('--') ? [] : ['--', 'cat'];
    const pane = await this.ask('new-tab', '--worktree', branch, ...options, ...program);
    return {pane, path: (await this.pane(pane)).cwd};
  }

  /** The worktree's listing, or undefined if it has none. */
  async listing(branch) {
    return (await this.json('worktree')).find(each => each.branch === branch);
  }

  /** All that git knows of a work tree: its commit, its index and how its files differ. */
  state(folder = this.project) {
    const ask = (...args) => this.git(...args, {in: folder});
    const untracked = ask('ls-files', '-z', '--others')
      .split('\0')
      .filter(path => path && !path.endsWith('/'));
    return {
      head: ask('rev-parse', '--symbolic-full-name', 'HEAD', 'HEAD^{commit}') + ask('rev-parse', 'HEAD'),
      status: ask('--no-optional-locks', 'status', '--porcelain', '--ignored'),
      staged: ask('diff-index', '-p', '--binary', '--cached', 'HEAD'),
      unstaged: ask('diff-files', '-p', '--binary'),
      untracked: Object.fromEntries(untracked.map(path => [path, this.read(join(folder, path))])),
    };
  }
}
